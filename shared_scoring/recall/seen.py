"""One move as its player saw it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from shared_scoring.actions import Act
from shared_scoring.catalog.cards import FACE_DOWN_KEY
from shared_scoring.phases import HAND, ROUND_EVAL
from shared_scoring.transcript.schema import Card, State


class SeenMove(NamedTuple):
    """A legal move, between the two states that its player was shown."""

    before: State
    act: Act
    after: State

    @property
    def item(self) -> Card | None:
        """What was bought, sold, used or picked."""
        before, act = self.before, self.act
        if act.joker is not None:
            return _at(before.jokers, act.joker)
        if act.consumable is not None:
            return _at(before.consumables, act.consumable)
        if act.tool == "pack_pick" and before.pack:
            return _at(before.pack.cards, act.card)
        if act.tool == "shop_buy" and (shop := before.shop):
            return _at(shop.cards, act.card) or _at(shop.vouchers, act.voucher) or _at(shop.packs, act.pack)
        return None

    @property
    def chosen(self) -> list[Card]:
        """The cards of the hand that it named, from left to right."""
        named = self.act.cards or self.act.targets
        return [card for index, card in enumerate(self.before.hand_cards) if index in named]

    @property
    def won_round(self) -> bool:
        return self.before.state == HAND and self.after.state == ROUND_EVAL

    @property
    def beat_boss(self) -> bool:
        return self.won_round and self.before.blind is not None and self.before.blind.type == "BOSS"

    def is_against(self, boss: str) -> bool:
        """Tell whether the blind at hand was this boss."""
        return self.before.blind is not None and self.before.blind.name == boss


def acts_as(jokers: Sequence[Card], index: int) -> str | None:
    """Return the key of the joker whose effect this one has, through any Blueprint or Brainstorm."""
    for _ in jokers:
        if not (joker := _at(jokers, index)) or joker.debuff:
            break
        if joker.hidden:
            return FACE_DOWN_KEY
        if joker.key not in ("j_blueprint", "j_brainstorm"):
            return joker.key
        index = index + 1 if joker.key == "j_blueprint" else 0
    return None


def without(cards: Iterable[str], others: Iterable[str]) -> list[str]:
    """Return `cards` less `others`, each of which takes away one card at most."""
    left = list(cards)
    for card in others:
        if card in left:
            left.remove(card)
    return left


def _at(cards: Sequence[Card], index: int | None) -> Card | None:
    return cards[index] if index is not None and 0 <= index < len(cards) else None
