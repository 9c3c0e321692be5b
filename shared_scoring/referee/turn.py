"""What every player is given, and what it gives back."""

from typing import Any

from msgspec import Struct

from shared_scoring.recall.full_texts import Counts
from shared_scoring.recall.in_view import PLANETS, RARITIES, PlanetGain, available_actions, things_in
from shared_scoring.recall.memory import Memory
from shared_scoring.referee.refused import RefusedMove
from shared_scoring.transcript.schema import Served, State


class Turn(Struct, frozen=True, kw_only=True):
    """All that a player may know. A model is never shown the state's seed, which would let it look ahead."""

    state: State
    target_ante: int
    notes: str = ""  # the last that it wrote
    last_error: str | None = None  # why its last move was refused
    refused: RefusedMove | None = None  # that move
    memory: Memory = Memory()  # what it has seen of the game so far
    counts: Counts | None = None  # over the whole run

    @property
    def available_actions(self) -> tuple[str, ...]:
        """The legal actions that have something to act on."""
        return available_actions(self.state)

    @property
    def rarities(self) -> dict[str, str]:
        """The rarity of each joker in view, by key."""
        return {card.key: RARITIES[card.key] for card in things_in(self.state) if card.key in RARITIES}

    @property
    def planets(self) -> dict[str, PlanetGain]:
        """What each Planet in view adds to its poker hand, by key."""
        return {card.key: PLANETS[card.key] for card in things_in(self.state) if card.key in PLANETS}


class Decision(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A player's answer, good or bad. Usage that the provider did not report is None, never zero."""

    tool: str
    args: Any = None  # as given, `notes` included
    reasoning: str | None = None
    # Why the answer holds no action, in words for the model. `tool` is then `no_tool_call` or `parse_error`.
    problem: str | None = None
    finish_reason: str | None = None
    diagnostic: dict[str, Any] | None = None
    tokens_in: int | None = None
    tokens_out: int | None = None
    cost_usd: float | None = None
    tokens_cached: int | None = None
    tokens_reasoning: int | None = None
    served: Served | None = None
