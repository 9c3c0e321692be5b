"""The routes of hosted games: deal, move, resign and look."""

import asyncio
from collections.abc import Awaitable
from typing import TypeVar

import msgspec
from litestar import Response, get, post
from litestar.exceptions import ClientException, NotAuthorizedException

from server import errors
from server.api.bodies import read_body
from server.api.context import AnyRequest, board_of, site_url, submitter_of
from server.hosted.dealer import GameAuth
from server.hosted.errors import HostedError
from shared_scoring.protocol.hosted import MAX_MOVE_BYTES, DealBody, HostedPosition, MoveBody
from shared_scoring.protocol.replies import Failure
from shared_scoring.transcript.codec import printable, readable_json
from shared_scoring.transcript.limits import broken_limit
from shared_scoring.transcript.schema import as_played

_QUICK_BYTES = 2**15  # decoded in less time than it takes to hand them to a thread

T = TypeVar("T")
Reply = Response[HostedPosition | Failure]

_UNCACHED = {"Cache-Control": "no-store"}


@post("/api/hosted", status_code=200, request_max_body_size=None)  # `read_body` has the limits
async def deal_game(request: AnyRequest) -> Reply:
    key_hash = _key_hash(request)
    await request.app.state.limiter.check(request, "deals")
    return await _reply(request, board_of(request).dealer.deal(await _body(request, DealBody, "a deal"), key_hash))


@post("/api/hosted/{gameId:str}/moves", status_code=200, request_max_body_size=None)
async def make_move(request: AnyRequest) -> Reply:
    auth = await _auth(request)
    return await _reply(request, board_of(request).dealer.move(auth, await _body(request, MoveBody, "a move")))


@post("/api/hosted/{gameId:str}/resign", status_code=200)
async def resign_game(request: AnyRequest) -> Reply:
    return await _reply(request, board_of(request).dealer.resign(await _auth(request)))


@get("/api/hosted/{gameId:str}")
async def read_position(request: AnyRequest) -> Reply:
    return await _reply(request, board_of(request).dealer.position(await _auth(request)))


def _key_hash(request: AnyRequest) -> bytes:
    if key_hash := submitter_of(request.headers).key_hash:
        return key_hash
    raise NotAuthorizedException(
        "a hosted game needs a submitter's key: send any 32 to 256 characters of base64 or hex as a bearer token",
        headers={"WWW-Authenticate": "Bearer"},
    )


async def _auth(request: AnyRequest) -> GameAuth:
    """Return the game and the key that a request names, and count it against the limit on moves."""
    auth = GameAuth(printable(request.path_params["gameId"][:200]), _key_hash(request))
    await request.app.state.limiter.check(request, "moves")
    return auth


async def _body(request: AnyRequest, kind: type[T], name: str) -> T:
    body = await read_body(request, MAX_MOVE_BYTES)
    if len(body) > _QUICK_BYTES:
        return await asyncio.to_thread(_decoded, body, kind, name)
    return _decoded(body, kind, name)


def _decoded(body: bytes, kind: type[T], name: str) -> T:
    body = readable_json(body)
    if limit := broken_limit(body):
        raise ClientException(f"not {name}: {limit}")
    try:
        return msgspec.json.decode(body, type=kind)
    except msgspec.DecodeError as error:
        raise ClientException(f"not {name}: {printable(str(error))[:300]}") from None


async def _reply(request: AnyRequest, answer: Awaitable[HostedPosition]) -> Reply:
    try:
        position = await answer
    except HostedError as refusal:
        wait = {"Retry-After": str(errors.AFTER_REFUSAL)} if refusal.status == 503 else {}
        return Response(refusal.reply, status_code=refusal.status, headers=_UNCACHED | wait)
    shown = msgspec.structs.replace(position, state=as_played(position.state), url=site_url(request, position.url))
    return Response(shown, headers=_UNCACHED)


ROUTES = (deal_game, make_move, resign_game, read_position)
