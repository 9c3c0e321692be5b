"""A run as reinforcement-learning transitions: one a move, illegal ones included."""

from collections.abc import Iterator
from fractions import Fraction

import msgspec

from runner.exporting.export import about, serving_of
from runner.exporting.output import Line
from shared_scoring.score import RunningProgress
from shared_scoring.transcript.facts import facts_of
from shared_scoring.transcript.schema import State, Transcript
from shared_scoring.verdict import SCORED_OUTCOMES, Accepted


def transitions(transcript: Transcript, verdict: Accepted) -> Iterator[Line]:
    states, run = list(transcript.states()), about(transcript, verdict)
    reached = list(map(RunningProgress(transcript.target_ante).see, facts_of(states)))
    before = Fraction(0)
    for step, move in enumerate(transcript.moves):
        done, has_next = step == len(transcript.moves) - 1, step + 1 < len(states)
        after = reached[step + has_next]
        yield {
            "run": run,
            "step": step,
            "state": _plain(move.state),
            "action": {"tool": move.tool, "args": {} if move.args is None else move.args},
            "illegal": move.illegal or None,
            "reward": float(after - before),
            "next_state": _plain(states[step + 1]) if has_next else None,
            "next_state_derived": done and transcript.final_state_derived,
            "done": done,
            "truncated": done and verdict.outcome not in SCORED_OUTCOMES,
            **serving_of(move),
        }
        before = after


def _plain(state: State) -> State:
    """`used_vouchers` comes as a map or a list, and columnar readers want one type."""
    return msgspec.structs.replace(state, used_vouchers=tuple(sorted(state.used_vouchers)))
