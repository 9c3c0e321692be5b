"""The fold over a player's moves and the states that it was shown."""

from msgspec import Struct

from shared_scoring.actions import PEEK, BadAction, parse_act
from shared_scoring.catalog.packs import PACK_ARTWORKS, PACKS
from shared_scoring.catalog.tags import TAGS
from shared_scoring.phases import HAND, PACK, ROUND_EVAL, TRANSIENT
from shared_scoring.recall.held_tags import tags_after
from shared_scoring.recall.last_move import LastMove, last_move_of
from shared_scoring.recall.payout import Payout, payout_of
from shared_scoring.recall.seen import SeenMove
from shared_scoring.recall.unseen import Unseen, unseen_after
from shared_scoring.transcript.schema import Move, State


class Memory(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """None is unknown, or does not apply in this phase."""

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
    """A move that this player did not see, or whose result had not settled, leaves everything unknown."""
    if made.refused or made.tool == PEEK:
        return memory
    try:
        move = SeenMove(made.state, parse_act(made.tool, made.args), after)
    except BadAction:
        return Memory()
    if made.state.state in TRANSIENT or after.state in TRANSIENT:
        return Memory()
    last = last_move_of(move)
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
    """Its hands, discards and jokers."""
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
    """The picks left, and the tags less any that has just opened its pack."""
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
