"""The routes of hosted games: deal, move, pause, resign, and read what the board holds of them."""

import asyncio
from collections.abc import Awaitable
from typing import TypeVar

import msgspec
from litestar import Response, get, post
from litestar.exceptions import NotAuthorizedException

from server import errors
from server.api.bodies import decoded, read_body
from server.api.context import AnyRequest, board_of, site_url, submitter_of
from server.api.query import HOSTED_ENTRY, HOSTED_MODEL, HOSTED_OFFSET, model_path
from server.hosted.dealer import GameAuth
from server.hosted.errors import HostedError
from server.hosted.overview import KeyGames
from server.runs.records import View
from shared_scoring.leaderboard.ranking import EntryKey
from shared_scoring.protocol.hosted import (
    MAX_MOVE_BYTES,
    DealBody,
    EndedGames,
    HostedMoves,
    HostedOverview,
    HostedPosition,
    MoveBody,
)
from shared_scoring.protocol.replies import Failure
from shared_scoring.transcript.codec import printable
from shared_scoring.transcript.schema import as_played

_QUICK_BYTES = 2**15  # decoded in less time than it takes to hand them to a thread

T = TypeVar("T")
Reply = Response[HostedPosition | Failure]

_UNCACHED = {"Cache-Control": "no-store"}


@post("/api/hosted", status_code=200, request_max_body_size=None)  # `read_body` has the limits
async def deal_game(request: AnyRequest) -> Reply:
    key_hash = _key_hash(request)
    allowance = await request.app.state.limiter.check(request, "deals")
    body = await json_body(request, DealBody, "a deal")
    return await _reply(request, board_of(request).dealer.deal(body, key_hash, allowance))


@post("/api/hosted/{gameId:str}/moves", status_code=200, request_max_body_size=None)
async def make_move(request: AnyRequest) -> Reply:
    auth, allowance = _named(request), await request.app.state.limiter.check(request, "moves")
    body = await json_body(request, MoveBody, "a move")
    return await _reply(request, board_of(request).dealer.move(auth, body, allowance))


@post("/api/hosted/{gameId:str}/resign", status_code=200)
async def resign_game(request: AnyRequest) -> Reply:
    return await _reply(request, board_of(request).dealer.resign(await _auth(request)))


@get("/api/hosted/{gameId:str}")
async def read_position(request: AnyRequest) -> Reply:
    return await _reply(request, board_of(request).dealer.position(await _auth(request)))


@post("/api/hosted/{gameId:str}/pause", status_code=200)
async def pause_game(request: AnyRequest) -> Reply:
    return await _reply(request, board_of(request).dealer.pause(await _auth(request)))


@get("/api/hosted/{gameId:str}/moves")
async def read_hosted_moves(request: AnyRequest) -> Response[HostedMoves | Failure]:
    auth = await _auth(request)
    return await answer(board_of(request).dealer.moves(auth, HOSTED_OFFSET.read(request)))


@get("/api/hosted")
async def read_overview(request: AnyRequest) -> Response[HostedOverview | Failure]:
    def url_of(key: EntryKey) -> str:
        return site_url(request, model_path(key.row.model_id, key.row.effort, View(key.row.track), key.id))

    async def overview() -> HostedOverview:
        games, rankings = await _key_games(request), board_of(request).rankings
        return await games.overview(rankings, HOSTED_MODEL.read(request), HOSTED_OFFSET.read(request), url_of)

    return await answer(overview())


@get("/api/hosted/games")
async def read_ended_games(request: AnyRequest) -> Response[EndedGames | Failure]:
    async def ended() -> EndedGames:
        return await (await _key_games(request)).ended_games(HOSTED_ENTRY.read(request), HOSTED_OFFSET.read(request))

    return await answer(ended())


async def _key_games(request: AnyRequest) -> KeyGames:
    """Look up a request's key, and count the request against the limit on moves."""
    key_hash = _key_hash(request)
    await request.app.state.limiter.check(request, "moves")
    return await KeyGames.of(board_of(request).rankings.readers, key_hash)


def _key_hash(request: AnyRequest) -> bytes:
    if key_hash := submitter_of(request.headers).key_hash:
        return key_hash
    raise NotAuthorizedException(
        "a hosted game needs a submitter's key: send any 32 to 256 characters of base64 or hex as a bearer token",
        headers={"WWW-Authenticate": "Bearer"},
    )


def _named(request: AnyRequest) -> GameAuth:
    return GameAuth(printable(request.path_params["gameId"][:200]), _key_hash(request))


async def _auth(request: AnyRequest) -> GameAuth:
    """Return the game and the key that a request names, and count it against the limit on moves."""
    auth = _named(request)
    await request.app.state.limiter.check(request, "moves")
    return auth


async def json_body(request: AnyRequest, kind: type[T], name: str) -> T:
    """Read and decode a small body, or raise a 4xx that calls it by `name`."""
    body = await read_body(request, MAX_MOVE_BYTES)
    if len(body) > _QUICK_BYTES:
        return await asyncio.to_thread(decoded, body, kind, name)
    return decoded(body, kind, name)


async def _reply(request: AnyRequest, work: Awaitable[HostedPosition]) -> Reply:
    async def shown() -> HostedPosition:
        position = await work
        return msgspec.structs.replace(position, state=as_played(position.state), url=site_url(request, position.url))

    return await answer(shown())


async def answer(work: Awaitable[T]) -> Response[T | Failure]:
    """Reply with a result or a HostedError, which nobody may cache."""
    try:
        return Response(await work, headers=_UNCACHED)
    except HostedError as refusal:
        wait = {"Retry-After": str(errors.AFTER_REFUSAL)} if refusal.status == 503 else {}
        return Response(refusal.reply, status_code=refusal.status, headers=_UNCACHED | wait)


ROUTES = (
    deal_game,
    make_move,
    pause_game,
    resign_game,
    read_position,
    read_hosted_moves,
    read_overview,
    read_ended_games,
)
