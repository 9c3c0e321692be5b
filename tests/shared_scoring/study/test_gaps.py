"""P-values, Holm's correction and the planning of games, against SciPy."""

from math import sqrt
from random import Random
from statistics import stdev

import pytest
from msgspec.structs import replace
from scipy import stats

from shared_scoring.leaderboard.ranking import MAIN_TRACK, RANKED_SEEDS, Cell, standings
from shared_scoring.leaderboard.statistics import chance_beyond, critical_value
from shared_scoring.study.pairs import games_to_settle, holm, p_value
from shared_scoring.study.planning import detectable_gap, precision_games

HOSTED = replace(MAIN_TRACK, game="hosted")


def entry(scores, track=HOSTED):
    seeds = RANKED_SEEDS * len(scores)
    return standings(Cell(track=track, model_id="m", seed=seeds[at], total=one) for at, one in enumerate(scores))[0]


def power(errors, freedom, alpha=0.05):
    return stats.nct.sf(stats.t.isf(alpha / 2, freedom), freedom, errors)


@pytest.mark.parametrize("freedom", [1, 2, 3.7, 7, 45.2, 400, 20_000])
def test_students_t(freedom):
    for t in 0, 1e-9, 0.3, -1.7, 2, 5, 30:
        assert chance_beyond(t, freedom) == pytest.approx(2 * stats.t.sf(abs(t), freedom), rel=1e-7, abs=0)
    for confidence in 0.6, 0.95, 0.9996:
        assert critical_value(freedom, confidence) == pytest.approx(stats.t.ppf(0.5 + confidence / 2, freedom), 1e-5)


def test_p_values_are_welchs_for_hosted_games_and_paired_on_seeds():
    random = Random(0)
    one, two = [random.gauss(30, 14) for _ in range(30)], [random.gauss(24, 5) for _ in range(8)]
    assert p_value(entry(one), entry(two)) == pytest.approx(stats.ttest_ind(one, two, equal_var=False).pvalue)
    paired = p_value(entry(one[:8], MAIN_TRACK), entry(two, MAIN_TRACK))
    assert paired == pytest.approx(stats.ttest_rel(one[:8], two).pvalue)


@pytest.mark.parametrize("track", [HOSTED, MAIN_TRACK])
def test_two_games_tell_nothing(track):
    few, many = entry([1, 9], track), entry([20, 30, 50, 70], track)
    assert (p_value(few, many), games_to_settle(few, many)) == (None, None)


def test_holms_correction_keeps_the_order_and_never_falls():
    assert holm([0.04, None, 0.01, 0.03, 0.005]) == pytest.approx([0.06, None, 0.03, 0.06, 0.02])
    assert holm([0.6, 0.7]) == [1, 1]


@pytest.mark.parametrize(
    ("games", "seeds", "freedom", "pairs"), [(24, None, 46, 1), (250, None, 498, 6), (24, 8, 7, 1)]
)
def test_a_detectable_gap_is_found_four_times_in_five(games, seeds, freedom, pairs):
    gap = detectable_gap(13, games, seeds=seeds, pairs=pairs)
    assert power(gap / 13 / sqrt(2 / games), freedom, 0.05 / pairs) == pytest.approx(0.8, abs=0.005)


def test_too_few_games_or_seeds_detect_no_gap():
    assert [detectable_gap(13, 2), detectable_gap(13, 24, seeds=2)] == [None, None]


def test_the_games_that_settle_a_gap_find_it_four_times_in_five():
    one, two = [20, 46] * 12, [18, 42] * 20
    (first, second), gap = games_to_settle(entry(one), entry(two))
    assert (gap, first - second) == (3, 16)
    error = sqrt((stdev(one) ** 2 + stdev(two) ** 2) / (24 + first))
    assert power(3 / error, 2 * (23 + first)) == pytest.approx(0.8, abs=0.005)


def test_on_seeds_the_games_that_settle_a_gap_repeat_every_seed():
    (first, second), _ = games_to_settle(entry([20, 46] * 4, MAIN_TRACK), entry([28] * 8, MAIN_TRACK))
    error = stdev([20, 46] * 4) / sqrt(8)
    assert (first % 8, first) == (0, second)
    assert power(5 / error * sqrt(first / 8), 7) < 0.8 <= power(5 / error * sqrt(1 + first / 8), 7)


def test_no_gap_is_settled_as_one_point_and_a_wide_one_needs_nothing():
    assert games_to_settle(entry([20, 40] * 12), entry([20, 40] * 12)).gap == 1
    assert games_to_settle(entry([20, 40] * 12), entry([70, 90] * 12)) is None


def test_the_games_for_a_precision_lie_around_the_textbooks():
    low, high = precision_games(13, 2)
    assert 130 < low < (1.96 * 13 / 2) ** 2 < high < 210
    assert precision_games(0, 2) == (24, 24)
