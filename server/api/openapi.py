"""The OpenAPI document, made from the very types that the routes decode and encode.

Litestar cannot derive it: the routes read their bodies and query strings raw, to keep the bytes and name the faults.
"""

import json
import re
from functools import cache

import msgspec

from server.api.games import MAX_WINDOW, WINDOW
from server.api.log import MAX_ENTRIES, NEWEST, PAGE, Log
from server.api.replies import Entries, Games, GameWithMoves, Health, LeaderboardFile, LiveRuns, Moves, Verified
from server.http.query import MAX_GAMES, MAX_OFFSET, MAX_ROWS, MAX_TARGET_ANTE
from server.leaderboard.rows import Leaderboard
from server.live.ingest import MAX_EVENTS, Ingested
from shared_scoring.leaderboard.ranking import MAIN_TRACK
from shared_scoring.protocol.hosted import MAX_MOVE_BYTES, MAX_OPEN_GAMES, DealBody, HostedPosition, MoveBody
from shared_scoring.protocol.live_events import DecisionEvent, ResultEvent, StateEvent
from shared_scoring.protocol.replies import KEY_HEADER, Deduped, Failure, Stored
from shared_scoring.review import Review
from shared_scoring.transcript.codec import MAX_BODY_BYTES
from shared_scoring.transcript.schema import MAX_MOVES, Transcript
from shared_scoring.version import VERSION

_EVENTS = (StateEvent, DecisionEvent, ResultEvent)
_REPLIES = (
    Stored,
    Deduped,
    Failure,
    Leaderboard,
    LeaderboardFile,
    Entries,
    Games,
    GameWithMoves,
    Moves,
    Review,
    Verified,
    Health,
    Log,
    LiveRuns,
    Ingested,
)
_TYPES = (Transcript, DealBody, MoveBody, HostedPosition, *_EVENTS, *_REPLIES)
_KEYS = {
    "submitterKey": {"type": "http", "scheme": "bearer", "description": "Any 32 to 256 characters of base64 or hex."},
    "submitterKeyHeader": {"type": "apiKey", "in": "header", "name": KEY_HEADER},
    "ingestKey": {"type": "apiKey", "in": "header", "name": "X-Ingest-Key"},
}
_AWAY = {503: "The board is busy, or its database is away. Try again after `Retry-After` seconds."}
_UPLOAD_ERRORS = {408: "The body came too slowly.", 415: "The body is neither plain, gzip nor zstd."}
_PUBLISHED_AS = {"GameSummary": "Game", "LoggedAct": "Entry"}  # the names that generated clients know
_REFERENCE = "#/components/schemas/{name}"

Json = dict[str, object]


@cache
def openapi_document() -> str:
    _, schemas = msgspec.json.schema_components(_TYPES, ref_template=_REFERENCE)
    document = {
        "openapi": "3.1.0",
        "info": {"title": "Anteproof", "version": VERSION},
        "paths": _posts() | _hosted() | {path: {"get": operation} for path, operation in _gets().items()},
        "components": {"schemas": schemas, "securitySchemes": _KEYS},
    }
    return re.sub(r'\w+(?=")', lambda word: _PUBLISHED_AS.get(word[0], word[0]), json.dumps(document))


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
        410: "The game is void: the board's engine can no longer rebuild it.",
        429: "Too many requests. Try again after `Retry-After` seconds.",
    }
    upload = _UPLOAD_ERRORS | {400: "The body is not valid.", 413: f"The body is over {MAX_MOVE_BYTES // 2**20} MiB."}
    unknown = {404: "No hosted game has this id."}
    game = _parameter("gameId", "As the deal gave it.") | {"in": "path"}

    def operation(name: str, summary: str, body: type | None, errors: dict[int, str], *parameters: Json) -> Json:
        sent = {"requestBody": {"required": True, "content": _content(body)}} if body else {}
        described = _operation(name, summary, (HostedPosition,), keyed | errors | (upload if body else {}), *parameters)
        return {**described, **sent, "security": [{"submitterKey": []}, {"submitterKeyHeader": []}]}

    full = {409: f"The key has {MAX_OPEN_GAMES} games open."}
    conflict = unknown | {409: "Another move has this index, one is missing before it, or the game has ended."}
    return {
        "/api/hosted": {"post": operation("dealGame", "Deal a game, which will count.", DealBody, full)},
        "/api/hosted/{gameId}": {"get": operation("readPosition", "A hosted game's position.", None, unknown, game)},
        "/api/hosted/{gameId}/moves": {"post": operation("makeMove", "Make a move, once.", MoveBody, conflict, game)},
        "/api/hosted/{gameId}/resign": {"post": operation("resignGame", "End a game here.", None, unknown, game)},
    }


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


