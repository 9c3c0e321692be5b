"""Build a request's body for either API, and change it for good when the provider refuses a parameter.

The reasoning effort is never dropped. It names an entry, so no game is played with one that is known not to be applied.
"""

import re
from collections.abc import Mapping
from dataclasses import replace

import httpx

from runner.players.llm.failures import BAD_REQUEST, NoAnswer
from runner.players.llm.quirks import known
from runner.players.llm.values import Json, as_list, as_object
from runner.players.player import MODEL_DECLARATIONS, Api, ModelSpec
from shared_scoring.leaderboard.setups import body_digest
from shared_scoring.referee.journal import REFUSED_PARAMETERS
from shared_scoring.transcript.schema import Model, ModelSettings

# Among the refused parameters of a move, it is the switch to the Responses API.
CHAT = "chat/completions"
# Among them, it is the switch to a schema.
JSON_OBJECT = "json_object"
_STORE = "store"
_CACHE_MARK = "cache_control"
_SUMMARY = "reasoning.summary"

# By field, each sampling setting's name in a request.
_SAMPLING = {name: each.request[0] for name, each in MODEL_DECLARATIONS.items() if each.sampling}
_SETUP = [name for name, each in MODEL_DECLARATIONS.items() if each.sampling == "setup"]
# The token limit is only ever renamed. Without its reasoning effort, the board would count the run as another model's.
_DISPENSABLE = (*(_SAMPLING[name] for name in _SETUP if name != "max_tokens"), "tool_choice", "response_format")
_REFUSAL = re.compile(r"support|invalid|allow|permit|must|only|unknown|unrecogni|deprecated|incompatible|may not", re.I)
_NOT_TAKEN = ("unsupported_parameter", "unknown_parameter")
# Only the reply's outer object, since a schema must not choose the legal moves for the model.
_OUTER_OBJECT = {
    "type": "object",
    "properties": {
        "reasoning": {"type": "string"},
        "tool": {"type": "string"},
        "args": {"type": "object", "additionalProperties": True},
        "notes": {"type": "string"},
    },
    "required": ["reasoning", "tool", "args"],
}
# Where a chat request's field goes in the Responses API.
_PLACES = {
    "messages": "input",
    "max_tokens": "max_output_tokens",
    "max_completion_tokens": "max_output_tokens",
    "reasoning_effort": "reasoning.effort",
    "response_format": "text.format",
    "verbosity": "text.verbosity",
}

_SETTING = "MODEL_REASONING_EFFORT (reasoningEffort in a preset)"
# https://github.com/Jeffser/Alpaca/issues/727
IGNORED_BY_ANTHROPIC = (
    f"Anthropic's endpoint ignores the reasoning effort. Remove {_SETTING}, "
    'and ask for thinking in extraBody: {"thinking": {"type": "enabled", "budget_tokens": 4096}}'
)


def spec_as_begun(spec: ModelSpec, begun: Model) -> ModelSpec:
    """Return `spec` with the mode and sampling that a game began with. A setting of which only a digest is kept stays
    as it is.
    """
    settings = begun.settings or ModelSettings()
    recorded = {name: getattr(settings, name) for name in _SETUP}
    # One that has a default was asked for even if it is not recorded: the provider refused it.
    sampling = {
        name: value for name, value in recorded.items() if value is not None or getattr(ModelSpec, name) is None
    }
    return replace(spec, mode=begun.mode, extra_body=spec.extra_body if settings.extra_body else {}, **sampling)


def refused_in(diagnostic: Json | None) -> frozenset[str]:
    """Return the parameters that a move says its provider refused, of those that a request can do without.

    The move may be a stranger's, which must not take away the model, the effort or the token limit.
    """
    named = as_list((diagnostic or {}).get(REFUSED_PARAMETERS))
    return frozenset(name for name in (*_DISPENSABLE, JSON_OBJECT) if name in named)


