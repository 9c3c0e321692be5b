"""The fingerprint of a game's effective moves, by which a copy is known under any name."""

import hashlib
from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from shared_scoring.actions import ACTIONS, BadAction, parse_act
from shared_scoring.facts import facts_of
from shared_scoring.phases import PACK, PLAIN_PACKS
from shared_scoring.transcript import Move, State, Transcript
from shared_scoring.verdict import Flag

# In effective moves. Shorter games collide honestly: a seed's first hands have few sensible plays.
LONG_GAME = 30

_REARRANGED = ("hand", "jokers", "consumables")


def fingerprint(transcript: Transcript) -> bytes | None:
    """Equal for two long games that made the same effective moves from the same start. A short game has none."""
    moves = list(_effective_moves(transcript))
    if len(moves) < LONG_GAME:
        return None
    config = transcript.config
    return hashlib.sha256(msgspec.json.encode((config.game, config.deck, config.stake, config.seed, moves))).digest()


def repeat_flag(earlier: str) -> Flag:
    return Flag("repeated_moves", None, f"its moves repeat those of run {earlier}")


def _effective_moves(transcript: Transcript) -> Iterator[object]:
    """Rearrangements in a row count as the orders that they leave, and those after the last move not at all."""
    moves = transcript.moves
    unarranged: State | None = None
    for index, move in enumerate(moves):
        if move.refused or move.tool not in ACTIONS:
            continue
        if move.tool.startswith("rearrange"):
            unarranged = unarranged or move.state
            continue
        after = moves[index + 1].state if index + 1 < len(moves) else transcript.last_state
        if after and _is_unchanged(move.state, after):
            continue
        if unarranged:
            yield from _new_orders(unarranged, move.state)
            unarranged = None
        yield _request(move)


def _new_orders(before: State, after: State) -> Iterator[object]:
    old, new = facts_of((before, after))
    for area in _REARRANGED:
        if getattr(old, area) != getattr(new, area):
            yield area, [card.key for card in getattr(new, area)]


def _is_unchanged(before: State, after: State) -> bool:
    """Facts are slow to read, and a glance tells most moves from idle ones."""
    if _glance(before) != _glance(after):
        return False
    old, new = facts_of((before, after))
    return old == new


def _glance(state: State) -> object:
    phase = PACK if state.state in PLAIN_PACKS else state.state
    return phase, state.money, state.hands_left, state.discards_left, len(state.consumables), len(state.jokers)


def _request(move: Move) -> object:
    try:
        act = parse_act(move.tool, move.args)
    except BadAction:
        return move.tool
    return replace(act, cards=tuple(sorted({*act.cards})), targets=tuple(sorted({*act.targets})))
