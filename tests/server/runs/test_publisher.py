import asyncio
from contextlib import closing

import httpx
import msgspec
import pytest

from server.api.replies import GameWithMoves, Moves
from server.db.pool import open_database
from server.process_pool import ProcessPool
from server.runs.public import publisher
from server.runs.public.form import ROW_BYTES
from server.runs.public.publisher import Publisher, Withdrawn
from shared_scoring.transcript.codec import parse_transcript
from tests.boards import run_async, running_board, sql
from tests.games import honest_body


def counted(monkeypatch, owner, name):
    calls, original = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *arguments: calls.append(arguments) or original(*arguments))
    return calls


@pytest.fixture
def run_id(client):
    body = honest_body()
    body["moves"][2]["reasoning"] = '"state": at 10.0.0.7 ' + "é" * 4 * ROW_BYTES
    return client.post("/api/runs", json=body).json()["runId"]


def test_a_game_is_redacted_once_outside_the_judges_and_a_move_costs_one_row(client, run_id, monkeypatch):
    made, fetched = counted(monkeypatch, publisher, "make_form"), counted(monkeypatch, Publisher, "_row")
    judged = counted(monkeypatch, client.app.state.board.judges, "run")
    transcript = parse_transcript(client.get(f"/api/transcript?game={run_id}").content)
    assert transcript.moves[2].reasoning.startswith('"state": at [hidden] é')

    reply = client.get(f"/api/game?game={run_id}")
    whole = msgspec.json.decode(reply.content, type=GameWithMoves)
    assert (whole.moves, whole.final_state) == (transcript.moves, transcript.last_state)
    assert int(reply.headers["content-length"]) == len(reply.content)

    states = [*transcript.states(), transcript.last_state]
    for place in range(len(transcript.moves) + 1):
        fetched.clear()
        window = msgspec.json.decode(client.get(f"/api/moves?game={run_id}&from={place}&count=1").content, type=Moves)
        assert (window.moves, window.next_state) == (transcript.moves[place : place + 1], states[place + 1])
        assert len(fetched) <= (10 if place == 2 else 2)
    assert client.get(f"/game/{run_id}").status_code == 200
    assert (len(made), judged) == (1, [])

    monkeypatch.setattr(publisher, "EDITION", "later")
    assert client.get(f"/game/{run_id}").status_code == 200
    assert len(made) == 2


def test_readers_share_the_making_and_hold_one_row_and_a_purge_leaves_none(database, run_id, monkeypatch):
    made, fetched = counted(monkeypatch, publisher, "make_form"), counted(monkeypatch, Publisher, "_row")

    async def read():
        with closing(ProcessPool(0)) as processes:
            async with open_database(database) as opened:
                games = Publisher(opened, processes)
                game, *_ = await asyncio.gather(*(games.open(1) for _ in range(5)))
                pieces = games.read(1, game.contents.transcript)
                assert (len(await anext(pieces)), len(fetched), len(made)) == (ROW_BYTES, 1, 1)
                await opened.fetch("DELETE FROM runs")
                for reading in (anext(pieces), games.open(1)):
                    with pytest.raises(Withdrawn):
                        await reading

    run_async(read())
    assert not sql(database, "SELECT FROM published_pieces")


def test_a_page_whose_game_is_purged_as_it_opens_is_not_found(client, database, run_id):
    assert client.get(f"/game/{run_id}").status_code == 200
    sql(database, "DELETE FROM published_pieces")
    reply = client.get(f"/game/{run_id}")
    assert (reply.status_code, "deleted this game" in reply.text) == (404, True)


def test_a_purge_cuts_a_download_short_and_is_no_fault(database, capfd):
    body = honest_body()
    body["moves"][2]["reasoning"] = "x " * 2**23  # more than the sockets hold
    with running_board(DATABASE_URL=database) as board:
        run_id = httpx.post(f"{board.url}/api/runs", json=body, timeout=60).json()["runId"]
        with httpx.stream("GET", f"{board.url}/api/transcript?game={run_id}", timeout=60) as reply:
            sql(database, "DELETE FROM runs")
            with pytest.raises(httpx.RemoteProtocolError):
                reply.read()
    assert "Traceback" not in capfd.readouterr().err
