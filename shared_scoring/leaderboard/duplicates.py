"""The trail of a game's effective moves, by which a copy is known under any name and with another ending."""

import hashlib
from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from shared_scoring.actions import ACTIONS, Act
from shared_scoring.phases import PACK, PLAIN_PACKS
from shared_scoring.transcript.facts import facts_of
from shared_scoring.transcript.run_hash import track_of
from shared_scoring.transcript.schema import Move, State, Transcript
from shared_scoring.verdict import Flag, Outcome

# In effective moves. Shorter games collide honestly: a seed's first hands have few sensible plays.
LONG_GAME = 30

# A copy may differ in its last fifth, or its last ten moves if that is more. One model has honestly played the same
# first 62 moves in games of 89 and 126, so a long shared opening alone proves nothing.
ENDING_PART = 5
ENDING_MOVES = 10

OPENING_BYTES = 16  # as in the board's SQL `family_of`
_STEP_BYTES = 2
_MOST_STEPS = 1200  # which still fit in an entry of PostgreSQL's index

_REARRANGED = ("hand", "jokers", "consumables")
_REARRANGEMENTS = {f"rearrange_{area}" for area in _REARRANGED}
_EFFECTIVE = ACTIONS.keys() - _REARRANGEMENTS
_figures = attrgetter("money", "hands_left", "discards_left")


class MoveFingerprint(NamedTuple):
    """A long game's effective moves. Two trails begin alike for as long as their games do. Boards store them."""

    steps: bytes  # a hash of the track, the seed and the opening, then a short hash of the game at each later move
    stem: int  # how many of those bytes come before the game's ending
    cut_short: bool  # it claims to be stuck, although its last move worked

    def repeats(self, earlier: "MoveFingerprint") -> bool:
        """A game that goes on from where another was cut short is no copy of it. A board says the same in SQL."""
        goes_on = earlier.cut_short and self.steps != earlier.steps and self.steps.startswith(earlier.steps)
        return earlier.steps.startswith(self.steps[: self.stem]) and not goes_on


def fingerprint_of(transcript: Transcript, outcome: Outcome) -> MoveFingerprint | None:
    """A short game has none, and nor has a hosted one, whose seed is dealt only once."""
    if transcript.config.game == "hosted":
        return None
    moves = list(_effective_moves(transcript))[: LONG_GAME + _MOST_STEPS]
    if len(moves) < LONG_GAME:
        return None
    so_far = hashlib.sha256(msgspec.json.encode((track_of(transcript), transcript.config.seed, moves[:LONG_GAME])))
    steps = bytearray(so_far.digest()[:OPENING_BYTES])
    for move in moves[LONG_GAME:]:
        so_far.update(msgspec.json.encode(move))
        # No step begins with 0xff, so the trails that go on from a stem all sort below the stem and that byte.
        steps += (int.from_bytes(so_far.digest()[:_STEP_BYTES]) >> 1).to_bytes(_STEP_BYTES)
    ending = max(ENDING_MOVES, len(moves) // ENDING_PART)
    stem = max(OPENING_BYTES, len(steps) - ending * _STEP_BYTES)
    return MoveFingerprint(
        bytes(steps), stem, outcome == "stuck" and _took_effect(transcript.moves[-1], transcript.last_state)
    )


def repeat_flag(earlier: str) -> Flag:
    return Flag("repeated_moves", None, f"its moves repeat those of run {earlier}")


def _effective_moves(transcript: Transcript) -> Iterator[object]:
    """Rearrangements in a row count as the orders that they leave, and those after the last move not at all."""
    unarranged: State | None = None
    for move, act, after in zip(transcript.moves, transcript.acts, _states_after(transcript), strict=True):
        if move.tool in _REARRANGEMENTS and not move.refused:
            unarranged = unarranged or move.state
        elif _took_effect(move, after):
            if unarranged:
                yield from _new_orders(unarranged, move.state)
                unarranged = None
            yield _in_order(act) if act else move.tool


def _states_after(transcript: Transcript) -> list[State | None]:
    return [*map(attrgetter("state"), transcript.moves), transcript.last_state][1:]


def _took_effect(move: Move, after: State | None) -> bool:
    return move.tool in _EFFECTIVE and not move.refused and not (after and _is_unchanged(move.state, after))


def _new_orders(before: State, after: State) -> Iterator[object]:
    old, new = facts_of((before, after))
    for area in _REARRANGED:
        if getattr(old, area) != getattr(new, area):
            yield area, [card.key for card in getattr(new, area)]


def _is_unchanged(before: State, after: State) -> bool:
    """Facts are slow to read, and a glance tells most moves from idle ones."""
    if _figures(before) != _figures(after) or _glance(before) != _glance(after):
        return False
    old, new = facts_of((before, after))
    return old == new


def _glance(state: State) -> object:
    return PACK if state.state in PLAIN_PACKS else state.state, len(state.consumables), len(state.jokers)


def _in_order(act: Act) -> Act:
    if not (act.cards or act.targets):
        return act
    return replace(act, cards=tuple(sorted({*act.cards})), targets=act.targets and tuple(sorted({*act.targets})))
