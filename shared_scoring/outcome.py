"""How a run ended, and which of its moves did nothing. Both are derived from the states, not taken on trust."""

from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise

from shared_scoring.actions import PEEK
from shared_scoring.facts import Facts
from shared_scoring.phases import GAME_OVER, HAND
from shared_scoring.score import has_won
from shared_scoring.transcript import Move
from shared_scoring.verdict import Outcome

STUCK_ILLEGAL = 10
STUCK_UNCHANGED = 15


def derive_outcome(moves: Sequence[Move], states: Sequence[Facts], target_ante: int, claimed: str) -> Outcome:
    if has_won(states, target_ante):
        return "won"
    if states[-1].phase == GAME_OVER or (claimed == "lost" and _ends_on_unseen_last_hand(moves, states)):
        return "lost"
    unchanged = (before == after for before, after in pairwise(states))
    if (
        claimed == "stuck"  # it can only lower the client's own mean, and its limits are configurable
        or _longest_streak(move.refused for move in moves) >= STUCK_ILLEGAL
        or _longest_streak(unchanged) >= STUCK_UNCHANGED
    ):
        return "stuck"
    return "cap" if claimed == "cap" else "error"


def count_idle(moves: Sequence[Move], states: Sequence[Facts]) -> int:
    """Legal moves that did nothing. Of rearrangements in a row, one counts for each area that ends up changed."""
    idle = len([move for move in moves if move.tool == PEEK and not move.refused])
    legal = [index for index, move in enumerate(moves[: len(states) - 1]) if not move.illegal and move.tool != PEEK]
    for in_place, group in groupby(
        legal, lambda i: moves[i].tool.startswith("rearrange") or states[i] == states[i + 1]
    ):
        if in_place:
            indices = list(group)
            first, last = states[indices[0]], states[indices[-1] + 1]
            changed = (
                (first.hand != last.hand) + (first.jokers != last.jokers) + (first.consumables != last.consumables)
            )
            idle += max(0, len(indices) - changed)
    return idle


def _ends_on_unseen_last_hand(moves: Sequence[Move], states: Sequence[Facts]) -> bool:
    """The final state is optional, and Evalatro's local store does not keep it."""
    last = states[-1]
    return len(states) == len(moves) and moves[-1].tool == "play_hand" and (last.phase, last.hands_left) == (HAND, 1)


def _longest_streak(marks: Iterable[bool]) -> int:
    return max((sum(1 for _ in streak) for marked, streak in groupby(marks) if marked), default=0)
