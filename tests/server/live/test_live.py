import asyncio
import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
import msgspec
import pytest

from server.live import feed, ingest
from server.live.demo import demo_events
from server.live.store import MAX_ROWS
from tests.boards import board_client, migrated_database, running_board, sql, wait_until
from tests.live import KEY, event, send, viewing

KEYED = {"X-Ingest-Key": KEY}


@pytest.fixture(scope="module")
def shared():
    return migrated_database()


@pytest.fixture(scope="module")
def pair(shared):
    with (
        running_board(DATABASE_URL=shared, INGEST_KEY=KEY) as one,
        running_board(DATABASE_URL=shared, INGEST_KEY=KEY) as other,
    ):
        yield one.url, other.url


@pytest.fixture
def mark(pair, shared):
    """An id after which only this test's events come."""
    send(pair[0], event("result"))
    return str(sql(shared, "SELECT max(id) FROM live_events")[0][0])


@pytest.fixture(scope="module")
def keyed():
    database = migrated_database()
    with board_client(database, ingest_key=KEY) as client:
        client.stored = lambda: [json.loads(row[0]) for row in sql(database, "DELETE FROM live_events RETURNING body")]
        client.database = database
        yield client


def numbered(numbers, game="game-1"):
    return [event("result", game, ts=number) for number in numbers]


@contextmanager
def stalled_viewer(url):
    with socket.socket() as viewer:
        viewer.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        viewer.connect(("127.0.0.1", httpx.URL(url).port))
        viewer.sendall(b"GET /events HTTP/1.1\r\nHost: board\r\n\r\n")
        assert viewer.recv(12) == b"HTTP/1.1 200"
        yield


def test_a_board_without_a_key_takes_nothing_and_says_why():
    with board_client() as client:
        for headers in ({}, {"X-Ingest-Key": ""}, KEYED):
            reply = client.post("/ingest", json=event(), headers=headers)
            assert (reply.status_code, "without INGEST_KEY" in reply.text) == (403, True)


@pytest.mark.parametrize("key", [b"", KEY[:-1].encode(), "钥匙".encode()])
def test_a_wrong_key_is_refused(keyed, key):
    assert keyed.post("/ingest", json=event(), headers={b"X-Ingest-Key": key}).status_code == 401
    assert keyed.stored() == []


