"""What a player may see of a game, and the only way by which its move reaches that game."""

from collections.abc import Callable
from operator import itemgetter
from typing import Any, NamedTuple

from msgspec.structs import replace

from shared_scoring.actions import Act
from shared_scoring.catalog.consumables import SPECTRAL
from shared_scoring.observe import Json, deck_of, observe
from shared_scoring.phases import GAME_OVER, HAND
from shared_scoring.referee import guard
from shared_scoring.referee.faults import GameFault, ModelFault
from shared_scoring.referee.turn import Decision
from shared_scoring.transcript.schema import Card, State

# MERGED
# What the referee sees of a game: the player's state, and under any face-down card when it has to.

# By balatrobot's names.
_AREAS: dict[str, Callable[[State], tuple[Card, ...]]] = {
    "hand": lambda state: state.hand_cards,
    "jokers": lambda state: state.jokers,
    "consumables": lambda state: state.consumables,
    "shop": lambda state: state.shop.cards if state.shop else (),
    "vouchers": lambda state: state.shop.vouchers if state.shop else (),
    "packs": lambda state: state.shop.packs if state.shop else (),
    "pack": lambda state: state.pack.cards if state.pack else (),
}


class Sight(NamedTuple):
    state: State
    report: Callable[[], Json]  # balatrobot's, of the same moment

    def cards(self, area: str) -> tuple[Card, ...]:
        return _AREAS[area](self.state)

    def face_up(self, area: str) -> tuple[Card, ...]:
        """A face-down card is still marked `hidden`, but has its key, edition and eternal sticker."""
        cards = self.cards(area)
        if not any(card.hidden for card in cards):
            return cards
        return tuple(map(_turned_up, cards, self.report()[area]["cards"]))

    def room(self, area: str) -> int:
        """Among the `jokers` or the `consumables`."""
        slots = self.state.joker_slots if area == "jokers" else self.state.consumable_slots
        return (slots or 0) - len(self.cards(area))


def _turned_up(card: Card, raw: Json) -> Card:
    modifier = raw["modifier"] or {}
    return replace(card, key=raw["key"], edition=modifier.get("edition"), eternal=modifier.get("eternal"))


class Reader(NamedTuple):
    """How a seat reads whatever stands for its game at one moment."""

    phase: Callable[[Any], str]
    deck: Callable[[Any], str]
    state: Callable[[Any, str], State]  # given the deck
    report: Callable[[Any], Json]  # balatrobot's


class Seat:
    """`first` is balatrobot's state of a game just begun. `make` makes a move in it, and gives the next state."""

    _reader = Reader(itemgetter("state"), deck_of, observe, dict)

    def __init__(self, first: object, make: Callable[[Act], object], keyed: bool = False) -> None:
        self._make, self._keyed = make, keyed
        self._last_consumable: str | None = None
        self._in_round = False
        self._see(first)

    def move(self, tool: str, args: object) -> None:
        """Raises ModelFault, having changed nothing, or GameFault."""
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
        """Within a round the deck is shown as it began. Kept up to date, it would give away face-down cards."""
        try:
            phase = self._reader.phase(now)
            if not (self._in_round and phase in (HAND, GAME_OVER)):
                self._deck = self._reader.deck(now)
            self._now, self._in_round = now, phase == HAND
            self.state: State = self._reader.state(now, self._deck)
        except (LookupError, TypeError, AttributeError, ValueError) as error:
            raise GameFault(f"the game's state is not in balatrobot's shape: {type(error).__name__} {error}") from None
