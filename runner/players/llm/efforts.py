"""A reasoning effort names a row of the board, so no game is played with one that is known not to be applied."""

from collections.abc import Mapping

import httpx

from runner.players.llm.values import as_object
from runner.players.spec import ModelSpec

_SETTING = "MODEL_REASONING_EFFORT (reasoningEffort in a preset)"
# https://github.com/Jeffser/Alpaca/issues/727
IGNORED_BY_ANTHROPIC = (
    f"Anthropic's endpoint ignores the reasoning effort. Remove {_SETTING}, "
    'and ask for thinking in extraBody: {"thinking": {"type": "enabled", "budget_tokens": 4096}}'
)


def effort_problem(spec: ModelSpec, url: httpx.URL) -> str | None:
    """What can be known before any request."""
    if not spec.reasoning_effort:
        return None
    if f".{url.host.lower().rstrip('.')}".endswith(".anthropic.com"):
        return IGNORED_BY_ANTHROPIC
    reasoning = as_object(spec.extra_body.get("reasoning"))
    if reasoning.get("effort", spec.reasoning_effort) != spec.reasoning_effort or (
        reasoning.get("enabled") is False and spec.reasoning_effort != "none"
    ):
        return f"`reasoning` in extraBody contradicts {_SETTING}. Remove one of them"
    return None


def effort_not_applied(asked: str | None, reported: str, headers: Mapping[str, str]) -> str | None:
    """What an answer shows. Anthropic's own headers give it away behind a gateway that passes requests on unchanged."""
    if not asked:
        return None
    if reported:
        other = f"the provider applied another reasoning effort than the one asked for. Change {_SETTING}"
        return None if reported.lower() == asked.lower() else other
    return IGNORED_BY_ANTHROPIC if any(name.startswith("anthropic-") for name in headers) else None
