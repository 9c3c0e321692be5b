"""One game on one link: moves go in, and journal entries come out."""

import time
from collections.abc import Callable
from typing import Any

from runner.faults import GameFault, ModelFault
from runner.games.link import GameLink
from runner.play import guard
from runner.play.entries import Build, Decided, Entry, Moved, Resumed
from runner.play.record import Record
from runner.players.player import Decision
from shared_scoring.catalog.consumables import SPECTRAL
from shared_scoring.facts import facts_of
from shared_scoring.observe import deck_of, observe
from shared_scoring.phases import GAME_OVER, HAND
from shared_scoring.replay.compare import differing_fields, mismatches
from shared_scoring.replay.follow import Variant
from shared_scoring.transcript import Config, ModelSettings, Move, State


class Diverged(GameFault):
    """The journal's moves no longer give the journal's states."""


def now_ms() -> int:
    return time.time_ns() // 1_000_000


class Seat:
    """A player's view of a game that has just been started, and the only way by which a move reaches it."""

    def __init__(self, link: GameLink, config: Config, variant: Variant | None = None) -> None:
        self._link = link
        self._last_consumable: str | None = None
        self._in_round = False
        game = config.seed, config.deck, config.stake
        self._see(link.start_as(*game, variant) if variant else link.start(*game))

    def move(self, tool: str, args: object) -> None:
        """Raises ModelFault, having changed nothing, or GameFault."""
        act = guard.admit(tool, args, self._raw, self.state.legal_actions, self._last_consumable)
        used = guard.consumable_used(act, self._raw)
        self._see(self._link.act(act))
        if used and used.set != SPECTRAL:
            self._last_consumable = used.key

    def _see(self, raw: dict[str, Any]) -> None:
        """Within a round the deck is shown as it began. Kept up to date, it would give away face-down cards."""
        try:
            if not (self._in_round and raw["state"] in (HAND, GAME_OVER)):
                self._deck = deck_of(raw)
            self._raw, self._in_round = raw, raw["state"] == HAND
            self.state: State = observe(raw, self._deck)
        except (LookupError, TypeError, AttributeError, ValueError) as error:
            raise GameFault(f"the game's state is not in balatrobot's shape: {type(error).__name__} {error}") from None


class Session:
    """A seat and its record, kept in step. `write` is given each entry before anything else is done about it."""

    def __init__(self, seat: Seat, record: Record, write: Callable[[Entry], None]) -> None:
        self._seat, self.record, self._write = seat, record, write

    def catch_up(self, build: Build) -> None:
        """Make the record's moves again on the fresh seat, checking each state. No player is asked anything."""
        record = self.record
        for index, move in enumerate(record.moves):
            self._expect(move.state, index)
            if not move.refused:
                try:
                    self._seat.move(move.tool, move.args)
                except ModelFault as fault:
                    raise Diverged(f"the game now refuses move {index}: {fault}") from None
        self._expect(record.state, len(record.moves))
        self._add(Resumed(build=build, hand_order=tuple(hand.name for hand in self._seat.state.poker_hands)))
        record.state = self._seat.state

    def decide(self, decision: Decision, settings: ModelSettings | None = None, elapsed_ms: int = 0) -> None:
        self._add(Decided(ts=now_ms(), elapsed_ms=elapsed_ms, decision=decision, settings=settings))

    def move(self) -> Move:
        """Make the move that was last decided. A GameFault leaves it to be made when the game is resumed."""
        assert self.record.undone
        decision, started = self.record.undone.decision, time.monotonic()
        illegal, state = None, None
        try:
            if decision.problem:
                raise ModelFault(decision.tool.upper(), decision.problem)
            self._seat.move(decision.tool, decision.args)
        except ModelFault as fault:
            illegal = str(fault)
        else:
            state = self._seat.state
        self._add(Moved(elapsed_ms=round((time.monotonic() - started) * 1000), illegal=illegal, state=state))
        return self.record.moves[-1]

    def _add(self, entry: Entry) -> None:
        self._write(entry)
        self.record.add(entry)

    def _expect(self, recorded: State, index: int) -> None:
        journalled, seen = facts_of([recorded, self._seat.state])
        if fields := differing_fields(journalled, seen):
            field, was, now = next(mismatches(fields[0], journalled, seen))
            raise Diverged(f"before move {index}, {field} was {was} and is now {now}")
