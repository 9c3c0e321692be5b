"""The JSON routes. `openapi.py` describes them."""

import asyncio

import msgspec
from litestar import MediaType, Response, get

from server.api.openapi import openapi_document
from server.api.replies import Game, Games, GameWithMoves, Health, Leaderboard
from server.api.submitting import submit_run
from server.http.context import AnyRequest, board_of, query_of
from server.http.query import MAX_GAMES, MAX_OFFSET
from server.store import runs
from shared_scoring.version import VERSION


@get("/healthz")
async def health(request: AnyRequest) -> Health:
    await board_of(request).database.ping()
    return Health(status="ok", version=VERSION)


@get("/api")
async def read_leaderboard(request: AnyRequest) -> Leaderboard:
    return await board_of(request).leaderboard(query_of(request).view())


@get("/api/games")
async def list_games(request: AnyRequest) -> Games:
    query = query_of(request)
    model = query.text("model")
    limit, offset = query.number("limit", MAX_GAMES, 1, MAX_GAMES), query.number("offset", 0, 0, MAX_OFFSET)
    found = await runs.runs_of(board_of(request).database, model, limit, offset)
    return Games(model=model, games=[Game.of(run) for run in found])


@get("/api/game", media_type=MediaType.JSON)
async def read_game(request: AnyRequest) -> Response[bytes]:
    run, transcript = await board_of(request).game(query_of(request).text("game"))
    reply = GameWithMoves(run=Game.of(run), moves=transcript.moves, final_state=transcript.last_state)
    return Response(await asyncio.to_thread(msgspec.json.encode, reply))


@get(["/openapi.json", "/schema/openapi.json"])
async def read_openapi() -> dict[str, object]:
    return openapi_document()


ROUTES = (health, submit_run, read_leaderboard, list_games, read_game, read_openapi)
