"""The routes that take live events and stream them."""

from collections.abc import AsyncIterator
from hmac import compare_digest

from litestar import Litestar, get, post
from litestar.exceptions import (
    ClientException,
    NotAuthorizedException,
    PermissionDeniedException,
    ServiceUnavailableException,
)
from litestar.response import Stream
from litestar.types import ASGIApp, Receive, Scope, Send

from server import errors
from server.api.bodies import read_body
from server.api.context import STREAM_PATHS, AnyRequest, board_of, submitter_of
from server.api.openapi import documented
from server.api.query import Text
from server.api.replies import LiveRuns
from server.board import Board
from server.live import store as events
from server.live.demo import demo_stream
from server.live.ingest import MAX_BODY_BYTES, BadEvents, Ingested, read_events
from shared_scoring.protocol.replies import KEY_HEADER
from shared_scoring.transcript.codec import printable

MAX_GAMES_ASKED = 40

_EVENTS, _DEMO = STREAM_PATHS
_STREAM = "text/event-stream"
_GAME = Text("game", "A live event's `gameId`. It may be repeated.", "")


@post("/ingest", status_code=200)
async def ingest(request: AnyRequest) -> Ingested:
    """Store a runner's live events for the viewers."""
    board = board_of(request)
    if not (key := board.settings.ingest_key):
        raise PermissionDeniedException("this board takes no live events: it was started without INGEST_KEY")
    sent = request.headers.get("x-ingest-key", "").encode("latin-1")
    if not compare_digest(sent, key.encode(errors="surrogateescape")):
        raise NotAuthorizedException("the header X-Ingest-Key must equal the board's INGEST_KEY")
    name = KEY_HEADER.lower()  # A bearer token here is a proxy's business, as it always was.
    player = submitter_of({name: request.headers[name]}).pseudonym if name in request.headers else None
    try:
        new = await board.redactors.run(read_events, await read_body(request, MAX_BODY_BYTES))
    except BadEvents as error:
        raise ClientException(str(error)) from None
    await events.add(board.database, new, player)
    return Ingested(ok=True, count=len(new))


@get("/api/live/runs", opt=documented("readLiveRuns", LiveRuns, _GAME))
async def read_live_runs(request: AnyRequest) -> LiveRuns:
    """List the runs that games on Live became."""
    games = request.query_params.getall(_GAME.name, [])
    if len(games) > MAX_GAMES_ASKED:
        raise ClientException(f"game: expected at most {MAX_GAMES_ASKED} of them, seen {len(games)}")
    return LiveRuns(await events.runs_of(board_of(request).database, [printable(game) for game in games]))


def _capped(app: ASGIApp) -> ASGIApp:
    """Limit the open streams. Each counts for as long as its response lasts, however that ends."""

    async def counted(scope: Scope, receive: Receive, send: Send) -> None:
        board: Board = Litestar.from_scope(scope).state.board
        if board.feed.open_streams >= board.settings.max_streams:
            message = "this server has all the viewers it can take; try again shortly"
            raise ServiceUnavailableException(message, headers={"Retry-After": str(errors.AFTER_REFUSAL)})
        board.feed.open_streams += 1
        try:
            await app(scope, receive, send)
        finally:
            board.feed.open_streams -= 1

    return counted


@get(
    _EVENTS, opt=documented("readEvents", _STREAM, errors={400: "`Last-Event-ID` is not an id."}), middleware=[_capped]
)
async def read_live_events(request: AnyRequest) -> Stream:
    """Stream the live events."""
    last_id = request.headers.get("last-event-id", "")
    if last_id and not (last_id.isdecimal() and len(last_id) < 20):
        raise ClientException(f"the header Last-Event-ID: expected an event's id, seen {last_id[:40]!r}")
    feed = board_of(request).feed
    await feed.catch_up()
    return _event_stream(feed.stream(int(last_id) if last_id else None))


@get(_DEMO, opt=documented("readDemoEvents", _STREAM), middleware=[_capped])
async def read_demo_events(request: AnyRequest) -> Stream:
    """Stream a recorded game's events."""
    return _event_stream(demo_stream(board_of(request).feed.closed))


def _event_stream(messages: AsyncIterator[bytes]) -> Stream:
    """Reply with server-sent events. They come ready-made, so that each is encoded once for all its viewers."""
    headers = {"Cache-Control": "no-store, no-transform", "X-Accel-Buffering": "no"}
    return Stream(messages, media_type=_STREAM, headers=headers)


ROUTES = (ingest, read_live_runs, read_live_events, read_demo_events)
