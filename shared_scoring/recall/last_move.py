"""A move and what it did, as far as the states before and after it show."""

from collections.abc import Iterable

from msgspec import Struct

from shared_scoring.catalog.consumables import CONSUMABLES
from shared_scoring.catalog.hands import HANDS
from shared_scoring.catalog.names import name_of
from shared_scoring.recall.seen import SeenMove, without
from shared_scoring.recall.unseen import deck_change, spelled
from shared_scoring.transcript.schema import Card, PokerHand, State


class LastMove(Struct, frozen=True, kw_only=True, omit_defaults=True):
    tool: str
    item: str | None = None  # the name of what was bought, sold, used or picked, or of a skipped blind's tag
    cards: tuple[str, ...] = ()  # played, discarded or targeted, spelled as in `deck_cards`; `?` was face down
    hand: str | None = None  # the poker hand that a play made
    chips: int | None = None  # what a play scored
    money: int = 0  # the change
    gained: tuple[str, ...] = ()  # the names of jokers and consumables, besides `item`
    lost: tuple[str, ...] = ()
    deck_gained: tuple[str, ...] = ()  # by a consumable; a card that it changed is lost and gained
    deck_lost: tuple[str, ...] = ()
    levels: tuple[tuple[str, int], ...] = ()  # each poker hand whose level changed, with the new one


def last_move_of(move: SeenMove) -> LastMove:
    before, act, after = move
    item, is_play = move.item, act.tool == "play_hand"
    gained, lost = _gained_and_lost(move)
    deck_gained, deck_lost = deck_change(move)
    hands = {hand.name: hand for hand in before.poker_hands} if before.poker_hands != after.poker_hands else {}
    changed = [(hands[hand.name], hand) for hand in after.poker_hands if hands.get(hand.name, hand) != hand]
    kind = CONSUMABLES.get(item.key) if item else None
    takes_cards = is_play or act.tool == "discard" or (kind and kind.targets)
    tag = before.blind.skip_tag if act.tool == "skip_blind" and before.blind else None
    return LastMove(
        tool=act.tool,
        item=_name(item) if item else tag,
        cards=tuple(map(spelled, move.chosen)) if takes_cards else (),
        hand=next((new.name for old, new in changed if new.played != old.played), None) if is_play else None,
        chips=round(after.score.chips - before.score.chips) if is_play else None,
        money=after.money - before.money,
        gained=gained,
        lost=lost,
        deck_gained=tuple(deck_gained),
        deck_lost=tuple(deck_lost),
        levels=tuple(sorted((new.name, new.level) for old, new in changed if new.level != old.level and _known(new))),
    )


def _known(hand: PokerHand) -> bool:
    """Black Hole raises the secret hands too."""
    return bool(hand.played) or not (hand.name in HANDS and HANDS[hand.name].secret)


def _gained_and_lost(move: SeenMove) -> tuple[tuple[str, ...], tuple[str, ...]]:
    before, act, after = move
    with_jokers = not any(joker.hidden for joker in (*before.jokers, *after.jokers))
    had, has = (_keys(state, with_jokers=with_jokers) for state in (before, after))
    if item := move.item:
        if act.tool in ("shop_sell", "use_consumable"):
            had = without(had, [item.key])
        elif act.tool == "shop_buy" or item.key not in CONSUMABLES:
            has = without(has, [item.key])
    return _names(without(has, had)), _names(without(had, has))


def _keys(state: State, *, with_jokers: bool) -> list[str]:
    return [card.key for card in (*(state.jokers if with_jokers else ()), *state.consumables)]


def _names(keys: Iterable[str]) -> tuple[str, ...]:
    return tuple(map(name_of, keys))


def _name(card: Card) -> str:
    return "a face-down joker" if card.hidden else name_of(card.key)