class Parameters:
    """The parameters that a player's requests carry, less those that its provider has refused."""

    def __init__(self, spec: ModelSpec) -> None:
        sampling = {sent_as: value for name, sent_as in _SAMPLING.items() if (value := getattr(spec, name)) is not None}
        self._values: Json = {"model": spec.model_id} | sampling
        self._extra_body, self._extra_digest = spec.extra_body, body_digest(spec.extra_body)
        self.api: Api = spec.api or "chat"
        self._may_switch = spec.api is None
        # They change what is shown and what is paid, but not the answer, so they are no part of the setup.
        self._optional_parameters = {_SUMMARY, _STORE}
        if spec.model_id.lstrip("~").startswith(known(lambda server: server.cache_mark_for)):
            self._optional_parameters.add(_CACHE_MARK)
        if spec.mode == "json":
            self._values["response_format"] = {"type": JSON_OBJECT}
        else:  # only ever a string: https://github.com/lmstudio-ai/lmstudio-bug-tracker/issues/670
            self._values["tool_choice"] = "auto"

    @property
    def settings(self) -> ModelSettings:
        """Return what is being sent, as a transcript records it."""
        sampling: Json = {name: self._values.get(sent_as) for name, sent_as in _SAMPLING.items()}
        sampling["max_tokens"] = self._values.get("max_completion_tokens", sampling["max_tokens"])
        return ModelSettings(**sampling, tool_choice=self._values.get("tool_choice"), extra_body=self._extra_digest)

    def body(self, request: Json, *, call_required: bool) -> Json:
        """Return a request's whole body. `request` holds the messages and tools, as chat completions takes them."""
        required = call_required and "tool_choice" in self._values
        body: Json = self._extra_body | self._values | ({"tool_choice": "required"} if required else {}) | request
        if self.api == "responses":
            return _as_request(body, summary=_SUMMARY in self._optional_parameters)
        if _CACHE_MARK in self._optional_parameters:
            body["messages"] = [_cached(each) if each["role"] == "system" else each for each in request["messages"]]
        return ({_STORE: False} if _STORE in self._optional_parameters else {}) | body

    @property
    def asks_for_any_json(self) -> bool:
        """Say whether JSON is still asked for without a schema."""
        return self._values.get("response_format") == {"type": JSON_OBJECT}

    def drop(self, name: str) -> None:
        """Stop sending a refused parameter. The token limit is renamed instead, and two names switch a form."""
        value = self._values.pop(name, None)
        self._optional_parameters.discard(name)
        if name == "max_tokens" and value:
            self._values["max_completion_tokens"] = value
        elif name == CHAT and self._may_switch:
            self.api = "responses"
        elif name == JSON_OBJECT and self.asks_for_any_json:
            schema = {"name": "move", "schema": _OUTER_OBJECT}
            self._values["response_format"] = {"type": "json_schema", "json_schema": schema}

    def stay_with_chat(self) -> None:
        """Go back to chat completions for good."""
        self.api, self._may_switch = "chat", False

    def wants_responses(self, failure: NoAnswer) -> bool:
        """Say whether a refusal asks for the Responses API.

        Reasoning is never turned off to get past it: https://github.com/openai/openai-openapi/issues/541
        """
        if self.api != "chat" or failure.status not in BAD_REQUEST:
            return False
        return "wants_responses" in failure.means or (
            failure.param == "reasoning_effort"
            and failure.code != "unsupported_value"
            and "response_format" not in self._values
        )

    def adapt(self, failure: NoAnswer) -> str | None:
        """Drop the parameter that a failure blames, if it can be, and return its name. Each changes only once."""
        if failure.status not in BAD_REQUEST or failure.kind in ("context", "no_tools"):
            return None
        name = self._named_by_fields(failure)
        if not name and self._may_switch and self.wants_responses(failure):
            name = CHAT
        name = name or self._named_by_words(failure)
        refuses_the_form = name == "response_format" and JSON_OBJECT in failure.detail
        if self.asks_for_any_json and (refuses_the_form or "wants_schema" in failure.means):
            name = JSON_OBJECT
        elif not (name or self.asks_for_any_json) and "response_format" in self._values and "schema" in failure.detail:
            name = "response_format"
        if name:
            self.drop(name)
        return name

    def _changeable(self) -> list[str]:
        renamed, optional = (["max_tokens"], [_CACHE_MARK, _STORE]) if self.api == "chat" else ([], [_SUMMARY])
        return [
            name
            for name in (*renamed, *_DISPENSABLE, *optional)
            if name in self._values or name in self._optional_parameters
        ]

    def _named_by_fields(self, failure: NoAnswer) -> str | None:
        """Return the parameter that an error's fields blame.

        https://github.com/gabrii/Cursor-Azure-GPT-5/issues/33
        """
        name = _chat_name(failure.param)
        if name == "max_tokens" and failure.code not in _NOT_TAKEN:
            return None  # perhaps only its value is refused
        if name.endswith(_CACHE_MARK):
            name = _CACHE_MARK
        elif name == "reasoning" or (name == "reasoning.effort" and "reasoning_effort" not in self._values):
            name = _SUMMARY
        elif name.startswith(("tool_choice.", "response_format.")):
            name = name.partition(".")[0]
        return name if name in self._changeable() else None

    def _named_by_words(self, failure: NoAnswer) -> str | None:
        """Return the parameter that an error's message blames.

        https://github.com/caozhiyuan/copilot-api/issues/164, https://github.com/deepseek-ai/DeepSeek-R1/issues/836
        """
        text = failure.detail.lower().replace("tool choice", "tool_choice").replace("text.format", "response_format")
        if not (failure.code in _NOT_TAKEN or _REFUSAL.search(text)):
            return None
        for name in self._changeable():
            word = "max_completion_tokens" if name == "max_tokens" else name
            if re.search(rf"(?<![a-z]){re.escape(word)}(?![a-z])", text) and failure.param in ("", name):
                return name
        return None


