"""Estimates what a check's requests will cost, and keeps the check to what was shown.

An entry's own figures are a stranger's word. So they may shape the estimate, but the limit is kept by what the
checker's provider reports.
"""

from collections.abc import Iterable, Sequence
from math import ceil
from statistics import fmean
from typing import NamedTuple

from runner.bench.budget import Budget
from runner.players.llm.sizes import BYTES_A_TOKEN
from runner.players.llm.usage import priced
from runner.players.player import ModelSpec
from runner.terminal.verdict_lines import dollars
from shared_scoring.referee.turn import Decision
from shared_scoring.transcript.limits import MAX_MOVE_USAGE
from shared_scoring.transcript.schema import Move

MARGIN = 2  # without --max-cost, a check pauses at this many times its estimate

_USUAL_ANSWER = 1_000  # tokens


class Estimate(NamedTuple):
    """What some requests are expected to use. Their cost is None where nothing tells it."""

    requests: int
    tokens_in: int
    tokens_out: int
    cost_usd: float | None


def estimate(sizes: Sequence[int], like: Sequence[Move | Decision], spec: ModelSpec) -> Estimate:
    """Estimate requests of these sizes in bytes, whose answers will be `like` those, at the checker's prices if set."""
    answer = _mean(each.tokens_out for each in like)
    tokens_in = ceil(sum(sizes) / BYTES_A_TOKEN)
    tokens_out = ceil(len(sizes) * min(spec.max_tokens, _USUAL_ANSWER if answer is None else answer))
    if (cost := priced(tokens_in, tokens_out, spec)) is None:
        each_cost = _mean(each.cost_usd for each in like)
        cost = None if each_cost is None else each_cost * len(sizes)
    return Estimate(len(sizes), tokens_in, tokens_out, cost)


class Allowance:
    """What a check may spend: `--max-cost`, or else a margin over its estimated dollars or, failing that, tokens."""

    def __init__(self, expected: Estimate, max_cost: float | None) -> None:
        self._max_cost, self.budget = max_cost, Budget(max_cost)
        self._most_dollars = max_cost or (None if expected.cost_usd is None else MARGIN * expected.cost_usd)
        self._most_tokens = MARGIN * (expected.tokens_in + expected.tokens_out)
        self._tokens = self._longest = 0
        self._dearest = 0.0

    def add(self, answer: Decision) -> None:
        """Count what an answer used."""
        tokens = (answer.tokens_in or 0) + (answer.tokens_out or 0)
        self.budget.add(answer.cost_usd)
        self._tokens += tokens
        self._longest, self._dearest = max(self._longest, tokens), max(self._dearest, answer.cost_usd or 0)

    def has_room_for(self, answers: int) -> bool:
        """Say whether so many more answers would fit, if each used as much as any so far."""
        spent, tokens = self.budget.spent + answers * self._dearest, self._tokens + answers * self._longest
        if self._most_dollars is not None and spent > self._most_dollars:
            return False
        is_priced = self._most_dollars is not None and not self.budget.partial
        return is_priced or tokens <= self._most_tokens

    def reason_to_stop(self) -> str | None:
        """Say why no further request may be made, if so."""
        if reason := self.budget.reason_to_stop():
            return reason
        if self.has_room_for(1):
            return None
        if self._max_cost:
            return f"another answer could pass --max-cost ${self._max_cost:g}"
        return "the answers cost far more than was estimated"

    def __str__(self) -> str:
        if self._max_cost:
            return f"It pauses at --max-cost ${self._max_cost:g}."
        if self._most_dollars is None:
            return f"It pauses at {self._most_tokens:,} tokens."
        return f"It pauses at {dollars(self._most_dollars)}, unless --max-cost sets another limit."


def _mean(figures: Iterable[float | None]) -> float | None:
    known = [figure for figure in figures if figure is not None and 0 <= figure <= MAX_MOVE_USAGE]
    return fmean(known) if known else None