BAD = {
    "not JSON": "{",
    "Expected `object`": "[3]",
    "event 1 is not valid": json.dumps([event(), event(type="chat")]),
    "event 0 is not valid": json.dumps(event(type="\ud800")),
    "$.state": json.dumps(event(state={})),
    "$.model": json.dumps(event(model="m" * 201)),
    "Out of range": json.dumps(event(ts=float("inf"))),
    "nested too deeply": "[" * 100_000,
    "at most 500 events": json.dumps(numbered(range(501))),
    "larger than 256 KiB": json.dumps(event(illegal="x" * ingest.MAX_EVENT_BYTES)),
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_event_is_named_and_nothing_is_stored(keyed, cause):
    reply = keyed.post("/ingest", content=BAD[cause], headers=KEYED)
    assert reply.status_code == 400
    assert cause in reply.json()["error"]
    assert keyed.stored() == []


def test_the_body_is_bounded(keyed):
    reply = keyed.post("/ingest", content=b" " * (ingest.MAX_BODY_BYTES + 1), headers=KEYED)
    assert (reply.status_code, reply.json()["error"]) == (413, "the body is larger than 16 MiB")


def test_one_event_is_stored_as_viewers_may_see_it_and_is_never_ranked(keyed):
    keyed.post("/ingest", json=event(reasoning="x" * 10**6), headers=KEYED)
    assert keyed.stored() == [event(reasoning="x" * ingest.MAX_REASONING + "…")]
    assert sql(keyed.database, "SELECT 1 FROM runs") == []


def test_the_table_is_bounded_in_rows_and_age(keyed):
    for start in range(0, MAX_ROWS + 500, 500):
        keyed.post("/ingest", json=numbered(range(start, start + 500)), headers=KEYED)
    assert tuple(sql(keyed.database, "SELECT count(*), min((body::json->>'ts')::int) FROM live_events")[0]) == (
        MAX_ROWS,
        500,
    )
    sql(keyed.database, "UPDATE live_events SET received_at = now() - interval '2 hours'")
    keyed.post("/ingest", json=event(), headers=KEYED)
    assert keyed.stored() == [event()]


def test_bad_parameters_are_refused(keyed):
    assert keyed.get("/events", headers={"Last-Event-ID": "soon"}).status_code == 400
    assert keyed.get("/live?demo=maybe").status_code == 400


def test_any_text_reaches_another_servers_viewer_unchanged(pair, mark):
    odd = "nul \x00, half \ud83d, 模型\n\ndata: \u2028"
    sent = [event("state"), event(game=odd, model=odd, reasoning=odd, action={"tool": odd, "args": {odd: odd}})]
    with viewing(pair[1], mark) as viewer:
        assert viewer.response.headers["content-type"].startswith("text/event-stream")
        send(pair[0], *sent)
        assert viewer.take(2) == sent


@pytest.mark.parametrize("last_id", [None, "9" * 19])
def test_a_new_viewer_gets_the_recent_events_and_the_last_of_each_slow_game(pair, last_id):
    slow, quick, live = numbered(range(5), "slow"), numbered(range(feed.RECENT + 50), "quick"), event(game="last")
    send(pair[0], *slow, *quick)
    with viewing(pair[1], last_id) as viewer:
        while viewer.take(1) != [slow[2]]:
            pass
        send(pair[0], live)
        assert viewer.take(feed.RECENT + 3) == [*slow[3:], *quick[50:], live]


def test_a_viewer_who_hops_between_servers_neither_repeats_nor_misses(pair, mark):
    def play(number):
        for start in range(0, 50, 5):
            send(pair[number % 2], *numbered(range(start, start + 5), str(number)))

    heard = []
    with ThreadPoolExecutor(4) as players:
        playing = players.map(play, range(4))
        for hop in range(10):
            with viewing(pair[hop % 2], mark) as viewer:
                heard += viewer.take(20)
                mark = viewer.last_id
        list(playing)
    for game in "0123":
        assert [event for event in heard if event["gameId"] == game] == numbered(range(50), game)


def test_an_open_stream_misses_nothing_while_its_server_is_cut_off_from_the_database(pair, shared, mark):
    with viewing(pair[1], mark) as viewer:
        others = "datname = current_database() AND pid <> pg_backend_pid()"
        sql(shared, f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE {others}")
        sql(shared, "INSERT INTO live_events (game_id, body) VALUES ('game-1', $1)", json.dumps(event()))
        assert viewer.take(1) == [event()]
        send(pair[0], event("result"))
        assert viewer.take(1) == [event("result")]


def test_a_quiet_stream_has_heartbeats(monkeypatch):
    async def listen():
        stream = feed.Feed(None).stream(None)
        return [await anext(stream) for _ in range(3)]

    monkeypatch.setattr(feed, "HEARTBEAT_SECONDS", 0)
    assert asyncio.run(listen()) == [feed.OPENING, feed.HEARTBEAT, feed.HEARTBEAT]


def test_a_stalled_viewer_holds_up_no_viewer_and_no_shutdown_and_streams_are_capped(capfd):
    def status(path):
        with viewing(board.url, path=path) as late:
            return late.response.status_code, late.response.headers.get("retry-after")

    bulky = [event(illegal="x" * 200_000)] * 50
    with running_board(INGEST_KEY=KEY, MAX_STREAMS="3") as board, stalled_viewer(board.url), viewing(board.url) as one:
        with viewing(board.url):
            assert status("/events") == status("/events/demo") == (503, "5")
        wait_until(lambda: status("/events") == (200, None))
        send(board.url, *bulky)
        assert one.take(50) == bulky
        with viewing(board.url, path="/events/demo") as demo:
            assert demo.take(1)[0]["type"] == "state"
            board.process.terminate()
            assert list(one) == []
            assert all(event["type"] != "result" for event in demo)
        assert board.process.wait(30) == 0
    assert "graceful shutdown exceeded" not in capfd.readouterr().err


def test_the_demo_game_replays_as_valid_events_and_gets_somewhere():
    events = msgspec.to_builtins(demo_events())
    assert not any(event.get("illegal") for event in events)
    assert len(ingest.read_events(msgspec.json.encode(events))) == len(events)
    assert events[-1]["finalAnte"] >= 3
