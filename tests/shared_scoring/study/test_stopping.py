"""The sequential test and the stop at a precision. `benchmarks/studies.py` measures their errors closely."""

from random import Random

import pytest
from scipy import stats

from shared_scoring.study.planning import sequential_games
from shared_scoring.study.stopping import is_precise, until_clear


def scores(seed, *means, deviation=12, games=900):
    random = Random(seed)
    return [[round(random.gauss(mean, deviation), 1) for _ in range(games)] for mean in means]


def test_nothing_is_decided_before_all_have_24_games():
    study = until_clear([[90.0] * 40, [1.0] * 23, []], 3)
    assert (study.wanted, study.done, study.neighbours) == ((0, 1, 24), False, [])


@pytest.mark.parametrize(("second", "finding", "ahead"), [(60.0, "clear", 1), (20.0, "under_gap", 0)])
def test_players_whose_scores_are_all_equal_are_settled_by_24_games(second, finding, ahead):
    study = until_clear([[20.0] * 24, [second] * 24], 3)
    assert study.done
    assert study.pairs == ((ahead, 1 - ahead, finding, second - 20, (24, 24)),)


@pytest.mark.parametrize("seed", range(4))
def test_games_in_flight_change_no_decision(seed):
    everything, random = scores(seed, 30, 34, 35, 50), Random(seed)
    final, known = until_clear(everything, 6), [0] * 4
    while not (study := until_clear([own[:games] for own, games in zip(everything, known, strict=True)], 6)).done:
        assert {pair for pair in study.pairs if pair.finding != "open"} <= set(final.pairs)
        known = [games + more + random.randrange(9) for games, more in zip(known, study.wanted, strict=True)]
    assert study == final
    assert until_clear([own[:games] for own, games in zip(everything, final.used, strict=True)], 6) == final
    assert all(pair.finding != "open" for pair in final.neighbours)


def test_games_go_only_to_neighbours_whose_order_is_open():
    study = until_clear(scores(1, 20, 90, 22, games=24), 3)
    assert (study.wanted, study.order[0]) == ((1, 0, 1), 1)
    assert [pair.finding for pair in study.neighbours] == ["clear", "open"]


def test_more_players_ask_for_more_evidence():
    close, far = scores(2, 20, 24), scores(3, 200, 300, 400)
    assert until_clear(close + far, 4).used[0] > 1.3 * until_clear(close, 4).used[0]


@pytest.mark.parametrize("difference", [0, 1, 2, 2.5, 3, 3.5, 4, 5])
def test_it_ends_within_the_planned_games_at_any_difference(difference):
    most = sequential_games([15, 0], 5)[0].high
    study = until_clear([[15 + difference, 45 + difference] * 500, [30.0] * 1000], 5)
    assert study.done
    assert max(study.used) <= 1.05 * most


def test_equal_players_are_rarely_ordered_and_the_gap_is_mostly_found():
    def ordered(gap):
        pairs = [until_clear(scores(seed, 30 + gap, 30, games=150), 8).pairs[0] for seed in range(200)]
        return sum(pair.finding == "clear" for pair in pairs) / 200

    assert ordered(0) <= 0.06
    assert ordered(8) >= 0.8


def test_a_run_of_games_without_a_players_rare_high_score_gives_no_order():
    assert until_clear([[3.0, 5.0] * 12, [6.0] * 24], 2).pairs[0].finding == "open"


@pytest.mark.parametrize("seed", range(5))
def test_a_precision_is_reached_soon_after_the_boards_interval_is_within_it(seed):
    [own] = scores(seed, 30)
    games = next(games for games in range(900) if is_precise(own[:games], 3))
    low, high = stats.ttest_1samp(own[:games], 0).confidence_interval()
    assert 2.7 < (high - low) / 2 <= 3


def test_a_precision_needs_24_games_and_no_more_of_equal_scores():
    assert [is_precise([7.0] * games, 0.5) for games in (0, 1, 23, 24)] == [False, False, False, True]
