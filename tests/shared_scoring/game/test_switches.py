"""The rules in which builds of Steamodded differ."""

import pytest

from shared_scoring.builds import Rules
from shared_scoring.game import shop
from tests.shared_scoring.game.tabletop import LAST, Table, row


@pytest.mark.parametrize(("value", "card"), [("front", "C2"), ("suit_and_rank", "DA")])
def test_a_shops_playing_card(value, card):
    table = Table(rules=Rules(shop_card=value), cdt1=LAST, frontsho1=0, sccsuitsho1=0.5, sccranksho1=LAST)
    run = table.redeem("magic_trick").run
    assert not run.switches_met
    shop.reroll(run, run.shop)
    assert (row(run.shop.cards), run.switches_met) == (f"{card} {card}", {"shop_card"})


@pytest.mark.parametrize(
    ("key", "stream", "rolls", "suit_first", "rank_first"),
    [
        ("familiar", "familiar_create", [0.5, LAST] * 3, "C_K", "C_Q"),
        ("incantation", "incantation_create", [0, 0.5] * 4, "S_6", "D_2"),
        ("grim", "grim_create", 0.5, "C_A", "D_A"),
        ("sigil", "sigil", LAST, "D_3", "C_3"),
    ],
)
def test_a_spectrals_suits_and_ranks(key, stream, rolls, suit_first, rank_first):
    for value, front in (("suit_first", suit_first), ("rank_first", rank_first)):
        run = Table(rules=Rules(spectral=value), **{stream: rolls}).deal("H3 H3").use(key).run
        assert ({card.key for card in run.hand[1:]}, run.switches_met) == ({front}, {"spectral"})


@pytest.mark.parametrize("jokers", ["marble marble", "blueprint marble"])
def test_marbles_stones_go_under_a_pile_that_was_shuffled_without_them(jokers):
    plain, table = Table().select(), Table(jokers, marb_fr=[0, LAST]).select()
    assert (table.hand, row(table.run.pile)) == (plain.hand, f"ST+stone C2+stone {row(plain.run.pile)}")
    assert (plain.run.switches_met, table.run.switches_met) == (set(), {"marble"})


def test_marbles_stone_can_be_shuffled_with_the_rest():
    run = Table("marble", rules=Rules(marble="before_shuffle")).select().run
    shuffled = Table().run.rng.shuffled("nr1", run.cards)
    assert (len(shuffled), run.pile, set(run.hand)) == (53, shuffled[:-8], set(shuffled[-8:]))
