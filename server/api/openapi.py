"""The OpenAPI document, made from the very types that the routes decode and encode.

Litestar cannot derive it: the routes read their bodies and query strings raw, to keep the bytes and name the faults.
A route that only reads describes itself with `documented`. Those that take a body or a key are described here.
"""

import inspect
import json
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec
from litestar import Litestar
from litestar.routes import HTTPRoute

from server.api.query import HOSTED_ENTRY, HOSTED_MODEL, HOSTED_OFFSET, Parameter, Text
from server.api.replies import Verified
from server.live.ingest import MAX_EVENTS, Ingested
from shared_scoring.protocol.entries import MAX_CHECK_BYTES, EntryChecks, EntryDetail, PublishReply
from shared_scoring.protocol.hosted import (
    MAX_MOVE_BYTES,
    MAX_OPEN_GAMES,
    DealBody,
    EndedGames,
    HostedMoves,
    HostedOverview,
    HostedPosition,
    MoveBody,
)
from shared_scoring.protocol.live_events import DecisionEvent, ResultEvent, StateEvent
from shared_scoring.protocol.replies import KEY_HEADER, Deduped, Failure, Stored
from shared_scoring.protocol.withdrawal import Withdrawal, WithdrawBody
from shared_scoring.spot_check import SpotCheck
from shared_scoring.transcript.codec import MAX_BODY_BYTES
from shared_scoring.transcript.schema import Transcript
from shared_scoring.version import VERSION

_EVENTS = (StateEvent, DecisionEvent, ResultEvent)
_HOSTED = (DealBody, MoveBody, HostedPosition, HostedMoves, HostedOverview, EndedGames)
_ENTRIES = (EntryDetail, EntryChecks, SpotCheck, PublishReply, WithdrawBody, Withdrawal)
_TYPES = (Transcript, *_HOSTED, *_ENTRIES, *_EVENTS, Stored, Deduped, Failure, Verified, Ingested)
_KEYS = {
    "submitterKey": {"type": "http", "scheme": "bearer", "description": "Any 32 to 256 characters of base64 or hex."},
    "submitterKeyHeader": {"type": "apiKey", "in": "header", "name": KEY_HEADER},
    "ingestKey": {"type": "apiKey", "in": "header", "name": "X-Ingest-Key"},
}
_AWAY = {503: "The board is busy, or its database is away. Try again after `Retry-After` seconds."}
_UPLOAD_ERRORS = {408: "The body came too slowly.", 415: "The body is neither plain, gzip nor zstd."}
_REFERENCE = "#/components/schemas/{name}"

Json = dict[str, object]


class _Documented(NamedTuple):
    operation_id: str
    reply: type | str
    parameters: tuple[Parameter[Any], ...]
    errors: Mapping[int, str]
    ranges: bool


def documented(
    operation_id: str,
    reply: type | str,
    *parameters: Parameter[Any],
    errors: Mapping[int, str] | None = None,
    ranges: bool = False,
) -> Json:
    """Build the `opt` that puts a GET route in the document. The first line of its docstring is its summary.

    `reply` is the type of its JSON, or else its media type. `ranges` says that it can send a part of its file.
    """
    invalid = {400: "A parameter is missing or not valid."} if parameters else {}
    return {"openapi": _Documented(operation_id, reply, parameters, {**invalid, **(errors or {})}, ranges)}


@lru_cache(maxsize=1)
def openapi_document(app: Litestar) -> str:
    """Build the document for an application's routes, as JSON."""
    paths, types = _posts() | _hosted() | _spot_checks() | _withdraw(), list[type](_TYPES)
    routes = [route for route in app.routes if isinstance(route, HTTPRoute)]
    for path, handler in ((route.path, handler) for route in routes for handler in route.route_handlers):
        if "openapi" not in handler.opt:
            continue
        name, reply, parameters, errors, ranges = handler.opt["openapi"]
        summary = (inspect.getdoc(handler.fn) or "").partition("\n")[0]
        if not isinstance(reply, str):
            types.append(reply)
            reply = (reply,)
        described = (each.openapi() for each in parameters)
        paths[path] = {"get": _operation(name, summary, reply, errors, *described, ranges=ranges)}
    _, schemas = msgspec.json.schema_components(types, ref_template=_REFERENCE)
    document = {
        "openapi": "3.1.0",
        "info": {"title": "Anteproof", "version": VERSION},
        "paths": paths,
        "components": {"schemas": schemas, "securitySchemes": _KEYS},
    }
    return json.dumps(document)


