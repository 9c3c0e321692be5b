"""Finds the wanted runs in files, in snapshots or on a board. Each is read only when its turn comes."""

import hashlib
import itertools
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType
from typing import Literal, TypeVar, get_args

import msgspec
from msgspec.structs import replace

from runner.board.client import BoardClient, BoardUnavailable, NotDelivered, explanation
from runner.data.audit.archive import BoundedZip, RefusedArchive, hash_of, open_zip, read_manifest, read_runs
from runner.data.leaderboard import cell_of, judge_files
from runner.session.transcript_files import UnreadableFile, read_fitted
from shared_scoring.catalog.decks import DECKS, STAKES
from shared_scoring.leaderboard.names import row_name
from shared_scoring.leaderboard.ranking import MAIN_TRACK, Cell, EntryKey, counts
from shared_scoring.leaderboard.snapshot import MANIFEST, RUNS, SnapshotRun, transcript_path
from shared_scoring.transcript.codec import MalformedTranscript, decode_transcript
from shared_scoring.transcript.compression import other_archive
from shared_scoring.transcript.limits import MAX_BODY_BYTES
from shared_scoring.transcript.run_hash import ID_DIGITS
from shared_scoring.transcript.schema import GameKind, Transcript
from shared_scoring.verdict import Accepted, Evidence, Outcome, Track
from shared_scoring.version import VERIFIER_VERSION

# A board lists its models track by track, and has no list of tracks.
USUAL_TRACKS = (MAIN_TRACK, replace(MAIN_TRACK, game="practice"), replace(MAIN_TRACK, game="hosted"))

_PAGE = 200
_MAGIC_BYTES = 8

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

    def wants_model(self, *names: str) -> bool:
        """Return whether a model is wanted, by any of its ids and names."""
        return not self.models or not set(map(row_name, self.models)).isdisjoint(map(row_name, names))

    def wants_track(self, track: Track) -> bool:
        return not self.tracks or track in self.tracks

    def wants(self, track: Track, score: float, evidence: str) -> bool:
        """Return whether a run with this track, score and evidence is wanted."""
        within = self.min_score <= score <= self.max_score
        return self.wants_track(track) and within and self.evidence in (None, evidence)


@dataclass(frozen=True)
class Listing:
    """How a leaderboard lists a run. That depends on other runs and on maintainers, so no transcript shows it."""

    id: str
    entry: EntryKey
    counts: bool

    @classmethod
    def of(cls, run: Accepted, submitter: str = "") -> "Listing":
        """List a run as the local leaderboard does."""
        return cls(run.run_hash[:ID_DIGITS], cell_of(run, submitter).entry, counts(run))


@dataclass(frozen=True)
class FoundRun:
    """A transcript, and where it was found."""

    place: str  # for messages
    transcript: Transcript
    listing: Listing | None = None
    verifier_version: int = VERIFIER_VERSION  # the one that is to score it


@dataclass(frozen=True)
class Problem:
    """A run that was asked for and cannot be used."""

    place: str
    cause: str
    status: str = "unreadable"

    def __str__(self) -> str:
        return f"{self.place}: {self.status}: {self.cause}"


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
    evidence: Evidence
    outcome: Outcome
    model_id: str
    effort: str
    seed: str
    held_back: bool
    # An earlier release's board lacks some of these.
    setup: str = ""
    submitter: str = ""
    trusted: bool = False
    vouched: bool = False
    repeats: str | None = None
    waiting: bool = False
    withdrawn: bool = False

    @property
    def track(self) -> Track:
        return Track(self.game, self.deck, self.stake, self.target_ante)

    @property
    def listing(self) -> Listing:
        cell = Cell(
            track=self.track,
            model_id=self.model_id,
            effort=self.effort,
            seed=self.seed,
            setup=self.setup,
            submitter=self.submitter,
            trusted=self.trusted,
            total=self.score,
        )
        counted = counts(self, repeats=self.repeats is not None, vouched=self.vouched)
        return Listing(self.game_id, cell.entry, counted and not (self.waiting or self.withdrawn))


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


