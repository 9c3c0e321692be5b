"""Until a hosted game ends, its seed is in nothing that the board emits."""

import base64
import json
import re

import httpx

from tests.boards import running_board, sql
from tests.games import honest_body
from tests.hosted_player import HostedPlayer, deal_body, new_key, next_move
from tests.live import viewing

MODEL = "secretive"
PLAYING = deal_body()["model"] | {"name": MODEL, "modelId": MODEL}
PAGES = ("/", "/live", "/log", "/about", "/verify", "/compare", "/model", f"/model/{MODEL}")


def leaks(seed, text):
    """Any twelve of its digits in a row, or its bytes as Python or base64 writes them."""
    raw = bytes.fromhex(seed)
    pieces = [seed[start : start + 12] for start in range(len(seed) - 11)]
    forms = [*pieces, *map(str.upper, pieces), repr(raw)[2:20], base64.b64encode(raw).decode()[:16], str(int(seed, 16))]
    return [form for form in forms if form in text]


def misuse(client, player):
    """Every refusal that a player or a stranger can get."""
    move, moves = player.position["move"], f"{player.path}/moves"
    yield player.send(client, {"move": move + 5, "tool": "cash_out"})
    yield player.send(client, {"move": 0, "tool": "cash_out"})
    yield player.send(client, {"move": "first"})
    yield client.post(moves, content=b"{", headers=player.key)
    yield client.post("/api/hosted", json=deal_body() | {"config": {"deck": "?", "stake": "?"}}, headers=player.key)
    for headers in ({}, new_key()):
        yield client.get(player.path, headers=headers)
        yield client.get(moves, headers=headers)
        yield client.post(f"{player.path}/pause", headers=headers)
        yield client.post(moves, json={"move": move, "tool": "cash_out"}, headers=headers)
        yield client.post(f"{player.path}/resign", headers=headers)


def browse(client, game_id):
    """Every page, and every route of the API that can be read, asked about this game."""
    paths = client.get("/openapi.json").json()["paths"]
    routes = [path for path in paths if "get" in paths[path] and not path.startswith("/events")]
    for path in {*PAGES, f"/game/{game_id}", "/metrics", *(re.sub(r"{.*?}", game_id, path) for path in routes)}:
        for game in (game_id, "hosted"):
            yield client.get(path, params={"game": game, "model": MODEL})


def test_the_seed_is_in_no_reply_page_event_log_metric_or_error(tmp_path, capfd):
    replies = []
    with (
        running_board(tmp_path, LOG_LEVEL="debug", RATE_LIMIT="off", WORKERS="1") as board,
        httpx.Client(base_url=board.url, trust_env=False, timeout=30) as client,
        viewing(board.url) as viewer,
    ):
        database = (tmp_path / "postgres.url").read_text().strip()
        client.event_hooks["response"] = [replies.append]
        client.post("/api/runs", json=honest_body(model=MODEL)).raise_for_status()
        HostedPlayer(client, model=PLAYING).resign(client)  # so that the hosted track's pages are not empty
        player = HostedPlayer(client, model=PLAYING, clientGameId="only")
        [(seed,)] = sql(database, "SELECT seed FROM hosted_games WHERE id = $1", player.id)

        for _ in range(2):
            move = next_move(player.position)
            player.step(client)
            assert player.send(client, move).json() == player.position
        for tool, args in (("nonsense", {}), ("next_round", {}), ("play_hand", {"cards": [99]}), ("discard", "a seed")):
            player.position = player.send(client, {"move": player.position["move"], "tool": tool, "args": args}).json()
            assert player.position["illegal"]
        assert client.post(
            "/api/hosted", json=deal_body(clientGameId="only"), headers=player.key
        ).json() == player.read(client)
        [entry] = client.get("/api/hosted", headers=player.key).json()["entries"]
        client.get("/api/hosted/games", params={"entry": entry["entryId"]}, headers=player.key).raise_for_status()
        assert len(client.get(f"{player.path}/moves", headers=player.key).json()["moves"]) == 6
        client.post(f"{player.path}/pause", headers=player.key).raise_for_status()
        assert {reply.status_code for reply in misuse(client, player)} == {400, 401, 403, 409}
        assert {200} <= {reply.status_code for reply in browse(client, player.id)} <= {200, 400, 401, 404}

        # A database error, whose detail quotes the game's whole row.
        sql(database, "ALTER TABLE hosted_games ADD CONSTRAINT broken CHECK (moves < 1) NOT VALID")
        assert player.send(client, next_move(player.position)).is_server_error
        sql(database, "ALTER TABLE hosted_games DROP CONSTRAINT broken")

        events = []
        for event in viewer:
            events.append(event)
            if (event["gameId"], event.get("step")) == (player.id, player.position["move"] - 1):
                break
        log = "".join(capfd.readouterr()) + (tmp_path / "postgres.log").read_text()
        emitted = [log, json.dumps(events), *(f"{reply.headers.raw} {reply.text}" for reply in replies)]
        assert "CheckViolationError" in log
        assert "ERROR:  new row" in log
        assert [found for text in emitted for found in leaks(seed, text)] == []

        assert leaks(seed, json.dumps(player.resign(client))), "the search finds it once the game has ended"
