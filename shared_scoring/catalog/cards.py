"""Playing cards and what can be put on them."""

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