def _as_request(chat: Json, *, summary: bool) -> Json:
    """Translate a chat request for the Responses API, where OpenAI shows thinking only as a summary.

    Other fields, as from `extraBody`, go as they are.
    """
    request: Json = {"store": False} | {name: value for name, value in chat.items() if name not in _PLACES}
    if summary:
        request["reasoning"] = {"summary": "auto"} | as_object(request.get("reasoning"))
    for name in filter(chat.__contains__, _PLACES):
        outer, _, inner = _PLACES[name].partition(".")
        request[outer] = as_object(request.get(outer)) | {inner: chat[name]} if inner else chat[name]
    if schema := as_object(chat.get("response_format")).get("json_schema"):
        request["text"]["format"] = {"type": "json_schema", **schema, "strict": False}
    if "tools" in chat:  # Here a tool is strict unless it says otherwise, which would make every argument required.
        request["tools"] = [{"type": "function", **tool["function"], "strict": False} for tool in chat["tools"]]
    return request


def _chat_name(param: str) -> str:
    """Return the chat completions name of a field that an error blames."""
    return "response_format" if param == "text" or param.startswith("text.format") else param


def _cached(message: Json) -> Json:
    """Mark a message for caching. Through OpenRouter, Anthropic caches a prompt only up to a marked part."""
    return message | {"content": [{"type": "text", "text": message["content"], _CACHE_MARK: {"type": "ephemeral"}}]}


def effort_problem(spec: ModelSpec, url: httpx.URL) -> str | None:
    """Say why the reasoning effort would not be applied, if that is known before any request."""
    if not spec.reasoning_effort:
        return None
    if f".{url.host.lower().rstrip('.')}".endswith(known(lambda it: it.ignores_effort_at)):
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
    """Say why the reasoning effort was not applied, if an answer shows it.

    Anthropic's own headers give it away behind a gateway that passes requests on unchanged.
    """
    if not asked:
        return None
    if reported:
        other = f"the provider applied another reasoning effort than the one asked for. Change {_SETTING}"
        return None if reported.lower() == asked.lower() else other
    prefixes = known(lambda server: server.header_prefix)
    return IGNORED_BY_ANTHROPIC if any(name.startswith(prefixes) for name in headers) else None