def _gets() -> dict[str, Json]:
    bad = {400: "A parameter is missing or not valid."}
    unknown = bad | {404: "No game has this id."}
    unnamed = bad | {404: "No snapshot has this name."}
    unreviewable = {422: "The game has no review: the replay does not reproduce it, or reviewing it failed."}
    view = (
        _parameter(
            "game",
            "The real game, the practice table or games that the board dealt.",
            enum=["real", "practice", "hosted"],
            default=MAIN_TRACK.game,
        ),
        _parameter("deck", "The track's deck.", default=MAIN_TRACK.deck),
        _parameter("stake", "The track's stake.", default=MAIN_TRACK.stake),
        _number("targetAnte", "The ante to pass.", MAIN_TRACK.target_ante, 1, MAX_TARGET_ANTE),
        _parameter("official", "1 keeps only official runs.", enum=["0", "1", "community"], default="0"),
        _number("all", "1 also counts the runs that the default board leaves out.", 0, 0, 1),
        _number("trusted", "1 keeps only trusted submitters' runs.", 0, 0, 1),
    )
    name = _parameter("name", "The snapshot's name.")
    model = _parameter("model", "The model's id or name.")
    page = (
        _number("limit", "The most games to give.", MAX_GAMES, 1, MAX_GAMES),
        _number("offset", "The games to pass over.", 0, 0, MAX_OFFSET),
    )
    some_entries = (
        _parameter("model", "Only this model's, by its id or name.", default=""),
        _number("limit", "The most entries to give.", MAX_ROWS, 1, MAX_ROWS),
        _number("offset", "The entries to pass over.", 0, 0, MAX_OFFSET),
    )
    game = _parameter("game", "The board's id for the run, or the client's `gameId`.")
    window = (
        _number("from", "The first move to give.", 0, 0, MAX_MOVES),
        _number("count", "The most moves to give.", WINDOW, 1, MAX_WINDOW),
    )
    entries = (
        _number("limit", "The most entries to give.", PAGE, 1, MAX_ENTRIES),
        _number("before", "Only entries with a lower id.", NEWEST, 1, NEWEST),
    )
    on_live = _parameter("game", "A live event's `gameId`. It may be repeated.", default="")
    stream = "text/event-stream"
    return {
        "/api": _operation("readLeaderboard", "One track's leaderboard.", (Leaderboard,), bad, *view),
        "/api/leaderboard.json": _operation(
            "downloadLeaderboard", "Every row, as JSON.", (LeaderboardFile,), bad, *view
        ),
        "/api/leaderboard.csv": _operation("downloadLeaderboardCsv", "Every row, as CSV.", "text/csv", bad, *view),
        "/api/entries": _operation("listEntries", "One track's entries.", (Entries,), bad, *view, *some_entries),
        "/api/entries.csv": _operation("downloadEntriesCsv", "Every entry, as CSV.", "text/csv", bad, *view),
        "/api/games": _operation("listGames", "A model's games, newest first.", (Games,), bad, model, *page),
        "/api/games.json": _operation("downloadGames", "All of a model's games, as a file.", (Games,), bad, model),
        "/api/games.csv": _operation("downloadGamesCsv", "The same, as CSV.", "text/csv", bad, model),
        "/api/game": _operation("readGame", "One game and its moves.", (GameWithMoves,), unknown, game),
        "/api/moves": _operation("readMoves", "Some of a game's moves.", (Moves,), unknown, game, *window),
        "/api/transcript": _operation("downloadTranscript", "A game's transcript.", (Transcript,), unknown, game),
        "/api/review": _operation("readReview", "A game's review.", (Review,), unknown | unreviewable, game),
        "/api/snapshot": _operation("downloadSnapshot", "A snapshot, as one zip.", "application/zip", unnamed, name),
        "/api/log": _operation("readLog", "What maintainers have done, newest first.", (Log,), bad, *entries),
        "/api/live/runs": _operation("readLiveRuns", "The runs that games on Live became.", (LiveRuns,), bad, on_live),
        "/events": _operation("readEvents", "The live events.", stream, {400: "`Last-Event-ID` is not an id."}),
        "/events/demo": _operation("readDemoEvents", "A practice game's events.", stream, {}),
        "/healthz": _operation("health", "Whether the board and its database answer.", (Health,), {}),
    }


def _operation(
    name: str, summary: str, replies: tuple[type, ...] | str, errors: dict[int, str], *parameters: Json
) -> Json:
    """`replies` are the types of a JSON reply, or else its media type."""
    content: Json = {replies: {}} if isinstance(replies, str) else _content(*replies)
    responses = {"200": {"description": "Done.", "content": content}}
    for status, cause in (errors | _AWAY).items():
        responses[str(status)] = {"description": cause, "content": _content(Failure)}
    return {"operationId": name, "summary": summary, "parameters": list(parameters), "responses": responses}


def _content(*types: type) -> Json:
    return {"application/json": {"schema": _schema(*types)}}


def _schema(*types: type) -> Json:
    choices = [{"$ref": _REFERENCE.format(name=kind.__name__)} for kind in types]
    return {**choices[0]} if len(choices) == 1 else {"anyOf": choices}


def _parameter(name: str, description: str, **schema: object) -> Json:
    place = {"name": name, "in": "query", "required": "default" not in schema}
    return {**place, "description": description, "schema": {"type": "string", **schema}}


def _number(name: str, description: str, default: int, least: int, most: int) -> Json:
    return _parameter(name, description, type="integer", default=default, minimum=least, maximum=most)
