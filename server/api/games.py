"""A model's games, and one game: whole, as a window of moves, as its transcript, or as its review."""

from collections.abc import AsyncIterator
from dataclasses import replace

import msgspec
from litestar import MediaType, get
from litestar.exceptions import HTTPException, ServiceUnavailableException
from litestar.response import Stream
from litestar.types import ASGIApp, Receive, Scope, Send

from server import errors
from server.api.context import AnyRequest, board_of
from server.api.openapi import documented
from server.api.query import MAX_OFFSET, MODEL, Number, Text
from server.api.replies import Games, GameSummary, GameWithMoves, Moves
from server.runs import store as runs
from server.runs import transcripts
from server.runs.public.form import ROW_BYTES, StoredText
from server.runs.public.publisher import Withdrawn
from shared_scoring.review import Review
from shared_scoring.transcript.schema import MAX_MOVES, Transcript

WINDOW = 8

_LIMIT = Number("limit", "The most games to give.", 1_000, least=1, most=1_000)
_OFFSET = Number("offset", "The games to pass over.", 0, least=0, most=MAX_OFFSET)
_GAME = Text("game", "The board's id for the run, or the client's `gameId`.")
_FROM = Number("from", "The first move to give.", 0, least=0, most=MAX_MOVES)
_COUNT = Number("count", "The most moves to give.", WINDOW, least=1, most=50)

_UNKNOWN = {404: "No game has this id."}
_UNREVIEWABLE = {422: "The game has no review: the replay does not reproduce it, or reviewing it failed."}
_NO_REVIEW = {
    "unreviewable": "this game has no review, since the replay does not reproduce it",
    "crashed": "this game has no review, since reviewing it failed; the board's log has the details",
}


def _may_be_cut(app: ASGIApp) -> ASGIApp:
    """Let a purge cut a reply short without logging a fault. The reply is left unended, which closes its connection."""

    async def cutting(scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await app(scope, receive, send)
        except Exception:  # Litestar has wrapped it, since the reply has begun.
            if not scope["state"].get("withdrawn"):
                raise

    return cutting


@get("/api/games", opt=documented("listGames", Games, MODEL, _LIMIT, _OFFSET))
async def list_games(request: AnyRequest) -> Games:
    """List a model's games, newest first."""
    model, limit, offset = MODEL.read(request), _LIMIT.read(request), _OFFSET.read(request)
    found = await runs.runs_of(board_of(request).rankings.readers, model, limit, offset)
    return Games(model=model, games=[GameSummary.of(run) for run in found])


@get("/api/game", opt=documented("readGame", GameWithMoves, _GAME, errors=_UNKNOWN), middleware=[_may_be_cut])
async def read_game(request: AnyRequest) -> Stream:
    """Give one game and its moves."""
    run, (number, contents) = await board_of(request).public_game(_GAME.read(request))
    head = b'{"run":%s,"moves":[' % msgspec.json.encode(GameSummary.of(run))
    return _streamed(
        request, number, head, *_with_commas(contents.moves), b'],"finalState":', contents.states[-1], b"}"
    )


@get("/api/moves", opt=documented("readMoves", Moves, _GAME, _FROM, _COUNT, errors=_UNKNOWN), middleware=[_may_be_cut])
async def read_moves(request: AnyRequest) -> Stream:
    """Give some of a game's moves."""
    count = _COUNT.read(request)
    run, (number, contents) = await board_of(request).public_game(_GAME.read(request))
    total = len(contents.moves)
    start = replace(_FROM, most=total).read(request)
    end = min(start + count, total)
    head = b'{"gameId":%s,"from":%d,"total":%d,"moves":[' % (msgspec.json.encode(run.id), start, total)
    moves = _with_commas(contents.moves[start:end])
    return _streamed(request, number, head, *moves, b'],"nextState":', contents.states[end], b"}")


@get(
    "/api/transcript",
    opt=documented("downloadTranscript", Transcript, _GAME, errors=_UNKNOWN),
    middleware=[_may_be_cut],
)
async def download_transcript(request: AnyRequest) -> Stream:
    """Give a game's transcript."""
    run, (number, contents) = await board_of(request).public_game(_GAME.read(request))
    reply = _streamed(request, number, contents.transcript)
    reply.set_header("Content-Disposition", f'attachment; filename="anteproof-{run.id}.json"')
    return reply


@get("/api/review", opt=documented("readReview", Review, _GAME, errors=_UNKNOWN | _UNREVIEWABLE))
async def read_review(request: AnyRequest) -> Stream:
    """Give a game's review."""
    board = board_of(request)
    _, number = await board.shown_run(_GAME.read(request))
    settled = await board.reviewer.review(board.database, number)
    if settled is None:
        later = {"Retry-After": str(errors.AFTER_REFUSAL)}
        raise ServiceUnavailableException("this game's review is still being made; try again shortly", headers=later)
    if settled.body is None:
        raise HTTPException(_NO_REVIEW[settled.failure or "crashed"], status_code=422)
    return Stream(transcripts.decompressed_pieces(settled.body, ROW_BYTES), media_type=MediaType.JSON)


def _with_commas(texts: list[StoredText]) -> list[bytes | StoredText]:
    return [part for text in texts for part in (b",", text)][1:]


def _streamed(request: AnyRequest, number: int, *parts: bytes | StoredText) -> Stream:
    """Stream bytes and stored texts as one JSON reply. The length shows if it is cut short."""
    length = sum(len(part) if isinstance(part, bytes) else part.size for part in parts)

    async def pieces() -> AsyncIterator[bytes]:
        try:
            async for piece in board_of(request).publisher.read(number, *parts):
                yield piece
        except Withdrawn:
            request.scope["state"]["withdrawn"] = True
            raise

    return Stream(pieces(), media_type=MediaType.JSON, headers={"Content-Length": str(length)})


ROUTES = (list_games, read_game, read_moves, download_transcript, read_review)
