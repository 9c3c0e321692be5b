"""Moves that are refused before they reach the game, because balatrobot would mishandle them or word it poorly.

It reads the game's own state, so that a face-down joker is judged by what it is. In a `keyed` game, which is a hosted
one, it is judged by what it may be, so that a refusal gives nothing away.
"""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from shared_scoring.actions import ACTIONS, Act, BadAction, parse_act
from shared_scoring.catalog.cards import MAX_SELECTED
from shared_scoring.catalog.consumables import CONSUMABLES, ConsumableKind
from shared_scoring.catalog.jokers import JOKERS
from shared_scoring.catalog.usability import Situation, unmet_need
from shared_scoring.observe import observe
from shared_scoring.recall.in_view import available_actions
from shared_scoring.referee.faults import ModelFault

Json = dict[str, Any]

_NAMES = {
    "hand": "your hand",
    "jokers": "your jokers",
    "consumables": "your consumables",
    "shop": "the shop's cards",
    "vouchers": "the shop's vouchers",
    "packs": "the shop's packs",
    "pack": "the open pack",
}


def admit(
    tool: str, args: object, raw: Json, legal: Sequence[str], last_consumable: str | None, keyed: bool = False
) -> Act:
    """The act to send, or a ModelFault that tells the player what to do instead."""
    try:
        act = parse_act(tool, args)
    except BadAction as error:
        hint = f"; you can {_choices(raw, legal)}" if error.code == "UNKNOWN_TOOL" else ""
        raise ModelFault(error.code, f"{error}{hint}") from None
    if tool not in legal:
        raise ModelFault("NOT_NOW", f"{tool} is not possible now; you can {_choices(raw, legal)}")
    if tool in ("play_hand", "discard"):
        _check_selection(raw, act.cards)
    elif tool == "shop_buy":
        _check_purchase(raw, act)
    elif tool == "shop_sell":
        _check_sale(raw, act, keyed)
    elif ACTIONS[tool].method == "rearrange":
        _check_order(raw, tool.removeprefix("rearrange_"), act.order)
    elif tool == "use_consumable" or act.card is not None:
        return _with_usable_card(raw, act, last_consumable, keyed)
    return act


def _choices(raw: Json, legal: Sequence[str]) -> str:
    return ", ".join(name for name in available_actions(observe(raw)) if name in legal)


def consumable_used(act: Act, raw: Json) -> ConsumableKind | None:
    if act.tool == "use_consumable":
        return CONSUMABLES.get(_card(raw, "consumables", act.consumable)["key"])
    return CONSUMABLES.get(_card(raw, "pack", act.card)["key"]) if act.tool == "pack_pick" and not act.skip else None


def _cards(raw: Json, area: str) -> list[Json]:
    cards: list[Json] = raw[area]["cards"] if raw.get(area) else []
    return cards


def _card(raw: Json, area: str, index: int | None) -> Json:
    cards = _cards(raw, area)
    if index is None or not 0 <= index < len(cards):
        there = f"its indices are 0 to {len(cards) - 1}" if cards else "it is empty"
        raise ModelFault("BAD_INDEX", f"there is no index {index} in {_NAMES[area]}: {there}")
    return cards[index]


def _mark(card: Json, name: str) -> Any:
    return (card["modifier"] or {}).get(name)


def _hidden(card: Json) -> bool:
    return "hidden" in card["state"]


def _room(raw: Json, area: str) -> int:
    limit: int = raw[area]["limit"]
    return limit - len(_cards(raw, area))


def _check_indices(raw: Json, indices: Sequence[int], sizes: range, what: str) -> None:
    if len(indices) not in sizes:
        wanted = f"{sizes[0]} to {sizes[-1]}" if len(sizes) > 1 else f"exactly {sizes[0]}"
        raise ModelFault("BAD_ARGS", f"{what} takes {wanted} of the cards in your hand, and you named {len(indices)}")
    if len(set(indices)) < len(indices):
        raise ModelFault("DUPLICATE_INDEX", "name each card only once")
    for index in indices:
        _card(raw, "hand", index)


