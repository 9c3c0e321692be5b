import json
import random
from pathlib import Path

import pytest

from server.errors import StartupError
from server.runs import intake, quarantine
from server.settings import read_settings
from shared_scoring.verdict import Refusal
from tests.boards import board_client, run_async, sql, wait_until
from tests.games import honest_body, impossible_body
from tests.maintaining import act, command, counted, logged, submit


def kept(database):
    return [row[0] for row in sql(database, "SELECT size FROM quarantine ORDER BY id")]


def test_a_wrong_check_is_undone_under_the_original_submitters(client, database, monkeypatch):
    known = submit(client, honest_body(model="known"), key="a")["submitter"]
    with monkeypatch.context() as patch:
        patch.setattr(intake, "verify", lambda *_: Refusal("wrong", 1, "money", "4", "\x1b[2J"))
        for model, key in (("known", "a"), ("known", "b"), ("new", "c")):
            assert submit(client, honest_body(model=model, variant=1), key)["code"] == "wrong"
    impossible = json.dumps(impossible_body()).encode()
    client.post("/api/runs", content=impossible)
    listed = command(database, "list", "refused")
    assert len(listed.splitlines()) == 4 and "move 2: money: expected 4" in listed and "\x1b" not in listed
    assert known in command(database, "quarantine", "show", "1")
    command(database, "quarantine", "export", "3", "body.json")
    assert Path("body.json").read_bytes() == impossible
    assert "cannot write" in command(database, "quarantine", "export", "1", "body.json", ok=False)

    assert "admitted" in act(database, "quarantine", "retry", "1")
    assert "no number 1" in act(database, "quarantine", "retry", "1", ok=False)
    assert "3: still refused" in act(database, "quarantine", "retry", "--all")
    assert (counted(client), kept(database)) == ({"known": 2, "new": 1}, [len(impossible)])
    new = submit(client, honest_body(model="new"), key="c")["submitter"]
    assert [row[0] for row in sql(database, "SELECT submitter FROM shown_runs ORDER BY number")] == [
        known,
        known,
        new,
        new,
    ]
    assert [name for name, _ in logged(client)] == ["admit", "admit"]


def test_a_game_that_breaks_the_verifier_is_kept_and_stops_no_retry(client, database, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(intake, "verify", lambda *_: 1 / 0)
        assert [client.post("/api/runs", json=honest_body(model=model)).status_code for model in "ab"] == [500, 500]
        assert act(database, "quarantine", "retry", "--all").count("judging it failed: ZeroDivisionError") == 2
    assert "2 of 2 passed" in act(database, "quarantine", "retry", "--all")
    assert counted(client) == {"a": 1, "b": 1}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_purge_finds_a_refused_copy_in_any_encoding(client, database, encoding):
    run = submit(client, honest_body())["runId"]
    assert client.post("/api/runs", content=json.dumps(impossible_body()).encode(encoding)).status_code == 422
    act(database, "purge", run, "--yes")
    assert not kept(database)


def test_it_is_bounded_in_count_size_and_age(database, monkeypatch):
    monkeypatch.setenv("QUARANTINE_BODIES", "3")
    monkeypatch.setenv("QUARANTINE_MIB", "1")
    monkeypatch.setattr(quarantine, "SWEEP_SECONDS", 0.05)
    with board_client(database) as client:

        def send(*sizes):
            for size in sizes:
                assert (
                    client.post("/api/runs", content=b"x" + random.Random(size).randbytes(size - 1)).status_code == 400
                )
            return kept(database)

        assert send(10, 11, 12, 13) == [11, 12, 13]
        assert send(600_000, 600_001, 2_000_000) == [600_001]
        sql(database, "UPDATE quarantine SET refused_at = now() - interval '31 days'")
        wait_until(lambda: not kept(database))


def test_a_bad_setting_stops_a_start_but_never_a_refusal(monkeypatch, caplog):
    bounds = read_settings().quarantine
    monkeypatch.setenv("QUARANTINE_DAYS", "soon")
    with pytest.raises(StartupError, match="QUARANTINE_DAYS"):
        read_settings()
    run_async(quarantine.keep(None, bounds, b"", 0, quarantine.Reason("malformed", None, "empty"), None))
    assert "was not kept" in caplog.text
