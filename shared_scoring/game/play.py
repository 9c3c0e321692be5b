"""A hand while it is being scored."""

from typing import NamedTuple

from shared_scoring.game.cards import Item, PlayingCard
from shared_scoring.game.poker import HandMade


class Term(NamedTuple):
    """One step of a hand's arithmetic, with the chips and mult after it."""

    source: str  # an item's key, or a name
    change: str
    chips: float
    mult: float


class PlayedHand:
    def __init__(self, cards: list[PlayingCard], hand: HandMade, *, explain: bool) -> None:
        self.cards = cards
        self.name, self.contains, self.scoring = hand
        self.chips = self.mult = self.total = 0.0
        self.earned = 0  # dollars, paid when the hand is over
        self.boss_acted = False
        self.lucky = False  # a Lucky card paid off on the trigger in progress
        self.terms: list[Term] | None = [] if explain else None

    def add_chips(self, by: Item, chips: float) -> None:
        self.chips += chips
        if chips and self.terms is not None:
            self.note(by.key, f"+{chips:g} chips")

    def add_mult(self, by: Item, mult: float) -> None:
        self.mult += mult
        if mult and self.terms is not None:
            self.note(by.key, f"+{mult:g} mult")

    def times(self, by: Item, factor: float) -> None:
        """Steamodded's way of multiplying. It rounds differently from a plain product, which changes scores."""
        if factor > 1:
            self.mult += self.mult * (factor - 1)
            if self.terms is not None:
                self.note(by.key, f"x{factor:g} mult")

    def earn(self, by: Item, dollars: int) -> None:
        self.earned += dollars
        self.note(by.key, f"+${dollars}")

    def note(self, source: str, change: str) -> None:
        if self.terms is not None:
            self.terms.append(Term(source, change, self.chips, self.mult))
