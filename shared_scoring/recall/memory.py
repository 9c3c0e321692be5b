"""A player's memory of a game, built up from its own moves and the states that it was shown."""

from collections.abc import Iterable

from msgspec import Struct

from shared_scoring.actions import PEEK, BadAction, parse_act
from shared_scoring.catalog.blinds import TAGS
from shared_scoring.catalog.cards import HANDS
from shared_scoring.catalog.consumables import CONSUMABLES
from shared_scoring.catalog.items import name_of
from shared_scoring.catalog.shop import PACK_ARTWORKS, PACKS
from shared_scoring.phases import HAND, PACK, ROUND_EVAL, TRANSIENT
from shared_scoring.recall.rewards import Payout, payout_of, tags_after
from shared_scoring.recall.seen import SeenMove, without
from shared_scoring.recall.unseen import Unseen, deck_change, spelled, unseen_after
from shared_scoring.transcript.schema import Card, Move, PokerHand, State


class LastMove(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A move and what it did, as far as the states before and after it show."""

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


class Memory(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What a player knows beyond the state before it. None is unknown, or does not apply in this phase."""

    last_move: LastMove | None = None  # the last legal one
    tags: tuple[str, ...] | None = None  # oldest first
    unseen: Unseen | None = None
    round_hands: tuple[str, ...] | None = None  # the poker hands played this round, in order
    round_discards: int | None = None  # how many it has used
    round_jokers: tuple[str, ...] | None = None  # the keys of those that it began with, which Amber Acorn then hides
    picks_left: int | None = None
    payout: Payout | None = None


AT_START = Memory(tags=())


def remember(memory: Memory, made: Move, after: State) -> Memory:
    """Return the memory after one more move.

    A move that this player did not see, or whose result had not settled, leaves everything unknown.
    """
    if made.refused or made.tool == PEEK:
        return memory
    try:
        move = SeenMove(made.state, parse_act(made.tool, made.args), after)
    except BadAction:
        return Memory()
    if made.state.state in TRANSIENT or after.state in TRANSIENT:
        return Memory()
    last = _last_move_of(move)
    hands, discards, jokers = _round(memory, move, last)
    tags = None if memory.tags is None else tags_after(memory.tags, move, memory.round_jokers or ())
    picks, tags = _picks(memory.picks_left, move, tags)
    may_copy = memory.round_hands == () and "j_dna" in (*(jokers or ()), *(joker.key for joker in made.state.jokers))
    return Memory(
        last_move=last,
        tags=tags,
        unseen=unseen_after(memory.unseen, move, may_copy=may_copy),
        round_hands=hands,
        round_discards=discards,
        round_jokers=jokers,
        picks_left=picks,
        payout=payout_of(move, memory.tags, None if discards is None else discards > 0) if move.won_round else None,
    )


def _round(
    memory: Memory, move: SeenMove, last: LastMove
) -> tuple[tuple[str, ...] | None, int | None, tuple[str, ...] | None]:
    """Return the round's hands, discards and jokers after the move."""
    if move.after.state not in (HAND, ROUND_EVAL):
        return None, None, None
    if last.tool == "select_blind":
        return (), 0, tuple(joker.key for joker in move.before.jokers)
    hands, discards = memory.round_hands, memory.round_discards
    if last.tool == "play_hand" and hands is not None:
        hands = (*hands, last.hand) if last.hand else None
    if last.tool == "discard" and discards is not None:
        discards += 1
    return hands, discards, memory.round_jokers


def _picks(left: int | None, move: SeenMove, tags: tuple[str, ...] | None) -> tuple[int | None, tuple[str, ...] | None]:
    """Return the picks left, and the tags less any that has just opened its pack."""
    before, act, after = move
    if after.state != PACK:
        return None, tags
    if act.pack is not None:
        bought = move.item and (PACK_ARTWORKS.get(move.item.key) or PACKS.get(move.item.key))
        return bought.picks if bought else None, tags
    if before.state == PACK and act.tool != "pack_pick":
        return left, tags
    if before.state == PACK and not act.skip and left != 1:
        return left and left - 1, tags
    for at, name in enumerate(tags or ()):
        if tags and (pack := TAGS[name].pack):
            return PACKS[pack].picks, tags[:at] + tags[at + 1 :]
    return None, tags


def _last_move_of(move: SeenMove) -> LastMove:
    """Work out what a move did from the states around it."""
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
    """Tell whether a player knows of this poker hand. Black Hole raises the secret ones too."""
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
