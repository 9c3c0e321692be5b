"""What a consumable needs before the game lets it be used. balatrobot skips this test for a card in a pack."""

from collections.abc import Callable
from typing import NamedTuple


class Situation(NamedTuple):
    joker_room: int
    consumable_room: int  # counting the slot that the card itself leaves
    jokers: int
    plain_jokers: int  # without an edition
    cards_in_hand: int
    target_has_edition: bool
    can_repeat: bool  # a Tarot or Planet has been used, and the last was not a Fool


class Need(NamedTuple):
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
    return next((need.text for need in _NEEDS if key in need.keys and not need.met(situation)), None)
