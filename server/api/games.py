"""A model's games, and one game: whole, as a window of moves, as its transcript, or as its review."""

import asyncio

import msgspec
from litestar import MediaType, Response, get
from litestar.exceptions import HTTPException, ServiceUnavailableException

from server.api.replies import Games, GameSummary, GameWithMoves, Moves
from server.http.context import AnyRequest, board_of, query_of
from server.http.query import MAX_GAMES, MAX_OFFSET
from server.store import runs, transcripts
from server.support import retry

WINDOW = 8
MAX_WINDOW = 50

_NO_REVIEW = {
    "unreviewable": "this game has no review, since the replay does not reproduce it",
    "crashed": "this game has no review, since reviewing it failed; the board's log has the details",
}


@get("/api/games")
async def list_games(request: AnyRequest) -> Games:
    query = query_of(request)
    model = query.text("model")
    limit, offset = query.number("limit", MAX_GAMES, 1, MAX_GAMES), query.number("offset", 0, 0, MAX_OFFSET)
    found = await runs.runs_of(board_of(request).database, model, limit, offset)
    return Games(model=model, games=[GameSummary.of(run) for run in found])


@get("/api/game", media_type=MediaType.JSON)
async def read_game(request: AnyRequest) -> Response[bytes]:
    run, transcript = await board_of(request).game(query_of(request).text("game"))
    reply = GameWithMoves(run=GameSummary.of(run), moves=transcript.moves, final_state=transcript.last_state)
    return Response(await asyncio.to_thread(msgspec.json.encode, reply))


@get("/api/moves", media_type=MediaType.JSON)
async def read_moves(request: AnyRequest) -> Response[bytes]:
    query = query_of(request)
    count = query.number("count", WINDOW, 1, MAX_WINDOW)
    run, transcript = await board_of(request).game(query.text("game"))
    moves = transcript.moves
    start = query.number("from", 0, 0, len(moves))
    end = start + count
    after = moves[end].state if end < len(moves) else transcript.last_state
    reply = Moves(game_id=run.id, start=start, total=len(moves), moves=moves[start:end], next_state=after)
    return Response(await asyncio.to_thread(msgspec.json.encode, reply))


@get("/api/transcript", media_type=MediaType.JSON)
async def download_transcript(request: AnyRequest) -> Response[bytes]:
    run, opened = await board_of(request).stored_game(query_of(request).text("game"))
    return Response(opened.body, headers={"Content-Disposition": f'attachment; filename="anteproof-{run.id}.json"'})


@get("/api/review", media_type=MediaType.JSON)
async def read_review(request: AnyRequest) -> Response[bytes]:
    board = board_of(request)
    _, number = await board.shown_run(query_of(request).text("game"))
    settled = await board.reviewer.review(board.database, number)
    if settled is None:
        later = {"Retry-After": str(retry.AFTER_REFUSAL)}
        raise ServiceUnavailableException("this game's review is still being made; try again shortly", headers=later)
    if settled.body is None:
        raise HTTPException(_NO_REVIEW[settled.failure or "crashed"], status_code=422)
    return Response(await asyncio.to_thread(transcripts.unpack, settled.body))


ROUTES = (list_games, read_game, read_moves, download_transcript, read_review)
