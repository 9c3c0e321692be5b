"""A claim against the trusted result."""

import pytest

from shared_scoring.leaderboard.claims import claim_of
from shared_scoring.leaderboard.ranking import MAIN_TRACK, RANKED_SEEDS, Cell
from shared_scoring.leaderboard.table import Names, Sums, Table, Totals
from shared_scoring.text.comparison_text import claim_finding

PLAIN, WARM, OTHER = "prompt aa, tools", "prompt aa, tools, temperature 1", "prompt bb, json, temperature 0"


def entry(scores, setup=PLAIN, trusted=False, seeds=RANKED_SEEDS):
    cells = [
        Cell(
            track=MAIN_TRACK, model_id="m", seed=seed, setup=setup, submitter=f"{trusted}", trusted=trusted, total=score
        )
        for seed, score in zip(seeds, scores, strict=False)
    ]
    [[only]] = Table(Totals(cell=cell, sums=Sums(attempts=1), names=Names(0, "m", setup)) for cell in cells).rows()
    return only


@pytest.mark.parametrize(
    ("scores", "verdict"),
    [
        ([8.0, 40.0, 88.5], "cannot tell yet"),  # 45.5 against 3.7, with an interval that holds almost anything
        ([44.0, 45.5, 47.0], "differs"),
        ([3.0, 4.5, 3.9], "agrees"),
        ([5.0, 6.0, 7.0, 5.0, 6.0, 7.0], "agrees"),  # a real gap, but a small one
        ([3.7, 3.8], "cannot tell yet"),
    ],
)
def test_a_claim_agrees_only_if_its_whole_interval_is_within_ten_points(scores, verdict):
    assert claim_of(entry(scores), [entry([3.7] * 8, trusted=True)]).verdict == verdict


def test_the_trusted_entry_of_its_own_setup_is_taken_though_another_is_ranked_and_agrees():
    own, ranked = entry([3.0, 4.0, 5.0, 4.0], WARM, trusted=True), entry([45.0] * 8, trusted=True)
    claim = claim_of(entry([44.0, 46.0] * 4, WARM), [ranked, own])
    assert (claim.against, claim.verdict) == (own, "differs")


def test_failing_that_the_nearest_setup_is_taken_whatever_its_score():
    near, far = entry([3.0] * 4, trusted=True), entry([45.0] * 8, OTHER, trusted=True)
    assert claim_of(entry([45.0] * 8, WARM), [far, near]).against == near


def test_the_words_give_the_shared_seeds_and_both_means_on_them():
    trusted = entry([18.9] * 3 + [66.74] * 5, trusted=True)  # 48.8 in all
    detail = claim_finding(claim_of(entry([12.6, 22.6, 32.6]), [trusted])).detail
    wanted = ["3 shared seeds", *RANKED_SEEDS[:3], "22.6", "18.9", "3.7 higher"]
    assert [words for words in wanted if words not in detail] == []


def test_there_is_no_claim_without_a_trusted_result_and_no_verdict_without_a_shared_seed():
    own, trusted = entry([5.0] * 3), entry([5.0] * 3, trusted=True, seeds=RANKED_SEEDS[3:])
    assert (claim_of(own, [own]), claim_of(trusted, [own, trusted])) == (None, None)
    assert claim_finding(claim_of(own, [trusted])).headline == "Cannot tell yet"
