"""Where runs come from: files, or a board's public routes. Each is read only when its turn comes."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from runner.board.client import BoardClient, BoardUnavailable, NotDelivered
from runner.board.replies import explanation
from runner.exporting.selection import Selection
from runner.runs.transcript_files import UnreadableFile, read_fitted
from shared_scoring.leaderboard.ranking import MAIN_TRACK
from shared_scoring.transcript.codec import MalformedTranscript, decode_transcript
from shared_scoring.transcript.schema import GameKind, Transcript
from shared_scoring.verdict import Track

# A board lists its models track by track, and has no list of tracks.
USUAL_TRACKS = (MAIN_TRACK, replace(MAIN_TRACK, game="practice"), replace(MAIN_TRACK, game="hosted"))

_PAGE = 200

Reply = TypeVar("Reply")


@dataclass(frozen=True)
class FoundRun:
    place: str  # for messages
    transcript: Transcript


@dataclass(frozen=True)
class Problem:
    """A run that was asked for and cannot be used."""

    place: str
    cause: str


class _Row(msgspec.Struct, rename="camel"):
    model_id: str


class _Leaderboard(msgspec.Struct):
    leaderboard: list[_Row]
    unranked: list[_Row]


class _Game(msgspec.Struct, rename="camel"):
    game_id: str
    game: GameKind
    deck: str
    stake: str
    target_ante: int
    score: float
    evidence: str


class _Games(msgspec.Struct):
    games: list[_Game]


def from_files(paths: Iterable[Path], selection: Selection) -> Iterator[FoundRun | Problem]:
    for path in paths:
        try:
            transcript = read_fitted(path).transcript
        except UnreadableFile as error:
            yield Problem(str(path), f"unreadable: {error}")
        else:
            if selection.wants_model(transcript.model):
                yield FoundRun(str(path), transcript)


def from_board(board: BoardClient, selection: Selection) -> Iterator[FoundRun | Problem]:
    """Only wanted runs are downloaded. Raises NotDelivered if the board cannot be read on."""
    seen: set[str] = set()
    for model in selection.models or _models(board, selection.tracks):
        for game in _games(board, model):
            track = Track(game.game, game.deck, game.stake, game.target_ante)
            if game.game_id not in seen and selection.wants(track, game.score, game.evidence):
                seen.add(game.game_id)
                yield _download(board, game.game_id)


def _models(board: BoardClient, tracks: Iterable[Track]) -> list[str]:
    tables = (_ask(board, _Leaderboard, "", all=1, **msgspec.to_builtins(track)) for track in tracks)
    return sorted({row.model_id for table in tables for row in (*table.leaderboard, *table.unranked)})


def _games(board: BoardClient, model: str) -> Iterator[_Game]:
    """A run that arrives meanwhile pushes the others down, so one may be listed twice."""
    previous = None
    for offset in itertools.count(0, _PAGE):
        page = _ask(board, _Games, "/games", model=model, limit=_PAGE, offset=offset).games
        if page == previous:
            raise BoardUnavailable(f"the board gives the same page of {model}'s games again")
        yield from page
        if len(page) < _PAGE:
            return
        previous = page


def _download(board: BoardClient, game_id: str) -> FoundRun | Problem:
    place = f"run {game_id}"
    try:
        response = board.read("/transcript", game=game_id)
        if not response.is_success:
            return Problem(place, f"not downloaded: {explanation(response)}")
        return FoundRun(place, decode_transcript(response.content))
    except BoardUnavailable:
        raise
    except NotDelivered as error:
        return Problem(place, f"not downloaded: {error}")
    except MalformedTranscript as error:
        return Problem(place, f"unreadable: {error}")


def _ask(board: BoardClient, kind: type[Reply], route: str, **query: str | int) -> Reply:
    response = board.read(route, **query)
    try:
        return msgspec.json.decode(response.content, type=kind)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        cause = "is not an Anteproof board's" if response.is_success else f"is {explanation(response)}"
        raise BoardUnavailable(f"the answer to GET /api{route} {cause}; check --board") from None
