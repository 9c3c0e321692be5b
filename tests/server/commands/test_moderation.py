import asyncpg
import pytest

from tests.boards import board_client, sql, wait_until
from tests.games import honest_body, long_body
from tests.maintaining import act, command, counted, logged, submit


def test_a_run_is_hidden_restored_and_vouched_for(client, database):
    run = submit(client, honest_body(model="m\ue000"))["runId"]
    assert "now hidden" in act(database, "hide", run)
    assert "Nothing changed" in act(database, "hide", run)
    assert (counted(client), client.get(f"/api/game?game={run}").status_code) == ({}, 404)
    listed = command(database, "list", "hidden")
    assert run in listed and "for a test" in listed and "m\\ue000" in listed
    act(database, "unhide", run)
    assert counted(client) == {"m\ue000": 1}

    difference = '{"move": 2, "field": "money", "recorded": "5", "replayed": "4", "cause": "other_mod"}'
    flags = '[{"code": "padding", "move": 3, "message": "odd\\u001b[2J"}]'
    sql(database, "UPDATE runs SET evidence = 'consistent', difference = $1, flags = $2", difference, flags)
    assert "after move 3, money: recorded 5, replayed 4 (likely other_mod)" in command(database, "list", "unreplayed")
    assert "padding at move 4: odd\\x1b[2J" in command(database, "list", "flagged")
    for name, runs in (("vouch", 1), ("unvouch", 0)):
        act(database, name, run)
        assert sum(counted(client).values()) == runs
    assert logged(client) == [(name, run) for name in ("hide", "unhide", "vouch", "unvouch")]

    assert "--reason" in command(database, "hide", run, ok=False)
    assert "--reason" in command(database, "hide", run, "--reason", " ", ok=False)
    assert "no run has the id" in act(database, "hide", "nothing\udcff", ok=False)
    sql(database, "ALTER TABLE log ADD CHECK (false) NOT VALID")
    with pytest.raises(asyncpg.CheckViolationError):
        act(database, "hide", run)
    assert client.get(f"/api/game?game={run}").status_code == 200


def test_a_submitter_is_named_by_pseudonym_or_handle(client, database):
    ann = submit(client, honest_body(model="a") | {"submitter": "Ann"}, key="a")["submitter"]
    submit(client, honest_body(model="b") | {"submitter": ann}, key="b")
    act(database, "trust", "ANN")
    assert counted(client, "trusted=1") == {"a": 1}
    act(database, "block", ann)
    assert counted(client) == {"b": 1}
    assert "trusted, blocked" in command(database, "list", "submitters")
    act(database, "unblock", ann)
    act(database, "untrust", ann)
    assert "Nothing changed" in act(database, "untrust", ann)
    assert (counted(client), counted(client, "trusted=1")) == ({"a": 1, "b": 1}, {})
    assert "cannot be trusted" in act(database, "trust", "anonymous", ok=False)
    assert "no submitter" in act(database, "block", "nobody", ok=False)
    assert logged(client) == [(name, ann) for name in ("trust", "block", "unblock", "untrust")]


def test_merges_take_later_runs_and_make_no_chain(client, database):
    for variant, model in enumerate("abc"):
        submit(client, honest_body(model=model, variant=variant))
    act(database, "merge", "A", "b")
    submit(client, honest_body(model="a", variant=3))
    assert counted(client) == {"b": 3, "c": 1}
    assert "Nothing changed" in act(database, "merge", "a", "b")
    for pair, cause in {"ba": "chained", "ca": "chained", "bc": "chained", "ac": "unmerge", "cc": "itself"}.items():
        assert cause in act(database, "merge", *pair, ok=False)
    assert "no run has the model id" in act(database, "merge", "c", "typo", ok=False)
    assert command(database, "list", "merges").split()[2:] == ["a", "b"]
    assert "2 runs" in act(database, "unmerge", "a")
    assert counted(client) == {"a": 2, "b": 1, "c": 1}
    assert logged(client) == [("merge", "a"), ("unmerge", "a")]


def test_a_purge_leaves_only_a_log_entry(database):
    with board_client(database, ingest_key="key") as client:
        body = honest_body(model="private") | {"submitter": "A private name"}
        run, other = submit(client, body, key="a")["runId"], submit(client, honest_body())["runId"]
        sql(database, "UPDATE runs SET repeats = $1 WHERE id = $2", run, other)
        body["moves"][2]["state"]["money"] += 100
        submit(client, body)
        event = {"type": "state", "gameId": body["runRecord"]["gameId"], "model": "private", "seed": "S", "ts": 1}
        client.post("/ingest", json=event | {"state": body["finalState"]}, headers={"X-Ingest-Key": "key"})
        feed = client.app.state.board.feed
        wait_until(lambda: feed._messages)

        act(database, "purge", run, typed="n\n", ok=False)
        assert client.get(f"/api/game?game={run}").status_code == 200
        assert "Quarantined copies: 1. Live events: 1. Repeats freed: 1." in act(database, "purge", run, "--yes")
        assert client.get(f"/api/game?game={run}").status_code == 404
        wait_until(lambda: [b"removed: " in message.wire for message in feed._messages] == [True])
        assert (counted(client), logged(client)) == ({"test-model": 1}, [("purge", run)])
    for (table,) in sql(database, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"):
        assert not sql(database, f"SELECT FROM {table} AS it WHERE it::text LIKE '%private%'"), table
    assert len(sql(database, "SELECT FROM transcripts")) == 1


def test_after_a_purge_a_handle_in_use_stays_and_the_next_copy_of_a_game_is_the_original(client, database):
    bodies = (long_body("LONG7") | {"submitter": "Ann"} for _ in range(3))
    runs = [
        submit(client, body | {"model": body["model"] | {"modelId": name}}, key="a")
        for name, body in zip("abc", bodies, strict=True)
    ]
    assert command(database, "list", "flagged").count(f"repeats {runs[0]['runId']}") == 2
    assert "Repeats freed: 1." in act(database, "purge", runs[0]["runId"], "--yes")
    assert [row[0] for row in sql(database, "SELECT repeats FROM runs ORDER BY number")] == [None, runs[1]["runId"]]
    assert "handle_taken" in submit(client, honest_body() | {"submitter": "ann"}, key="b")["flags"]
