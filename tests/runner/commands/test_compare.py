import re
from functools import cache
from pathlib import Path

import pytest
from msgspec.structs import replace

from runner.data.leaderboard import JudgedFiles
from shared_scoring.leaderboard.ranking import MAIN_TRACK, RANKED_SEEDS
from shared_scoring.leaderboard.setups import Setup
from tests.games import honest_body, judge

template = cache(lambda: judge(honest_body()))


@pytest.fixture
def add(monkeypatch):
    """Puts verdicts where the command finds them, so that a test can choose the scores."""
    judged = JudgedFiles({}, {})
    monkeypatch.setattr("runner.terminal.local_runs.judge_with_names", lambda paths: judged)

    def add(model, scores, seeds=RANKED_SEEDS, game="real", name=None, **changes):
        for seed, score in zip(seeds, scores, strict=False):
            key, track = str(len(judged.names)), replace(MAIN_TRACK, game=game)
            run = replace(template(), run_hash=key, model_id=model, seed=seed, score=score, track=track, **changes)
            judged.verdicts[Path(key)], judged.names[key] = run, name or model

    return add


def test_a_gap_is_judged_on_the_shared_seeds_by_any_name(runner, add):
    add("acme/one", [30, 41, 52, 60, 99], name="The One")
    add("two", [10, 20, 30, 40])
    shown = runner("compare", "acme/one", "two").stdout
    assert "The gap is real. A scores 20.8 points more than B, on average over 4 shared seeds." in shown
    assert "Seeds where A leads: 4 of 4" in shown
    assert ["BENCH05", "99.0", "-", "-"] in [line.split() for line in shown.splitlines()]
    for name in ("the one", "ONE", re.search(r"A: (\w+)", shown)[1]):
        assert runner("compare", name, "two").stdout == shown
    assert "Mean of A - B: -20.8" in runner("compare", "two", "one").stdout


@pytest.mark.parametrize(
    ("game", "count", "said"),
    [
        ("real", 1, "Too few seeds"),
        ("real", 2, "Too few seeds"),
        ("hosted", 1, "Too few games"),
        ("hosted", 2, "Too few games"),
        ("hosted", 4, "The gap is real. A scores 80.0 points more than B, over 4 games of A and 4 of B."),
    ],
)
def test_little_data_is_never_certainty(runner, add, game, count, said):
    add("one", [90, 91, 92, 93][:count], game=game)
    add("two", [10, 11, 12, 13][:count], game=game)
    assert said in runner("compare", "one", "two").stdout


def test_an_ambiguous_name_lists_ids_that_work(runner, add):
    add("one", [1], effort="high")
    add("one", [2], effort="low")
    add("one", [3], effort="low", setup=Setup("f" * 64, "own prompt"))
    add("one", [4], game="practice")
    add("two", [0])
    result = runner("compare", "one", "two")
    assert (result.exit_code, result.stdout, "fits 'one'." in result.stderr) == (1, "", True)
    shown = [runner("compare", entry, "two").stdout for entry in re.findall(r"\b[0-9a-f]{20}\b", result.stderr)]
    assert [re.search(r"A - B: (\S+)", text)[1] for text in shown] == ["+3.0", "+2.0", "+1.0"]
    assert runner("compare", "one (high)", "two").stdout == shown[2]


def test_other_seeds_are_used_when_asked_for_or_when_only_they_overlap(runner, add):
    add("one", [5, 6], ["BENCH01", "OWN"])
    add("two", [1, 1], ["BENCH01", "OWN"])
    add("three", [1, 1], ["BENCH02", "OWN"])
    assert "OWN" not in runner("compare", "one", "two").stdout
    for arguments in (["two", "--seeds", "other"], ["three"]):
        assert "other seeds, which are never ranked" in runner("compare", "one", *arguments).stdout
    assert "Nothing to compare" in runner("compare", "one", "three", "--seeds", "ranked").stdout


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["nobody"], "No local entry is called 'nobody'"),
        (["one"], "the same entry"),
        (["dealt"], "no track in common"),
        (["dealt", "--game", "hosted"], "No entry of 'one' fits"),
        (["held"], "Add --all"),
    ],
)
def test_what_cannot_be_compared_is_named(runner, add, arguments, said):
    add("one", [1, 2], ["BENCH01", "OWN"])
    add("dealt", [1], game="hosted")
    add("held", [1], held_back=True)
    result = runner("compare", "one", *arguments)
    assert (result.exit_code, said in result.stderr) == (1, True)
