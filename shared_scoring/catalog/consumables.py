"""Tarot, Planet and Spectral cards, and what each needs before it can be used. What they do is in
`game.consumables`.
"""

from collections.abc import Callable
from typing import NamedTuple

from msgspec import Struct

TAROT, PLANET, SPECTRAL = "TAROT", "PLANET", "SPECTRAL"

HERMIT_LIMIT = 20
TEMPERANCE_LIMIT = 50
IMMOLATE_DOLLARS = 20


class ConsumableKind(Struct, frozen=True):
    """A Tarot, Planet or Spectral card."""

    key: str
    name: str
    set: str
    cost: int
    text: str
    targets: range | None = None  # how many cards of the hand it is used on
    hand: str | None = None  # the poker hand that a Planet levels


def _tarot(key: str, name: str, text: str, targets: range | None = None) -> ConsumableKind:
    return ConsumableKind(key, name, TAROT, 3, text, targets)


def _planet(key: str, name: str, hand: str) -> ConsumableKind:
    return ConsumableKind(key, name, PLANET, 3, f"Raises {hand} by one level", hand=hand)


def _spectral(key: str, name: str, text: str, targets: range | None = None) -> ConsumableKind:
    return ConsumableKind(key, name, SPECTRAL, 4, text, targets)


_ONE, _TWO, _UP_TO_TWO, _UP_TO_THREE = range(1, 2), range(2, 3), range(1, 3), range(1, 4)

_CONSUMABLES = (
    _tarot("c_fool", "The Fool", "Makes another of the Tarot or Planet last used, unless that was a Fool"),
    _tarot("c_magician", "The Magician", "Turns 1 or 2 chosen cards into Lucky cards", _UP_TO_TWO),
    _tarot("c_high_priestess", "The High Priestess", "Makes two random Planets, as room allows"),
    _tarot("c_empress", "The Empress", "Turns 1 or 2 chosen cards into Mult cards", _UP_TO_TWO),
    _tarot("c_emperor", "The Emperor", "Makes two random Tarots, as room allows"),
    _tarot("c_heirophant", "The Hierophant", "Turns 1 or 2 chosen cards into Bonus cards", _UP_TO_TWO),
    _tarot("c_lovers", "The Lovers", "Turns 1 chosen card into a Wild card", _ONE),
    _tarot("c_chariot", "The Chariot", "Turns 1 chosen card into a Steel card", _ONE),
    _tarot("c_justice", "Justice", "Turns 1 chosen card into a Glass card", _ONE),
    _tarot("c_hermit", "The Hermit", f"Pays as much as you hold, at most ${HERMIT_LIMIT}"),
    _tarot("c_wheel_of_fortune", "The Wheel of Fortune", "1 in 4 that a joker without an edition gains one"),
    _tarot("c_strength", "Strength", "Moves 1 or 2 chosen cards up one rank; an Ace becomes a 2", _UP_TO_TWO),
    _tarot("c_hanged_man", "The Hanged Man", "Takes 1 or 2 chosen cards out of the deck for good", _UP_TO_TWO),
    _tarot("c_death", "Death", "Of 2 chosen cards, the left one becomes a copy of the right one", _TWO),
    _tarot("c_temperance", "Temperance", f"Pays your jokers' sell values, at most ${TEMPERANCE_LIMIT}"),
    _tarot("c_devil", "The Devil", "Turns 1 chosen card into a Gold card", _ONE),
    _tarot("c_tower", "The Tower", "Turns 1 chosen card into a Stone card", _ONE),
    _tarot("c_star", "The Star", "Turns 1 to 3 chosen cards into Diamonds", _UP_TO_THREE),
    _tarot("c_moon", "The Moon", "Turns 1 to 3 chosen cards into Clubs", _UP_TO_THREE),
    _tarot("c_sun", "The Sun", "Turns 1 to 3 chosen cards into Hearts", _UP_TO_THREE),
    _tarot("c_judgement", "Judgement", "Makes a random joker; needs a free slot"),
    _tarot("c_world", "The World", "Turns 1 to 3 chosen cards into Spades", _UP_TO_THREE),
    _planet("c_mercury", "Mercury", "Pair"),
    _planet("c_venus", "Venus", "Three of a Kind"),
    _planet("c_earth", "Earth", "Full House"),
    _planet("c_mars", "Mars", "Four of a Kind"),
    _planet("c_jupiter", "Jupiter", "Flush"),
    _planet("c_saturn", "Saturn", "Straight"),
    _planet("c_uranus", "Uranus", "Two Pair"),
    _planet("c_neptune", "Neptune", "Straight Flush"),
    _planet("c_pluto", "Pluto", "High Card"),
    _planet("c_planet_x", "Planet X", "Five of a Kind"),
    _planet("c_ceres", "Ceres", "Flush House"),
    _planet("c_eris", "Eris", "Flush Five"),
    _spectral("c_familiar", "Familiar", "Destroys a random card in hand, and adds 3 enhanced face cards"),
    _spectral("c_grim", "Grim", "Destroys a random card in hand, and adds 2 enhanced Aces"),
    _spectral("c_incantation", "Incantation", "Destroys a random card in hand, and adds 4 enhanced number cards"),
    _spectral("c_talisman", "Talisman", "Puts a Gold seal on 1 chosen card", _ONE),
    _spectral("c_aura", "Aura", "Gives a random edition to 1 chosen card that has none", _ONE),
    _spectral("c_wraith", "Wraith", "Makes a rare joker, and leaves you with $0; needs a free slot"),
    _spectral("c_sigil", "Sigil", "Gives every card in hand the same random suit"),
    _spectral("c_ouija", "Ouija", "Gives every card in hand the same random rank; hand size falls by 1"),
    _spectral("c_ectoplasm", "Ectoplasm", "A random plain joker turns Negative; hand size falls, by more each time"),
    _spectral("c_immolate", "Immolate", f"Destroys 5 random cards in hand, and pays ${IMMOLATE_DOLLARS}"),
    _spectral("c_ankh", "Ankh", "Copies a random joker and destroys the others, unless eternal; needs a free slot"),
    _spectral("c_deja_vu", "Deja Vu", "Puts a Red seal on 1 chosen card", _ONE),
    _spectral("c_hex", "Hex", "A random plain joker turns Polychrome; the others, unless eternal, are destroyed"),
    _spectral("c_trance", "Trance", "Puts a Blue seal on 1 chosen card", _ONE),
    _spectral("c_medium", "Medium", "Puts a Purple seal on 1 chosen card", _ONE),
    _spectral("c_cryptid", "Cryptid", "Adds 2 copies of 1 chosen card to your hand", _ONE),
    _spectral("c_soul", "The Soul", "Makes a legendary joker; needs a free slot"),
    _spectral("c_black_hole", "Black Hole", "Raises all poker hands by one level"),
)

