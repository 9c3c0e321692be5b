"""Refuses moves before they reach the game, where balatrobot would mishandle them or word it poorly.

It can look under a card, so that a face-down joker is judged by what it is. In a `keyed` game, which is a hosted one,
it is judged by what it may be, so that a refusal gives nothing away.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from shared_scoring.actions import ACTIONS, Act, BadAction, parse_act
from shared_scoring.catalog.cards import MAX_SELECTED
from shared_scoring.catalog.consumables import CONSUMABLES, ConsumableKind, Situation, unmet_need
from shared_scoring.catalog.jokers import JOKERS
from shared_scoring.observe import Json
from shared_scoring.recall.in_view import available_actions
from shared_scoring.referee.faults import ModelFault
from shared_scoring.transcript.schema import Card, State

_NAMES = {
    "hand": "your hand",
    "jokers": "your jokers",
    "consumables": "your consumables",
    "shop": "the shop's cards",
    "vouchers": "the shop's vouchers",
    "packs": "the shop's packs",
    "pack": "the open pack",
}
# By balatrobot's names.
_AREAS: dict[str, Callable[[State], tuple[Card, ...]]] = {
    "hand": lambda state: state.hand_cards,
    "jokers": lambda state: state.jokers,
    "consumables": lambda state: state.consumables,
    "shop": lambda state: state.shop.cards if state.shop else (),
    "vouchers": lambda state: state.shop.vouchers if state.shop else (),
    "packs": lambda state: state.shop.packs if state.shop else (),
    "pack": lambda state: state.pack.cards if state.pack else (),
}


class Sight(NamedTuple):
    """What the referee sees of a game: the player's state, and under any face-down card when it has to."""

    state: State
    report: Callable[[], Json]  # balatrobot's, of the same moment

    def cards(self, area: str) -> tuple[Card, ...]:
        """Return an area's cards as the player sees them."""
        return _AREAS[area](self.state)

    def face_up(self, area: str) -> tuple[Card, ...]:
        """Return an area's cards. A face-down one is still `hidden`, but has its key, edition and eternal sticker."""
        cards = self.cards(area)
        if not any(card.hidden for card in cards):
            return cards
        return tuple(map(_turned_up, cards, self.report()[area]["cards"]))

    def room(self, area: str) -> int:
        """Count the free slots among the `jokers` or the `consumables`."""
        slots = self.state.joker_slots if area == "jokers" else self.state.consumable_slots
        return (slots or 0) - len(self.cards(area))


def _turned_up(card: Card, raw: Json) -> Card:
    modifier = raw["modifier"] or {}
    return replace(card, key=raw["key"], edition=modifier.get("edition"), eternal=modifier.get("eternal"))


def admit(tool: str, args: object, sight: Sight, last_consumable: str | None, keyed: bool = False) -> Act:
    """Return the act to send, or raise a ModelFault that tells the player what to do instead."""
    try:
        act = parse_act(tool, args)
    except BadAction as error:
        hint = f"; you can {_choices(sight)}" if error.code == "UNKNOWN_TOOL" else ""
        raise ModelFault(error.code, f"{error}{hint}") from None
    if tool not in sight.state.legal_actions:
        raise ModelFault("NOT_NOW", f"{tool} is not possible now; you can {_choices(sight)}")
    if tool in ("play_hand", "discard"):
        _check_selection(sight, act.cards)
    elif tool == "shop_buy":
        _check_purchase(sight, act)
    elif tool == "shop_sell":
        _check_sale(sight, act, keyed)
    elif ACTIONS[tool].method == "rearrange":
        _check_order(sight, tool.removeprefix("rearrange_"), act.order)
    elif tool == "use_consumable" or act.card is not None:
        return _with_usable_card(sight, act, last_consumable, keyed)
    return act


def _choices(sight: Sight) -> str:
    return ", ".join(available_actions(sight.state))


def consumable_used(act: Act, sight: Sight) -> ConsumableKind | None:
    """Return the consumable that an act uses, from a slot or a pack, if it uses one."""
    if act.tool == "use_consumable":
        return CONSUMABLES.get(_card(sight, "consumables", act.consumable).key)
    return CONSUMABLES.get(_card(sight, "pack", act.card).key) if act.tool == "pack_pick" and not act.skip else None


def _card(sight: Sight, area: str, index: int | None) -> Card:
    return _at(sight.face_up(area), area, index)


def _at(cards: Sequence[Card], area: str, index: int | None) -> Card:
    if index is None or not 0 <= index < len(cards):
        there = f"its indices are 0 to {len(cards) - 1}" if cards else "it is empty"
        raise ModelFault("BAD_INDEX", f"there is no index {index} in {_NAMES[area]}: {there}")
    return cards[index]


