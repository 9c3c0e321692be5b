"""Plays one game from any seat: decisions go in, and journal entries and a transcript come out."""

import time
from collections.abc import Callable
from copy import copy
from typing import Self

from runner.faults import Fault, RunnerFault
from runner.players.player import Player
from runner.session.divergence import DivergenceMonitor
from runner.session.journal import Journal, read_journal
from runner.session.local import LocalSeat
from runner.session.seat import GameResult, Seat, SessionConfig, now_ms
from shared_scoring.referee.journal import Decided, JournalEntry, Moved
from shared_scoring.referee.record import Ending, GameLimits, GameRecord
from shared_scoring.referee.turn import Decision
from shared_scoring.transcript.schema import ModelSettings, Move, Transcript
from shared_scoring.transcript.truncation import sanitize


class Session:
    """Keeps a seat, its record and its journal in step. Each entry is written before anything is done about it.

    Call `resume` before any move, then `play_out` or else `decide` and `move` in turn, and at last `end`.
    """

    def __init__(self, seat: Seat, config: SessionConfig) -> None:
        path = config.folder.journal(config.key.name) if config.folder else None
        record = read_journal(path, config.scrubber) if path else None
        began = seat.start(config, record)
        self._journal = Journal(path, durable=config.durable) if path else None
        if self._journal and not record:
            self._journal.write(began)
        self.record = record or GameRecord(began)
        self._seat, self._scrubber = seat, config.scrubber
        self._limits = GameLimits(config.settings.max_decisions, config.settings.max_consecutive_illegal)
        self._monitor = DivergenceMonitor(self.record, config.warn)
        self._since = time.monotonic()

    def resume(self) -> None:
        """Bring the game to where its journal left off, if it had one. No player is asked anything."""
        for entry in self._seat.catch_up(self.record):
            self._add(entry)
        self.record.state = self._seat.state
        self._monitor.check()

    def play_out(
        self,
        player: Player,
        *,
        reason_to_pause: Callable[[], str | None] = lambda: None,
        on_decision: Callable[[Decision], None] = lambda decision: None,
        on_move: Callable[[Move], None] = lambda move: None,
    ) -> Ending:
        """Ask the player for moves until the game is over or has to wait.

        Faults other than the model's are raised, and leave the journal fit to resume.
        """
        while not (ending := self.due_ending()):
            if not self.record.pending_decision:
                if reason := reason_to_pause():
                    return Ending("cap", reason, finished=False)
                on_decision(self.decide(self._ask(player), player.model.settings))
            on_move(self.move())
        return ending

    def decide(self, decision: Decision, settings: ModelSettings | None = None) -> Decision:
        """Journal a decision without its secrets and within its limits, and return it as it was kept."""
        decision = sanitize(decision, self._scrubber)
        self._add(Decided(ts=now_ms(), elapsed_ms=self._elapsed_ms(), decision=decision, settings=settings))
        return decision

    def move(self) -> Move:
        """Make the move that was last decided. A fault leaves it to be made when the game is resumed."""
        record = self.record
        assert record.pending_decision
        illegal = self._seat.attempt(record.pending_decision.decision, record.model.settings)
        self._add(Moved(elapsed_ms=self._elapsed_ms(), illegal=illegal, state=None if illegal else self._seat.state))
        self._monitor.check()
        return record.moves[-1]

    def due_ending(self) -> Ending | None:
        """Say how the game has ended, if it can take no more moves."""
        return self._seat.ending(self.record.ending(self._limits))

    def transcript(self, ending: Ending) -> Transcript:
        """Return the game so far. A hosted game has no transcript until it has ended."""
        return self._seat.transcript(self.record, ending)

    def end(self, ending: Ending) -> GameResult:
        """Keep the transcript of a finished game, or the journal of an unfinished one."""
        self.close()
        return self._seat.end(self.record, ending)

    def close(self) -> None:
        """Close the journal, and leave the game as it stands."""
        if self._journal:
            self._journal.close()

    def admits(self, tool: str, args: object) -> bool:
        """Say whether a move would reach a game on this machine, which may still find it too dear."""
        assert isinstance(self._seat, LocalSeat)
        return self._seat.admits(tool, args)

    def copy(self) -> Self:
        """Copy a practice game. The copy writes no files."""
        assert isinstance(self._seat, LocalSeat)
        clone = copy(self)
        clone._seat, clone.record, clone._journal = self._seat.copy(), self.record.copy(), None
        return clone

    def _ask(self, player: Player) -> Decision:
        try:
            return player.decide(self.record.turn)
        except Fault:
            raise
        except Exception as error:
            raise RunnerFault(f"the player failed with {type(error).__name__}: {error}") from None

    def _add(self, entry: JournalEntry) -> None:
        if self._journal:
            self._journal.write(entry)
        self.record.add(entry)
        self._since = time.monotonic()

    def _elapsed_ms(self) -> int:
        return round((time.monotonic() - self._since) * 1000)
