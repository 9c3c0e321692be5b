"""Decks and stakes, and the limits that they and the vouchers give a run."""

from functools import lru_cache

from msgspec import Struct

from shared_scoring.catalog.shop import VOUCHERS

INTEREST_STEP = 5  # $1 for each full $5 held


class DeckKind(Struct, frozen=True):
    """A deck, and the numbers that a run begins with on it."""

    key: str
    text: str
    money: int = 4
    hands: int = 4
    discards: int = 3
    hand_size: int = 8
    joker_slots: int = 5
    consumable_slots: int = 2
    vouchers: tuple[str, ...] = ()
    consumables: tuple[str, ...] = ()
    target_mult: int = 1
    dollars_per_hand: int = 1
    dollars_per_discard: int = 0
    interest_cap: int = 5
    spectral_weight: int = 0


_DECKS = (
    DeckKind("RED", "One more discard every round", discards=4),
    DeckKind("BLUE", "One more hand every round", hands=5),
    DeckKind("YELLOW", "Begins with $10 more", money=14),
    DeckKind(
        "GREEN",
        "No interest; each hand left pays $2 and each discard left $1",
        dollars_per_hand=2,
        dollars_per_discard=1,
        interest_cap=0,
    ),
    DeckKind("BLACK", "Room for one more joker; one hand fewer every round", hands=3, joker_slots=6),
    DeckKind(
        "MAGIC", "Begins with Crystal Ball and two Fools", vouchers=("v_crystal_ball",), consumables=("c_fool",) * 2
    ),
    DeckKind("NEBULA", "Begins with Telescope; room for one consumable", consumable_slots=1, vouchers=("v_telescope",)),
    DeckKind("GHOST", "Begins with a Hex; shops offer Spectral cards", consumables=("c_hex",), spectral_weight=2),
    DeckKind("ABANDONED", "Begins without Jacks, Queens and Kings"),
    DeckKind("CHECKERED", "Begins with only Spades and Hearts, 26 of each"),
    DeckKind(
        "ZODIAC",
        "Begins with Tarot Merchant, Planet Merchant and Overstock",
        vouchers=("v_tarot_merchant", "v_planet_merchant", "v_overstock_norm"),
    ),
    DeckKind("PAINTED", "Hold two more cards; room for one joker fewer", hand_size=10, joker_slots=4),
    DeckKind("ANAGLYPH", "Each boss beaten gives a Double Tag"),
    DeckKind("PLASMA", "Chips and mult are averaged before they are multiplied; targets are doubled", target_mult=2),
    DeckKind("ERRATIC", "Begins with 52 random cards"),
)

DECKS = {deck.key: deck for deck in _DECKS}


class StakeKind(Struct, frozen=True):
    """A stake, with the handicaps of all those before it."""

    key: str
    text: str  # what it adds to the stakes before it
    small_blind_pays: bool
    target_row: int
    eternal: bool
    discards: int
    perishable: bool
    rental: bool


_STAKE_TEXTS = {
    "WHITE": "No handicap",
    "RED": "The Small Blind pays no reward",
    "GREEN": "Targets grow faster",
    "BLACK": "Jokers on offer can be eternal: never sold or destroyed",
    "BLUE": "One discard fewer every round",
    "PURPLE": "Targets grow faster still",
    "ORANGE": "Jokers on offer can be perishable: debuffed after 5 rounds",
    "GOLD": "Jokers on offer can be rentals: $1 to buy and $3 a round",
}

STAKES = {
    key: StakeKind(
        key,
        text,
        small_blind_pays=level < 1,
        target_row=(level >= 2) + (level >= 5),
        eternal=level >= 3,
        discards=-(level >= 4),
        perishable=level >= 6,
        rental=level >= 7,
    )
    for level, (key, text) in enumerate(_STAKE_TEXTS.items())
}


class Allowances(Struct, frozen=True):
    """A run's numbers before any joker, boss, tag or Spectral card bends them."""

    hands: int
    discards: int
    hand_size: int
    joker_slots: int
    consumable_slots: int
    shop_slots: int
    discount: int
    reroll_cost: int
    interest_cap: int


@lru_cache(maxsize=1024)
def limits(deck: str, stake: str, vouchers: tuple[str, ...]) -> Allowances:
    """Return the numbers that a deck, a stake and these vouchers give a run."""
    base, owned = DECKS[deck], [VOUCHERS[key] for key in vouchers]
    return Allowances(
        hands=base.hands + sum(voucher.hands for voucher in owned),
        discards=base.discards + STAKES[stake].discards + sum(voucher.discards for voucher in owned),
        hand_size=base.hand_size + sum(voucher.hand_size for voucher in owned),
        joker_slots=base.joker_slots + sum(voucher.joker_slots for voucher in owned),
        consumable_slots=base.consumable_slots + sum(voucher.consumable_slots for voucher in owned),
        shop_slots=2 + sum(voucher.shop_slots for voucher in owned),
        discount=sum(voucher.discount for voucher in owned),
        reroll_cost=5 + sum(voucher.reroll_cost for voucher in owned),
        interest_cap=base.interest_cap and base.interest_cap + sum(voucher.interest_cap for voucher in owned),
    )
