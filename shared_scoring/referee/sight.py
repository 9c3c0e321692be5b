"""What the referee sees of a game: the player's state, and under any face-down card when it has to."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from shared_scoring.observe import Json
from shared_scoring.transcript.schema import Card, State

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