def _check_indices(sight: Sight, indices: Sequence[int], sizes: range, what: str) -> None:
    if len(indices) not in sizes:
        wanted = f"{sizes[0]} to {sizes[-1]}" if len(sizes) > 1 else f"exactly {sizes[0]}"
        raise ModelFault("BAD_ARGS", f"{what} takes {wanted} of the cards in your hand, and you named {len(indices)}")
    if len(set(indices)) < len(indices):
        raise ModelFault("DUPLICATE_INDEX", "name each card only once")
    hand = sight.state.hand_cards
    for index in indices:
        _at(hand, "hand", index)


def _check_selection(sight: Sight, indices: Sequence[int]) -> None:
    _check_indices(sight, indices, range(1, MAX_SELECTED + 1), "a play or discard")
    if (blinds := sight.state.blinds) and blinds.boss.name == "Cerulean Bell":
        for index, card in enumerate(sight.state.hand_cards):
            if card.forced and index not in indices:
                raise ModelFault("FORCED_CARD", f"Cerulean Bell forces card {index}: include it in your choice")


def _check_room(sight: Sight, card: Card) -> None:
    """Refuse a card that has no free slot, which balatrobot wants even for a Negative one."""
    area = "jokers" if card.key in JOKERS else "consumables" if card.key in CONSUMABLES else None
    if area and sight.room(area) <= 0:
        negative = ", even for a Negative one" if card.edition == "NEGATIVE" else ""
        raise ModelFault("NO_ROOM", f"{_NAMES[area]} have no free slot{negative}; a sale in the shop would free one")


def _check_purchase(sight: Sight, act: Act) -> None:
    if act.card is not None:
        _check_room(sight, _card(sight, "shop", act.card))
    else:
        _card(sight, *(("packs", act.pack) if act.voucher is None else ("vouchers", act.voucher)))


def _check_sale(sight: Sight, act: Act, keyed: bool) -> None:
    if act.joker is None:
        _card(sight, "consumables", act.consumable)
    elif keyed and _card(sight, "jokers", act.joker).hidden:
        if any(joker.hidden and joker.eternal for joker in sight.face_up("jokers")):
            raise ModelFault("ETERNAL", f"joker {act.joker} is face down and may be eternal, so it cannot be sold now")
    elif _card(sight, "jokers", act.joker).eternal:
        raise ModelFault("ETERNAL", f"joker {act.joker} is eternal, and can never be sold")


def _check_order(sight: Sight, area: str, order: Sequence[int]) -> None:
    size = len(sight.cards(area))
    if not size:
        raise ModelFault("BAD_ARGS", f"there is nothing in {_NAMES[area]} to rearrange")
    if sorted(order) != list(range(size)):
        raise ModelFault("BAD_ARGS", f"`order` must name each index from 0 to {size - 1} once")


def _with_usable_card(sight: Sight, act: Act, last_consumable: str | None, keyed: bool) -> Act:
    """Check that a card can be used, and drop targets that it does not take, which can upset balatrobot."""
    kind, from_slot = consumable_used(act, sight), act.tool == "use_consumable"
    if kind is None:
        if not from_slot:
            _check_room(sight, _card(sight, "pack", act.card))
        return replace(act, targets=())
    if from_slot and kind.key == "c_aura":
        raise ModelFault("UNUSABLE", "Aura works only when it is picked from a pack; from a slot it can only be sold")
    hand, targets = sight.face_up("hand"), (act.cards or act.targets) if kind.targets else ()
    if kind.targets:
        if not hand:
            raise ModelFault("UNUSABLE", f"{kind.name} is used on cards in your hand, so keep it until a round")
        _check_indices(sight, targets, kind.targets, f"{kind.name} (in `{'cards' if from_slot else 'targets'}`)")
    jokers = sight.face_up("jokers")
    situation = Situation(
        joker_room=sight.room("jokers"),
        consumable_room=sight.room("consumables") + from_slot,
        jokers=len(jokers),
        plain_jokers=sum(not joker.edition or (keyed and bool(joker.hidden)) for joker in jokers),
        cards_in_hand=len(hand),
        target_has_edition=any(hand[index].edition for index in targets),
        can_repeat=last_consumable not in (None, "c_fool"),
    )
    if need := unmet_need(kind.key, situation):
        raise ModelFault("UNUSABLE", f"{kind.name} needs {need}")
    return replace(act, cards=targets) if from_slot else replace(act, targets=targets)
