"""Poker hands, strongest first."""

from msgspec import Struct


class HandKind(Struct, frozen=True):
    name: str
    chips: int
    mult: int
    level_chips: int
    level_mult: int
    secret: bool = False  # not shown until it has been played

    def at_level(self, level: int) -> tuple[int, int]:
        """Base chips and mult."""
        return self.chips + self.level_chips * (level - 1), self.mult + self.level_mult * (level - 1)


_HANDS = (
    HandKind("Flush Five", 160, 16, 50, 3, secret=True),
    HandKind("Flush House", 140, 14, 40, 4, secret=True),
    HandKind("Five of a Kind", 120, 12, 35, 3, secret=True),
    HandKind("Straight Flush", 100, 8, 40, 4),
    HandKind("Four of a Kind", 60, 7, 30, 3),
    HandKind("Full House", 40, 4, 25, 2),
    HandKind("Flush", 35, 4, 15, 2),
    HandKind("Straight", 30, 4, 30, 3),
    HandKind("Three of a Kind", 30, 3, 20, 2),
    HandKind("Two Pair", 20, 2, 20, 1),
    HandKind("Pair", 10, 2, 15, 1),
    HandKind("High Card", 5, 1, 10, 1),
)

HANDS = {hand.name: hand for hand in _HANDS}
