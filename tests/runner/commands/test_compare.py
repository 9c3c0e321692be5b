import csv
import io
import json
import re
from functools import cache
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import pytest
from msgspec.structs import replace
from scipy.stats import ttest_ind

from runner.data.leaderboard import JudgedFiles
from runner.terminal.markup import latex_text, markdown_text
from shared_scoring.leaderboard.ranking import MAIN_TRACK, RANKED_SEEDS
from shared_scoring.leaderboard.setups import Setup
from shared_scoring.text.comparison_text import LIMIT_OF_REPEATS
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


def hosted(add, name, mean, cost=0.5, games=24, model=None, **changes):
    """An entry whose scores vary by about 12 points."""
    scores = [mean + (12 if game % 2 else -12) for game in range(games)]
    tally = replace(template().tally, cost_usd=cost)
    add(model or f"acme/{name}", scores, [f"{name}{n}" for n in range(games)], "hosted", name, tally=tally, **changes)
    return scores


def pairs_of(runner, *arguments):
    return json.loads(runner("compare", *arguments, "--format", "json").stdout)["pairs"]


def test_all_pairs_are_corrected_by_holm_s_method(runner, add):
    scores = [hosted(add, name, mean) for name, mean in (("x", 50), ("y", 42), ("z", 35))]
    xy, xz, yz = (ttest_ind(one, two, equal_var=False).pvalue for one, two in combinations(scores, 2))
    pairs = pairs_of(runner, "x", "y", "z")
    assert [pair["p"] for pair in pairs] == pytest.approx([xy, xz, yz], rel=1e-4)
    assert [pair["pHolm"] for pair in pairs] == pytest.approx([2 * xy, 3 * xz, 2 * xy], rel=1e-4)
    assert [(pair["difference"], pair["finding"]) for pair in pairs] == [(8, "open"), (15, "clear"), (7, "open")]
    assert [pair["finding"] for pair in pairs_of(runner, "x", "y")] == ["clear"]
    assert pairs_of(runner) == pairs
    lines = list(csv.DictReader(io.StringIO(runner("compare", "--format", "csv").stdout)))
    assert [float(line["pHolm"]) for line in lines] == [pair["pHolm"] for pair in pairs]
    more = pairs[0]["moreGamesA"] + pairs[0]["moreGamesB"]
    for form in ("table", "markdown", "latex"):
        rows = [
            re.sub(r"[|&\\]", " ", line).split() for line in runner("compare", "--format", form).stdout.splitlines()
        ]
        assert ["x", "y", "+8.0", "+0.9", "to", "+15.1", f"{2 * xy:.3f}", "open", str(more), f"${more / 2:.2f}"] in rows


@pytest.mark.parametrize(("cost", "said"), [(2.0, "about $600.00"), (0.0, "about $120.00"), (None, "cost is unknown")])
def test_an_open_gap_is_priced_in_games_and_dollars(runner, add, cost, said):
    """By SciPy's noncentral t, this gap needs 264 games each."""
    hosted(add, "x", 46, cost=0.5)
    hosted(add, "y", 43, cost=cost)
    shown = runner("compare", "x", "y").stdout
    assert ("480 more games (240 of A and 240 of B)" in shown, said in shown) == (True, True)
    assert (pairs_of(runner)[0]["moreCostUsd"] is None) == (cost is None)


def test_on_fixed_seeds_the_games_are_a_lower_bound_and_a_clear_gap_needs_none(runner, add):
    add("one", [30, 41, 52, 60, 20, 25, 70, 33])
    add("two", [35, 31, 55, 50, 25, 15, 72, 30])
    add("three", [0] * 8)
    shown = runner("compare", "one", "two").stdout
    assert ("at least" in shown, LIMIT_OF_REPEATS in shown) == (True, True)
    assert "more games" not in runner("compare", "one", "three").stdout


def test_a_preset_s_name_picks_it_and_a_model_s_id_alone_compares_its_presets(runner, add):
    for number, name in enumerate(("acme/m", "warm", "hot")):
        hosted(add, name, 50 - number, games=4, model="acme/m", setup=Setup(str(number) * 64, name))
    hosted(add, "other", 30, games=4)
    assert [(pair["a"], pair["b"]) for pair in pairs_of(runner, "hot", "acme/m")] == [("hot", "acme/m")]
    for alone in ("m", "acme/m"):
        assert {pair[side] for pair in pairs_of(runner, alone) for side in "ab"} == {"acme/m", "warm", "hot"}


def test_many_entries_need_one_track_and_distinct_names(runner, add):
    for name in "xyz":
        hosted(add, name, 50, games=4)
        add(f"acme/{name}", [1, 2, 4], name=name)
    for arguments in ([], ["x", "y", "z"], ["x", "y", "x", "--game", "real"], ["x", "--game", "real"]):
        result = runner("compare", *arguments)
        assert (result.exit_code, result.stdout) == (1, "")
    assert [pair["gamesA"] for pair in pairs_of(runner, "--track", "hosted")] == [4, 4, 4]
    assert [pair["sharedSeeds"] for pair in pairs_of(runner, "x", "y", "z", "--game", "real")] == [3, 3, 3]


def test_names_stay_text_in_every_document_of_pairs(runner, add):
    name = r"=a|b_c & \d"
    hosted(add, name, 50, games=4)
    hosted(add, "y", 60, games=4)
    assert markdown_text(name) in runner("compare", "--format", "markdown").stdout
    assert latex_text(name) in runner("compare", "--format", "latex").stdout
    assert f",'{name}," in runner("compare", "--format", "csv").stdout


def test_the_leaderboard_is_filtered_and_ranked_among_what_is_shown(runner, add):
    hosted(add, "best", 80)
    for number, name in enumerate(("cold", "hot")):
        hosted(add, name, 50 - number, model="acme/m", setup=Setup(str(number) * 64, name))
    add("acme/m", [5] * 8, name="cold")

    def shown(*arguments):
        tracks = json.loads(runner("leaderboard", *arguments, "--format", "json").stdout)["tracks"]
        return [(entry["model"], entry["rank"]) for track in tracks for entry in track["entries"]]

    assert shown("--track", "hosted", "--model", "acme/m") == [("cold", 1), ("hot", 2)]
    assert shown("--model", "HOT", "--model", "best") == [("best", 1), ("hot", 2)]
    assert shown("--track", "real,RED,WHITE,12") == [("cold", 1)]
    wrong = (["--model", "hot", "--model", "hto"], ["--track", "practice"], ["--track", "hostd"])
    assert [runner("leaderboard", *arguments).exit_code for arguments in wrong] == [1, 1, 2]


def test_the_figure_draws_every_entry_of_every_track(runner, add):
    for number in range(60):
        add(f"m{number}", [number])
    add("own <seed>", [5], ["OWN"])
    add("held", [5], held_back=True)
    hosted(add, "dealt", 50)
    figure = ElementTree.fromstring(runner("leaderboard", "--format", "svg").stdout)
    names = {text.text for text in figure.findall(".//{*}text[@class='name']")}
    assert names == {"own <seed>", "held", "dealt", *(f"m{number}" for number in range(60))}
    assert len(figure.findall(".//*[@class='mark']")) == 62


def test_latex_splits_more_pairs_than_a_page_holds(runner, add):
    for number in range(8):
        hosted(add, f"m{number}", 50, games=4)
    tables = runner("compare", "--format", "latex").stdout.split(r"\begin{table}")[1:]
    assert [len(re.findall(r"^m\d & m\d", table, re.MULTILINE)) for table in tables] == [21, 7]
