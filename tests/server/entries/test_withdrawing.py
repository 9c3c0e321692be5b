"""Withdrawing: only a key's own games go, for good, and nothing counts in their place."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests import copies
from tests.boards import board_client, fresh_database, sql
from tests.games import honest_body, long_body
from tests.hosted_player import KeyHolder
from tests.maintaining import act, command, counted, logged, submit

LONG = "targetAnte=3"  # the track of `copies.game`


def entries(client, query=""):
    return client.get(f"/api/entries?{query}").json()["entries"]


def withdraw(client, entry_id, key, reason="The harness was broken."):
    headers = key if isinstance(key, dict) else {"Authorization": f"Bearer {key * 43}"} if key else {}
    return client.post(f"/api/entries/{entry_id}/withdraw", json={"reason": reason}, headers=headers)


def overview(player):
    return player.client.get("/api/hosted", headers=player.headers).json()


def test_a_broken_first_attempt_gives_way_to_the_corrected_entry(client, database):
    broken = [submit(client, honest_body(seed), "a") for seed in ("BENCH01", "BENCH02")]
    act(database, "trust", broken[0]["submitter"])
    corrected = long_body("BENCH01")
    corrected["model"]["mode"] = "json"
    score = submit(client, corrected, "a")["score"]
    [row] = client.get("/api").json()["leaderboard"]
    assert row["avgScore"] < 1 < score

    assert withdraw(client, row["entryId"], "a").json()["withdrawn"] == 2
    [now] = client.get("/api").json()["leaderboard"]
    assert (now["avgScore"], now["tier"]) == (pytest.approx(score, abs=0.05), "confirmed")
    [old] = [entry for entry in entries(client) if entry["entryId"] == row["entryId"]]
    assert (old["scored"], old["withdrawn"], old["withdrawnMean"]) == (0, 2, row["avgScore"])
    assert client.get(f"/game/{broken[0]['runId']}").status_code == 200
    assert client.get(f"/model/test-model?entry={row['entryId']}").status_code == 200
    assert logged(client)[-1] == ("withdraw", row["entryId"])


def test_only_the_keys_own_games_go_and_later_ones_begin_afresh(client, database):
    names = [submit(client, honest_body(variant=place), key)["submitter"] for place, key in enumerate("ab")]
    before = next(entry["entryId"] for entry in entries(client) if entry["submitter"] == names[0])
    submit(client, honest_body(model="other"), "c")
    submit(client, honest_body(model="nobodys"))
    ids = {entry["modelId"]: entry["entryId"] for entry in entries(client)}
    refused = [(before, "b"), (before, "c"), (before, "d"), (before, None), (ids["nobodys"], None), ("0" * 20, "a")]
    assert [withdraw(client, *asked).status_code for asked in refused] == [403] * 5 + [404]
    assert [withdraw(client, before, "a", why).status_code for why in ("", " \n", "x" * 1001, 5)] == [400] * 4
    assert logged(client) == []

    for name in names:
        act(database, "trust", name)
    act(database, "merge", "test-model", "other")
    first, again = (withdraw(client, before, "a").json() for _ in range(2))
    assert (first["withdrawn"], again["withdrawn"], len(first["games"])) == (1, 0, 1)
    assert again["games"] == first["games"]
    assert [name for name, _ in logged(client)].count("withdraw") == 1
    act(database, "unmerge", "test-model")
    act(database, "vouch", first["games"][0]["runId"])
    command(database, "reverify", "--all", "--jobs", "1")
    assert counted(client)["test-model"] == counted(client, "runs=all")["test-model"] == 1
    submit(client, honest_body(variant=2), "a")
    assert counted(client)["test-model"] == 2


def test_no_copy_of_a_withdrawn_game_counts(client, database):
    game = copies.game()
    owner = submit(client, game, "a")
    submit(client, copies.cut(game, 2), "b")
    [entry_id] = [entry["entryId"] for entry in entries(client, LONG) if entry["scored"]]
    withdraw(client, entry_id, "a").raise_for_status()
    assert [submit(client, game, key)["runId"] for key in "ac"] == [owner["runId"]] * 2
    for body, key in ((copies.cut(game, 3), "a"), (copies.game("renamed"), "a"), (copies.cut(game, 4), "c")):
        assert "repeated_moves" in submit(client, body, key)["flags"]
    act(database, "trust", owner["submitter"])  # which works the copies out again
    assert [entry["scored"] for entry in entries(client, LONG)] == [0] * 4


def test_the_reason_is_redacted_and_goes_with_a_blocked_submitter(client, database):
    name = submit(client, honest_body(), "a")["submitter"]
    reason = "key\nsk-planted0key0abcdef123456 at http://10.1.2.3/v1 \x00\u202e"
    withdraw(client, entries(client)[0]["entryId"], "a", reason).raise_for_status()
    [(stored,)] = sql(database, "SELECT reason FROM log")
    assert (stored[:4], stored.isprintable(), "planted" in stored, "10.1" in stored) == ("key ", True, False, False)
    assert client.get("/api/log").json()["entries"][0]["reason"] == stored
    act(database, "block", name)
    assert client.get("/api/log").json()["entries"][1]["reason"] == "[hidden]"


def test_open_hosted_games_end_and_free_those_that_waited(client, database):
    first, second = KeyHolder(client), KeyHolder(client)
    first.lose(first.deal())
    left = first.move(first.deal())
    elsewhere = first.deal(config={"deck": "BLUE", "stake": "WHITE", "targetAnte": 12})
    second.lose(second.deal())
    for player in (first, second):
        act(database, "trust", player.pseudonym)
    entry_id = overview(first)["games"][0]["entryId"]
    done = withdraw(client, entry_id, first.headers).json()
    assert (done["withdrawn"], done["ended"], len(done["games"])) == (2, 1, 2)
    assert (first.send(left).status_code, first.look(left).json()["outcome"]) == (409, "stuck")
    listed = overview(first)
    assert [game["gameId"] for game in listed["games"]] == [elsewhere["gameId"]]
    [entry] = [entry for entry in listed["entries"] if entry["entryId"] == entry_id]
    assert (entry["counted"], entry["waiting"], entry["open"]) == (1, 0, 0)
    assert client.get(f"/api/hosted/games?entry={entry_id}", headers=first.headers).json()["total"] == 1
    assert withdraw(client, listed["games"][0]["entryId"], first.headers).json()["ended"] == 1  # It had no run yet.


def test_a_game_that_was_marked_as_the_server_died_takes_no_move_and_never_counts(client, database):
    player = KeyHolder(client)
    position = player.move(player.deal())
    sql(database, "UPDATE hosted_games SET withdrawn = true")
    assert player.send(position).status_code == 409
    assert [tuple(run) for run in sql(database, "SELECT withdrawn, move_count FROM runs")] == [(True, 1)]


def test_games_that_end_during_a_withdrawal_are_withdrawn_once(client, database):
    player = KeyHolder(client)
    dealt = [player.deal() for _ in range(3)]
    entry_id = overview(player)["games"][0]["entryId"]

    def play(position):
        while not position["outcome"] and (reply := player.send(position)).status_code != 409:
            position = reply.raise_for_status().json()

    with ThreadPoolExecutor(5) as threads:
        playing = [threads.submit(play, position) for position in dealt]
        asked = [threads.submit(withdraw, client, entry_id, player.headers) for _ in range(2)]
    assert [job.result() for job in playing] == [None] * 3
    assert sorted(job.result().json()["withdrawn"] for job in asked) == [0, 3]
    assert [run[0] for run in sql(database, "SELECT withdrawn FROM runs")] == [True] * 3


def test_hiding_an_entry_spares_other_entries_and_later_games(client, database):
    runs = [submit(client, honest_body(variant=variant), "a")["runId"] for variant in range(3)]
    [entry] = entries(client)
    submit(client, honest_body(model="other"), "a")
    act(database, "hide", runs[0])
    act(database, "hide", entry["entryId"])
    assert "Nothing changed" in act(database, "hide", entry["entryId"])
    assert counted(client) == {"other": 1}
    assert client.get("/api/game", params={"game": runs[2]}).json()["log"].endswith("entry-2")
    act(database, "hide", runs[1])
    submit(client, honest_body(variant=3), "a")
    assert counted(client)["test-model"] == 1
    act(database, "trust", entry["submitter"])
    act(database, "unhide", entry["entryId"])
    assert [client.get(f"/game/{run}").status_code == 200 for run in runs] == [False, False, True]
    assert "Nothing changed" in act(database, "unhide", entry["entryId"])
    assert "no entry" in act(database, "hide", "0" * 20, ok=False)


def test_hiding_an_entry_frees_its_copies_and_takes_its_open_games(client, database):
    submit(client, copies.game("copier"), "a")
    [entry] = entries(client, LONG)
    submit(client, copies.game("owner"), "b")
    act(database, "hide", entry["entryId"])
    assert counted(client, LONG) == {"owner": 1}
    act(database, "unhide", entry["entryId"])
    assert counted(client, LONG) == {"copier": 1, "owner": 0}

    player = KeyHolder(client)
    player.lose(player.deal())
    left = player.deal()
    [entry] = entries(client, "game=hosted")
    act(database, "hide", entry["entryId"])
    player.lose(left)
    assert counted(client, "game=hosted") == {}
    act(database, "unhide", entry["entryId"])
    assert counted(client, "game=hosted") == {"test/model": 2}


def test_only_a_confirmed_entry_leads_and_a_restore_keeps_every_mark(client, database):
    def leader(board=client):
        return board.get("/api").json()["leaderboard"][0]["entryId"]

    other_setup = honest_body(variant=1)
    other_setup["model"]["mode"] = "json"
    name = submit(client, honest_body(), "a")["submitter"]
    submit(client, other_setup, "a")
    act(database, "trust", name)
    submit(client, honest_body(variant=2), "b")
    usual, chosen, claim = (entry["entryId"] for entry in entries(client))
    assert "self-reported" in act(database, "lead", claim, ok=False)
    assert leader() == usual
    act(database, "lead", chosen)
    assert "Nothing changed" in act(database, "lead", chosen)
    assert "Nothing changed" in act(database, "unlead", usual)
    assert leader() == chosen
    act(database, "unlead", chosen)
    assert leader() == usual
    for entry_id in (usual, chosen):
        act(database, "lead", entry_id)
        assert leader() == entry_id
    assert logged(client)[1:] == [("lead", chosen), ("unlead", chosen), ("lead", usual), ("lead", chosen)]

    withdraw(client, claim, "b").raise_for_status()
    submit(client, honest_body(model="junk"), "b")
    [junk] = [entry["entryId"] for entry in entries(client) if entry["modelId"] == "junk"]
    act(database, "hide", junk)
    command(database, "backup", "board.backup")
    command(restored := fresh_database(), "restore", "board.backup")
    with board_client(restored) as again:
        assert (entries(again), leader(again)) == (entries(client), chosen)
        act(restored, "unhide", junk)
        assert counted(again)["junk"] == 1
        withdraw(again, chosen, "a").raise_for_status()
        assert leader(again) == usual
