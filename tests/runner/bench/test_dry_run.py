"""`bench --dry-run` tells what a bench would play and cost, and does none of it."""

import json
import re
import socket
from pathlib import Path

import httpx
import pytest

from runner.bench.dry_run.ranges import Range, predicted
from runner.board.keys import key_path
from tests.boards import threaded_board
from tests.providers import scripted_provider, tool_reply

PRICES = {"pricePerMTokIn": 1, "pricePerMTokOut": 10}
PRACTICE, HOSTED = ("bench", "--game", "practice"), ("bench", "--game", "hosted")
A_REQUEST = (2000 * 1 + 1000 * 10) / 1e6


def loses_in_five_moves(request, headers):
    usage = {"prompt_tokens": 2000, "completion_tokens": 1000}
    if "select_blind" in [tool["function"]["name"] for tool in request["tools"]]:
        return tool_reply("select_blind", usage=usage)
    return tool_reply("play_hand", {"cards": [0]}, usage=usage)


@pytest.fixture
def provider(monkeypatch):
    """`a` and `hot` are one model at two temperatures. `free` has no prices, and `locked` no key."""
    monkeypatch.setenv("RUNS_DIR", "runs")
    with scripted_provider(loses_in_five_moves) as provider:
        presets = [
            {"name": "a", "model": "acme/a"} | PRICES,
            {"name": "hot", "model": "acme/a", "temperature": 1} | PRICES,
            {"name": "free", "model": "acme/free"},
            {"name": "locked", "model": "acme/locked", "apiKeyEnv": "NO_SUCH_KEY"} | PRICES,
        ]
        config = {"models": [preset | {"baseURL": provider.base_url} for preset in presets]}
        Path("balatro.config.json").write_text(json.dumps(config))
        yield provider


@pytest.fixture(scope="module")
def shared_board():
    with threaded_board() as board:
        yield board


@pytest.fixture
def board(shared_board, monkeypatch):
    monkeypatch.setenv("SUBMIT_URL", shared_board.url)
    key_path(httpx.URL(shared_board.url)).unlink(missing_ok=True)
    return shared_board


def files():
    paths = (path for folder in (Path(), Path.home()) for path in folder.rglob("*"))
    return {path: path.is_file() and path.stat().st_mtime_ns for path in paths}


@pytest.fixture
def dry(runner, provider):
    """A dry run's rows by name, each as played, games, requests and dollars; its whole output is under `text`."""

    def cell(text):
        figures = [float(figure.replace(",", "")) for figure in re.findall(r"\d[\d.,]*", text)]
        return Range(figures[0], figures[-1]) if figures else None

    def run(*arguments, **variables):
        before = files(), len(provider.requests)
        result = runner(*arguments, "--dry-run", **variables)
        assert (result.exit_code, files(), len(provider.requests)) == (0, *before), result.output
        rows = (re.split(r"\s{2,}", line.strip()) for line in result.stdout.splitlines())
        return {row[0]: list(map(cell, row[1:])) for row in rows if len(row) == 5} | {"text": result.output}

    return run


def holds(estimate, amount):
    return estimate.low <= amount <= estimate.high


@pytest.mark.parametrize("game", ["spawn", "practice", "hosted"])
def test_every_track_is_estimated_with_no_game_and_no_key(dry, board, game):
    rows = dry("bench", "--all", "greedy", "--game", game)
    assert rows["a"][:3] == [(0, 0), (24, 24), (241, 4803) if game == "hosted" else (240, 4800)]
    assert rows["locked"] == rows["a"] and "NO_SUCH_KEY" in rows["text"]
    assert 1 < rows["a"][3].low < 2 and 90 < rows["a"][3].high < 100
    assert (rows["free"][3], rows["greedy"][2:], rows["In all"][1]) == (None, [(0, 0), (0, 0)], (120, 120))


def test_the_gap_is_that_of_the_games_planned(dry, board):
    assert "8.3 to 13.2 points" in dry(*HOSTED, "a", "hot")["text"]
    assert "2.8 to 4.5 points" in dry(*HOSTED, "a", "hot", "--games", 200)["text"]
    assert "too few" in dry(*PRACTICE, "a", "--seeds", "ONE")["text"]


