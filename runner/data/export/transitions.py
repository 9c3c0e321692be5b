"""Turns a run into reinforcement-learning transitions."""

from collections.abc import Iterator

import msgspec

from runner.data.export.fields import provider_fields, run_fields
from runner.data.export.loadable import DECIMALS, Line, loadable
from shared_scoring.score import RunningProgress
from shared_scoring.transcript.facts import facts_of
from shared_scoring.transcript.schema import Move, State, Transcript
from shared_scoring.verdict import SCORED_OUTCOMES, Accepted

VARYING_IN_TRANSITIONS = ("/state", "/next_state", "/action/args")


def transitions(transcript: Transcript, verdict: Accepted) -> Iterator[Line]:
    """Yield a transition for each move that was judged, illegal ones included."""
    states, run = list(transcript.states()), run_fields(transcript, verdict)
    progress = map(RunningProgress(transcript.target_ante).see, facts_of(states))
    reached = [round(each, DECIMALS) for each in progress]  # and not each reward, so that the errors do not add up
    moves = transcript.moves[: verdict.tally.actions]
    for step, move in enumerate(moves):
        done, has_next = step == len(moves) - 1, step + 1 < len(states)
        yield {
            "run": run,
            "step": step,
            "state": _plain(move.state),
            "action": {"tool": move.tool, "args": _arguments(move)},
            "illegal": move.illegal or "",
            "reward": float(reached[step + has_next] - (reached[step] if step else 0)),
            "next_state": _plain(states[step + 1]) if has_next else None,
            "next_state_derived": done and transcript.final_state_derived,
            "done": done,
            "truncated": done and verdict.outcome not in SCORED_OUTCOMES,
            **provider_fields(move, transcript.model),
        }


def _arguments(move: Move) -> Line:
    """Return a move's arguments as an object, whatever the player sent."""
    if move.args is None:
        return {}
    arguments: Line = loadable(move.args if isinstance(move.args, dict) else {"malformed": move.args})
    return arguments


def _plain(state: State) -> State:
    """Give `used_vouchers` as a list. It comes as a map or a list, and columnar readers want one type."""
    return msgspec.structs.replace(state, used_vouchers=tuple(sorted(state.used_vouchers)))
