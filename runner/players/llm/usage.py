"""Read what a turn's requests used and cost, and who served them. Unknown is never zero."""

from collections.abc import Mapping
from typing import NamedTuple

from runner.players.llm.quirks import known
from runner.players.llm.values import Json, as_object, as_text, decoded
from runner.players.player import ModelSpec
from shared_scoring.transcript.schema import Served

_ABSURD = 10**12


class Usage(NamedTuple):
    """The tokens and dollars that requests used. None is unknown."""

    tokens_in: int | None = None
    tokens_out: int | None = None
    cost_usd: float | None = None
    tokens_cached: int | None = None  # of those in
    tokens_reasoning: int | None = None  # of those out


def read_usage(reported: object, spec: ModelSpec, headers: Mapping[str, str] | None = None) -> Usage:
    """Read a reply's `usage`, pricing it if the provider did not.

    Any part may be absent or null: https://github.com/openai/openai-python/issues/1145
    """
    usage = as_object(reported)
    tokens_in, tokens_out, total = (_count(usage.get(f"{part}_tokens")) for part in ("prompt", "completion", "total"))
    if tokens_in is not None and total is not None and total >= tokens_in:
        # Some providers count reasoning, which is paid for as output, only in the total.
        tokens_out = max(tokens_out or 0, total - tokens_in)
    cost = _amount(usage.get("cost"))
    if cost is not None and usage.get("is_byok"):  # OpenRouter's figure is then only its own fee
        cost += _amount(as_object(usage.get("cost_details")).get("upstream_inference_cost")) or 0
    if cost is None and headers:  # A gateway gives 0 for a model whose price it does not know.
        stated = (_amount(decoded(headers.get(name, ""))) for name in known(lambda server: server.cost_header))
        cost = next(filter(None, stated), None)
    cached = _detail(usage, "cached_tokens", "prompt_tokens_details", "input_tokens_details")
    for name in known(lambda server: server.cached_field):
        cached = _count(usage.get(name)) if cached is None else cached
    if cost is None and tokens_in is not None and tokens_out is not None:
        cost = priced(tokens_in, tokens_out, spec, cached or 0)
    reasoning = _detail(usage, "reasoning_tokens", "completion_tokens_details", "output_tokens_details")
    return Usage(tokens_in, tokens_out, cost, cached, reasoning)


def read_served(reply: Json) -> Served | None:
    """Read which model and provider served a reply, not yet scrubbed. Some providers send an empty fingerprint."""
    model, provider, fingerprint = (
        as_text(reply.get(name)).strip() or None for name in ("model", "provider", "system_fingerprint")
    )
    return Served(model=model, provider=provider, fingerprint=fingerprint) if model or provider or fingerprint else None


class UsageTotal:
    """Adds up the usage of one turn's requests."""

    def __init__(self) -> None:
        self._answered: list[Usage] = []
        self._failed: list[Usage] = []

    def add(self, usage: Usage, *, answered: bool) -> None:
        (self._answered if answered else self._failed).append(usage)

    @property
    def known(self) -> Usage:
        """Return the sum of whatever was reported."""
        parts = self._answered + self._failed
        columns = ([figure for figure in column if figure is not None] for column in zip(*parts, strict=True))
        return Usage(*(sum(column) if column else None for column in columns))

    @property
    def total(self) -> Usage:
        """Return the sum, unknown wherever an answer lacked the figure. A failure that reports nothing counts as
        free.
        """
        lacking = {name for part in self._answered for name, value in part._asdict().items() if value is None}
        return self.known._replace(**dict.fromkeys(lacking))


def _detail(usage: Json, name: str, *groups: str) -> int | None:
    """Return a count from the first of the groups that has it, or else from the top, where some servers put it."""
    counts = (_count(place.get(name)) for place in (*(as_object(usage.get(group)) for group in groups), usage))
    return next((count for count in counts if count is not None), None)


def priced(tokens_in: float, tokens_out: float, spec: ModelSpec, cached: float = 0) -> float | None:
    """Return what tokens cost at the user's prices, if those are set. `cached` is a part of `tokens_in`."""
    if spec.price_in is None or spec.price_out is None:
        return None
    saved = 0 if spec.price_cached is None else min(cached, tokens_in) * (spec.price_in - spec.price_cached)
    return (tokens_in * spec.price_in - saved + tokens_out * spec.price_out) / 1_000_000


def _amount(value: object) -> float | None:
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return float(value) if 0 <= value < _ABSURD else None


def _count(value: object) -> int | None:
    amount = _amount(value)
    return None if amount is None else int(amount)
