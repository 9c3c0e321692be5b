"""Which of a game's moves a check may draw, and the turn that each of them answered."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from shared_scoring.actions import ACTIONS
from shared_scoring.recall.in_view import available_actions
from shared_scoring.referee.turn import Turn
from shared_scoring.replay.search import best_replayer
from shared_scoring.replay.turns import had_other_setup, may_be_redacted, turns_of
from shared_scoring.score import judged_length
from shared_scoring.spot_check.document import LeftOutCause
from shared_scoring.transcript.facts import facts_of
from shared_scoring.transcript.schema import Move, State, Transcript
from shared_scoring.transcript.truncation import is_truncated


class Position(NamedTuple):
    """A move's index and the turn that it answered. With `left_out`, the turn is not exact and must not be asked."""

    move: int
    turn: Turn
    left_out: LeftOutCause | None


def offers_choice(state: State) -> bool:
    """Tell whether more than one move was on offer, which is not so when cashing out or facing a boss."""
    actions = [ACTIONS[name] for name in available_actions(state) if name in ACTIONS]
    return len(actions) > 1 or any(action.arguments for action in actions)


def choices(transcript: Transcript) -> list[int]:
    """Return the indices of the moves that offered a choice, illegal moves included."""
    moves = transcript.moves[: judged_length(transcript.moves)]
    return [index for index, move in enumerate(moves) if offers_choice(move.state)]


def positions_at(transcript: Transcript, moves: Collection[int]) -> Iterator[Position]:
    """Rebuild the turns of these moves, in the game's order.

    A move's own notes do not leave it out, since they follow from the answer and would bias the sample.
    """
    wanted, replayed, notes_lost = set(moves), replayed_length(transcript), False
    for index, (turn, move) in zip(range(max(wanted, default=-1) + 1), turns_of(transcript), strict=False):
        if index in wanted:
            causes: dict[LeftOutCause, bool] = {
                "not_replayed": index >= replayed,
                "other_setup": had_other_setup(transcript, move),
                "redacted": notes_lost or may_be_redacted(transcript, index, turn),
            }
            yield Position(index, turn, next((cause for cause, holds in causes.items() if holds), None))
        notes_lost = not _has_notes(move) and (notes_lost or is_truncated(move))


def replayed_length(transcript: Transcript) -> int:
    """Count the moves that the engine follows. A hosted game that counts was replayed to its end."""
    if transcript.config.game == "hosted":
        return len(transcript.moves)
    difference = best_replayer(transcript, facts_of(transcript.states()))[1]
    return (difference.move or 0) if difference else len(transcript.moves)


def _has_notes(move: Move) -> bool:
    return isinstance(move.args, dict) and isinstance(notes := move.args.get("notes"), str) and bool(notes)
