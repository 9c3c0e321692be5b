"""What any single state can hold: known things in their proper places, and numbers that can be real."""

import math
from functools import lru_cache

from shared_scoring.catalog.blinds import BIG_BLIND, BLINDS, BOSSES, SMALL_BLIND, TAGS
from shared_scoring.catalog.cards import EDITIONS, ENHANCEMENTS, FACE_DOWN_KEY, HANDS, SEALS, STONE_KEY
from shared_scoring.catalog.consumables import CONSUMABLES
from shared_scoring.catalog.jokers import JOKERS
from shared_scoring.catalog.shop import PACKS, VOUCHERS
from shared_scoring.checks.findings import Impossible
from shared_scoring.phases import RESTING, TRANSIENT
from shared_scoring.transcript.facts import (
    AREAS,
    PLAYING_CARD_KEYS,
    SHOWN_AS,
    BlindFacts,
    CardFacts,
    Facts,
    Level,
    names_in,
    show,
)

_MERCHANDISE = frozenset({*PLAYING_CARD_KEYS, *JOKERS, *CONSUMABLES})
_BELONGS = {
    "hand": ("a playing card", PLAYING_CARD_KEYS | {FACE_DOWN_KEY}),
    "jokers": ("a joker", frozenset({*JOKERS, FACE_DOWN_KEY})),
    "consumables": ("a consumable", frozenset(CONSUMABLES)),
    "shop_cards": ("a joker, consumable or playing card", _MERCHANDISE),
    "shop_vouchers": ("a voucher", frozenset(VOUCHERS)),
    "shop_packs": ("a pack", frozenset(PACKS)),
    "pack": ("a joker, consumable or playing card", _MERCHANDISE),
}
_BLIND_NAMES = {"SMALL": {SMALL_BLIND.name}, "BIG": {BIG_BLIND.name}, "BOSS": set(BOSSES)}
_OPEN_HANDS = frozenset(name for name, hand in HANDS.items() if not hand.secret)
_KNOWN = _MERCHANDISE.union({FACE_DOWN_KEY}, VOUCHERS, PACKS, ENHANCEMENTS, EDITIONS, SEALS, BLINDS, TAGS, HANDS)


def shows_a_mod(state: Facts) -> bool:
    """Tell whether a state holds something that the game lacks.

    A card out of its place, or with another's face, does not count.
    """
    return any(name.partition(SHOWN_AS)[0] not in _KNOWN for name in names_in(state))


def check_contents(state: Facts, last: Facts | None) -> None:
    """Check that a state holds only known things and real numbers.

    Parts that are as they were in the `last` state have been checked already.
    """
    if state.phase not in RESTING and state.phase not in TRANSIENT:
        raise Impossible("wrong_phase", "phase", "a phase of a run", state.phase)
    if min(state.round, state.hands_left, state.discards_left, state.reroll_cost) < 0:
        name = min(("round", "hands_left", "discards_left", "reroll_cost"), key=lambda name: getattr(state, name))
        raise Impossible("bad_number", name, "0 or more", getattr(state, name))
    if not (0 <= state.chips < math.inf and state.chips.is_integer()):
        raise Impossible("bad_number", "chips", "a whole number, 0 or more", state.chips)
    for area in AREAS:
        cards = getattr(state, area)
        if cards and not (last and cards == getattr(last, area)):
            for card in cards:
                _check_card(area, card)
    if not last or state.blinds != last.blinds or state.blind != last.blind:
        for blind in (*state.blinds, state.blind) if state.blind else state.blinds:
            _check_blind(blind)
    if not last or state.levels is not last.levels:
        _check_levels(state.levels)
    if not last or state.vouchers != last.vouchers:
        for key in state.vouchers:
            if key not in VOUCHERS:
                raise Impossible("unknown_item", "used_vouchers", "a voucher", key)


@lru_cache(maxsize=8192)
def _check_card(area: str, card: CardFacts) -> None:
    wanted, keys = _BELONGS[area]
    if card.key not in keys or (card.key == STONE_KEY and card.enhancement != "STONE"):
        raise Impossible("unknown_item", area, wanted, card.key)
    for name, known in (("enhancement", ENHANCEMENTS), ("edition", EDITIONS), ("seal", SEALS)):
        if getattr(card, name) not in (None, *known):
            raise Impossible("unknown_item", f"the {name} of {card.key}", f"one of {show(known)}", getattr(card, name))
    if card.price < 0 or card.perishable < 0:
        raise Impossible("bad_number", f"{card.key} in {area}", "no negative figure", card)


def _check_blind(blind: BlindFacts) -> None:
    if blind.name not in _BLIND_NAMES.get(blind.type, ()):
        raise Impossible("unknown_item", "blind", "a blind of the game", f"{blind.name} ({blind.type})")
    if blind.tag and blind.tag not in TAGS:
        raise Impossible("unknown_item", "skip_tag", "a tag", blind.tag)
    if not 1 <= blind.target < math.inf:
        raise Impossible("wrong_target", f"the target of {blind.name}", "1 or more", blind.target)


def _check_levels(levels: tuple[Level, ...]) -> None:
    names = {level.hand for level in levels}
    if len(names) != len(levels) or not _OPEN_HANDS <= names <= HANDS.keys():
        raise Impossible("unknown_item", "poker_hands", "each poker hand once", show(level.hand for level in levels))
    for level in levels:
        _check_level(level)


@lru_cache(maxsize=1024)
def _check_level(level: Level) -> None:
    if level.level < 1:
        raise Impossible("bad_number", f"the level of {level.hand}", "1 or more", level.level)
    chips, mult = HANDS[level.hand].at_level(level.level)
    if (level.chips, level.mult) != (chips, mult):
        raise Impossible("level_changed", level.hand, Level(level.hand, level.level, chips, mult), level)
