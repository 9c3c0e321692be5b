"""The table of games, as pandas reads it."""

import csv
import io
from pathlib import Path

import pandas as pd
import pytest
from pandas._libs.parsers import STR_NA_VALUES

from runner.data.export.games import csv_lines
from runner.data.leaderboard import judge_with_names, local_entries
from shared_scoring.review import review
from shared_scoring.transcript.codec import decode_transcript
from tests import copies
from tests.games import honest_body, impossible_body, long_body
from tests.runner.data.evalatro.stores import runner
from tests.runner.data.export.commands import games_table, save


def saved(*bodies):
    return [save(body, f"{number}.json") for number, body in enumerate(bodies)]


def test_a_game_s_row_has_its_figures_with_their_types():
    body = honest_body()
    body["model"] |= {"name": 'Größe, "warm"', "settings": {"reasoningEffort": "none", "temperature": 1}}
    assert (
        runner("export", *saved(body, long_body("LONG7", target_ante=1)), "--format=games", "-o", "g.csv.gz").exit_code
        == 0
    )
    games = pd.read_csv("g.csv.gz")
    lost, won = games.to_dict("records")
    cause = review(decode_transcript(Path("0.json").read_bytes())).leading_cause
    expected = {"name": 'Größe, "warm"', "model": "test-model", "effort": "none", "seed": "BENCH01", "counts": True}
    expected |= {"game": "real", "deck": "RED", "stake": "WHITE", "target_ante": 12, "outcome": "lost"}
    expected |= {"score": body["runRecord"]["score"], "moves": 5, "illegal_moves": 0, "ended_by": "Small Blind"}
    expected |= {"tokens_in": 900, "tokens_out": 100, "cost_usd": 0.01, "accuracy": 0, "mistakes": 4, "cause": cause}
    assert {name: lost[name] for name in expected} == expected
    assert "temperature 1" in lost["setup_label"] and lost["setup"] != won["setup"]
    assert (won["outcome"], won["score"], pd.isna(won["cause"])) == ("won", 100, True)
    kinds = {"counts": "b", "moves": "i", "tokens_in": "i", "score": "f", "cost_usd": "f", "accuracy": "f", "seed": "O"}
    assert {name: games[name].dtype.kind for name in kinds} == kinds


def test_what_is_unknown_is_empty():
    body = honest_body()
    body["runRecord"] |= {"tokensPartial": True, "costPartial": True}
    body["finalState"]["score"]["chips"] += 1  # so that it is not replayed, and has no review
    (game,) = games_table(save(body)).itertuples()
    unknown = (
        game.tokens_in,
        game.tokens_out,
        game.tokens_cached,
        game.cost_usd,
        game.accuracy,
        game.mistakes,
        game.cause,
    )
    assert all(map(pd.isna, unknown))
    assert (game.evidence, game.counts) == ("consistent", False)


def test_seeds_and_names_stay_text():
    seeds = ["1E5", "100000", "0012", "12", "NA", "NULL", "INF", "TRUE"]
    games = games_table(*saved(*(honest_body(seed, model="=1+1") for seed in seeds)))
    assert list(games.seed) == [f"'{seed}" for seed in seeds]
    assert {*games.name, *games.model} == {"'=1+1"}


@pytest.mark.parametrize("text", [*sorted(STR_NA_VALUES - {""}), "1.", ".5", " 7 ", "1e-3", "-1", "+inf", "False"])
def test_no_text_is_read_as_anything_else(text):
    assert pd.read_csv(io.BytesIO(b"".join(csv_lines([{"text": text}])))).text[0] == f"'{text}"


def test_other_texts_and_numbers_are_left_alone():
    row = dict(enumerate(["1E", "E5", "NAB", "none", "gpt-4.1", "1.2.3", "a\nb", -1, 0.5]))
    written = b"".join(csv_lines([row])).decode("utf-8-sig")
    assert list(csv.reader(io.StringIO(written)))[1] == list(map(str, row.values()))


def test_entries_and_what_counts_are_the_local_leaderboard_s():
    again = honest_body()
    again["runRecord"]["ts"] += 1
    repeat = copies.cut(copies.game("copy"), 3)
    repeat["runRecord"]["ts"] += 1
    files = saved(honest_body(), again, honest_body("OTHER"), repeat, copies.game("original"))
    games = games_table(*files, files[0])
    assert list(games.counts) == [True, False, True, False, True]
    entries = local_entries(judge_with_names(map(Path, files)), all_runs=False, submitter="anonymous")
    assert games.groupby("entry").counts.sum().to_dict() == {entry.row.entry_id: entry.row.scored for entry in entries}
    assert list(games_table(*files, "--model", "copy").counts) == [False]


def test_a_secret_is_in_no_cell(monkeypatch):
    monkeypatch.setenv("BASE_KEY", secret := "Zq81mXv0Lp55TtR2wd")
    result = runner("export", save(honest_body(model=f"mine {secret}")), "--format", "games")
    assert (result.exit_code, secret.lower() in result.output.lower()) == (0, False)


def test_without_a_row_the_output_is_as_it_was():
    Path("games.csv").write_text("old")
    assert runner("export", save(impossible_body()), "--format", "games", "-o", "games.csv").exit_code == 1
    assert Path("games.csv").read_text() == "old"
