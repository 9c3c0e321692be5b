"""The life cycle of a recorded game, whoever chooses its moves: begun or resumed, played, then finished or paused."""

import platform
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from msgspec.structs import asdict

from runner.faults import Fault
from runner.games.link import GameLink
from runner.privacy import Scrubber
from runner.session.divergence import DivergenceMonitor, variant_to_resume
from runner.session.folder import GameKey, RunsFolder
from runner.session.hosted_seat import HostedSeat
from runner.session.journal import Journal, read_journal
from runner.session.session import Diverged, Session, now_ms
from runner.settings import PlaySettings
from shared_scoring.referee.engine import EngineSeat
from shared_scoring.referee.journal import JOURNAL_FORMAT, Began, Build
from shared_scoring.referee.record import Ending, GameLimits, GameRecord
from shared_scoring.referee.seat import Seat
from shared_scoring.transcript.schema import Config, Model, Move, Transcript
from shared_scoring.transcript.truncation import fitted, shortening_notice
from shared_scoring.version import ENGINE_VERSION


@dataclass(frozen=True)
class GameResult:
    slot: GameKey
    ending: Ending
    transcript: Transcript | None = None  # None if none was kept
    body: bytes = b""
    path: Path | None = None
    url: str | None = None  # a hosted game's page


def failure(error: BaseException, scrub: Callable[[str], str]) -> Ending:
    """After any failure the game's state is unknown, so the game is paused."""
    fault = error if isinstance(error, Fault) else None
    return Ending("error", scrub(str(error) or type(error).__name__), finished=False, fault=fault)


def _start(link: GameLink, slot: GameKey, record: GameRecord | None) -> Seat:
    return link.seat(slot.seed, slot.track.deck, slot.track.stake, variant_to_resume(record))


class RecordedGame(Session):
    """The caller has claimed the slot, and calls `resume` before any move. With no folder, nothing is written."""

    def __init__(
        self,
        link: GameLink | HostedSeat,
        slot: GameKey,
        folder: RunsFolder | None,
        settings: PlaySettings,
        *,
        model: Model,
        build: Build,
        submitter: str | None,
        scrubber: Scrubber,
        warn: Callable[[str], None],
        durable: bool = True,
    ) -> None:
        self._slot, self._folder, self._build, track = slot, folder, build, slot.track
        record = read_journal(folder.journal(slot.name), scrubber) if folder else None
        seat = link if isinstance(link, HostedSeat) else _start(link, slot, record)
        self._journal = Journal(folder.journal(slot.name), durable=durable) if folder else None
        write = self._journal.write if self._journal else lambda entry: None
        self._is_new = record is None
        if record is None:
            now, engine = now_ms(), ENGINE_VERSION if track.game == "practice" else None
            began = Began(
                format=JOURNAL_FORMAT,
                game_id=seat.position.game_id if isinstance(seat, HostedSeat) else slot.game_id(model.name, now),
                ts=now,
                build=build,
                submitter=submitter,
                model=model,
                config=Config(**asdict(track), seed=slot.seed, engine_version=engine),
                state=seat.state,
            )
            write(began)
            record = GameRecord(began)
        super().__init__(seat, record, write, GameLimits(settings.max_decisions, settings.max_consecutive_illegal))
        self._monitor, self._warn = DivergenceMonitor(record, warn), warn

    def resume(self) -> None:
        """Bring the game to where its journal left off, if it had one."""
        if not self._is_new:
            self.catch_up(self._build)
            self._monitor.look()

    def move(self) -> Move:
        move = super().move()
        self._monitor.look()
        return move

    def copy(self) -> Self:
        """Of a game on a table in this process. The copy has no journal and no folder."""
        assert isinstance(self._seat, EngineSeat)
        twin = copy(self)
        twin._seat, twin.record = self._seat.copy(), self.record.copy()
        twin._folder, twin._journal, twin._write = None, None, lambda entry: None
        return twin

    def admits(self, tool: str, args: object) -> bool:
        """As `Seat.admits`, and so not for a hosted game."""
        assert isinstance(self._seat, Seat)
        return self._seat.admits(tool, args)

    def transcript(self, ending: Ending) -> Transcript:
        return self._written(ending)[0]

    def _written(self, ending: Ending) -> tuple[Transcript, bytes]:
        transcript, body = fitted(self.record.transcript(ending, now_ms(), platform.system()))
        self._tell_if_shortened(transcript)
        return transcript, body

    def _tell_if_shortened(self, transcript: Transcript) -> None:
        if notice := shortening_notice(transcript):
            self._warn(notice)

    def end(self, ending: Ending) -> GameResult:
        """Keep the transcript. An unfinished game keeps its journal too, unless nothing was ever decided in it."""
        self.close()
        slot, folder, played = self._slot, self._folder, GameResult(self._slot, ending)
        if not folder:
            return played
        if self.record.moves:
            transcript, body = self._written(ending)
            played = GameResult(slot, ending, transcript, body, folder.save(slot.name, body, finished=ending.finished))
        if isinstance(ending.fault, Diverged):
            place = folder.set_aside(slot.name, now_ms())
            reason = f"it cannot be resumed: {ending.reason}. Its files are in {place}, and its slot is free again"
            return GameResult(slot, ending._replace(reason=reason))
        if not (self.record.moves or self.record.pending_decision):
            with suppress(OSError):
                folder.journal(slot.name).unlink()
        return played

    def close(self) -> None:
        if self._journal:
            self._journal.close()
