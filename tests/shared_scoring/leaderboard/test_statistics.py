"""Intervals, comparisons and rank ranges, against SciPy."""

from random import Random

import pytest
from msgspec.structs import replace
from scipy import stats

from shared_scoring.leaderboard.ranking import MAIN_TRACK, RANKED_SEEDS, Cell, compare, standings
from shared_scoring.leaderboard.statistics import critical_value


def cells(model, scores, **more):
    pairs = zip(RANKED_SEEDS, scores, strict=False)
    return [Cell(track=MAIN_TRACK, model_id=model, seed=seed, total=score, **more) for seed, score in pairs]


@pytest.mark.parametrize("freedom", [*range(1, 12), 30, 199, 200, 201, 5000])
def test_the_critical_value(freedom):
    assert critical_value(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), rel=1e-8)


@pytest.mark.parametrize("seeds", range(2, 9))
def test_the_interval_is_over_the_seed_means(seeds):
    random = Random(seeds)
    means = [random.uniform(48, 52) + seed for seed in range(seeds)]  # a few that are alike have none
    [row] = standings(cells("m", [mean - 3 for mean in means]) + cells("m", [mean + 3 for mean in means]))
    assert row.interval == pytest.approx(tuple(stats.ttest_1samp(means, 0).confidence_interval()))


def test_the_interval_is_clipped_and_one_seed_has_none():
    assert standings(cells("m", [1, 99]))[0].interval == (0, 100)
    assert standings(cells("m", [40]) * 3)[0].interval is None


def test_rank_ranges_follow_the_paired_tests():
    random, luck = Random(1), [Random(seed).uniform(0, 30) for seed in RANKED_SEEDS]
    scores = {f"m{skill}": [skill + part + random.gauss(0, 3) for part in luck] for skill in range(10, 40, 2)}
    rows = standings(cell for model, own in scores.items() for cell in cells(model, own))
    for row in rows:
        better = worse = 0
        for other in (other for other in rows if other is not row):
            test, ours = stats.ttest_rel(scores[row.row.model_id], scores[other.row.model_id]), compare(row, other)
            assert ours.interval == pytest.approx(tuple(test.confidence_interval()))
            assert ours.significant == (test.pvalue < 0.05)
            better += test.pvalue < 0.05 and test.statistic < 0
            worse += test.pvalue < 0.05 and test.statistic > 0
        assert row.rank_range == (1 + better, len(rows) - worse)
    assert len({row.rank_range for row in rows}) > 5


def test_a_comparison_uses_the_seeds_that_both_have():
    full, part, single = standings(cells("a", [30] * 8) + cells("b", [20, 24]) + cells("c", [1]))
    assert (compare(full, part).differences, compare(full, part).significant) == ({"BENCH01": 10, "BENCH02": 6}, False)
    assert (compare(full, single).mean, compare(full, single).interval) == (29, None)
    assert (part.rank_range, full.rank_range) == (None, (1, 1))


def test_equal_models_are_not_told_apart():
    assert [row.rank_range for row in standings(cells("a", range(8)) + cells("b", range(8)))] == [(1, 2), (1, 2)]


@pytest.mark.parametrize("freedom", [1.01, 1.5, 2.7, 9.3, 19.9, 20.1, 45.5])
def test_the_critical_value_between_whole_degrees_of_freedom(freedom):
    assert critical_value(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), rel=2e-5)


def test_hosted_entries_follow_students_t_over_games_and_welchs_test():
    random, hosted = Random(2), replace(MAIN_TRACK, game="hosted")
    sizes = [3, 5, *range(24, 60, 3)]
    scores = {f"m{size}": [random.gauss(40 + size / 6, 1 + size % 7) for _ in range(size)] for size in sizes}
    rows = standings(
        Cell(track=hosted, model_id=model, seed=str(score), total=score) for model in scores for score in scores[model]
    )
    ranked = [row for row in rows if row.rank]
    for row in rows:
        own, better, worse = scores[row.row.model_id], 0, 0
        assert row.interval == pytest.approx(tuple(stats.ttest_1samp(own, 0).confidence_interval()))
        for other in (other for other in ranked if other is not row):
            test = stats.ttest_ind(own, scores[other.row.model_id], equal_var=False)
            assert compare(row, other).interval == pytest.approx(tuple(test.confidence_interval()), abs=1e-3)
            better += test.pvalue < 0.05 and test.statistic < 0
            worse += test.pvalue < 0.05 and test.statistic > 0
        assert row.rank_range == ((1 + better, len(ranked) - worse) if len(own) >= 24 else None)
    assert len({row.rank_range for row in ranked}) > 4