def _check_selection(raw: Json, indices: Sequence[int]) -> None:
    _check_indices(raw, indices, range(1, MAX_SELECTED + 1), "a play or discard")
    if raw["blinds"]["boss"]["name"] == "Cerulean Bell":
        for index, card in enumerate(_cards(raw, "hand")):
            if (card["state"] or {}).get("highlight") and index not in indices:
                raise ModelFault("FORCED_CARD", f"Cerulean Bell forces card {index}: include it in your choice")


def _check_room(raw: Json, card: Json) -> None:
    """balatrobot wants a free slot even for a Negative card."""
    area = "jokers" if card["key"] in JOKERS else "consumables" if card["key"] in CONSUMABLES else None
    if area and _room(raw, area) <= 0:
        negative = ", even for a Negative one" if _mark(card, "edition") == "NEGATIVE" else ""
        raise ModelFault("NO_ROOM", f"{_NAMES[area]} have no free slot{negative}; a sale in the shop would free one")


def _check_purchase(raw: Json, act: Act) -> None:
    if act.card is not None:
        _check_room(raw, _card(raw, "shop", act.card))
    else:
        _card(raw, *(("packs", act.pack) if act.voucher is None else ("vouchers", act.voucher)))


def _check_sale(raw: Json, act: Act, keyed: bool) -> None:
    if act.joker is None:
        _card(raw, "consumables", act.consumable)
    elif keyed and _hidden(_card(raw, "jokers", act.joker)):
        if any(_hidden(joker) and _mark(joker, "eternal") for joker in _cards(raw, "jokers")):
            raise ModelFault("ETERNAL", f"joker {act.joker} is face down and may be eternal, so it cannot be sold now")
    elif _mark(_card(raw, "jokers", act.joker), "eternal"):
        raise ModelFault("ETERNAL", f"joker {act.joker} is eternal, and can never be sold")


def _check_order(raw: Json, area: str, order: Sequence[int]) -> None:
    size = len(_cards(raw, area))
    if not size:
        raise ModelFault("BAD_ARGS", f"there is nothing in {_NAMES[area]} to rearrange")
    if sorted(order) != list(range(size)):
        raise ModelFault("BAD_ARGS", f"`order` must name each index from 0 to {size - 1} once")


def _with_usable_card(raw: Json, act: Act, last_consumable: str | None, keyed: bool) -> Act:
    """Targets that the card does not take are left out, since a bad one can upset balatrobot's later replies."""
    kind, from_slot = consumable_used(act, raw), act.tool == "use_consumable"
    if kind is None:
        if not from_slot:
            _check_room(raw, _card(raw, "pack", act.card))
        return replace(act, targets=())
    if from_slot and kind.key == "c_aura":
        raise ModelFault("UNUSABLE", "Aura works only when it is picked from a pack; from a slot it can only be sold")
    hand, targets = _cards(raw, "hand"), (act.cards or act.targets) if kind.targets else ()
    if kind.targets:
        if not hand:
            raise ModelFault("UNUSABLE", f"{kind.name} is used on cards in your hand, so keep it until a round")
        _check_indices(raw, targets, kind.targets, f"{kind.name} (in `{'cards' if from_slot else 'targets'}`)")
    jokers = _cards(raw, "jokers")
    situation = Situation(
        joker_room=_room(raw, "jokers"),
        consumable_room=_room(raw, "consumables") + from_slot,
        jokers=len(jokers),
        plain_jokers=sum(not _mark(joker, "edition") or (keyed and _hidden(joker)) for joker in jokers),
        cards_in_hand=len(hand),
        target_has_edition=any(_mark(hand[index], "edition") for index in targets),
        can_repeat=last_consumable not in (None, "c_fool"),
    )
    if need := unmet_need(kind.key, situation):
        raise ModelFault("UNUSABLE", f"{kind.name} needs {need}")
    return replace(act, cards=targets) if from_slot else replace(act, targets=targets)
