"""The 0-100 score, Evalatro's own figure for the same run, and how the run ended.

All are derived from the states, not taken on trust. The arithmetic is exact, so that a half always rounds up.
"""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import groupby, pairwise
from operator import attrgetter

from shared_scoring.actions import PEEK
from shared_scoring.catalog.blinds import STAGES
from shared_scoring.phases import GAME_OVER, HAND, ROUND_EVAL
from shared_scoring.transcript.facts import Facts
from shared_scoring.transcript.schema import GameKind, Move
from shared_scoring.verdict import Outcome

BLINDS_PER_ANTE = len(STAGES)
_STAGE_OF = {name: stage for stage, name in enumerate(STAGES)}
_MOST_OF_A_BLIND = Fraction(99, 100)
_BEST_WITHOUT_WINNING = Fraction(999, 10)

STUCK_ILLEGAL = 10
STUCK_UNCHANGED = 15


def has_won(states: Sequence[Facts], target_ante: int) -> bool:
    """Tell whether any state is past the target ante.

    The game's own `won` flag proves nothing: it is set on losing to the ante 8 boss too.
    """
    return max(map(attrgetter("ante"), states), default=target_ante) > target_ante


def progress(states: Sequence[Facts], target_ante: int) -> Fraction:
    """Return the furthest point reached in any state, from 0 to 1."""
    if has_won(states, target_ante):
        return Fraction(1)
    furthest = (0, 0.0, 0.0, 1.0)
    played: Facts | None = None
    for state in states:
        behind = _blinds_behind(state)
        if state.phase == ROUND_EVAL and played and played.ante == state.ante:
            behind = _blinds_behind(played) + 1
        if behind > furthest[0] or (behind == furthest[0] and state.chips):
            furthest = max(furthest, (behind, *_share(state)))
        if state.phase == HAND:
            played = state
    return _fraction_of_run(furthest, target_ante)


class RunningProgress:
    """The `progress` of a game so far, a state at a time.

    It takes linear time: of the earlier states, only the last hand bears on a state's own.
    """

    def __init__(self, target_ante: int) -> None:
        self._target_ante, self.furthest = target_ante, Fraction(0)
        self._last_hand: tuple[Facts, ...] = ()

    def see(self, state: Facts) -> Fraction:
        """Take in the next state, and return the progress so far."""
        self.furthest = max(self.furthest, progress([*self._last_hand, state], self._target_ante))
        if state.phase == HAND:
            self._last_hand = (state,)
        return self.furthest


def evalatro_progress(states: Sequence[Facts], moves: int, target_ante: int) -> Fraction:
    """Return the progress as Evalatro counts it.

    It reads only the states before moves, and of those only hands in the highest ante.
    """
    if has_won(states, target_ante):
        return Fraction(1)
    ante = max((state.ante for state in states[:moves]), default=1)
    hands = (state for state in states[:moves] if state.phase == HAND and state.ante == ante)
    start = (BLINDS_PER_ANTE * max(0, ante - 1), 0.0, 0.0, 1.0)
    return _fraction_of_run(max([start, *((_blinds_behind(state), *_share(state)) for state in hands)]), target_ante)


def legality(illegal: int, moves: int) -> Fraction:
    """Return the share of moves that were legal."""
    return 1 - Fraction(illegal, moves) if moves else Fraction(1)


def is_free(move: Move) -> bool:
    """Tell whether a move was legal and used nothing up, so that a player could make any number of them.

    Every rearrangement is free, even one that changes an order, since the next can change it back.
    """
    return not move.refused and (move.tool == PEEK or move.tool.startswith("rearrange"))


def did_nothing(move: Move) -> bool:
    """Tell whether a move left the game no further on, because it was refused or free."""
    return move.refused or is_free(move)


def legality_of(moves: Sequence[Move], game: GameKind) -> Fraction:
    """Return the legality of these moves.

    Free moves are left out of a hosted game's, since no flag for padding can keep such a game from counting.
    """
    free = sum(map(is_free, moves)) if game == "hosted" else 0
    return legality(sum(move.refused for move in moves), len(moves) - free)


def judged_length(moves: Sequence[Move]) -> int:
    """Return how many moves a game is judged on: all, or those up to the tenth illegal one in a row."""
    streak = 0
    for length, move in enumerate(moves, 1):
        streak = streak + 1 if move.illegal else 0
        if streak == STUCK_ILLEGAL:
            return length
    return len(moves)


def points(progress: Fraction, legality: Fraction) -> Fraction:
    """Return the score before it is rounded. Only a win reaches 100."""
    exact = progress * legality * 100
    return exact if progress == 1 else min(exact, _BEST_WITHOUT_WINNING)


def rounded(points: Fraction) -> float:
    """Round a score to one decimal, half up."""
    return math.floor(points * 10 + Fraction(1, 2)) / 10


def agrees(claimed: float, points: Fraction) -> bool:
    """Tell whether a client's score is this one. A client that computes in floats may round an exact half down."""
    return abs(claimed - float(points)) <= 0.05 + 1e-9


def _blinds_behind(state: Facts) -> int:
    stage = _STAGE_OF.get(state.blind.type, 0) if state.blind else 0
    return BLINDS_PER_ANTE * (state.ante - 1) + stage


def _share(state: Facts) -> tuple[float, float, float]:
    """Return chips over target as a float to compare by, then the two themselves for the exact figure."""
    return (
        (state.chips / state.target, state.chips, state.target) if state.target > 0 < state.chips else (0.0, 0.0, 1.0)
    )


def _fraction_of_run(point: tuple[int, float, float, float], target_ante: int) -> Fraction:
    behind, _, chips, target = point
    return (behind + min(Fraction(chips) / Fraction(target), _MOST_OF_A_BLIND)) / (target_ante * BLINDS_PER_ANTE)


def derive_outcome(moves: Sequence[Move], states: Sequence[Facts], target_ante: int, claimed: str) -> Outcome:
    """Work out how a run ended. The client's claim counts only where the states leave it open."""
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
    """Count the legal moves that did nothing.

    Of rearrangements in a row, one counts as useful for each area that ends up changed.
    """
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
    """Tell whether the last move played a round's last hand, with no state after it.

    The final state is optional, and Evalatro's local store does not keep it.
    """
    last = states[-1]
    return len(states) == len(moves) and moves[-1].tool == "play_hand" and (last.phase, last.hands_left) == (HAND, 1)


def _longest_streak(marks: Iterable[bool]) -> int:
    return max((sum(1 for _ in streak) for marked, streak in groupby(marks) if marked), default=0)
