"""What a block, a hiding, a merge and a purge do to the log, Live and the other pages."""

import re

import pytest

from server.live import store
from tests.boards import board_client, sql
from tests.games import honest_body
from tests.hosted_player import KeyHolder
from tests.live import KEY, event
from tests.maintaining import act, command, counted, logged, submit


@pytest.fixture
def client(database):
    with board_client(database, ingest_key=KEY) as client:
        yield client


def report(client, *events, key=None):
    headers = {"X-Ingest-Key": KEY} | ({"Submitter-Key": key * 43} if key else {})
    assert client.post("/ingest", json=events, headers=headers).json() == {"ok": True, "count": len(events)}


def on_live(database):
    shown = "SELECT game_id FROM live_events WHERE NOT withheld AND body <> ALL($1) ORDER BY game_id"
    return [row[0] for row in sql(database, shown, store.REMOVALS)]


def log_of(client):
    return client.get("/api/log").json()["entries"][::-1]


def withdraw(client, entry_id, key, reason):
    headers = {"Authorization": f"Bearer {key * 43}"}
    client.post(f"/api/entries/{entry_id}/withdraw", json={"reason": reason}, headers=headers).raise_for_status()


def test_a_block_withholds_only_that_submitters_events_and_they_crowd_nobody_out(client, database, monkeypatch):
    monkeypatch.setattr(store, "MAX_ROWS", 5)
    name = submit(client, honest_body(), "a")["submitter"]
    report(client, event(game="keyless"))
    report(client, event(game="keyed"), key="b")
    report(client, event(game="keyed"), key="a")
    act(database, "block", name)
    report(client, *[event(game="flood")] * 9, key="a")
    assert on_live(database) == ["keyed", "keyless"]
    assert len(sql(database, "SELECT FROM live_events WHERE withheld")) == 5
    monkeypatch.undo()
    act(database, "block", "anonymous")
    report(client, event(game="keyless"))
    assert on_live(database) == ["keyed"]
    act(database, "unblock", "anonymous")
    assert on_live(database) == ["keyed", "keyless", "keyless"]


def test_an_open_game_of_a_hidden_entry_stays_off_live_and_returns(client, database):
    player = KeyHolder(client)
    game = player.deal()["gameId"]
    entry_id = client.get("/api/hosted", headers=player.headers).json()["games"][0]["entryId"]
    act(database, "hide", entry_id)
    report(client, event(game=game))
    assert on_live(database) == []
    act(database, "unhide", entry_id)
    assert set(on_live(database)) == {game}


def test_a_game_played_again_is_its_senders_and_goes_with_the_run(client, database):
    def again(name, key):
        body = honest_body()
        body["runRecord"]["gameId"] = name
        assert submit(client, body, key)["deduped"]
        return [run["runId"] for run in client.get("/api/live/runs", params={"game": name}).json()["runs"]]

    run = submit(client, honest_body(), "a")["runId"]
    report(client, event(game="again"), key="b")
    report(client, event(game="unrelated"), key="c")
    assert (again("again", "b"), again("unrelated", "s")) == ([run], [])
    for arguments, left in [(["hide"], []), (["unhide"], ["again"]), (["purge", "--yes"], [])]:
        act(database, *arguments, run)
        assert on_live(database) == [*left, "unrelated"]
    assert not sql(database, "SELECT FROM live_events WHERE game_id = 'again' UNION SELECT FROM live_duplicates")


@pytest.mark.parametrize("pair", [("private-1", "other"), ("other", "private-1")])
def test_a_purge_takes_a_merged_models_name_out_of_the_log(client, database, pair):
    bodies = [honest_body(model="private-1", variant=place) | {"submitter": "Private Ann"} for place in (1, 2)]
    first, last = (submit(client, body, "a") for body in bodies)
    other = submit(client, honest_body(model="other"), "b")["runId"]
    for arguments in (("merge", *pair), ("unmerge", pair[0]), ("merge", *pair)):
        command(database, *arguments, "--reason", "PRIVATE-1 is other.")
    command(database, "trust", "Private Ann", "--reason", "We know Private Ann.")
    command(database, "vouch", other, "--reason", "Unlike private-1.")
    assert "private-1 stays on 1 other game" in act(database, "purge", first["runId"], "--yes")
    assert list(counted(client)) == [pair[1]]

    said = command(database, "purge", last["runId"], "--yes", "--reason", "The name private-1 is secret.")
    [left] = [entry for entry in log_of(client) if "private" in str(entry).lower()]
    assert left["act"] == "vouch" and f"entries of the log: {left['id']}." in said
    assert (log_of(client)[0]["reason"], counted(client)) == ("[purged] is other.", {"other": 1})
    assert ("no longer merged" in said) == (pair[0] == "other") == (logged(client)[-1] == ("unmerge", "other"))
    sql(database, "DELETE FROM log WHERE act = 'vouch'")
    for (table,) in sql(database, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"):
        assert not sql(database, f"SELECT FROM {table} AS it WHERE it::text ILIKE '%private%'"), table


def test_the_log_gives_a_handle_and_a_withdrawals_words_only_while_they_are_public(client, database):
    run = submit(client, honest_body() | {"submitter": "Ann"}, "a")
    submit(client, honest_body(model="other") | {"submitter": "Anyone"})
    [entry_id] = [row["entryId"] for row in client.get("/api/entries").json()["entries"] if row["handle"] == "Ann"]
    withdraw(client, entry_id, "a", "My words")
    act(database, "trust", "Ann")
    for name in ("block", "unblock"):
        act(database, name, "anonymous")
    named = [(run["submitter"], "Ann")] * 2 + [("anonymous", None)] * 2
    assert [(entry["submitter"], entry["handle"]) for entry in log_of(client)] == named
    for name, subject in (("block", "Ann"), ("hide", entry_id)):
        act(database, name, subject)
        assert not re.search("Ann|My words", client.get("/log").text + client.get("/api/log").text)
        act(database, f"un{name}", subject)
        assert (log_of(client)[0]["handle"], log_of(client)[0]["reason"]) == ("Ann", "My words")
    act(database, "purge", run["runId"], "--yes")
    assert (log_of(client)[0]["handle"], log_of(client)[0]["reason"]) == (None, "[purged]")


def test_no_page_names_a_blocked_submitters_model_or_counts_their_entries(client, database):
    player, other = KeyHolder(client), KeyHolder(client)
    other.lose(other.deal())
    player.deal()
    body = honest_body(model="rude-name")
    client.post("/api/runs", json=body, headers=player.headers).raise_for_status()
    entry_id = client.get("/api/entries?game=real").json()["entries"][0]["entryId"]
    paths = ("/", "/tracks", "/log", "/api/entries", f"/api/entries/{entry_id}", f"/model?entry={entry_id}")

    def seen():
        replies = [client.get(path) for path in paths]
        begun = client.get("/api?game=hosted").json()["leaderboard"][0]["entriesBegunByAnyone"]
        return begun, any("rude-name" in reply.text + str(reply.url) for reply in replies)

    assert seen() == (2, True)
    act(database, "block", player.pseudonym)
    assert seen() == (1, False)
    act(database, "unblock", player.pseudonym)
    assert seen() == (2, True)
