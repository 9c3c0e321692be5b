import pytest

from shared_scoring.game import deck
from tests.shared_scoring.game.tabletop import Table, row


@pytest.mark.parametrize(
    ("jokers", "cards", "name", "scoring"),
    [
        ("", "S2 HA DK", "High Card", "HA"),
        ("", "SA+stone HA D3", "High Card", "SA+stone HA"),
        ("", "SA+stone HA+stone", "High Card", None),
        ("", "S2 HA D2", "Pair", "S2 D2"),
        ("", "S2 HA D2 C9 SA", "Two Pair", "S2 HA D2 SA"),
        ("", "SA H2 C3 D4 S5", "Straight", None),
        ("", "SA HK CQ DJ ST", "Straight", None),
        ("", "SQ HK CA D2 S3", "High Card", "CA"),
        ("", "S2 S4 S6 S8 HT+wild", "Flush", None),
        ("", "S2 S4 S6 S8 ST+stone", "High Card", "S8 ST+stone"),
        ("", "S2 H2 C2 D2 S3", "Four of a Kind", "S2 H2 C2 D2"),
        ("four_fingers", "S2 S4 S6 S8 H8", "Flush", "S2 S4 S6 S8"),
        ("four_fingers", "S2 H3 C4 D5 S5", "Straight", None),
        ("four_fingers", "S2 H3 C4 D5 S9", "Straight", "S2 H3 C4 D5"),
        ("four_fingers", "S2 S3 S4 H5 S9", "Straight Flush", None),
        ("four_fingers", "S2 S2 S2 S3 H3", "Flush House", None),
        ("four_fingers+perished", "S2 S3 S4 S5", "High Card", "S5"),
        ("shortcut", "SA H3 C5 D7 S9", "Straight", None),
        ("shortcut", "S2 H3 C4 D5 S8", "High Card", "S8"),
        ("shortcut four_fingers", "SQ HA C2 D4", "High Card", "HA"),
        ("smeared", "H2 D4 H6 D8 HT", "Flush", None),
        ("splash", "S2 H2 C9", "Pair", None),
    ],
)
def test_what_a_play_is_and_which_cards_score(jokers, cards, name, scoring):
    play = Table(jokers).play(cards).game.last_play
    assert (play.name, row(play.scoring)) == (name, scoring or cards)


@pytest.mark.parametrize(
    ("cards", "planet", "first", "second"),
    [
        ("S2 S2 S2 S2 S2", "eris", (170, 16), (220, 19)),
        ("S2 S2 S2 S3 S3", "ceres", (152, 14), (192, 18)),
        ("S2 S2 S2 S2 H2", "planet_x", (130, 12), (165, 15)),
        ("S2 S3 S4 S5 S6", "neptune", (120, 8), (160, 12)),
        ("S2 H2 C2 D2", "mars", (68, 7), (98, 10)),
        ("S2 H2 C2 S3 H3", "earth", (52, 4), (77, 6)),
        ("S2 S3 S4 S5 S7", "jupiter", (56, 4), (71, 6)),
        ("S2 S3 S4 S5 H6", "saturn", (50, 4), (80, 7)),
        ("S2 H2 C2", "venus", (36, 3), (56, 5)),
        ("S2 H2 S3 H3", "uranus", (30, 2), (50, 3)),
        ("S2 H2", "mercury", (14, 2), (29, 3)),
        ("S2", "pluto", (7, 1), (17, 2)),
    ],
)
def test_every_hand_before_and_after_its_planet(cards, planet, first, second):
    table = Table()
    assert table.play(cards).score == first
    assert table.use(planet).play(cards).score == second


def test_a_debuffed_card_keeps_only_its_printed_suit():
    assert Table(boss="The Goad").play("S2 S4 S6 S8 ST").game.last_play.name == "Flush"
    assert Table(boss="The Goad").play("H2 H4 H6 H8 DT+wild").game.last_play.name == "High Card"


def test_a_hand_sorts_by_rank_then_suit_with_stones_last():
    table = Table().deal("SA+stone D2+stone D9+stone D5 C5 H5 S5 DA")
    deck.sort_hand(table.run)
    assert table.hand == "DA S5 H5 C5 D5 D9+stone D2+stone SA+stone"


def test_a_copy_sorts_after_an_original_that_is_younger():
    table = Table().deal("S5").use("cryptid", 0)
    original = table.run.hand[0]
    original.id = table.run.new_id()
    original.change("S", "5", None)
    deck.sort_hand(table.run)
    assert table.run.hand[0] is original
