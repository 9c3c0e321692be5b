"""The environment's numbered moves, and which of them are legal. A trained policy depends on their order."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from runner.client.actions import Action
from shared_scoring.catalog.cards import MAX_SELECTED
from shared_scoring.catalog.consumables import CONSUMABLES
from shared_scoring.transcript.schema import Card, State

SELECTABLE = 12  # the leftmost cards of the hand; another must be moved to the front first
ROWS = {"hand": 32, "jokers": 16, "consumables": 16, "shop_cards": 4, "shop_vouchers": 8, "shop_packs": 2, "pack": 5}

_ROW_OF = {
    ("shop_buy", "card"): "shop_cards",
    ("shop_buy", "voucher"): "shop_vouchers",
    ("shop_buy", "pack"): "shop_packs",
    ("shop_sell", "joker"): "jokers",
    ("shop_sell", "consumable"): "consumables",
    ("use_consumable", "consumable"): "consumables",
    ("pack_pick", "card"): "pack",
}


class NumberedMove(NamedTuple):
    """One action of the discrete action space."""

    tool: str  # with a `key`, it becomes `pack_pick` while a pack is open
    argument: str = ""
    place: int = 0  # the index that `argument` gives; in a rearrangement, that of the card that goes to the front
    cards: tuple[int, ...] = ()
    key: str = ""  # of a consumable that is used on `cards`; the leftmost such is meant

    def action(self, state: State) -> Action:
        """Return the move as `GameClient` takes it. One on something that is not there will be refused."""
        if self.key:
            keys = [card.key for card in (state.pack.cards if state.pack else state.consumables)]
            place = keys.index(self.key) if self.key in keys else len(keys)
            if state.pack:
                return {"tool": "pack_pick", "args": {"card": place, "targets": list(self.cards)}}
            return {"tool": self.tool, "args": {"consumable": place, "cards": list(self.cards)}}
        if self.cards:
            return {"tool": self.tool, "args": {"cards": list(self.cards)}}
        if self.argument == "order":
            size = len(rows_of(state)[self.tool.removeprefix("rearrange_")])
            return {"tool": self.tool, "args": {"order": [self.place, *(i for i in range(size) if i != self.place)]}}
        if self.argument == "skip":
            return {"tool": self.tool, "args": {"skip": True}}
        return {"tool": self.tool, "args": {self.argument: self.place} if self.argument else {}}


def rows_of(state: State) -> dict[str, Sequence[Card]]:
    """Return the state's cards by the names in ROWS."""
    shop = state.shop
    return {
        "hand": state.hand_cards,
        "jokers": state.jokers,
        "consumables": state.consumables,
        "shop_cards": shop.cards if shop else (),
        "shop_vouchers": shop.vouchers if shop else (),
        "shop_packs": shop.packs if shop else (),
        "pack": state.pack.cards if state.pack else (),
    }


def _selections(sizes: Iterable[int]) -> Iterator[tuple[int, ...]]:
    return (cards for size in sizes for cards in combinations(range(SELECTABLE), size))


def _moves() -> Iterator[NumberedMove]:
    yield from map(NumberedMove, ("select_blind", "skip_blind", "cash_out", "shop_reroll", "next_round"))
    yield NumberedMove("pack_pick", "skip")
    for (tool, argument), row in _ROW_OF.items():
        yield from (NumberedMove(tool, argument, place) for place in range(ROWS[row]))
    for row in ("hand", "jokers", "consumables"):
        yield from (NumberedMove(f"rearrange_{row}", "order", place) for place in range(1, ROWS[row]))
    for tool in ("play_hand", "discard"):
        yield from (NumberedMove(tool, cards=cards) for cards in _selections(range(1, MAX_SELECTED + 1)))
    for key, kind in CONSUMABLES.items():
        yield from (NumberedMove("use_consumable", cards=cards, key=key) for cards in _selections(kind.targets or ()))


MOVES = tuple(_moves())


def _numbers_by_kind() -> dict[tuple[str, str], list[int]]:
    numbers: dict[tuple[str, str], list[int]] = {}
    for number, move in enumerate(MOVES):
        numbers.setdefault((move.tool, move.key or ("cards" if move.cards else move.argument)), []).append(number)
    return numbers


_NUMBERS = _numbers_by_kind()
_CARD_BITS = np.array([sum(1 << card for card in move.cards) for move in MOVES])


def legal_moves(state: State, is_legal: Callable[[Action], bool]) -> NDArray[np.int8]:
    """Return a mask with 1 for each legal move. Of moves that the referee cannot tell apart, it is asked about one."""
    mask, rows, hand = np.zeros(len(MOVES), np.int8), rows_of(state), state.hand_cards
    at_hand = {card.key for card in (state.pack.cards if state.pack else state.consumables)}

    def ask(numbers: Iterable[int]) -> None:
        for number in numbers:
            mask[number] = is_legal(MOVES[number].action(state))

    for (tool, kind), numbers in _NUMBERS.items():
        if kind in CONSUMABLES:
            if kind == "c_aura" and kind in at_hand:  # the only one to which it matters what the cards are
                ask(numbers)
            elif kind in at_hand and is_legal(MOVES[numbers[0]].action(state)):
                mask[numbers] = _within(numbers, hand)
        elif tool not in state.legal_actions:
            continue
        elif kind == "cards":
            forced = sum(1 << card.index for card in hand if card.forced)
            if forced < 1 << SELECTABLE:
                mask[numbers] = _within(numbers, hand) & (_CARD_BITS[numbers] & forced == forced)
        elif kind == "order":
            mask[numbers[: max(0, len(rows[tool.removeprefix("rearrange_")]) - 1)]] = 1
        else:
            ask(numbers[: len(rows[_ROW_OF[tool, kind]])] if (tool, kind) in _ROW_OF else numbers)
    return mask


def _within(numbers: list[int], hand: Sequence[Card]) -> NDArray[np.bool_]:
    return _CARD_BITS[numbers] < 1 << min(len(hand), SELECTABLE)
