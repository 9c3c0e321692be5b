"""Checks the states that balatrobot sends, and respells those of its `dev` branch as its releases do.

The limits are the transcript's, so a state that passes can be written to a journal and read back.
"""

import sys
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from runner.faults import GameFault
from runner.games.link import Json
from shared_scoring.phases import RESTING
from shared_scoring.transcript.schema import MAX_CARDS, MAX_NAMES, Id, Int, Names, Text

AREAS = ("jokers", "consumables", "hand", "cards", "shop", "vouchers", "packs", "pack")

_PREFIXES = {"deck": "b_", "stake": "stake_", "edition": "e_", "enhancement": "m_", "seal": ""}

_Finite = Annotated[float, Meta(ge=-sys.float_info.max, le=sys.float_info.max)]
_EmptyMap = Annotated[list[Any], Meta(max_length=0)]  # as Lua writes it


class _Value(Struct):
    effect: Text | None = None
    suit: Id | None = None
    rank: Id | None = None


class _Modifier(Struct):
    seal: Id | None = None
    edition: Id | None = None
    enhancement: Id | None = None
    eternal: bool | None = None
    rental: bool | None = None
    perishable: Int | None = None


class _Flags(Struct):
    debuff: bool | None = None
    hidden: bool | None = None
    highlight: bool | None = None


class _Cost(Struct):
    buy: Int
    sell: Int


class _Card(Struct):
    id: Int
    key: Id
    set: Text
    label: Text
    value: _Value | _EmptyMap
    modifier: _Modifier | _EmptyMap
    state: _Flags | _EmptyMap
    cost: _Cost


class _Pile(Struct):
    cards: list[_Card]
    limit: Int
    count: Int = 0
    highlighted_limit: Int = 0


class _Area(_Pile):
    cards: Annotated[list[_Card], Meta(max_length=MAX_CARDS)]


class _Tag(Struct):
    name: Id = ""
    effect: Text = ""


class _Blind(Struct):
    name: Id
    type: Id
    status: Id
    score: _Finite
    effect: Text | None = None
    tag_name: Id | None = None
    tag_effect: Text | None = None
    tag: _Tag | _EmptyMap | None = None


class _Blinds(Struct):
    small: _Blind
    big: _Blind
    boss: _Blind


class _PokerHand(Struct):
    level: Int
    chips: _Finite
    mult: _Finite
    played: Int
    order: Int = 0
    played_this_round: Int = 0


class _Round(Struct):
    chips: _Finite
    hands_left: Int
    discards_left: Int
    reroll_cost: Int
    hands_played: Int = 0
    discards_used: Int = 0


class _Phase(Struct):
    state: Id


class _Resting(Struct):
    ante_num: Int
    round_num: Int
    money: Int
    won: bool
    deck: Id
    stake: Id
    seed: Id
    used_vouchers: Annotated[dict[Id, Any], Meta(max_length=MAX_NAMES)] | Names
    hands: Annotated[dict[Id, _PokerHand], Meta(max_length=MAX_NAMES)]
    round: _Round
    blinds: _Blinds
    jokers: _Area
    consumables: _Area
    hand: _Area
    cards: _Pile
    shop: _Area | _EmptyMap | None = None
    vouchers: _Area | _EmptyMap | None = None
    packs: _Area | _EmptyMap | None = None
    pack: _Area | _EmptyMap | None = None


def validate(state: Json) -> None:
    """Raise GameFault unless the state has balatrobot's types. Unknown fields are ignored.

    At the menu and in mid-animation only the phase is read, and the rest is unreliable.
    """
    try:
        if msgspec.convert(state, _Phase).state in RESTING:
            msgspec.convert(state, _Resting)
    except msgspec.ValidationError as error:
        raise GameFault(f"The game sent a state that cannot be understood ({error}).") from None


def is_dev(state: Json) -> bool:
    """Whether the state comes from balatrobot's `dev` branch."""
    return "paused" in state


def dev_spelling(field: str, name: str) -> str:
    """Spell a deck or a stake as the `dev` branch does."""
    return _PREFIXES[field] + name.lower()


def normalise(state: Json) -> Json:
    """Respell a resting `state` in place. Fields that only `dev` has are left, and so is every key's order."""
    _respell(state, "deck", "stake")
    if state["used_vouchers"]:
        state["used_vouchers"] = dict.fromkeys(state["used_vouchers"], "")
    state["blinds"] = {place: blind for place, blind in state["blinds"].items() if place in ("small", "big", "boss")}
    for blind in state["blinds"].values():
        tag = blind.pop("tag", None) or {}
        blind.setdefault("tag_name", tag.get("name", ""))
        blind.setdefault("tag_effect", tag.get("effect", ""))
    for area in AREAS:
        for card in cards_in(state, area):
            if card["modifier"]:
                _respell(card["modifier"], "edition", "enhancement", "seal")
    return state


def cards_in(state: Json, area: str) -> list[Json]:
    """Return the cards in one of AREAS, which has none while it is closed."""
    return state[area]["cards"] if state.get(area) else []


def _respell(holder: Json, *fields: str) -> None:
    for field in fields:
        if holder.get(field):
            holder[field] = holder[field].removeprefix(_PREFIXES[field]).upper()