CONSUMABLES = {consumable.key: consumable for consumable in _CONSUMABLES}
PLANET_OF = {consumable.hand: consumable.key for consumable in _CONSUMABLES if consumable.hand}


class Situation(NamedTuple):
    """The facts that decide whether a consumable can be used."""

    joker_room: int
    consumable_room: int  # counting the slot that the card itself leaves
    jokers: int
    plain_jokers: int  # without an edition
    cards_in_hand: int
    target_has_edition: bool
    can_repeat: bool  # a Tarot or Planet has been used, and the last was not a Fool


class Need(NamedTuple):
    """A condition that some consumables have, in words and as a test."""

    keys: tuple[str, ...]
    text: str
    met: Callable[[Situation], bool]


_NEEDS = (
    Need(("c_judgement", "c_wraith", "c_soul", "c_ankh"), "a free joker slot", lambda now: now.joker_room > 0),
    Need(("c_ankh",), "a joker to copy", lambda now: now.jokers > 0),
    Need(("c_fool", "c_high_priestess", "c_emperor"), "a free consumable slot", lambda now: now.consumable_room > 0),
    Need(("c_fool",), "a Tarot or Planet to have been used since the last Fool", lambda now: now.can_repeat),
    Need(
        ("c_wheel_of_fortune", "c_ectoplasm", "c_hex"), "a joker without an edition", lambda now: now.plain_jokers > 0
    ),
    Need(("c_aura",), "a card without an edition", lambda now: not now.target_has_edition),
    Need(
        ("c_familiar", "c_grim", "c_incantation", "c_sigil", "c_ouija", "c_immolate"),
        "two or more cards in hand",
        lambda now: now.cards_in_hand > 1,
    ),
)


def unmet_need(key: str, situation: Situation) -> str | None:
    """Name what a consumable needs and lacks, if anything. balatrobot skips this test for a card in a pack."""
    return next((need.text for need in _NEEDS if key in need.keys and not need.met(situation)), None)
