from statistics import fmean

import pytest
from msgspec.structs import replace

from shared_scoring.ranking import MAIN_TRACK, RANKED_SEEDS, Cell, standings


def run(score, seed="BENCH01", model="a", track=MAIN_TRACK, **others):
    return Cell(track=track, model_id=model, seed=seed, total=score, **others)


def matrix(score, **others):
    return [run(score, seed, **others) for seed in RANKED_SEEDS]


def test_one_submitters_full_matrix_gives_the_plain_mean():
    runs = [run(7 * place + repeat**2, seed) for place, seed in enumerate(RANKED_SEEDS) for repeat in range(3)]
    [standing] = standings(runs)
    assert (standing.status, standing.rank) == ("ranked", 1)
    assert standing.mean == pytest.approx(fmean(cell.total for cell in runs))


def test_flooding_and_repeating_an_easy_seed_gain_nothing():
    runs = [run(10, submitter="x"), run(90, submitter="y"), run(20, "BENCH02", submitter="x")]
    [standing] = standings(runs + [run(90, submitter="y")] * 100)
    assert standing.seed_means == {"BENCH01": 50, "BENCH02": 20}
    assert standing.mean == standings(runs)[0].mean == 35


def test_runs_already_added_up_rank_as_single_ones():
    assert standings([run(30, runs=2), run(60)]) == standings([run(10), run(20), run(60)])


def test_tracks_efforts_and_other_seeds_are_never_pooled():
    short = replace(MAIN_TRACK, target_ante=1)
    found = standings([*matrix(10), *matrix(100, track=short), *matrix(5, effort="low"), run(70, "EASY")])
    assert [(each.row.track, each.mean, each.rank) for each in found] == [
        (short, 100, 1),
        (MAIN_TRACK, 10, 1),
        (MAIN_TRACK, 5, 2),
        (MAIN_TRACK, 70, None),
    ]


def test_a_lucky_game_never_outranks_a_full_matrix():
    found = standings([run(99, "EASY", "other"), *matrix(90, model="lucky")[:-1], *matrix(1, model="steady")])
    assert [(each.row.model_id, each.status) for each in found] == [
        ("steady", "ranked"),
        ("lucky", "provisional"),
        ("other", "unranked"),
    ]


def test_equal_means_share_a_rank():
    found = standings([*matrix(0.3, model="a"), *matrix(0.1 + 0.2, model="b"), *matrix(0.2, model="c")])
    assert [each.rank for each in found] == [1, 1, 3]


def test_a_seed_without_counted_runs_is_not_covered():
    found = standings([*matrix(0, runs=0), run(0, model="b")])
    assert [(each.row.model_id, each.status, each.mean) for each in found] == [
        ("b", "provisional", 0),
        ("a", "provisional", None),
    ]
