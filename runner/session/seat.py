"""The `Seat` protocol, through which a session plays any game, and what passes between the two."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from msgspec.structs import asdict

from runner.faults import Fault
from runner.privacy import Scrubber
from runner.session.folder import GameKey, RunsFolder
from runner.settings import PlaySettings
from shared_scoring.referee.journal import JOURNAL_FORMAT, Began, Build, JournalEntry
from shared_scoring.referee.record import Ending, GameRecord
from shared_scoring.referee.turn import Decision
from shared_scoring.transcript.schema import Config, GameKind, Model, ModelSettings, State, Transcript
from shared_scoring.transcript.truncation import truncation_notice
from shared_scoring.version import ENGINE_VERSION


@dataclass(frozen=True, kw_only=True)
class SessionConfig:
    """Which game a session plays, who plays it, and where it is kept."""

    key: GameKey  # the caller has claimed it in the folder
    folder: RunsFolder | None  # with none, nothing is written; a hosted game needs one
    settings: PlaySettings
    model: Model  # already scrubbed
    build: Build
    submitter: str | None
    scrubber: Scrubber
    warn: Callable[[str], None]
    durable: bool = True  # each decision is on the disk itself before its move is made

    def first_entry(self, state: State, game_id: str | None = None) -> Began:
        """Make the first line of the game's journal. Only a board gives a game its id."""
        key, now = self.key, now_ms()
        engine = ENGINE_VERSION if key.track.game == "practice" else None
        return Began(
            format=JOURNAL_FORMAT,
            game_id=game_id or key.game_id(self.model.name, now),
            ts=now,
            build=self.build,
            submitter=self.submitter,
            model=self.model,
            config=Config(**asdict(key.track), seed=key.seed, engine_version=engine),
            state=state,
        )

    def warn_if_truncated(self, transcript: Transcript) -> None:
        """Tell the user if the transcript had to lose some text to fit a board."""
        if notice := truncation_notice(transcript):
            self.warn(notice)

    def set_aside(self, reason: str) -> str:
        """Move away the files of a game that cannot go on, and return the reason with where they went."""
        assert self.folder
        place = self.folder.set_aside(self.key.name, now_ms())
        return f"{reason}. Its files are in {place}, and its slot is free again"


@dataclass(frozen=True)
class GameResult:
    """What became of a game that has ended or been paused."""

    slot: GameKey
    ending: Ending
    transcript: Transcript | None = None  # None if none was kept
    body: bytes = b""
    path: Path | None = None
    url: str | None = None  # a hosted game's page


class Seat(Protocol):
    """The place from which one game is played, by one thread at a time. Any method may raise a `Fault`."""

    @property
    def kind(self) -> GameKind:
        """The kind of game, which is known before it is started."""

    @property
    def state(self) -> State:
        """What the player sees now."""

    def start(self, config: SessionConfig, record: GameRecord | None) -> Began:
        """Open the game, or the one that the record is of, and return the first entry of its journal."""

    def catch_up(self, record: GameRecord) -> Iterator[JournalEntry]:
        """Bring the game and the record level. The caller adds each entry to the record before it takes the next."""

    def attempt(self, decision: Decision, settings: ModelSettings | None) -> str | None:
        """Make a move that was decided under these settings, or say why it is illegal."""

    def ending(self, by_the_record: Ending | None) -> Ending | None:
        """Say how the game has ended, if it has, given what its record and the user's limits say."""

    def transcript(self, record: GameRecord, ending: Ending) -> Transcript:
        """Return the game's transcript so far."""

    def end(self, record: GameRecord, ending: Ending) -> GameResult:
        """Leave the game, and keep in the runs folder what is needed to submit or resume it."""


# Lends a job a seat for one game. Jobs count from 0, and each has one seat at a time.
Seats = Callable[[int], AbstractContextManager[Seat]]


def failure(error: BaseException, scrub: Callable[[str], str]) -> Ending:
    """Return the ending of a game that an error has stopped. Its state is then unknown, so it is paused."""
    fault = error if isinstance(error, Fault) else None
    return Ending("error", scrub(str(error) or type(error).__name__), finished=False, fault=fault)


def now_ms() -> int:
    """Return the time in milliseconds since 1970."""
    return time.time_ns() // 1_000_000
