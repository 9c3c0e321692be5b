"""After `runner withdraw`, a bench plays afresh."""

from pathlib import Path

import pytest

from tests.boards import threaded_board

PRACTICE = ("bench", "naive", "--game", "practice", "--seeds", "BENCH01", "--runs-per-seed", 2, "--submit")
HOSTED = ("bench", "naive", "--game", "hosted", "--games", 1)
KEY = "planted0key0abcdef"


@pytest.fixture(scope="module")
def shared_board():
    with threaded_board() as client:
        yield client


@pytest.fixture
def board(shared_board, monkeypatch):
    monkeypatch.setenv("SUBMIT_URL", shared_board.url)
    monkeypatch.setenv("RUNS_DIR", "runs")
    return shared_board


def entry_on(board, game):
    [entry] = board.get(f"/api/entries?game={game}").json()["entries"]
    return entry


def test_a_hosted_bench_deals_again(runner, board):
    assert runner(*HOSTED).exit_code == 0
    entry = entry_on(board, "hosted")
    address = f"{board.url}/model/{entry['modelId']}?entry={entry['entryId']}&game=hosted"
    result = runner("withdraw", address, "--reason", f"It had {KEY} in it.", BASE_KEY=KEY)
    assert result.exit_code == 0, result.output
    assert KEY not in board.get("/api/log").text
    assert runner(*HOSTED).exit_code == 0
    entry = entry_on(board, "hosted")
    assert (entry["scored"], entry["withdrawn"], len(list(Path("runs").glob("*.json.gz")))) == (1, 1, 1)


def test_a_fixed_seed_bench_plays_again_and_the_old_files_are_kept(runner, board):
    assert runner(*PRACTICE).exit_code == 0  # Its second game is a duplicate of its first.
    played = {path.name: path.read_bytes() for path in Path("runs").glob("*.json.gz")}
    assert runner("bench", "naive", "--game", "practice", "--seeds", "OTHER", "--runs-per-seed", 1).exit_code == 0
    result = runner("withdraw", entry_on(board, "practice")["entryId"], "--reason", "Wrong settings.")
    assert result.exit_code == 0, result.output
    assert {path.name: path.read_bytes() for path in Path("runs/set-aside").glob("*/*")} == played
    assert len(list(Path("runs").glob("*.json.gz"))) == 1
    assert runner(*PRACTICE).exit_code == 0
    assert len(list(Path("runs").glob("*.json.gz"))) == 3
    assert entry_on(board, "practice")["scored"] == 0  # It made the same moves again.


@pytest.mark.parametrize(("entry", "reason", "status"), [("0" * 20, "Why", 1), ("gpt-5", "Why", 1), ("0" * 20, " ", 2)])
def test_a_typo_withdraws_nothing(runner, board, entry, reason, status):
    before = board.get("/api/log").json()
    assert runner("withdraw", entry, "--reason", reason).exit_code == status
    assert board.get("/api/log").json() == before
