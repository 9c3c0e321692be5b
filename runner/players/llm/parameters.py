"""A request's settings, changed for good when the provider refuses one.

A new sampling setting is a field of `ModelSpec` and of `ModelSettings`, and is named in three places here: where it is
sent, where it is recorded, and `spec_as_begun`. Setups, matrices and the mark of a mixed game follow from its record.
"""

import re
from collections.abc import Mapping
from dataclasses import replace

import httpx

from runner.players.llm.failures import BAD_REQUEST, NoAnswer
from runner.players.llm.replies import SUMMARY, as_request, chat_name
from runner.players.llm.values import Json, as_object
from runner.players.player import Api, ModelSpec
from shared_scoring.leaderboard.setups import body_digest
from shared_scoring.transcript.schema import Model, ModelSettings

# Among the refused parameters of a move, it is the switch to the Responses API.
CHAT = "chat/completions"
_CACHE_MARK = "cache_control"

# The reasoning effort is not among them: without it, the board would count the run as another model's.
_DISPENSABLE = ("temperature", "top_p", "tool_choice", "response_format")
_REFUSAL = re.compile(r"support|invalid|allow|permit|must|only|unknown|unrecogni|deprecated|incompatible|may not", re.I)
_NOT_TAKEN = ("unsupported_parameter", "unknown_parameter")
_RESPONSES = re.compile(r"/responses\b|responses (api|endpoint)", re.I)


def spec_as_begun(spec: ModelSpec, begun: Model) -> ModelSpec:
    """With the mode and sampling of a game's first line. A setting of which only a digest is kept stays as it is."""
    settings = begun.settings or ModelSettings()
    return replace(
        spec,
        mode=begun.mode,
        temperature=spec.temperature if settings.temperature is None else settings.temperature,
        top_p=settings.top_p,
        max_tokens=settings.max_tokens or spec.max_tokens,
        extra_body=spec.extra_body if settings.extra_body else {},
    )


class Parameters:
    def __init__(self, spec: ModelSpec) -> None:
        self._values: Json = {"model": spec.model_id, "temperature": spec.temperature, "max_tokens": spec.max_tokens}
        self._extra_body, self._extra_digest = spec.extra_body, body_digest(spec.extra_body)
        self.api: Api = spec.api or "chat"
        self._may_switch = spec.api is None
        # They change what is shown and what is paid, but not the answer, so they are no part of the setup.
        self._optional_parameters = (
            {SUMMARY, _CACHE_MARK} if spec.model_id.lstrip("~").startswith("anthropic/") else {SUMMARY}
        )
        if spec.top_p is not None:
            self._values["top_p"] = spec.top_p
        if spec.reasoning_effort:
            self._values["reasoning_effort"] = spec.reasoning_effort
        if spec.mode == "json":
            self._values["response_format"] = {"type": "json_object"}
        else:  # only ever a string: https://github.com/lmstudio-ai/lmstudio-bug-tracker/issues/670
            self._values["tool_choice"] = "auto"

    @property
    def settings(self) -> ModelSettings:
        values = self._values
        return ModelSettings(
            temperature=values.get("temperature"),
            max_tokens=values.get("max_tokens", values.get("max_completion_tokens")),
            reasoning_effort=values.get("reasoning_effort"),
            tool_choice=values.get("tool_choice"),
            top_p=values.get("top_p"),
            extra_body=self._extra_digest,
        )

    def body(self, request: Json, *, call_required: bool) -> Json:
        """`request` holds the messages and tools, as chat completions takes them."""
        required = call_required and "tool_choice" in self._values
        body: Json = self._extra_body | self._values | ({"tool_choice": "required"} if required else {}) | request
        if self.api == "responses":
            return as_request(body, summary=SUMMARY in self._optional_parameters)
        if _CACHE_MARK in self._optional_parameters:
            body["messages"] = [_cached(each) if each["role"] == "system" else each for each in request["messages"]]
        return body

    def give_up(self, name: str) -> None:
        value = self._values.pop(name, None)
        self._optional_parameters.discard(name)
        if name == "max_tokens" and value:
            self._values["max_completion_tokens"] = value
        elif name == CHAT and self._may_switch:
            self.api = "responses"

    def stay_with_chat(self) -> None:
        self.api, self._may_switch = "chat", False

    def wants_responses(self, failure: NoAnswer) -> bool:
        """Reasoning is never turned off to get past this refusal: https://github.com/openai/openai-openapi/issues/541"""
        if self.api != "chat" or failure.status not in BAD_REQUEST:
            return False
        by_fields = failure.code == "unsupported_api_for_model" or (
            failure.param == "reasoning_effort"
            and failure.code != "unsupported_value"
            and "response_format" not in self._values
        )
        return by_fields or bool(_RESPONSES.search(failure.detail))

    def adapt(self, failure: NoAnswer) -> str | None:
        """The parameter that was changed, if the failure blames one that can be. Each changes only once."""
        if failure.status not in BAD_REQUEST or failure.kind == "context":
            return None
        name = self._named_by_fields(failure)
        if not name and self._may_switch and self.wants_responses(failure):
            name = CHAT
        if name := name or self._named_by_words(failure):
            self.give_up(name)
        return name

    def _changeable(self) -> list[str]:
        renamed, nicety = (["max_tokens"], _CACHE_MARK) if self.api == "chat" else ([], SUMMARY)
        return [
            name
            for name in (*renamed, *_DISPENSABLE, nicety)
            if name in self._values or name in self._optional_parameters
        ]

    def _named_by_fields(self, failure: NoAnswer) -> str | None:
        """https://github.com/gabrii/Cursor-Azure-GPT-5/issues/33"""
        name = chat_name(failure.param)
        if name == "max_tokens" and failure.code not in _NOT_TAKEN:
            return None  # perhaps only its value is refused
        if name.endswith(_CACHE_MARK):
            name = _CACHE_MARK
        elif name == "reasoning" or (name == "reasoning.effort" and "reasoning_effort" not in self._values):
            name = SUMMARY
        elif name.startswith(("tool_choice.", "response_format.")):
            name = name.partition(".")[0]
        return name if name in self._changeable() else None

    def _named_by_words(self, failure: NoAnswer) -> str | None:
        """https://github.com/caozhiyuan/copilot-api/issues/164, https://github.com/deepseek-ai/DeepSeek-R1/issues/836"""
        text = failure.detail.lower().replace("tool choice", "tool_choice").replace("text.format", "response_format")
        if not (failure.code in _NOT_TAKEN or _REFUSAL.search(text)):
            return None
        for name in self._changeable():
            word = "max_completion_tokens" if name == "max_tokens" else name
            if word in text and failure.param in ("", name):
                return name
        return None


def _cached(message: Json) -> Json:
    """Through OpenRouter, Anthropic caches a prompt only up to a marked part."""
    return message | {"content": [{"type": "text", "text": message["content"], _CACHE_MARK: {"type": "ephemeral"}}]}


# MERGED
# A reasoning effort names a row of the board, so no game is played with one that is known not to be applied.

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