def local_listings(paths: Iterable[Path], submitter: str = "") -> dict[Path, Listing]:
    """Judge transcripts together, since one may repeat another. A pipe is left out, as it can be read only once."""
    judged = judge_files(path for path in paths if _kind_of(path) == "file")
    return {path: Listing.of(run, submitter) for path, run in judged if isinstance(run, Accepted)}


def from_files(
    paths: Iterable[Path], selection: Selection, listings: Mapping[Path, Listing] = MappingProxyType({})
) -> Iterator[FoundRun | Problem]:
    """Yield the runs of the wanted models. A file is a transcript, or a snapshot's zip."""
    for path in paths:
        try:
            if _kind_of(path) == "zip":
                with open_zip(path) as archive:
                    yield from _from_snapshot(path, archive, selection)
                continue
            transcript = read_fitted(path).transcript
        except (UnreadableFile, RefusedArchive) as error:
            yield Problem(str(path), str(error))
        else:
            if selection.wants_model(transcript.model.model_id, transcript.model.name):
                yield FoundRun(str(path), transcript, listings.get(path))


def _kind_of(path: Path) -> Literal["zip", "file"] | None:
    """Tell a zip by its first bytes. None is for a pipe, or a path whose fault will be reported when it is read."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return "zip" if other_archive(file.read(_MAGIC_BYTES)) == "zip" else "file"
    return None


def _from_snapshot(path: Path, archive: BoundedZip, selection: Selection) -> Iterator[FoundRun | Problem]:
    """Yield the wanted runs in the order of their arrival. A purged run has no transcript, and is passed over."""
    manifest = read_manifest(archive)
    if RUNS not in archive or manifest.files.get(RUNS) != hash_of(archive, RUNS):
        raise RefusedArchive(f"{RUNS} is missing, or its hash is not the one in {MANIFEST}")
    for run in read_runs(archive):
        stated = run.verdict
        if (
            not run.purged
            and selection.wants_model(run.model_id, stated.model_id, run.model)
            and selection.wants(stated.track, stated.score, stated.evidence)
        ):
            yield _unpack(f"{path}/{transcript_path(run.id)}", archive, run)


def _unpack(place: str, archive: BoundedZip, run: SnapshotRun) -> FoundRun | Problem:
    """Read one run of a snapshot. Damage to it costs no other."""
    if (name := transcript_path(run.id)) not in archive:
        return Problem(place, "the snapshot lists it, but does not hold it")
    try:
        body = archive.read(name, MAX_BODY_BYTES)
        if not run.transcript or hashlib.sha256(body).hexdigest() != run.transcript.sha256:
            return Problem(place, f"its hash is not the one in {RUNS}")
        listing = Listing(run.id, run.cell.entry, run.counts)
        return FoundRun(place, decode_transcript(body), listing, run.verdict.verifier_version)
    except RefusedArchive as error:
        return Problem(place, error.cause)
    except MalformedTranscript as error:
        return Problem(place, str(error))


def from_board(board: BoardClient, selection: Selection) -> Iterator[FoundRun | Problem]:
    """Download and yield the wanted runs. Raises NotDelivered if the board cannot be read on."""
    seen: set[str] = set()
    for model in selection.models or _models(board, selection.tracks):
        for game in _games(board, model):
            if game.game_id not in seen and selection.wants(game.track, game.score, game.evidence):
                seen.add(game.game_id)
                yield _download(board, game)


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


def _download(board: BoardClient, game: _Game) -> FoundRun | Problem:
    place = f"run {game.game_id}"
    try:
        response = board.read("/transcript", game=game.game_id)
        if not response.is_success:
            return Problem(place, explanation(response), "not downloaded")
        return FoundRun(place, decode_transcript(response.content), game.listing)
    except BoardUnavailable:
        raise
    except NotDelivered as error:
        return Problem(place, str(error), "not downloaded")
    except MalformedTranscript as error:
        return Problem(place, str(error))


def _ask(board: BoardClient, kind: type[Reply], route: str, **query: str | int) -> Reply:
    response = board.read(route, **query)
    try:
        return msgspec.json.decode(response.content, type=kind)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        cause = "is not an Anteproof board's" if response.is_success else f"is {explanation(response)}"
        raise BoardUnavailable(f"the answer to GET /api{route} {cause}; check --board") from None
