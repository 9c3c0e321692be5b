from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shared_scoring import score
from shared_scoring.catalog.blinds import STAGES, base_target
from shared_scoring.transcript.facts import BlindFacts, Facts


def at(ante, stage=0, chips=0, target=1000, phase="SELECTING_HAND"):
    shown = phase in ("BLIND_SELECT", "SELECTING_HAND", "GAME_OVER")
    blind = BlindFacts(STAGES[stage], "", "CURRENT", target, None) if shown else None
    return Facts(phase, ante, 0, 0, chips, 0, 0, 5, target * shown, blind, *[()] * 10)


def ours(states, illegal=0, moves=50, target_ante=12):
    return score.rounded(score.points(score.progress(states, target_ante), score.legality(illegal, moves)))


def evalatros(states, illegal=0, moves=50, target_ante=12):
    progress = score.evalatro_progress(states, len(states) - 1, target_ante)
    return score.rounded(score.points(progress, score.legality(illegal, moves)))


@pytest.mark.parametrize(
    ("states", "illegal", "expected"),
    [
        ([at(4, 2, 600), at(4, 2, 600, phase="GAME_OVER")], 0, 32.2),
        ([at(12, 2), at(13, phase="ROUND_EVAL")], 2, 96.0),
        ([at(8, 2, 26_282, 100_000), at(8, 2, 26_282, 100_000, "GAME_OVER")], 0, 64.6),
    ],
)
def test_evalatros_published_examples(states, illegal, expected):
    assert ours(states, illegal) == evalatros(states, illegal) == expected


def test_the_last_hand_of_a_lost_game_counts_for_us_but_not_for_evalatro():
    states = [at(1, 0, 0), at(1, 0, 900, phase="GAME_OVER")]
    assert (ours(states), evalatros(states)) == (2.5, 0.0)


def test_a_beaten_or_skipped_blind_is_behind_the_player():
    assert ours([at(1, 1), at(1, chips=5000, phase="ROUND_EVAL")]) == 5.6
    assert ours([at(1, 2, phase="BLIND_SELECT")]) == 5.6
    assert ours([at(1, 2), at(2, chips=5000, phase="ROUND_EVAL")]) == 8.3


def test_a_lowered_ante_keeps_the_furthest_point():
    assert ours([at(3, 1, 500), at(2, 2, 0, phase="GAME_OVER")]) == 20.8


def test_only_a_win_shows_more_than_99_9():
    assert ours([at(12, 2, 999)]) == 99.9
    assert ours([at(13, phase="ROUND_EVAL")]) == 100.0


def test_an_exact_half_rounds_up():
    assert score.rounded(Fraction(275, 100)) == 2.8
    assert ours([at(1, 0, 999)]) == 2.8


positions = st.builds(
    at,
    st.integers(-1, 14),
    st.integers(0, 2),
    st.floats(0, 1e300),
    st.floats(1, 1e300),
    st.sampled_from(["BLIND_SELECT", "SELECTING_HAND", "ROUND_EVAL", "SHOP", "GAME_OVER"]),
)


@given(st.lists(positions, min_size=1, max_size=8), st.integers(0, 50), st.integers(1, 14))
def test_the_score_is_bounded_and_never_under_evalatros(later, illegal, target_ante):
    states = [at(1, phase="BLIND_SELECT"), *later]
    figure = ours(states, illegal, target_ante=target_ante)
    assert 0 <= evalatros(states, illegal, target_ante=target_ante) <= figure <= 100
    assert figure <= 99.9 or score.has_won(states, target_ante)
    assert ours(states[:-1], illegal, target_ante=target_ante) <= figure <= ours(states, 0, target_ante=target_ante)


@pytest.mark.parametrize(
    ("ante", "deck", "stake", "expected"),
    [
        (0, "RED", "WHITE", 100),
        (2, "RED", "RED", 800),
        (2, "RED", "BLUE", 900),
        (8, "RED", "GOLD", 200_000),
        (1, "PLASMA", "WHITE", 600),
        (9, "RED", "WHITE", 110_000),
        (10, "RED", "WHITE", 560_000),
        (11, "RED", "WHITE", 7_200_000),
        (12, "RED", "WHITE", 300_000_000),
        (39, "RED", "WHITE", float("inf")),
    ],
)
def test_targets(ante, deck, stake, expected):
    assert base_target(ante, deck, stake) == expected
