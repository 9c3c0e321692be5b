"""Every dealt game counts, in the order dealt, whatever its player sends."""

import json
import secrets

from shared_scoring.transcript.codec import decode_transcript
from shared_scoring.verify import verify
from tests.boards import board_client, sql, wait_until
from tests.hosted_player import MODEL, KeyHolder, make_overdue
from tests.maintaining import act, command, logged


def waiting(database, *positions):
    return [sql(database, "SELECT waiting FROM runs WHERE id = $1", it["runId"])[0][0] for it in positions]


def test_a_game_resigned_before_its_first_move_counts(player):
    model = MODEL | {"modelId": "resigner"}
    last = player.resign(player.deal(model=model)).json()
    assert (last["outcome"], last["move"], last["score"]) == ("stuck", 0, 0)
    assert [flag.code for flag in verify(decode_transcript(player.transcript(last).content)).flags] == ["resigned"]
    rows = player.client.get("/api?game=hosted").json()["leaderboard"]
    assert [row["scored"] for row in rows if row["modelId"] == "resigner"] == [1]


def test_a_game_with_no_move_puts_no_price_on_its_entry(player):
    def figures():
        [row] = [row for row in player.client.get("/api?game=hosted").json()["entries"] if row["modelId"] == "priced"]
        return row["avgCostUsd"], row["avgTokensOut"]

    model = MODEL | {"modelId": "priced"}
    player.resign(player.deal(model=model))
    player.resign(player.move(player.deal(model=model)))
    assert figures() == (None, None)
    player.resign(player.move(player.deal(model=model), costUsd=2, tokensIn=1, tokensOut=30))
    assert figures() == (2, 30)


def test_a_repeated_move_gets_the_same_bytes(player):
    dealt = player.deal()
    first, again = player.send(dealt), player.send(dealt)
    player.resign(dealt)
    assert first.content == again.content == player.send(dealt).content


def test_a_game_that_is_left_expires_whether_swept_or_asked_for(dealing, hosted_database, player):
    asked, swept = player.move(player.deal()), player.deal()
    make_overdue(hosted_database, asked)
    assert player.send(asked).json()["code"] == "ended"
    make_overdue(hosted_database, swept)
    dealing.blocking_portal.call(dealing.app.state.board.dealer.sweep)
    for game in (asked, swept):
        transcript = dealing.get("/api/transcript", params={"game": game["gameId"]}).json()
        assert (transcript["abandoned"], len(transcript["moves"])) == ("expired", game["move"])


def test_an_ending_that_is_due_outranks_a_resignation(hosted_database, player):
    game = player.deal()
    make_overdue(hosted_database, game)
    assert player.transcript(player.resign(game).json()).json()["abandoned"] == "expired"


def test_an_open_game_holds_back_only_the_later_ones_of_its_entry(dealing, hosted_database, player):
    first, second, third, fourth = (player.deal() for _ in range(4))
    other_setup = player.resign(player.deal(model=MODEL | {"mode": "json"})).json()
    stranger = KeyHolder(dealing)
    other_key = stranger.resign(stranger.deal()).json()
    second, fourth = player.resign(second).json(), player.resign(fourth).json()
    assert waiting(hosted_database, second, fourth, other_setup, other_key) == [True, True, False, False]
    first = player.resign(first).json()
    assert waiting(hosted_database, first, second, fourth) == [False, False, True]
    act(hosted_database, "purge", third["gameId"], "--yes")
    assert (waiting(hosted_database, fourth), player.look(third).status_code) == ([False], 404)


def test_names_that_are_ranked_as_one_wait_for_each_other(hosted_database, player):
    def with_key_in_its_names():
        key = f"sk-{secrets.token_hex(20)}"
        return MODEL | {"modelId": f"Leaky {key}", "settings": {"reasoningEffort": f" High {key}"}}

    first = player.deal(model=with_key_in_its_names())
    second = player.resign(player.deal(model=with_key_in_its_names())).json()
    assert waiting(hosted_database, second) == [True]
    player.resign(first)
    query = "SELECT g.model_id, own_model_id FROM hosted_games AS g JOIN runs ON run = runs.number WHERE g.id = $1"
    [(dealt_as, ranked_as)] = sql(hosted_database, query, first["gameId"])
    assert (dealt_as, waiting(hosted_database, second)) == (ranked_as, [False])


def test_trusted_submitters_wait_for_each_other(dealing, hosted_database):
    model = MODEL | {"modelId": "trusted"}
    slow, quick = KeyHolder(dealing), KeyHolder(dealing)
    left = slow.deal(model=model)
    done = quick.resign(quick.deal(model=model)).json()
    for name, who, held in (("trust", quick, False), ("trust", slow, True), ("block", slow, False)):
        act(hosted_database, name, who.pseudonym)
        assert waiting(hosted_database, done) == [held]
    assert {reply.status_code for reply in (slow.send(left), slow.look(left), slow.ask_for_deal())} == {403}
    act(hosted_database, "unblock", slow.pseudonym)
    assert (waiting(hosted_database, done), slow.move(left)["move"]) == ([True], 1)


def test_other_settings_are_recorded_and_move_no_game_to_another_entry(player):
    model = MODEL | {"settings": {"temperature": 1, "reasoningEffort": "high"}}
    plain = player.resign(player.deal(model=model)).json()
    changed = player.lose(player.deal(model=model), settings={"temperature": 0})
    one, other = (verify(decode_transcript(player.transcript(game).content)) for game in (plain, changed))
    assert (other.setup, other.effort) == (one.setup, "high")
    assert player.transcript(changed).json()["moves"][0]["diagnostic"] == {"settings": {"temperature": 0}}


