import json
import os
import sys
from pathlib import Path

import pytest

from runner.bench.player_config import find_player
from runner.session.folder import RunsFolder
from runner.session.transcript_files import read_fitted
from runner.settings import load_sources
from tests.runner.client.agents import SECRET, verdict_of

PLAYER = """
import asyncio, json, sys
loops = set()

def play(state):
    tool = next(t for t in ("select_blind", "play_hand", "cash_out", "next_round") if t in state.legal_actions)
    return {"tool": tool, "args": {"cards": [0, 1]}}

async def later(state):
    loops.add(asyncio.get_running_loop())
    assert len(loops) == 1, "an HTTP client's connections belong to the first loop"
    return play(state)

async def quitter(state):
    sys.exit(json.loads("0"))

async def misreader(state):
    json.loads("")

def learner(state, last_error, notes):
    if not notes:
        return {"tool": "cash_out", "notes": "tried"}
    return play(state) | {"reasoning": last_error}

def counter(state, turn):
    assert not state.hand_cards or len(turn.memory.unseen.cards) == 44 - 2 * len(turn.memory.round_hands)
    return own_turn(state)

def own_turn(state, turn=7):
    assert turn == 7
    return play(state)

def silent(state):
    pass

def needy():
    pass
"""
FLAKY = f"""import os
def flaky(state):
    if state.hand_cards and not os.path.exists("ok"):
        raise OSError("{SECRET}")
    return play(state)
"""


@pytest.fixture
def bench(runner, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path[:])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    Path("mine.py").write_text(PLAYER)

    def bench(player, *more):
        options = ["--game", "practice", "--seeds", "A,B", "--runs-per-seed", 1, "--runs-dir", "runs"]
        try:
            return runner("bench", player, *options, *more)
        finally:
            sys.modules.pop("mine", None)

    return bench


def verdicts():
    return [verdict_of(path) for path in sorted(Path("runs").glob("*.json.gz"))]


@pytest.mark.parametrize("player", ["mine:play", "mine:later", "./mine.py:play", "mine:counter", "mine:own_turn"])
def test_a_function_plays_the_matrix_once(bench, player):
    assert bench(player, "--jobs", 2).exit_code == 0
    assert [(verdict.seed, verdict.outcome) for verdict in verdicts()] == [("A", "lost"), ("B", "lost")]
    assert verdicts()[0].model_id.startswith("agent/mine:")
    assert "2 of 2 games are already played" in bench(player).output


@pytest.mark.parametrize("name", ["random.py", "my.agent.py", "my-agent.py"])
def test_a_file_is_loaded_whatever_its_name(bench, name):
    Path("mine.py").rename(name)
    assert bench(f"{name}:play").exit_code == 0
    assert sys.modules["random"].choice


@pytest.mark.parametrize(("function", "error"), [("quitter", "SystemExit"), ("misreader", "JSONDecodeError")])
def test_an_async_crash_is_placed_in_the_users_file_and_leaves_the_loop_running(bench, function, error):
    assert f"raised {error} at mine.py, line" in bench(f"mine:{function}").output
    assert bench("mine:later").exit_code == 0


def test_an_edited_module_is_another_player(bench):
    bench("mine:play")
    Path("mine.py").write_text(PLAYER.replace("[0, 1]", "[0]"))
    assert "0 of 2 games are already played" in bench("mine:play").output
    assert len({verdict.model_id for verdict in verdicts()}) == 2


def test_it_is_told_its_notes_and_last_error_if_it_asks(bench, runner):
    assert bench("mine:learner").exit_code == 0
    assert [verdict.tally.illegal_actions for verdict in verdicts()] == [1, 1]
    body = json.loads(runner("submit", "--dry-run", next(Path("runs").glob("*.json.gz"))).stdout)
    assert body["moves"][1]["reasoning"].startswith("NOT_NOW - cash_out")


def test_no_answer_is_an_illegal_move(bench):
    bench("mine:silent")
    assert [(verdict.outcome, verdict.score) for verdict in verdicts()] == [("stuck", 0), ("stuck", 0)]


def test_a_crash_pauses_the_game_and_names_its_line(bench):
    Path(".env").write_text(f"BASE_KEY={SECRET}\n")
    Path("mine.py").write_text(FLAKY + PLAYER)
    result = bench("mine:flaky")
    assert result.exit_code == 1
    assert "mine:flaky raised OSError at mine.py, line 4" in result.output
    kept = [read_fitted(path).transcript.run_record.error for path in RunsFolder(Path("runs")).transcripts()]
    assert set(kept) == {"mine:flaky raised OSError"}
    assert SECRET not in result.output
    Path("ok").touch()
    assert bench("mine:flaky").exit_code == 0
    assert [(verdict.outcome, verdict.legality) for verdict in verdicts()] == [("lost", 1), ("lost", 1)]


def test_a_key_that_the_module_loads_is_hidden(bench, monkeypatch):
    monkeypatch.setattr(os, "environ", os.environ.copy())
    loads = 'import os\nos.environ["MY_KEY"] = "loaded0by0the0module"\n'
    Path("mine.py").write_text(f'{loads}def play(state):\n    raise OSError(os.environ["MY_KEY"])')
    assert "line 4: [hidden]" in bench("mine:play").output


@pytest.mark.parametrize(
    ("source", "player", "words"),
    [
        (PLAYER, "nowhere:play", "no module nowhere"),
        (PLAYER, "nowhere.py:play", "no file nowhere.py"),
        (PLAYER, "mine:plai", "has no plai"),
        (PLAYER, "mine:needy", "must be a function of the state"),
        ("play = 3", "mine:play", "must be a function of the state"),
        ("import nowhere", "mine:play", "ModuleNotFoundError at mine.py, line 1"),
        ("def (", "mine:play", "SyntaxError"),
        ("raise SystemExit(0)", "mine:play", "SystemExit"),
    ],
)
def test_a_function_that_cannot_be_loaded_is_explained(bench, source, player, words):
    Path("mine.py").write_text(source)
    result = bench(player)
    assert result.exit_code == 1
    assert words in result.output
    assert not Path("runs").exists()


def test_a_model_whose_name_has_a_colon_is_still_that_model():
    Path(".env").write_text("BASE_URL=http://127.0.0.1:9/v1\nMODEL=json:loads\n")
    assert find_player(load_sources(), "json:loads").setup.model.model_id == "json:loads"