def test_earlier_games_give_a_range_that_holds_what_the_rest_then_cost(runner, dry, provider):
    assert runner(*PRACTICE, "a", "--runs-per-seed", 1).exit_code == 0
    rows, asked = dry(*PRACTICE, "a", "hot"), len(provider.requests)
    assert (rows["a"][:2], rows["hot"][:2]) == ([(8, 8), (16, 16)], [(0, 0), (24, 24)])
    assert holds(rows["hot"][2], 24 * 5) and rows["hot"][2].high < 200
    assert runner(*PRACTICE, "a").exit_code == 0
    asked = len(provider.requests) - asked
    assert holds(rows["a"][2], asked) and holds(rows["a"][3], asked * A_REQUEST)
    assert rows["a"][3].high < 2.5 * rows["a"][3].low
    assert dry(*PRACTICE, "a")["a"] == [(24, 24), (0, 0), (0, 0), (0, 0)]


def test_games_with_no_cost_leave_the_price_unknown_until_it_is_set(runner, dry):
    runner(*PRACTICE, "free", "--seeds", "A")
    assert dry(*PRACTICE, "free")["free"][3] is None
    config = Path("balatro.config.json")
    config.write_text(config.read_text().replace('"name": "free",', f'"name": "free", {json.dumps(PRICES)[1:-1]},'))
    assert holds(dry(*PRACTICE, "free")["free"][3], 24 * 5 * A_REQUEST)


def test_a_paused_game_tells_what_a_request_costs_and_counts_toward_the_budget(runner, dry):
    assert runner(*PRACTICE, "a", "--max-cost", 2.5 * A_REQUEST).exit_code == 1
    rows = dry(*PRACTICE, "a", "--budget", 1, "--max-cost", 1000)
    assert rows["a"][1:] == [(24, 24), (237, 4800), (1.98, 86.4)]
    assert re.search(r"\$0.0360 .* will run out.* 0 to 11 more", rows["text"])


def test_a_damaged_transcript_is_named_and_left_out(runner, dry):
    runner(*PRACTICE, "a", "--seeds", "A")
    (damaged := next(Path("runs").glob("*.json.gz"))).write_bytes(b"\x1f\x8b")
    assert damaged.name in dry(*PRACTICE, "a")["text"]


def test_the_board_counts_the_games_and_the_folder_does_if_the_board_is_gone(runner, dry, board, waits, monkeypatch):
    assert runner(*HOSTED, "a", "--games", 3).exit_code == 0
    lost = dry(*HOSTED, "a", "--runs-dir", "elsewhere")
    assert lost["a"][:2] == [(3, 3), (21, 21)] and holds(lost["a"][3], 21 * 5 * A_REQUEST) and lost["a"][3].high < 4

    def refuse(*_):
        raise httpx.ConnectError("refused")

    monkeypatch.setattr(httpx.HTTPTransport, "handle_request", refuse)
    rows = dry(*HOSTED, "a", "--budget", 5)
    assert rows["a"][:2] == [(3, 3), (21, 21)] and "could not be asked" in rows["text"]


def test_a_board_or_a_game_that_is_not_there_stops_nothing(dry, waits):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        port = unheard.getsockname()[1]
        assert dry(*HOSTED, "a", SUBMIT_URL=f"http://127.0.0.1:{port}")["a"][1] == (24, 24)
        assert "real game" in dry("bench", "a", "--game", "attach", "--game-port", port)["text"]


def test_a_study_has_a_range_of_games(dry, board):
    precise, clear = (*HOSTED, "a", "--precision", 3), (*HOSTED, "a", "hot", "--until-clear", 5)
    assert holds(dry(*precise)["a"][1], (1.96 * 13 / 3) ** 2)
    assert dry(*clear)["a"][1].low == 24 < 100 < dry(*clear)["a"][1].high


@pytest.mark.parametrize("arguments", [("typo",), ("a", "--games", 3), ("a", "--precision", 3)])
def test_what_a_bench_would_refuse_is_refused(runner, provider, arguments):
    assert runner(*PRACTICE, *arguments, "--dry-run").exit_code == 1


def test_one_game_claims_no_certainty_and_more_games_narrow_the_range():
    one, many = predicted([1.0], Range(24, 24)), predicted([0.5, 1.5] * 50, Range(24, 24))
    assert one.low < 12 < many.low < 24 < many.high < 36 < one.high