def test_no_odd_move_keeps_a_game_from_its_run(player):
    deep = json.loads("[" * 190 + "]" * 190)
    game = player.deal(model=MODEL | {"name": "nul\0"}, submitter="\0")
    for odd in (
        {"tool": "\0" * 5_000, "args": deep, "diagnostic": {"deep": deep}, "tokensIn": 2**53, "costUsd": 1e308},
        {"args": {"junk": [{}] * 100_000, "notes": "\0" * 9_000}, "tokensIn": 2**53, "costUsd": 1e308},
        {"args": {"cards": [10**40]}, "reasoning": "x" * 900_000, "tokensOut": -1},
    ):
        game, before = player.move(game, **odd), game
        assert player.move(before, **odd) == game
    halves = b'{"move": 3, "tool": "\\ud83d", "reasoning": "\xff"}'
    game = player.client.post(f"/api/hosted/{game['gameId']}/moves", content=halves, headers=player.headers).json()
    last = player.lose(game)
    verdict = verify(decode_transcript(player.transcript(last).content))
    assert (verdict.outcome, verdict.tally.illegal_actions, verdict.tally.cost_usd) == ("lost", 3, None)


def test_a_game_that_fills_its_transcript_counts(player, monkeypatch):
    monkeypatch.setattr("shared_scoring.referee.record.MAX_MOVES", 2)
    last = player.lose(player.deal())
    assert (last["move"], last["outcome"]) == (2, "stuck")


def test_a_last_move_whose_run_was_not_stored_cannot_be_taken_back(player, monkeypatch):
    game = player.deal()
    for _ in range(4):
        game = player.move(game)
    with monkeypatch.context() as broken:
        broken.setattr("server.runs.store.add", None)
        assert player.send(game).status_code == 500
    assert player.send(game, args={"cards": [1]}).json()["code"] == "other_move"
    assert player.resign(game).json()["outcome"] == player.move(game)["outcome"] == "lost"


def test_a_hosted_transcript_is_a_duplicate_here_and_refused_elsewhere(dealing, hosted_database, player):
    last = player.lose(player.deal())
    body = player.transcript(last).json()
    again = dealing.post("/api/runs", json=body).json()
    assert (again["deduped"], again["runId"]) == (True, last["runId"])
    renamed = dealing.post("/api/runs", json=body | {"model": MODEL | {"modelId": "famous"}})
    assert (renamed.status_code, renamed.json()["code"]) == (422, "not_dealt")
    assert "did not deal" in command(hosted_database, "quarantine", "retry", "--all", "--reason", "test")

    act(hosted_database, "purge", last["runId"], "--yes")
    assert (player.look(last).status_code, dealing.post("/api/runs", json=body).status_code) == (404, 422)


def test_a_later_engine_voids_an_open_game_and_leaves_a_finished_one(database, monkeypatch):
    with board_client(database) as client:
        player = KeyHolder(client)
        unfinished, finished = player.move(player.deal()), player.lose(player.deal())
        monkeypatch.setattr("shared_scoring.game.rng.Streams.shuffled", lambda self, name, cards: list(cards))
        client.app.state.board.dealer._cache.clear()
        assert [player.send(unfinished).status_code, player.resign(unfinished).status_code] == [410, 410]
        assert logged(client) == [("void", unfinished["gameId"])]
        assert "void" in command(database, "list", "hosted")
        assert "1 unchanged" in command(database, "reverify", "--all", "--jobs", "1")
        assert client.get("/api?game=hosted").json()["leaderboard"][0]["scored"] == 1
        assert player.look(finished).json() == finished


def test_an_older_server_leaves_a_newer_ones_game_alone(hosted_database, player):
    game = player.deal()
    change = "UPDATE hosted_games SET engine_version = engine_version + $2 WHERE id = $1"
    sql(hosted_database, change, game["gameId"], 1)
    assert player.look(game).status_code == 503
    sql(hosted_database, change, game["gameId"], -1)
    assert player.look(game).json() == game


def test_live_shows_a_game_redacted_until_its_submitter_is_blocked(hosted_database, player):
    def shown():
        query = "SELECT body FROM live_events WHERE game_id = $1 AND NOT withheld ORDER BY id"
        return [json.loads(row[0]) for row in sql(hosted_database, query, last["gameId"])]

    key = f"sk-{secrets.token_hex(20)}"
    last = player.resign(player.move(player.deal(), reasoning=f"my key is {key}")).json()
    wait_until(lambda: "result" in [event["type"] for event in shown()])
    *_, decision, state, result = events = shown()
    [run] = player.client.get("/api/live/runs", params={"game": last["gameId"]}).json()["runs"]
    assert (run["runId"], run["finished"]) == (last["runId"], True)
    assert (decision["action"]["tool"], state["state"], result["outcome"]) == ("select_blind", last["state"], "stuck")
    assert key not in str(events) and last["seed"] not in str(events)
    act(hosted_database, "block", player.pseudonym)
    assert shown() == []
    act(hosted_database, "unblock", player.pseudonym)
    assert shown() == events


def test_an_open_game_keeps_only_its_last_move_in_memory(dealing, player):
    game = player.move(player.move(player.move(player.deal())))
    cache = dealing.app.state.board.dealer._cache
    [record] = [cache[auth].state.record for auth in list(cache) if auth.game_id == game["gameId"]]
    assert (record.move_count, [move.step for move in record.moves]) == (3, [2])
