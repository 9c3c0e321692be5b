"""The OpenAPI document, made from the very types that the routes decode and encode.

Litestar cannot derive it: the routes read their bodies and query strings raw, to keep the bytes and name the faults.
"""

from functools import cache

import msgspec

from server.query import MAX_GAMES, MAX_OFFSET, MAX_TARGET_ANTE
from server.replies import Games, GameWithMoves, Health, Leaderboard
from server.web.game_page import MAX_WINDOW, WINDOW, Moves
from server.web.verify_page import Verified
from shared_scoring.codec import MAX_BODY_BYTES
from shared_scoring.ranking import MAIN_TRACK
from shared_scoring.reply import Deduped, Failure, Stored
from shared_scoring.transcript import MAX_MOVES, Transcript
from shared_scoring.version import VERSION

_TYPES = (Transcript, Stored, Deduped, Failure, Leaderboard, Games, GameWithMoves, Moves, Verified, Health)
_REFERENCE = "#/components/schemas/{name}"

Json = dict[str, object]


@cache
def openapi_document() -> Json:
    _, schemas = msgspec.json.schema_components(_TYPES, ref_template=_REFERENCE)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Anteproof", "version": VERSION},
        "paths": _posts() | {path: {"get": operation} for path, operation in _gets().items()},
        "components": {"schemas": schemas},
    }


def _posts() -> Json:
    errors = {
        400: "The body is not a transcript.",
        413: f"The body is larger than {MAX_BODY_BYTES // 2**20} MiB.",
        422: "No real game could go this way: `code` names the check and `move` the place.",
    }
    body = {"requestBody": {"required": True, "content": _content(Transcript)}}
    submit = _operation("submitRun", "Judge a transcript and store it once.", (Stored, Deduped), errors)
    verify = _operation("verifyRun", "Judge a transcript and store nothing.", (Verified,), errors)
    return {"/api/runs": {"post": submit | body}, "/api/verify": {"post": verify | body}}


def _gets() -> dict[str, Json]:
    bad = {400: "A parameter is missing or not valid."}
    unknown = bad | {404: "No game has this id."}
    view = (
        _parameter("game", "The real game or the practice table.", enum=["real", "practice"], default=MAIN_TRACK.game),
        _parameter("deck", "The track's deck.", default=MAIN_TRACK.deck),
        _parameter("stake", "The track's stake.", default=MAIN_TRACK.stake),
        _number("targetAnte", "The ante to pass.", MAIN_TRACK.target_ante, 1, MAX_TARGET_ANTE),
        _parameter("official", "1 keeps only official runs.", enum=["0", "1", "community"], default="0"),
        _number("all", "1 also counts the runs that the default board leaves out.", 0, 0, 1),
        _number("trusted", "1 keeps only trusted submitters' runs.", 0, 0, 1),
    )
    model = _parameter("model", "The model's id or name.")
    page = (
        _number("limit", "The most games to give.", MAX_GAMES, 1, MAX_GAMES),
        _number("offset", "The games to pass over.", 0, 0, MAX_OFFSET),
    )
    game = _parameter("game", "The board's id for the run, or the client's `gameId`.")
    window = (
        _number("from", "The first move to give.", 0, 0, MAX_MOVES),
        _number("count", "The most moves to give.", WINDOW, 1, MAX_WINDOW),
    )
    return {
        "/api": _operation("readLeaderboard", "One track's leaderboard.", (Leaderboard,), bad, *view),
        "/api/leaderboard.json": _operation("downloadLeaderboard", "The same, as a file.", (Leaderboard,), bad, *view),
        "/api/leaderboard.csv": _operation("downloadLeaderboardCsv", "Every row, as CSV.", (), bad, *view),
        "/api/games": _operation("listGames", "A model's games, newest first.", (Games,), bad, model, *page),
        "/api/games.json": _operation("downloadGames", "All of a model's games, as a file.", (Games,), bad, model),
        "/api/games.csv": _operation("downloadGamesCsv", "The same, as CSV.", (), bad, model),
        "/api/game": _operation("readGame", "One game and its moves.", (GameWithMoves,), unknown, game),
        "/api/moves": _operation("readMoves", "Some of a game's moves.", (Moves,), unknown, game, *window),
        "/api/transcript": _operation("downloadTranscript", "A game's transcript.", (Transcript,), unknown, game),
        "/healthz": _operation("health", "Whether the board and its database answer.", (Health,), {}),
    }


def _operation(name: str, summary: str, replies: tuple[type, ...], errors: dict[int, str], *parameters: Json) -> Json:
    responses = {"200": {"description": "Done.", "content": _content(*replies) if replies else {"text/csv": {}}}}
    for status, cause in (errors | {503: "The database is away. Try again after `Retry-After` seconds."}).items():
        responses[str(status)] = {"description": cause, "content": _content(Failure)}
    return {"operationId": name, "summary": summary, "parameters": list(parameters), "responses": responses}


def _content(*types: type) -> Json:
    choices = [{"$ref": _REFERENCE.format(name=kind.__name__)} for kind in types]
    return {"application/json": {"schema": choices[0] if len(choices) == 1 else {"anyOf": choices}}}


def _parameter(name: str, description: str, **schema: object) -> Json:
    place = {"name": name, "in": "query", "required": "default" not in schema}
    return {**place, "description": description, "schema": {"type": "string", **schema}}


def _number(name: str, description: str, default: int, least: int, most: int) -> Json:
    return _parameter(name, description, type="integer", default=default, minimum=least, maximum=most)
