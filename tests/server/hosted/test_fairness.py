"""The board's own faults cost a player nothing, and nothing that a player sends costs the board without bound."""

import pickle
import random
import time

import pytest
from litestar.testing import TestClient

from server.app import create_app
from server.hosted import dealer, state, store
from server.hosted.events import EventPublisher
from server.settings import RateLimits
from shared_scoring.game import Game
from shared_scoring.protocol.live_events import ResultEvent
from tests.boards import board_client, board_settings, fresh_database, sql
from tests.hosted_player import MODEL, KeyHolder
from tests.maintaining import command

HIDDEN = "a card that only the engine has seen"


@pytest.fixture(scope="module")
def replica(hosted_database):
    with board_client(hosted_database) as client:
        yield client


def crash(*args, **kwargs):
    raise RuntimeError(HIDDEN)


def acts(database, game_id):
    return [row[0] for row in sql(database, "SELECT act FROM log WHERE subject = $1", game_id)]


@pytest.mark.parametrize("on_rebuild", [False, True])
def test_a_crash_voids_the_game_and_frees_later_ones(player, replica, hosted_database, monkeypatch, caplog, on_rebuild):
    game, elsewhere = player.move(player.deal()), KeyHolder(replica, player.headers)
    later = player.resign(player.deal()).json()
    apply, fatal = Game.apply, "select_blind" if on_rebuild else "play_hand"
    monkeypatch.setattr(Game, "apply", lambda run, act: crash() if act.tool == fatal else apply(run, act))
    first = elsewhere.look(game) if on_rebuild else player.send(game)
    assert [reply.status_code for reply in (first, player.send(game), elsewhere.look(game))] == [410] * 3
    assert acts(hosted_database, game["gameId"]) == ["void"]
    assert sql(hosted_database, "SELECT waiting FROM runs WHERE id = $1", later["runId"])[0][0] is False
    assert HIDDEN not in caplog.text + first.text + replica.get("/api/log").text


def test_a_crash_on_a_deal_is_a_void_game(player, hosted_database, monkeypatch):
    monkeypatch.setattr(dealer, "hosted_referee", crash)
    assert [player.ask_for_deal(clientGameId="crashing").status_code for _ in range(2)] == [410, 410]
    [(game_id,)] = sql(hosted_database, "SELECT id FROM hosted_games WHERE status = 'void' AND began IS NULL")
    assert acts(hosted_database, game_id) == ["void"]


def test_neither_a_database_failure_nor_a_passing_crash_voids_a_game(player, hosted_database, monkeypatch):
    game, apply = player.deal(), Game.apply
    with monkeypatch.context() as patched:
        patched.setattr(store, "_MOVE", store._MOVE.replace("RETURNING 1", "RETURNING move / 0"))
        assert [player.send(game).is_server_error for _ in range(2)] == [True, True]
    monkeypatch.setattr(Game, "apply", lambda *_: crash(monkeypatch.setattr(Game, "apply", apply)))
    assert (player.move(game)["move"], acts(hosted_database, game["gameId"])) == (1, [])


def test_no_malformed_move_voids_a_game(player):
    game = player.move(player.deal())
    for odd in (None, [[0]], {"0": 0}, 10**30, -1, 0.5, "0", [10**30], [None], [True], [0.5]):
        args = dict.fromkeys(("cards", "card", "consumable", "joker", "order", "notes"), odd)
        for tool in ("play_hand", "rearrange_hand", "use_consumable"):
            game = player.move(game, tool=tool, args=args)
            if game["outcome"]:
                game = player.move(player.deal())
    assert game["illegal"]


def test_moves_that_did_nothing_do_not_restart_the_seven_days(player, replica, monkeypatch):
    clock = iter(range(int(time.time() * 1000), 2**62, 1000))
    monkeypatch.setattr(dealer, "_now_ms", lambda: next(clock))
    elsewhere, positions = KeyHolder(replica, player.headers), [player.deal()]
    moves = [{}, {"tool": "nonsense"}, {"tool": "rearrange_hand", "args": {"order": list(range(8))}}, {}]
    for who, move in zip((player, elsewhere) * 2, moves, strict=True):
        positions.append(who.move(positions[-1], **move))
    assert [bool(position["illegal"]) for position in positions] == [False, False, True, False, False]
    assert [position["expiresAt"] - positions[0]["expiresAt"] for position in positions] == [0, 1000, 1000, 1000, 4000]
    for _ in ("open", "ended"):
        assert [player.move(before, **move) for before, move in zip(positions, moves, strict=False)] == positions[1:]
        player.resign(positions[0])


