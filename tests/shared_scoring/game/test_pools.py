"""What can turn up in shops and packs."""

import pytest

from shared_scoring.catalog.consumables import CONSUMABLES
from shared_scoring.catalog.jokers import JOKERS
from shared_scoring.catalog.shop import VOUCHERS
from shared_scoring.game import pools
from tests.shared_scoring.game.tabletop import LAST, Table, row


def can_appear(key, prepare=lambda table: table):
    rarity = JOKERS[key].rarity
    pool = [other for other, joker in JOKERS.items() if joker.rarity == rarity]
    table = Table(**{f"Joker{rarity}sho1": (pool.index(key) + 0.5) / len(pool)})
    return pools.draw_joker(prepare(table).run, "sho", rarity).key == key


@pytest.mark.parametrize(
    ("key", "enhancement"),
    [
        ("j_steel_joker", "steel"),
        ("j_stone", "stone"),
        ("j_lucky_cat", "lucky"),
        ("j_ticket", "gold"),
        ("j_glass", "glass"),
    ],
)
def test_some_jokers_wait_for_an_enhancement(key, enhancement):
    assert not can_appear(key)
    assert can_appear(key, lambda table: table.deal(f"S2+{enhancement}"))


def test_cavendish_takes_the_place_of_gros_michel():
    def extinct(table):
        table.run.rng.rolls["gros_michel"] = 0
        return table.give("gros_michel").win()

    assert can_appear("j_gros_michel") and not can_appear("j_cavendish")
    assert can_appear("j_cavendish", extinct) and not can_appear("j_gros_michel", extinct)


def test_a_joker_is_in_use_until_the_last_is_gone():
    assert not can_appear("j_egg", lambda table: table.give("egg egg").sell())
    assert can_appear("j_egg", lambda table: table.give("egg egg").sell().sell())
    assert not can_appear("j_egg", lambda table: table.give("egg ring_master+perished"))


def test_a_secret_planet_waits_for_its_hand():
    assert pools.draw_consumable(Table(Planetsho1=LAST).run, "PLANET", "sho").key != "c_eris"
    assert pools.draw_consumable(Table(Planetsho1=LAST).play("S2 " * 5).run, "PLANET", "sho").key == "c_eris"


def test_an_exhausted_pool_has_a_last_resort():
    run = Table().set(in_use={*JOKERS, *CONSUMABLES}, vouchers=tuple(VOUCHERS)).run
    keys = [pools.draw_consumable(run, set_, "sho").key for set_ in ("TAROT", "PLANET", "SPECTRAL")]
    assert keys == ["c_strength", "c_pluto", "c_incantation"]
    assert (pools.draw_joker(run, "sho").key, pools.draw_voucher(run, "Voucher1")) == ("j_joker", "v_blank")


@pytest.mark.parametrize(
    ("roll", "joker", "card"),
    [
        (0.9971, "NEGATIVE", "POLYCHROME"),
        (0.9941, "POLYCHROME", "POLYCHROME"),
        (0.981, "HOLO", "HOLO"),
        (0.961, "FOIL", "HOLO"),
        (0.921, None, "FOIL"),
        (0.919, None, None),
    ],
)
def test_editions(roll, joker, card):
    run = Table(edition=roll).run
    assert (pools.draw_edition(run, "edition"), pools.draw_edition(run, "edition", playing_card=True)) == (joker, card)


@pytest.mark.parametrize(
    ("pack", "rolls", "first"),
    [
        ("arcana", {"soul_Tarot1": 0.998}, ["soul"]),
        ("celestial", {"soul_Planet1": 0.998}, ["black_hole"]),
        ("spectral", {"soul_Spectral1": 0.998}, ["black_hole", "soul"]),
    ],
)
def test_the_rarest_cards_come_once_in_a_pack(pack, rolls, first):
    keys = row(Table(**rolls).open(f"{pack}_jumbo").run.pack.cards).split()
    assert keys[: len(first)] == first
    assert not {"soul", "black_hole"} & set(keys[len(first) :])


def test_a_standard_packs_card():
    rolls = {"stdset1": 0.61, "Enhancedsta1": LAST, "frontsta1": LAST, "standard_edition1": 0.93}
    table = Table(stdseal1=0.81, stdsealtype1=0.25, **rolls).open("standard_normal")
    assert row(table.do("pack_pick", card=0).run.pile[:1]) == "ST+lucky+foil+purpleseal"


def test_a_packs_hand_goes_under_the_pile_leftmost_first():
    table = Table().open("arcana_normal")
    hand = table.run.hand[:]
    assert table.do("pack_pick", skip=True).run.pile[:8] == hand[::-1]
