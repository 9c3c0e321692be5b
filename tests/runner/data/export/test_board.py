"""Exporting a real board, with faults put between it and the runner."""

import json
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest

from runner.board.client import BoardClient
from tests.boards import board_client
from tests.games import honest_body, long_body
from tests.runner.data.evalatro.stores import runner
from tests.runner.data.export.commands import exported, lines_of, save, seeds

BOARD = ("--board", "http://127.0.0.1:3001/")
USUAL = ["A", "B", "BENCH01", "C", "PRACTICE"]


@pytest.fixture(scope="module")
def filled():
    practice = honest_body("PRACTICE", model="three")
    practice["config"]["game"] = "practice"
    bodies = [*(honest_body(seed, model="acme/one") for seed in "ABC"), honest_body(model="two"), practice]
    with board_client() as client:
        for body in [*bodies, long_body("LONG7", model="two", target_ante=1)]:
            assert client.post("/api/runs", content=json.dumps(body)).status_code == 200
        yield client


@pytest.fixture
def board(filled, monkeypatch):
    """`instead(request)` may give a response in the board's place."""
    board = SimpleNamespace(requests=[], waits=[], instead=lambda request: None)

    def answer(request):
        board.requests.append(request)
        real = filled.get(request.url.raw_path.decode())
        return board.instead(request) or httpx.Response(real.status_code, content=real.content)

    monkeypatch.setattr(
        "runner.commands.export.BoardClient", partial(BoardClient, transport=httpx.MockTransport(answer))
    )
    monkeypatch.setattr("runner.board.client.time", SimpleNamespace(sleep=board.waits.append))
    monkeypatch.setattr("runner.data.export.sources._PAGE", 2)
    return board


def downloads(board):
    return [request for request in board.requests if request.url.path == "/api/transcript"]


def test_every_page_of_every_model_is_read_with_no_key(board):
    lines = exported(*BOARD)
    assert seeds(lines) == USUAL
    assert [line for line in lines if line["run"]["seed"] == "A"] == exported(save(honest_body("A", model="acme/one")))
    assert not any("authorization" in request.headers for request in board.requests)


def test_only_wanted_runs_are_downloaded(board):
    assert seeds(exported(*BOARD, "--model", "TWO", "--model", "two", "--min-score", 50)) == ["LONG7"]
    assert len(downloads(board)) == 1
    assert seeds(exported(*BOARD, "--track", "real,RED,WHITE,1")) == ["LONG7"]


def test_it_waits_as_long_as_a_429_asks(board):
    busy = httpx.Response(429, headers={"Retry-After": "7"}, json={"error": "slow down"})
    board.instead = lambda request: busy if len(board.requests) in (1, 5) else None
    assert seeds(exported(*BOARD)) == USUAL
    assert board.waits == [7, 7]


def test_a_run_that_has_gone_is_reported_and_the_rest_are_written(board):
    gone = httpx.Response(404, json={"error": "no game has that id"})
    board.instead = lambda request: gone if downloads(board) == [request] else None
    result = runner("export", *BOARD)
    assert (result.exit_code, len(seeds(lines_of(result)))) == (1, 4)
    assert "not downloaded: no game has that id" in result.stderr


def test_a_board_that_fails_midway_leaves_the_old_file(board):
    board.instead = lambda request: httpx.Response(503) if len(downloads(board)) > 1 else None
    Path("out.jsonl").write_text("old")
    result = runner("export", *BOARD, "-o", "out.jsonl")
    assert (result.exit_code, Path("out.jsonl").read_text()) == (1, "old")
    assert "the export failed: http://127.0.0.1:3001/api/transcript answered HTTP 503" in result.stderr


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (httpx.Response(200, json={"status": "ok", "leaderboard": [{"model": "x"}]}), "not an Anteproof board's"),
        (httpx.Response(404, text="<html>"), "HTTP 404 Not Found; check --board"),
        (httpx.Response(302, headers={"Location": "http://127.0.0.1:3002/api"}), "if you trust that, set --board"),
    ],
)
def test_what_is_no_board_is_named(board, response, cause):
    board.instead = lambda request: response
    assert cause in runner("export", *BOARD).stderr