def test_an_ended_games_transcript_is_read_once_however_often_a_move_is_repeated(player, replica, monkeypatch):
    dealt = player.deal()
    first = player.move(dealt)
    player.lose(first)
    assert player.move(dealt) == first
    monkeypatch.setattr(state, "parse_transcript", crash)
    elsewhere = KeyHolder(replica, player.headers)
    assert (elsewhere.move(dealt), elsewhere.send(dealt, tool="skip_blind").status_code) == (first, 409)


def test_the_cache_keeps_nothing_that_a_move_said(dealing, player):
    game, text = player.deal(), "said" * 10_000
    for _ in range(3):
        said = {"diagnostic": {"refusedParameters": [text]}, "reasoning": text, "served": {"model": text}}
        game = player.move(game, tool="play_hand", args={"cards": text, "notes": text, text: 1}, **said)
    cache = dealing.app.state.board.dealer._cache
    [record] = [held.state.record for auth, held in cache.items() if auth.game_id == game["gameId"]]
    assert pickle.dumps(record).count(b"said") < 100


def test_events_that_wait_for_live_are_bounded_by_weight():
    publisher = EventPublisher(None, None)
    for game in range(20):
        publisher.publish(ResultEvent(str(game), "model", "", 0, "lost", False, 1, 1, 0), 2**20)
    assert len(publisher._waiting) == 8


def test_a_pause_goes_to_live_and_changes_nothing(dealing, player, monkeypatch):
    game, shown = player.deal(), []
    monkeypatch.setattr(dealing.app.state.board.dealer._events, "publish", shown.append)
    assert dealing.post(f"/api/hosted/{game['gameId']}/pause", headers=player.headers).json() == game
    assert [(event.game_id, event.paused) for event in shown] == [(game["gameId"], True)]


def test_past_an_allowance_no_game_is_dealt_and_a_move_loses_only_text(dealing, hosted_database):
    limits = RateLimits(daily_mib=(2, 10**6), daily_entries=(2, 10**6))
    with TestClient(create_app(board_settings(hosted_database, limits))) as client:
        many = KeyHolder(client)
        replies = [many.ask_for_deal(model=MODEL | {"modelId": name}) for name in "aabc"]
        assert [reply.status_code for reply in replies] == [200, 200, 200, 429]
        assert int(replies[-1].headers["Retry-After"]) > 0

        player = KeyHolder(client)
        game = player.move(player.deal(clientGameId="kept"))
        text = random.Random(0).randbytes(60_000).hex()
        for index in range(20):
            move = {"tool": "rearrange_hand", "args": {"order": list(range(8))}} if index % 7 else {}
            game = player.move(game, diagnostic={"text": text}, **move)
        moves = client.get(f"/api/hosted/{game['gameId']}/moves", headers=player.headers).json()["moves"]
        assert [move["illegal"] for move in moves] == [None] * 21
        assert (moves[1]["diagnostic"], moves[-1]["diagnostic"]) == ({"text": text}, {"shortened": True})
        assert (player.ask_for_deal().status_code, player.deal(clientGameId="kept")) == (429, game)


def test_a_restore_names_the_games_it_reopens_and_gives_them_their_time_again(database, tmp_path):
    with board_client(database) as client:
        player = KeyHolder(client)
        ended, game = player.resign(player.deal()).json(), player.deal()
    sql(database, "UPDATE hosted_games SET expires_at = now() - interval '30 days'")
    command(database, "backup", str(tmp_path / "old"))
    command(restored := fresh_database(), "restore", str(tmp_path / "old"))
    assert (acts(restored, game["gameId"]), acts(restored, ended["gameId"])) == (["reopen"], [])
    with board_client(restored) as player.client:
        after = player.move(game, tool="nonsense")
        assert (after["outcome"], after["expiresAt"] > game["expiresAt"]) == (None, True)
        assert game["gameId"] in player.client.get("/log").text
