"""Finds the wanted runs in files or through a board's public routes. Each is read only when its turn comes."""

import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar, get_args

import msgspec
from msgspec.structs import replace

from runner.board.client import BoardClient, BoardUnavailable, NotDelivered, explanation
from runner.session.transcript_files import UnreadableFile, read_fitted
from shared_scoring.catalog.decks import DECKS, STAKES
from shared_scoring.leaderboard.names import row_name
from shared_scoring.leaderboard.ranking import MAIN_TRACK
from shared_scoring.transcript.codec import MalformedTranscript, decode_transcript
from shared_scoring.transcript.schema import GameKind, Model, Transcript
from shared_scoring.verdict import Track

# A board lists its models track by track, and has no list of tracks.
USUAL_TRACKS = (MAIN_TRACK, replace(MAIN_TRACK, game="practice"), replace(MAIN_TRACK, game="hosted"))

_PAGE = 200

_GAMES: dict[str, GameKind] = {kind.upper(): kind for kind in get_args(GameKind)}


Reply = TypeVar("Reply")


@dataclass(frozen=True, kw_only=True)
class Selection:
    """The filters that choose runs. An empty tuple lets everything through."""

    models: tuple[str, ...] = ()
    tracks: tuple[Track, ...] = ()
    min_score: float = 0
    max_score: float = 100
    evidence: str | None = None

    def wants_model(self, model: Model) -> bool:
        """Return whether the model is wanted, by its id or its name."""
        wanted = set(map(row_name, self.models))
        return not wanted or row_name(model.model_id) in wanted or row_name(model.name) in wanted

    def wants(self, track: Track, score: float, evidence: str) -> bool:
        """Return whether a run with this track, score and evidence is wanted."""
        return (
            (not self.tracks or track in self.tracks)
            and self.min_score <= score <= self.max_score
            and self.evidence in (None, evidence)
        )


@dataclass(frozen=True)
class FoundRun:
    """A transcript, and where it was found."""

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


def parse_track(text: str) -> Track:
    """Parse any of a game, deck, stake and target ante, in that order. Raises ValueError.

    What is left out is the main track's.
    """
    words = [word for word in re.split(r"[\s,/]+", text.upper()) if word]

    def take(known: list[str], default: str) -> str:
        return words.pop(0) if words and words[0] in known else default

    game = _GAMES[take(list(_GAMES), MAIN_TRACK.game.upper())]
    # Some colours name both a deck and a stake. Alone, such a word is the deck.
    deck, stake = take(list(DECKS), MAIN_TRACK.deck), take(list(STAKES), MAIN_TRACK.stake)
    target_ante = int(words.pop(0)) if words and re.fullmatch(r"[1-9][0-9]{0,2}|1000", words[0]) else None
    if words or not text.strip():
        raise ValueError(f"expected GAME,DECK,STAKE,ANTE, as in real,RED,WHITE,12 or just practice; seen {text[:60]!r}")
    return Track(game, deck, stake, target_ante or MAIN_TRACK.target_ante)


def from_files(paths: Iterable[Path], selection: Selection) -> Iterator[FoundRun | Problem]:
    """Yield the run in each file, if its model is wanted."""
    for path in paths:
        try:
            transcript = read_fitted(path).transcript
        except UnreadableFile as error:
            yield Problem(str(path), f"unreadable: {error}")
        else:
            if selection.wants_model(transcript.model):
                yield FoundRun(str(path), transcript)


def from_board(board: BoardClient, selection: Selection) -> Iterator[FoundRun | Problem]:
    """Download and yield the wanted runs. Raises NotDelivered if the board cannot be read on."""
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
    """List a model's games page by page. A run that arrives meanwhile pushes the others down, so one may come twice."""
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
