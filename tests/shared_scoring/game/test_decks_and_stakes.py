import pytest

from shared_scoring.catalog.blinds import base_target
from shared_scoring.catalog.decks import DECKS, STAKES
from tests.shared_scoring.game.tabletop import LAST, Table

DECK_CASES = {
    "RED": (lambda t: t.select().round.discards_left, 4),
    "BLUE": (lambda t: t.select().round.hands_left, 5),
    "YELLOW": (lambda t: t.money, 14),
    "GREEN": (lambda t: t.set(money=25).win().round.payout, 12),
    "BLACK": (lambda t: (t.run.joker_slots, t.select().round.hands_left), (6, 3)),
    "MAGIC": (lambda t: (t.run.consumable_slots, t.consumables), (3, "fool fool")),
    "NEBULA": (lambda t: (t.run.consumable_slots, t.run.vouchers), (1, ("v_telescope",))),
    "GHOST": (lambda t: (t.consumables, t.shop().run.shop.cards[0].key), ("hex", "c_familiar")),
    "ABANDONED": (lambda t: sorted(card.rank for card in t.run.cards), sorted("23456789TA" * 4)),
    "CHECKERED": (lambda t: [card.suit + card.first_suit for card in t.run.cards[::13]], ["SC", "HD", "HH", "SS"]),
    "ZODIAC": (lambda t: t.run.vouchers, ("v_overstock_norm", "v_planet_merchant", "v_tarot_merchant")),
    "PAINTED": (lambda t: (t.run.joker_slots, len(t.select().run.hand)), (4, 10)),
    "ANAGLYPH": (lambda t: [len(t.rounds(count).run.tags) for count in (2, 1)], [0, 1]),
    "PLASMA": (lambda t: (t.select().run.target, t.play("S3").score), (600, (4, 4))),
    "ERRATIC": (lambda t: (len(keys := [card.key for card in t.run.cards]), len(set(keys)) < 52), (52, True)),
}


def test_the_green_deck_on_gold_stake_pays_only_for_hands_and_discards_at_the_small_blind():
    left = Table(deck="GREEN", stake="GOLD").set(money=25).win().round
    assert (left.hands_left, left.discards_left, left.payout) == (3, 2, 8)


WHITE = [300, 800, 2000, 5000, 11000, 20000, 35000, 50000]
GREEN = [300, 900, 2600, 8000, 20000, 36000, 60000, 100000]
PURPLE = [300, 1000, 3200, 9000, 25000, 60000, 110000, 200000]

# The first payout, discards and targets. Stickers are with the other modifiers.
STAKE_CASES = {
    "WHITE": (6, 4, WHITE),
    "RED": (3, 4, WHITE),
    "GREEN": (3, 4, GREEN),
    "BLACK": (3, 4, GREEN),
    "BLUE": (3, 3, GREEN),
    "PURPLE": (3, 3, PURPLE),
    "ORANGE": (3, 3, PURPLE),
    "GOLD": (3, 3, PURPLE),
}


def test_every_deck_and_stake_has_a_case():
    assert (list(DECK_CASES), list(STAKE_CASES)) == (list(DECKS), list(STAKES))


@pytest.mark.parametrize("deck", DECK_CASES)
def test_a_deck_differs_from_another_by_its_rule(deck):
    scenario, expected = DECK_CASES[deck]
    rolls = {"cdt1": LAST, "Spectralsho1": 0}
    assert scenario(Table(deck=deck, **rolls)) == expected
    assert scenario(Table(deck="BLUE" if deck == "RED" else "RED", **rolls)) != expected


@pytest.mark.parametrize("stake", STAKE_CASES)
def test_stakes_accumulate(stake):
    round_ = Table(stake=stake).win().round
    targets = [base_target(ante, "RED", stake) for ante in range(1, 9)]
    assert (round_.payout, round_.discards_left, targets) == STAKE_CASES[stake]
