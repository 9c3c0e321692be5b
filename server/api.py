"""The JSON routes. `openapi.py` describes them."""

import asyncio

import msgspec
from litestar import MediaType, Response, get, post
from litestar.exceptions import ClientException
from litestar.exceptions.http_exceptions import RequestEntityTooLarge

from server.context import AnyRequest, board_of, query_of, run_url
from server.openapi import openapi_document
from server.query import MAX_GAMES, MAX_OFFSET
from server.replies import Game, Games, GameWithMoves, Health, Leaderboard
from server.store import runs
from shared_scoring.codec import MAX_BODY_BYTES, MalformedTranscript
from shared_scoring.reply import Deduped, Failure, Stored, refusal_reply, stored_reply
from shared_scoring.verdict import Refusal
from shared_scoring.version import VERSION


@get("/healthz")
async def health(request: AnyRequest) -> Health:
    await board_of(request).database.ping()
    return Health(status="ok", version=VERSION)


@post("/api/runs", status_code=200, request_max_body_size=MAX_BODY_BYTES)
async def submit_run(request: AnyRequest) -> Response[Stored | Deduped | Failure]:
    board = board_of(request)
    try:
        judged = await board.judge(await request.body())
    except RequestEntityTooLarge:
        raise RequestEntityTooLarge(f"the body is larger than {MAX_BODY_BYTES // 2**20} MiB") from None
    except MalformedTranscript as error:
        compressed = request.headers.get("content-encoding", "identity") != "identity"
        raise ClientException(f"{error}; send it without a Content-Encoding" if compressed else str(error)) from None
    if isinstance(judged, Refusal):
        return Response(refusal_reply(judged), status_code=422)
    if earlier := await runs.add(board.database, judged.run, judged.packed):
        return Response(Deduped(run_id=earlier, url=run_url(request, earlier)))
    return Response(stored_reply(judged.verdict, judged.run.id, run_url(request, judged.run.id)))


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
