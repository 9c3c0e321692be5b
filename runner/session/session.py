"""One game on one link: moves go in, and journal entries come out."""

import time
from collections.abc import Callable

from runner.faults import GameFault
from runner.session.hosted_seat import HostedSeat
from shared_scoring.referee.journal import Build, Decided, JournalEntry, Moved, Resumed
from shared_scoring.referee.record import Ending, GameLimits, GameRecord
from shared_scoring.referee.seat import Seat
from shared_scoring.referee.turn import Decision
from shared_scoring.replay.compare import differing_fields, mismatches
from shared_scoring.text.formatting import move_name
from shared_scoring.transcript.facts import facts_of
from shared_scoring.transcript.schema import ModelSettings, Move, State


class Diverged(GameFault):
    """The journal's moves no longer give the journal's states."""


def now_ms() -> int:
    return time.time_ns() // 1_000_000


class Session:
    """A seat and its record, kept in step. `write` is given each entry before anything else is done about it."""

    def __init__(
        self, seat: Seat | HostedSeat, record: GameRecord, write: Callable[[JournalEntry], None], limits: GameLimits
    ) -> None:
        self._seat, self.record, self._write, self._limits = seat, record, write, limits
        self._since = time.monotonic()

    def due_ending(self) -> Ending | None:
        return self.record.ending(self._limits)

    def catch_up(self, build: Build) -> None:
        """Make the record's moves again on the fresh seat, checking each state. No player is asked anything."""
        record = self.record
        for index, move in enumerate(record.moves):
            self._expect(move.state, index)
            if not move.refused and (refusal := self._seat.attempt(Decision(tool=move.tool, args=move.args))):
                raise Diverged(f"the game now refuses {move_name(index)}: {refusal}")
        self._expect(record.state, len(record.moves))
        self._add(Resumed(build=build, hand_order=tuple(hand.name for hand in self._seat.state.poker_hands)))
        record.state = self._seat.state

    def decide(self, decision: Decision, settings: ModelSettings | None = None) -> None:
        self._add(Decided(ts=now_ms(), elapsed_ms=self._elapsed_ms(), decision=decision, settings=settings))

    def move(self) -> Move:
        """Make the move that was last decided. A GameFault leaves it to be made when the game is resumed."""
        assert self.record.pending_decision
        illegal = self._seat.attempt(self.record.pending_decision.decision)
        state = None if illegal else self._seat.state
        self._add(Moved(elapsed_ms=self._elapsed_ms(), illegal=illegal, state=state))
        return self.record.moves[-1]

    def _add(self, entry: JournalEntry) -> None:
        self._write(entry)
        self.record.add(entry)
        self._since = time.monotonic()

    def _elapsed_ms(self) -> int:
        return round((time.monotonic() - self._since) * 1000)

    def _expect(self, recorded: State, index: int) -> None:
        journalled, seen = facts_of([recorded, self._seat.state])
        if fields := differing_fields(journalled, seen):
            field, was, now = next(mismatches(fields[0], journalled, seen))
            raise Diverged(f"before {move_name(index)}, {field} was {was} and is now {now}")