def _posts() -> Json:
    errors = _UPLOAD_ERRORS | {
        400: "The body is not a transcript.",
        401: "The submitter's key is malformed.",
        413: f"The body is larger than {MAX_BODY_BYTES // 2**20} MiB, as sent or unpacked.",
        422: "No real game could go this way: `code` names the check and `move` the place.",
        429: "Too many requests. Try again after `Retry-After` seconds.",
    }
    blocked = {403: "The submitter is blocked."}
    body = {
        "requestBody": {"required": True, "content": _content(Transcript)},
        "security": [{}, {"submitterKey": []}, {"submitterKeyHeader": []}],
    }
    submit = _operation("submitRun", "Judge a transcript and store it once.", (Stored, Deduped), errors | blocked)
    verify = _operation("verifyRun", "Judge a transcript and store nothing.", (Verified,), errors)
    return {"/api/runs": {"post": submit | body}, "/api/verify": {"post": verify | body}, "/ingest": _ingest()}


def _hosted() -> Json:
    keyed = {
        401: "The submitter's key is missing or malformed.",
        403: "The game is another key's, or the submitter is blocked.",
        410: "The game is void: the board's engine crashed on it, or can no longer rebuild it.",
        429: "Too many requests. Try again after `Retry-After` seconds.",
    }
    upload = _UPLOAD_ERRORS | {400: "The body is not valid.", 413: f"The body is over {MAX_MOVE_BYTES // 2**20} MiB."}
    unknown = {404: "No hosted game has this id."}
    game = Text("gameId", "As the deal gave it.").openapi() | {"in": "path"}
    offset, model, entry = (each.openapi() for each in (HOSTED_OFFSET, HOSTED_MODEL, HOSTED_ENTRY))

    def operation(
        name: str,
        summary: str,
        body: type | None,
        errors: dict[int, str],
        *parameters: Json,
        reply: type = HostedPosition,
    ) -> Json:
        sent = {"requestBody": {"required": True, "content": _content(body)}} if body else {}
        described = _operation(name, summary, (reply,), keyed | errors | (upload if body else {}), *parameters)
        return {**described, **sent, "security": [{"submitterKey": []}, {"submitterKeyHeader": []}]}

    full = {409: f"The key has {MAX_OPEN_GAMES} games open."}
    conflict = unknown | {409: "Another move has this index, one is missing before it, or the game has ended."}
    invalid = {400: "A parameter is missing or not valid."}
    over = invalid | unknown | {409: "The game has ended, and its transcript holds its moves."}
    return {
        "/api/hosted": {
            "get": operation(
                "readHosted", "The key's open games and entries.", None, invalid, model, offset, reply=HostedOverview
            ),
            "post": operation("dealGame", "Deal a game, which will count.", DealBody, full),
        },
        "/api/hosted/games": {
            "get": operation(
                "listEndedGames",
                "An entry's games, in the order dealt.",
                None,
                invalid,
                entry,
                offset,
                reply=EndedGames,
            )
        },
        "/api/hosted/{gameId}": {"get": operation("readPosition", "A hosted game's position.", None, unknown, game)},
        "/api/hosted/{gameId}/moves": {
            "get": operation("readHostedMoves", "An open game's moves.", None, over, game, offset, reply=HostedMoves),
            "post": operation("makeMove", "Make a move, once.", MoveBody, conflict, game),
        },
        "/api/hosted/{gameId}/pause": {"post": operation("pauseGame", "Show a game as paused.", None, unknown, game)},
        "/api/hosted/{gameId}/resign": {"post": operation("resignGame", "End a game here.", None, unknown, game)},
    }


