"""A new user's first commands: where the game goes, where it is shown, and what is left behind."""

import html
import json
import os
import re
import shlex
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import click
import httpx
import pytest

from runner.bench import watching
from runner.board.viewer import BOARD, Viewer, scratch_folder
from runner.terminal.options import plain_errors
from tests.boards import ROOT, running_board, wait_until
from tests.providers import tool_reply

NAIVE = ("live", "naive", "--game", "practice", "--runs-dir", "my runs")


@pytest.fixture(scope="module")
def board():
    with running_board(INGEST_KEY="right") as board:
        yield board


@pytest.fixture
def pauses(monkeypatch):
    seconds = []
    monkeypatch.setattr(watching, "time", SimpleNamespace(sleep=seconds.append, monotonic=watching.time.monotonic))
    return seconds


def viewer_on(board):
    Path("balatro.config.json").write_text(json.dumps({"relayPort": httpx.URL(board.url).port}))


def stored(board, model):
    return httpx.get(f"{board.url}/api/games", params={"model": model}).json()["games"]


def test_abouts_first_command_puts_a_game_on_that_board(runner, model, board, pauses):
    """A board that takes no events from this user also has the viewer's port."""
    page = html.unescape(httpx.get(f"{board.url}/about").text)
    with Path(".env").open("a") as env:
        env.write(re.search(r"SUBMIT_URL=[^<]+", page)[0] + "\n")
    viewer_on(board)
    practice, hosted, *_ = re.findall(r"^sh scripts/bootstrap.sh runner ([^<\n]+)", page, re.MULTILINE)
    result = runner(*practice.split())
    [game] = stored(board, "acme/scripted")
    assert re.findall(r"sent: (\S+)", result.output) == [f"{board.url}/game/{game['gameId']}"]
    assert f"The board at {board.url} will not show this: it needs an ingest key" in result.output
    viewer = re.search(r"Watch at (\S+)/live", result.output)[1]
    assert viewer != board.url
    assert f"in the local viewer until that closes (`server serve` shows it again): {viewer}/game/" in result.output
    assert pauses == []

    model.before_answer = lambda step: tool_reply("select_blind")
    assert runner(*hosted.split(), "--games", 1).exit_code == 0
    assert sorted(game["game"] for game in stored(board, "acme/scripted")) == ["hosted", "practice"]


def test_the_printed_command_sends_the_game_and_a_wrong_ingest_key_is_named(runner, board, pauses):
    env = {"SUBMIT_URL": board.url, "LIVE_INGEST_URL": board.url, "LIVE_INGEST_KEY": "mistaken"}
    output = runner(*NAIVE, "--no-viewer", **env).output
    assert f"{board.url} will not show this live: the ingest key is wrong" in output
    assert (stored(board, "baseline/naive"), pauses) == ([], [])
    assert runner(*shlex.split(re.search(r"`runner (submit .*?)`", output)[1]), **env).exit_code == 0
    assert len(stored(board, "baseline/naive")) == 1


def test_a_baseline_is_paced_while_the_live_page_is_open(runner, board, pauses):
    viewer_on(board)
    watching.Pacer(Viewer(board.url, None, started=False), at_terminal=False).wait()
    assert pauses == []
    with httpx.stream("GET", f"{board.url}/events"):
        output = runner(*NAIVE, "--seeds", "PACED", LIVE_INGEST_KEY="right").output
    assert f"Watch at {board.url}/live" in output
    assert pauses == [watching.MOVE_SECONDS] * int(re.search(r"(\d+) moves", output)[1])


def test_a_temporary_board_settles_no_game_and_deals_none(runner, game):
    Path("runs").mkdir()
    with running_board(TEMPORARY_BOARD="true") as demo:
        env = {"SUBMIT_URL": demo.url, "RUNS_DIR": "runs"}
        sent = runner("submit", game, **env)
        played = runner(*NAIVE[:4], "--no-viewer", "--submit", **env)
        hosted = runner("live", "naive", "--game", "hosted", "--no-viewer", **env)
    assert (sent.exit_code, "still waiting" in sent.output) == (1, True)
    assert ("still waiting" in played.output, "sent:" in played.output) == (True, False)
    assert not Path("runs", "sent").exists()
    assert (hosted.exit_code, "no game was dealt" in hosted.output) == (1, True)


def test_only_abandoned_folders_are_swept(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with scratch_folder() as in_use:
        (in_use / BOARD).mkdir()
        for name in ("anteproof-demo-killed", "other"):
            (tmp_path / name / BOARD).mkdir(parents=True)
        with scratch_folder() as new:
            assert set(tmp_path.iterdir()) == {in_use, new, tmp_path / "other"}


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGHUP")
def test_a_closed_terminal_unwinds_as_ctrl_c_does():
    previous = signal.signal(signal.SIGHUP, lambda *_: None)
    try:
        with pytest.raises(click.exceptions.Exit), plain_errors():
            signal.raise_signal(signal.SIGHUP)
    finally:
        signal.signal(signal.SIGHUP, previous)


def test_a_killed_demo_leaves_nothing(tmp_path):
    command, env = [sys.executable, "-m", "runner", "demo", "--port", "0"], os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, cwd=ROOT, env=env, stdout=subprocess.PIPE) as demo:
        try:
            assert any(b"plays" in line for line in demo.stdout)
            assert list(tmp_path.glob(f"*/{BOARD}"))
        finally:
            demo.kill()
    wait_until(lambda: not list(tmp_path.iterdir()))
