"""How one play is judged."""

import pytest

from shared_scoring.catalog.cards import FRONTS
from shared_scoring.review.plays import GAME_SCORINGS, review_play, weigh
from tests.shared_scoring.game.tabletop import LAST, Table

KINGS = "SK HK D9 C4 S2"  # the pair scores 60, and the nine alone 14
STREAMS = ("lucky_mult", "lucky_money", "bloodstone", "misprint", "space", "hook", "glass", "business")


def judged(table, *places):
    table.game.explain = True
    choice = weigh(table.run, places)
    table.do("play_hand", cards=places)
    return review_play(0, choice, table.game.last_play, game_over=table.run.phase == "GAME_OVER")


@pytest.mark.parametrize(
    ("places", "target", "hands", "judgement", "left"),
    [
        ((0, 1, 4), 100, 2, "best", 0),
        ((2,), 14, 2, "beat_blind", 0),
        ((2,), 61, 2, "weaker", 46),
        ((2,), 61, 1, "weaker", 46),
        ((2,), 60, 2, "missed_finish", 46),
        ((2,), 20, 1, "thrown_game", 6),
    ],
)
def test_each_judgement(places, target, hands, judgement, left):
    play = judged(Table().deal(KINGS).set(target=target, hands_left=hands), *places)
    assert (play.judgement, play.mistake, play.chips_left, play.best_chips) == (judgement, left > 0, left, 60)
    assert play.best_cards == (places if judgement == "best" else (0, 1))


def test_a_mistake_shows_the_arithmetic_of_both_selections():
    play = judged(Table("joker").deal(KINGS), 2)
    assert [(step.name, step.change, step.chips, step.mult) for step in play.steps] == [
        ("High Card", "level 1", 5, 1),
        ("9 of Diamonds", "+9 chips", 14, 1),
        ("Joker", "+4 mult", 14, 5),
    ]
    assert (play.chips, play.best_hand, play.best_steps[-1].chips, play.best_steps[-1].mult) == (70, "Pair", 30, 6)


def test_a_step_is_credited_to_the_edition_enhancement_or_seal_that_made_it():
    table = Table("to_the_moon joker").deal("D9+glass SK+steel")
    table.run.jokers[0].edition, table.run.jokers[1].edition = "HOLO", "POLYCHROME"
    table.run.hand[0].edition, table.run.hand[0].seal = "FOIL", "GOLD"
    play = judged(table, 0)
    assert [(step.name, step.change) for step in play.steps[1:]] == [
        ("9 of Diamonds", "+9 chips"),
        ("Gold Seal (9 of Diamonds)", "+$3"),
        ("Glass Card (9 of Diamonds)", "x2 mult"),
        ("Foil (9 of Diamonds)", "+50 chips"),
        ("Steel Card (King of Spades)", "x1.5 mult"),
        ("Holographic (To the Moon)", "+10 mult"),
        ("Joker", "+4 mult"),
        ("Polychrome (Joker)", "x1.5 mult"),
    ]


def test_the_last_step_holds_the_factors_of_the_product():
    play = judged(Table().deal("D9 S2+steel S3+steel S4+steel"), 0)
    assert (play.steps[-1].chips, play.steps[-1].mult, play.chips) == (14, 3.375, 47)
    assert play.product == "14 \N{MULTIPLICATION SIGN} 3.375 = 47.25, rounded down to 47"


def test_a_game_that_mr_bones_saves_is_not_thrown():
    assert judged(Table("mr_bones").deal(KINGS).set(target=40, hands_left=1), 2).judgement == "missed_finish"


@pytest.mark.parametrize("places", [(0, 1), (2,), (0, 1, 3)])
@pytest.mark.parametrize(
    ("jokers", "boss"),
    [
        ("", None),
        ("misprint", None),
        ("bloodstone", None),
        ("space", None),
        ("business bull", None),
        ("baron", "The Hook"),
    ],
)
def test_the_streams_change_no_judgement(jokers, boss, places):
    def review(roll):
        table = Table(jokers, boss=boss, **dict.fromkeys(STREAMS, roll))
        return judged(table.deal("HQ+lucky SQ D9+lucky SK C4 S2"), *places)

    plays = [review(roll) for roll in (0, 0.4, LAST)]
    assert len({(it.judgement, it.expected_chips, it.best_chips, it.best_cards, it.chips_left) for it in plays}) == 1
    assert len({play.chips for play in plays}) > 1


def test_bad_luck_is_no_mistake():
    table = Table("misprint", misprint=0).deal(KINGS).set(target=50, hands_left=1)
    play = judged(table, 2)
    assert (play.chips, play.expected_chips, play.judgement, play.mistake) == (14, 175, "enough", False)


def test_a_finish_that_needed_luck_was_not_missed():
    play = judged(Table(lucky_mult=0).deal("SA+lucky SK HK").set(target=300, hands_left=1), 1, 2)
    assert (play.best_cards, play.best_chips, play.judgement, play.chance) == ((0,), 80, "weaker", True)


@pytest.mark.parametrize("boss", ["The House", "Amber Acorn"])
def test_nothing_is_judged_while_a_card_or_joker_is_face_down(boss):
    play = judged(Table("joker", boss=boss).start(), 7)
    assert (play.judgement, play.mistake, play.best_chips, play.best_cards) == ("not_judged", False, None, None)
    assert play.chips > 0


def test_a_huge_hand_is_bounded_and_its_best_still_found():
    table = Table().deal(" ".join(front.replace("_", "") for front in FRONTS))
    choice = weigh(table.run, (0,))
    assert (choice.comparison.bounded, choice.comparison.best.chips) == (("selections",), 151 * 8)
    assert choice.scorings < 2_000


def test_too_many_outcomes_are_sampled():
    found = weigh(Table("bloodstone selzer").deal("H2 H3 H4 H5 H7").run, (0,)).comparison
    assert (found.bounded, found.best_places) == (("chance",), (0, 1, 2, 3, 4))
    assert found.best.chips == pytest.approx(77 * 4 * 1.25**10, rel=0.1)


def test_a_game_that_has_taken_too_much_work_gets_less():
    run = Table("baron").deal("SA HA DA C9 S8 H7 D5 C4 S3 H2").run
    whole, cut = weigh(run, (0,)), weigh(run, (0,), GAME_SCORINGS)
    assert (whole.comparison.bounded, cut.comparison.bounded) == ((), ("selections",))
    assert cut.scorings < whole.scorings / 2
    assert cut.comparison.best == whole.comparison.best
