"""A reasoning effort names a row of the board, so no game is played with one that is known not to be applied."""

from collections.abc import Mapping

import httpx

from runner.players.llm.values import Json, as_object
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
    if spec.reasoning_effort != "none" and _turns_thinking_off(spec.extra_body):
        return f"extraBody turns thinking off, which contradicts {_SETTING}. Remove one of them"
    return None


def _turns_thinking_off(body: Json) -> bool:
    template = as_object(body.get("chat_template_kwargs"))
    switches = (
        as_object(body.get("reasoning")).get("enabled"),
        body.get("enable_thinking"),
        template.get("enable_thinking"),
        template.get("thinking"),
    )
    return False in switches or as_object(body.get("thinking")).get("type") == "disabled"


def effort_not_applied(asked: str | None, reported: str, headers: Mapping[str, str]) -> str | None:
    """What an answer shows. Anthropic's own headers give it away behind a gateway that passes requests on unchanged."""
    if not asked:
        return None
    if reported:
        other = f"the provider applied another reasoning effort than the one asked for. Change {_SETTING}"
        return None if reported.lower() == asked.lower() else other
    return IGNORED_BY_ANTHROPIC if any(name.startswith("anthropic-") for name in headers) else None