def _spot_checks() -> Json:
    entry = Text("entryId", "Any id that the entry has had.").openapi() | {"in": "path"}
    unknown = {404: "No entry has this id."}
    errors = _UPLOAD_ERRORS | {
        400: "The body is not a spot check of this entry.",
        401: "The submitter's key is missing or malformed.",
        403: "The key is not trusted.",
        409: "The check covers a run that is not among the entry's, or has been taken back.",
        413: f"The body is over {MAX_CHECK_BYTES // 2**20} MiB.",
        422: "No check could have asked one of its positions, or it has another version than the board's.",
        429: "Too many requests. Try again after `Retry-After` seconds.",
    }
    body = {
        "requestBody": {"required": True, "content": _content(SpotCheck)},
        "security": [{"submitterKey": []}, {"submitterKeyHeader": []}],
    }
    read = _operation("readEntry", "An entry, its player and its counted games.", (EntryDetail,), unknown, entry)
    listed = _operation("listSpotChecks", "An entry's spot checks, newest first.", (EntryChecks,), unknown, entry)
    summary = "Work a spot check out again, and store it once."
    publish = _operation("publishSpotCheck", summary, (PublishReply,), unknown | errors, entry)
    return {
        "/api/entries/{entryId}": {"get": read},
        "/api/entries/{entryId}/spot-checks": {"get": listed, "post": publish | body},
    }


def _withdraw() -> Json:
    errors = _UPLOAD_ERRORS | {
        400: "The body has no `reason`, or too long a one.",
        401: "The submitter's key is malformed.",
        403: "There is no key, the key has no game in the entry, or the submitter is blocked.",
        404: "No entry has this id.",
        413: "The body is too large.",
        429: "Too many requests. Try again after `Retry-After` seconds.",
    }
    entry = Text("entryId", "An entry's id.").openapi() | {"in": "path"}
    operation = _operation("withdrawEntry", "Withdraw the key's games so far.", (Withdrawal,), errors, entry)
    sent = {
        "requestBody": {"required": True, "content": _content(WithdrawBody)},
        "security": [{"submitterKey": []}, {"submitterKeyHeader": []}],
    }
    return {"/api/entries/{entryId}/withdraw": {"post": operation | sent}}


def _ingest() -> Json:
    errors = _UPLOAD_ERRORS | {
        400: "The body is not an event or a list of events.",
        401: "The key is wrong or missing.",
        403: "The board takes no live events.",
        413: "The body is too large.",
    }
    one = _schema(*_EVENTS)
    body = {"application/json": {"schema": {"anyOf": [one, {"type": "array", "items": one, "maxItems": MAX_EVENTS}]}}}
    operation = _operation("sendEvents", "Show live events to viewers.", (Ingested,), errors)
    security: list[Json] = [{"ingestKey": []}, {"ingestKey": [], "submitterKeyHeader": []}]
    return {"post": operation | {"requestBody": {"required": True, "content": body}, "security": security}}


def _operation(
    name: str,
    summary: str,
    replies: tuple[type, ...] | str,
    errors: dict[int, str],
    *parameters: Json,
    ranges: bool = False,
) -> Json:
    """Describe one operation. `replies` are the types of a JSON reply, or else its media type."""
    content: Json = {replies: {}} if isinstance(replies, str) else _content(*replies)
    responses = {"200": {"description": "Done.", "content": content}}
    if ranges:
        responses["206"] = {"description": "The bytes that the `Range` header asks for.", "content": content}
    for status, cause in (errors | _AWAY).items():
        responses[str(status)] = {"description": cause, "content": _content(Failure)}
    return {"operationId": name, "summary": summary, "parameters": list(parameters), "responses": responses}


def _content(*types: type) -> Json:
    return {"application/json": {"schema": _schema(*types)}}


def _schema(*types: type) -> Json:
    choices = [{"$ref": _REFERENCE.format(name=kind.__name__)} for kind in types]
    return {**choices[0]} if len(choices) == 1 else {"anyOf": choices}
