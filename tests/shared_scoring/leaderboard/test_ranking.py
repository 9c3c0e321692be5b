from statistics import fmean

import pytest
from msgspec.structs import replace

from shared_scoring.leaderboard.ranking import MAIN_TRACK, RANKED_SEEDS, Cell, by_entry, standings


def run(score, seed="BENCH01", model="a", track=MAIN_TRACK, **others):
    return Cell(track=track, model_id=model, seed=seed, total=score, **others)


def matrix(score, **others):
    return [run(score, seed, **others) for seed in RANKED_SEEDS]


def test_one_submitters_full_matrix_gives_the_plain_mean():
    runs = [run(7 * place + repeat**2, seed) for place, seed in enumerate(RANKED_SEEDS) for repeat in range(3)]
    [standing] = standings(runs)
    assert (standing.status, standing.rank) == ("ranked", 1)
    assert standing.mean == pytest.approx(fmean(cell.total for cell in runs))


def test_repeating_an_easy_seed_gains_nothing():
    [standing] = standings([run(90)] * 100 + [run(20, "BENCH02")])
    assert (standing.seed_means, standing.mean) == ({"BENCH01": 90, "BENCH02": 20}, 55)


def test_submitters_and_setups_are_never_pooled_but_the_trusted_count_as_one():
    found = by_entry(
        [
            *(run(10, submitter="x"), run(20, submitter="y"), run(30, submitter="x", setup="hot")),
            *(run(40, submitter="p", trusted=True), run(60, submitter="q", trusted=True)),
        ]
    )
    assert {(each.submitter, each.setup): each.mean for each in found} == {
        ("x", ""): 10,
        ("y", ""): 20,
        ("x", "hot"): 30,
        ("trusted", ""): 50,
    }
    assert len({each.entry.id for each in found}) == 4


def test_a_row_is_led_by_the_confirmed_then_the_ranked_then_the_first_to_become_so():
    entries = [
        ("trusted", matrix(1, trusted=True, counted_at=[9])),
        ("trusted", [run(3, trusted=True, setup="other", counted_at=[8])]),
        ("trusted", [run(0, runs=0, trusted=True, setup="none counts")]),
        ("z", matrix(2, submitter="z", counted_at=[5])),
        ("a", [*matrix(99, submitter="a", counted_at=[1])[1:], run(99, submitter="a", counted_at=[6])]),
        ("y", [run(4, submitter="y", counted_at=[2]), run(4, "BENCH02", submitter="y", counted_at=[7])]),
        ("b", [run(99, submitter="b", counted_at=[3])]),
    ]
    cells = [cell for _, own in reversed(entries) for cell in own]
    assert [each.submitter for each in by_entry(cells)] == [submitter for submitter, _ in entries]
    lines = [(each.mean, each.rank, each.self_reported) for each in standings(cells)]
    assert lines == [(1, 1, False), (99, 1, True), (2, 2, True), (99, None, True), (4, None, True)]


def test_a_hosted_entry_is_ranked_from_its_24th_game():
    hosted = replace(MAIN_TRACK, game="hosted")
    games = [run(place, f"{place:064x}", track=hosted, counted_at=[place]) for place in range(30)]
    found = [standings(games[:count])[0] for count in (23, 24, 30)]
    assert [(each.status, each.mean, each.since) for each in found] == [
        ("provisional", 11, 0),
        ("ranked", 11.5, 23),
        ("ranked", 14.5, 23),
    ]
    squares = sum(place**2 for place in range(30))
    summed = run(435, "", track=hosted, runs=30, score_squares=squares, counted_at=range(24))
    assert standings([summed]) == found[-1:]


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
