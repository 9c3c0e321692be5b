"""What a player may see of a game, and the only way by which its move reaches that game."""

from collections.abc import Callable
from operator import itemgetter
from typing import Any, NamedTuple

from shared_scoring.actions import Act
from shared_scoring.catalog.consumables import SPECTRAL
from shared_scoring.observe import Json, deck_of, observe
from shared_scoring.phases import GAME_OVER, HAND
from shared_scoring.referee import guard
from shared_scoring.referee.faults import GameFault, ModelFault
from shared_scoring.referee.guard import Sight
from shared_scoring.referee.turn import Decision
from shared_scoring.transcript.schema import State


class Reader(NamedTuple):
    """How a referee reads whatever stands for its game at one moment."""

    phase: Callable[[Any], str]
    deck: Callable[[Any], str]
    state: Callable[[Any, str], State]  # given the deck
    report: Callable[[Any], Json]  # balatrobot's


class Referee:
    """Shows a player its part of a game, and passes on the moves that the guard admits.

    `first` is balatrobot's state of a game just begun. `make` makes a move in it, and gives the next state.
    """

    _reader = Reader(itemgetter("state"), deck_of, observe, dict)

    def __init__(self, first: object, make: Callable[[Act], object], keyed: bool = False) -> None:
        self._make, self._keyed = make, keyed
        self._last_consumable: str | None = None
        self._in_round = False
        self._see(first)

    def move(self, tool: str, args: object) -> None:
        """Make a move, or raise ModelFault having changed nothing, or GameFault."""
        sight = Sight(self.state, self._report)
        act = guard.admit(tool, args, sight, self._last_consumable, self._keyed)
        used = guard.consumable_used(act, sight)
        self._see(self._make(act))
        if used and used.set != SPECTRAL:
            self._last_consumable = used.key

    def admits(self, tool: str, args: object) -> bool:
        """Whether a move would reach the game, which may still find it too dear."""
        try:
            guard.admit(tool, args, Sight(self.state, self._report), self._last_consumable, self._keyed)
        except ModelFault:
            return False
        return True

    def attempt(self, decision: Decision) -> str | None:
        """Make the move, or say why it is illegal, as a transcript does."""
        try:
            if decision.problem:
                raise ModelFault(decision.tool.upper(), decision.problem)
            self.move(decision.tool, decision.args)
        except ModelFault as fault:
            return str(fault)
        return None

    def _report(self) -> Json:
        return self._reader.report(self._now)

    def _see(self, now: object) -> None:
        """Take in a new state. Within a round the deck is shown as it began, or it would give away face-down cards."""
        try:
            phase = self._reader.phase(now)
            if not (self._in_round and phase in (HAND, GAME_OVER)):
                self._deck = self._reader.deck(now)
            self._now, self._in_round = now, phase == HAND
            self.state: State = self._reader.state(now, self._deck)
        except (LookupError, TypeError, AttributeError, ValueError) as error:
            raise GameFault(f"the game's state is not in balatrobot's shape: {type(error).__name__} {error}") from None
