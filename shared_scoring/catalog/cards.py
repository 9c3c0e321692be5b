"""Playing cards, what can be put on them, and the poker hands that they make, strongest first."""

from msgspec import Struct

SUIT_NAMES = {"S": "Spades", "H": "Hearts", "C": "Clubs", "D": "Diamonds"}
SUITS = tuple(SUIT_NAMES)  # as a sorted hand shows them
RANKS = tuple("23456789TJQKA")
RANK_NAMES = {rank: rank for rank in RANKS} | {"T": "10", "J": "Jack", "Q": "Queen", "K": "King", "A": "Ace"}
RANK_VALUES = {rank: value for value, rank in enumerate(RANKS, 2)}
RANK_CHIPS = {rank: min(value, 10) for rank, value in RANK_VALUES.items()} | {"A": 11}
FACE_RANKS = ("J", "Q", "K")

# The 52 fronts, in the order that a deck is created in.
FRONTS = tuple(sorted(f"{suit}_{rank}" for suit in SUITS for rank in RANKS))

FACE_DOWN_KEY = "?"
# A Stone card whose buried rank and suit are withheld, as they are from a human.
STONE_KEY = "m_stone"
PLAYING_CARD_COST = 1

ENHANCEMENTS = {
    "BONUS": "+30 chips",
    "MULT": "+4 mult",
    "WILD": "counts as every suit",
    "GLASS": "x2 mult; 1 in 4 to break after scoring",
    "STEEL": "x1.5 mult while held",
    "STONE": "has a base of 50 chips, no rank or suit, and always scores",
    "GOLD": "$3 if held when the round ends",
    "LUCKY": "1 in 5 for +20 mult; 1 in 15 for $20",
}

EDITIONS = {
    "FOIL": "+50 chips",
    "HOLO": "+10 mult",
    "POLYCHROME": "x1.5 mult",
    "NEGATIVE": "takes up no slot",
}

SEALS = {
    "RED": "triggers twice",
    "BLUE": "if held when the round ends, makes the Planet of the last hand played",
    "GOLD": "$3 each time it scores",
    "PURPLE": "makes a Tarot when discarded",
}

GOLD_DOLLARS = 3  # a Gold seal scored, or a Gold card held
LUCKY_DOLLARS = 20
MAX_SELECTED = 5


class HandKind(Struct, frozen=True):
    """A poker hand, with its chips and mult at level 1 and what each level adds."""

    name: str
    chips: int
    mult: int
    level_chips: int
    level_mult: int
    secret: bool = False  # not shown until it has been played

    def at_level(self, level: int) -> tuple[int, int]:
        """Return the base chips and mult at this level."""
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
