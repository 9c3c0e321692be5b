"""What a player may see of a game, and the only way by which its move reaches that game."""

from collections.abc import Callable
from copy import copy
from typing import Self

from shared_scoring.actions import Act
from shared_scoring.catalog.consumables import SPECTRAL
from shared_scoring.observe import deck_of, observe
from shared_scoring.phases import GAME_OVER, HAND
from shared_scoring.referee import guard
from shared_scoring.referee.faults import GameFault, ModelFault
from shared_scoring.referee.turn import Decision
from shared_scoring.transcript import State


class Seat:
    """`first` is balatrobot's state of a game just begun. `make` makes a move in it, and gives the next state."""

    def __init__(self, first: guard.Json, make: Callable[[Act], guard.Json], keyed: bool = False) -> None:
        self._make, self._keyed = make, keyed
        self._last_consumable: str | None = None
        self._in_round = False
        self._see(first)

    def move(self, tool: str, args: object) -> None:
        """Raises ModelFault, having changed nothing, or GameFault."""
        act = guard.admit(tool, args, self._raw, self.state.legal_actions, self._last_consumable, self._keyed)
        used = guard.consumable_used(act, self._raw)
        self._see(self._make(act))
        if used and used.set != SPECTRAL:
            self._last_consumable = used.key

    def admits(self, tool: str, args: object) -> bool:
        """Whether a move would reach the game, which may still find it too dear."""
        try:
            guard.admit(tool, args, self._raw, self.state.legal_actions, self._last_consumable, self._keyed)
        except ModelFault:
            return False
        return True

    def copy(self, make: Callable[[Act], guard.Json]) -> Self:
        """The same seat at a copy of its game, in which `make` makes the moves."""
        twin = copy(self)
        twin._make = make
        return twin

    def attempt(self, decision: Decision) -> str | None:
        """Make the move, or say why it is illegal, as a transcript does."""
        try:
            if decision.problem:
                raise ModelFault(decision.tool.upper(), decision.problem)
            self.move(decision.tool, decision.args)
        except ModelFault as fault:
            return str(fault)
        return None

    def _see(self, raw: guard.Json) -> None:
        """Within a round the deck is shown as it began. Kept up to date, it would give away face-down cards."""
        try:
            if not (self._in_round and raw["state"] in (HAND, GAME_OVER)):
                self._deck = deck_of(raw)
            self._raw, self._in_round = raw, raw["state"] == HAND
            self.state: State = observe(raw, self._deck)
        except (LookupError, TypeError, AttributeError, ValueError) as error:
            raise GameFault(f"the game's state is not in balatrobot's shape: {type(error).__name__} {error}") from None
