"""HEAD, over a real connection, where a stray body or an endless stream would hold up the next request."""

import pytest

from server.snapshots import streaming
from tests.boards import migrated_database, threaded_board
from tests.games import honest_body
from tests.maintaining import act, submit


@pytest.fixture(scope="module")
def board():
    database = migrated_database()
    with threaded_board(database) as client:
        client.run_id = submit(client, honest_body("BENCH01", "alpha"))["runId"]
        act(database, "snapshot", "create", "now")
        yield client


def described(reply):
    return reply.status_code, {name: value for name, value in reply.headers.items() if name != "date"}


def test_it_has_the_status_and_headers_of_get(board):
    addresses = ["/healthz", "/", "/about", "/static/site.css", "/figures/ranking.svg", "/openapi.json", "/api"]
    addresses += [f"/game/{board.run_id}", f"/api/transcript?game={board.run_id}", "/api/games.csv"]
    addresses += ["/api/snapshot?name=now", "/nowhere", "/api/games", "/api/hosted", "/api/runs"]
    for address in addresses:
        head = board.head(address)
        assert (described(head), head.content) == (described(board.get(address)), b""), address
    assert 'method="HEAD",route="/healthz",status="200"' in board.get("/metrics").text


@pytest.mark.parametrize("address", ["/events", "/events/demo"])
def test_an_event_stream_ends_at_once(board, address):
    assert board.head(address).headers["content-type"].startswith("text/event-stream")
    assert board.get("/healthz").json()["watchers"] == 0


def test_a_download_is_not_read(board, monkeypatch):
    read = []
    monkeypatch.setattr(streaming, "_piece", lambda *arguments: read.append(arguments))
    assert int(board.head("/api/snapshot?name=now").headers["content-length"]) > 0
    assert (board.get("/healthz").status_code, read) == (200, [])
