"""A model's games, and one game: whole, as a window of moves, as its transcript, or as its review."""

from collections.abc import AsyncIterator

import msgspec
from litestar import MediaType, get
from litestar.exceptions import HTTPException, ServiceUnavailableException
from litestar.response import Stream
from litestar.types import ASGIApp, Receive, Scope, Send

from server import errors
from server.api.replies import Games, GameSummary
from server.http.context import AnyRequest, board_of, query_of
from server.http.query import MAX_GAMES, MAX_OFFSET
from server.runs import store as runs
from server.runs import transcripts
from server.runs.public.layout import PIECE_BYTES, ByteSpan
from server.runs.public.publisher import Withdrawn

WINDOW = 8
MAX_WINDOW = 50

_NO_REVIEW = {
    "unreviewable": "this game has no review, since the replay does not reproduce it",
    "crashed": "this game has no review, since reviewing it failed; the board's log has the details",
}


def _may_be_cut(app: ASGIApp) -> ASGIApp:
    """A purge during a reply is no fault. The reply is left unended, which closes its connection."""

    async def cutting(scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await app(scope, receive, send)
        except Exception:  # Litestar has wrapped it, since the reply has begun.
            if not scope["state"].get("withdrawn"):
                raise

    return cutting


@get("/api/games")
async def list_games(request: AnyRequest) -> Games:
    query = query_of(request)
    model = query.text("model")
    limit, offset = query.number("limit", MAX_GAMES, 1, MAX_GAMES), query.number("offset", 0, 0, MAX_OFFSET)
    found = await runs.runs_of(board_of(request).rankings.readers, model, limit, offset)
    return Games(model=model, games=[GameSummary.of(run) for run in found])


@get("/api/game", media_type=MediaType.JSON, middleware=[_may_be_cut])
async def read_game(request: AnyRequest) -> Stream:
    """A `GameWithMoves`."""
    run, (number, layout) = await board_of(request).public_game(query_of(request).text("game"))
    head = b'{"run":%s,"moves":[' % msgspec.json.encode(GameSummary.of(run))
    moves = layout.window(0, len(layout.moves))
    return _streamed(request, number, head, moves, b'],"finalState":', layout.states[-1], b"}")


@get("/api/moves", media_type=MediaType.JSON, middleware=[_may_be_cut])
async def read_moves(request: AnyRequest) -> Stream:
    """A `Moves`."""
    query = query_of(request)
    count = query.number("count", WINDOW, 1, MAX_WINDOW)
    run, (number, layout) = await board_of(request).public_game(query.text("game"))
    total = len(layout.moves)
    start = query.number("from", 0, 0, total)
    end = min(start + count, total)
    head = b'{"gameId":%s,"from":%d,"total":%d,"moves":[' % (msgspec.json.encode(run.id), start, total)
    return _streamed(request, number, head, layout.window(start, end), b'],"nextState":', layout.states[end], b"}")


@get("/api/transcript", media_type=MediaType.JSON, middleware=[_may_be_cut])
async def download_transcript(request: AnyRequest) -> Stream:
    run, (number, layout) = await board_of(request).public_game(query_of(request).text("game"))
    reply = _streamed(request, number, layout.transcript)
    reply.set_header("Content-Disposition", f'attachment; filename="anteproof-{run.id}.json"')
    return reply


@get("/api/review", media_type=MediaType.JSON)
async def read_review(request: AnyRequest) -> Stream:
    board = board_of(request)
    _, number = await board.shown_run(query_of(request).text("game"))
    settled = await board.reviewer.review(board.database, number)
    if settled is None:
        later = {"Retry-After": str(errors.AFTER_REFUSAL)}
        raise ServiceUnavailableException("this game's review is still being made; try again shortly", headers=later)
    if settled.body is None:
        raise HTTPException(_NO_REVIEW[settled.failure or "crashed"], status_code=422)
    return Stream(transcripts.unpacked_pieces(settled.body, PIECE_BYTES), media_type=MediaType.JSON)


def _streamed(request: AnyRequest, number: int, *parts: bytes | ByteSpan) -> Stream:
    """The next piece is fetched only once the reader has taken the last. The length shows if a reply is cut short."""
    length = sum(len(part) if isinstance(part, bytes) else part[1] - part[0] for part in parts)

    async def pieces() -> AsyncIterator[bytes]:
        try:
            async for piece in board_of(request).publisher.read(number, *parts):
                yield piece
        except Withdrawn:
            request.scope["state"]["withdrawn"] = True
            raise

    return Stream(pieces(), media_type=MediaType.JSON, headers={"Content-Length": str(length)})


ROUTES = (list_games, read_game, read_moves, download_transcript, read_review)
