"""Hosted games for whoever runs the board: limits, the cache, metrics and backups."""

from cachetools import LRUCache
from litestar.testing import TestClient

from server.app import create_app
from server.hosted.dealer import CACHED_GAMES
from server.settings import RateLimits, read_settings
from tests.boards import board_client, board_settings, fresh_database, sql
from tests.hosted_player import KeyHolder
from tests.maintaining import command


def test_deals_and_moves_have_limits_of_their_own(dealing, hosted_database):
    limits = RateLimits(1, 1, deals=(2, 100), moves=(3, 100))
    with TestClient(create_app(board_settings(hosted_database, limits))) as client:
        player = KeyHolder(client)
        game, _ = player.deal(), player.deal()
        assert "too many deals" in player.ask_for_deal().json()["error"]
        assert [player.send(game).status_code for _ in range(4)] == [200, 200, 200, 429]
        assert client.post("/api/runs", content=b"{", headers=player.headers).status_code == 400


def test_a_high_limit_is_counted_in_batches(dealing, hosted_database, monkeypatch):
    monkeypatch.setattr("server.api.rate_limits._REQUESTS_A_BATCHED_ONE", 2)
    with TestClient(create_app(board_settings(hosted_database, RateLimits(moves=(8, 8_000))))) as client:
        player = KeyHolder(client)
        game = player.deal()
        assert [player.look(game).status_code for _ in range(9)] == [200] * 8 + [429]


def test_the_limits_are_settings(monkeypatch):
    monkeypatch.setenv("HOSTED_DEAL_LIMIT", "5")
    monkeypatch.setenv("HOSTED_MOVE_LIMIT", "7,9")
    limits = read_settings().rate_limits
    assert (limits.deals, limits.moves) == ((5, 20), (7, 9))


def test_the_cache_is_bounded_and_only_a_cache(dealing, player, monkeypatch):
    dealer = dealing.app.state.board.dealer
    assert dealer._cache.maxsize == CACHED_GAMES
    monkeypatch.setattr(dealer, "_cache", cache := LRUCache(1))
    games = [player.deal(), player.deal()]
    while not games[0]["outcome"]:
        games = [player.move(game) for game in games]
        assert len(cache) <= 1
    assert [game["outcome"] for game in games] == ["lost", "lost"]
    counted = dealing.get("/metrics").text
    assert 'anteproof_hosted_games_total{event="lost"}' in counted
    assert 'anteproof_hosted_moves_total{result="legal"}' in counted


def test_an_open_game_goes_on_after_a_restore(database, tmp_path):
    with board_client(database) as client:
        player = KeyHolder(client)
        game = player.move(player.deal())
        command(database, "backup", str(tmp_path / "first"))
        assert "has dealt games" in command(database, "restore", str(tmp_path / "first"), ok=False)
        player.resign(player.deal())
    command(database, "backup", str(tmp_path / "second"))
    restored = fresh_database()
    command(restored, "restore", str(tmp_path / "second"))
    with board_client(restored) as player.client:
        found = player.look(game).json()
        assert (found, found["expiresAt"] > game["expiresAt"]) == (game | {"expiresAt": found["expiresAt"]}, True)
        assert [row[0] for row in sql(restored, "SELECT waiting FROM runs")] == [True]
        assert player.lose(game)["outcome"] == "lost"
        assert player.client.get("/api?game=hosted").json()["leaderboard"][0]["scored"] == 2
        assert player.ask_for_deal().status_code == 200


def test_a_game_has_a_review_once_it_has_ended_and_none_before(dealing, player):
    played, resigned = player.deal(), player.deal()
    assert dealing.get("/api/review", params={"game": played["gameId"]}).status_code == 404
    player.lose(played)
    player.resign(resigned)
    first, second = (dealing.get("/api/review", params={"game": game["gameId"]}).json() for game in (played, resigned))
    assert (first["outcome"], bool(first["plays"])) == ("lost", True)
    assert (second["leadingCause"], second["plays"]) == ("abandoned", [])
