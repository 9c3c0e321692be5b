"""The one table of what each model server does in its own way, so that the next quirk is a line.

A sign holds whoever sends it, since a gateway passes on its upstream's errors.
"""

import re
from collections.abc import Callable, Collection, Iterator
from typing import Literal, NamedTuple

from runner.players.llm.values import Json, as_list, as_object, as_text

Meaning = Literal[
    "botched_call",  # the model's own mistake, and so an illegal move
    "bad_request",  # the request is at fault, whatever the status says
    "permanent",  # no wait mends it, whatever the status says
    "passing",  # a wait mends it, whatever the status says
    "context",  # the model has no room for the request
    "tokens",  # the account may not have so many tokens at once
    "no_tools",  # the server cannot give this model tools, or cannot return its calls
    "bad_key",  # whatever the status says
    "no_model",  # the server knows no model by this id, whatever the status says
    "wants_schema",  # JSON must be asked for with a schema
    "wants_responses",  # the model needs the Responses API
]


class Sign(NamedTuple):
    """An error that has a meaning. All that is given must match."""

    means: Meaning
    codes: tuple[str, ...] = ()  # any one of them, where "" is an error without a code
    words: str = ""  # a pattern in the message, whose group `text` is what the model wrote
    statuses: tuple[int, ...] = ()


class Page(NamedTuple):
    """Where a server tells a model's limits, as a path from its root, and the dotted names of the fields there."""

    path: str
    context: str
    tools: str = ""
    models: str = ""  # the list of models, if the page has several
    named_by: str = "id"
    default_tag: str = ""  # which a model's name may leave out


class Server(NamedTuple):
    """All that is known of one kind of server."""

    name: str
    signs: tuple[Sign, ...] = ()
    page: Page | None = None
    context_setting: str = ""  # what raises its context
    tools_setting: str = ""  # what lets it pass tools to a model
    fingerprint: str = ""  # a pattern of its `system_fingerprint`
    slides: bool = False  # it drops the front of a full context in silence
    as_upstream: str = ""  # a pattern of the address or model id by which a gateway names it
    cost_header: str = ""
    cached_field: str = ""  # of its usage, if it counts cached tokens under a name of its own
    upstream_prefix: str = ""  # of the headers that say where a gateway passed the request
    retries_header: str = ""  # sets how often a gateway asks again, which would hide a botched call
    ignores_effort_at: str = ""  # the end of its hosts' names, if it ignores `reasoning_effort`
    header_prefix: str = ""  # gives it away behind a gateway that passes replies on unchanged
    cache_mark_for: str = ""  # the start of the ids of models whose prompts it caches only up to a mark


_ERRORS = (200, 400, 413, 422, 500)
_GO_PARSER_ERROR = (
    r"(^|Exception - (\{\"error\": ?\")?)(failed to parse (JSON|XML): )?"
    r"(invalid character (?!'<' looking for beginning)|unexpected end of JSON input|json: cannot unmarshal"
    r"|XML syntax error|expected element type)"
)

SERVERS = (
    Server(
        "OpenAI, and those that copy it",
        (
            Sign("permanent", ("insufficient_quota", "billing_hard_limit_reached")),
            Sign("permanent", ("invalid_api_key", "authentication_error")),
            Sign("bad_request", ("invalid_request_error", "invalid_request_body", "invalid_prompt")),
            Sign("bad_request", ("unsupported_parameter", "unsupported_value")),
            Sign("context", ("context_length_exceeded",)),
            Sign("context", words=r"context[ _](length|size|window|limit)", statuses=_ERRORS),
            Sign("tokens", statuses=(413,)),
            Sign("tokens", words=r"request too large|(fewer|reduce|lower)\W.{0,40}max_\w*tokens", statuses=(402, 429)),
            # https://github.com/openai/openai-openapi/issues/541
            Sign("wants_responses", ("unsupported_api_for_model",)),
            Sign("wants_responses", words=r"/responses\b|responses (api|endpoint)"),
        ),
    ),
    Server(
        "Anthropic",  # https://github.com/Jeffser/Alpaca/issues/727
        (
            Sign("context", words="prompt is too long", statuses=_ERRORS),
            Sign("wants_schema", words=r"(should|must) be .{0,20}json_schema"),
        ),
        ignores_effort_at=".anthropic.com",
        header_prefix="anthropic-",
    ),
    Server("DeepSeek", cached_field="prompt_cache_hit_tokens"),
    Server(
        "Gemini",  # Its sign comes as a finish reason, which each route wraps in its own way.
        (
            Sign("botched_call", ("malformed_function_call", "malformed_tool_call", "unexpected_tool_call")),
            Sign("botched_call", ("too_many_tool_calls",)),
        ),
    ),
    Server(
        "Groq",  # https://github.com/groq/groq-typescript/issues/103
        (Sign("botched_call", ("tool_use_failed", "json_validate_failed", "output_parse_failed")),),
    ),
    Server(
        "OpenRouter",  # https://github.com/NousResearch/hermes-agent/issues/102517
        (
            Sign("passing", ("in_flight_budget_exhausted",)),
            Sign("no_tools", words="no endpoints found that support tool use"),
        ),
        cache_mark_for="anthropic/",
    ),
    Server(
        "LiteLLM",
        (
            Sign("bad_key", ("no_db_connection",), statuses=(400,)),  # Without a database it has only its master key.
            Sign("no_model", words="invalid model name passed"),
        ),
        cost_header="x-litellm-response-cost",
        upstream_prefix="x-litellm-model-",
        retries_header="x-litellm-num-retries",
    ),
    Server(
        "Ollama",  # https://github.com/ollama/ollama/issues/17638
        (
            Sign("botched_call", words=r"error parsing tool call(: raw='(?P<text>.*)', err=)?"),
            Sign("botched_call", ("api_error", "internal_server_error", ""), _GO_PARSER_ERROR, (500,)),
            Sign("no_tools", words="does not support tools"),
        ),
        Page("api/ps", "context_length", models="models", named_by="name", default_tag=":latest"),
        "OLLAMA_CONTEXT_LENGTH (or num_ctx, if the Modelfile sets it)",
        "a model whose template has them",
        fingerprint="fp_ollama",
        slides=True,
        as_upstream=r":11434(/|$)|^ollama(_chat)?/",
    ),
    Server(
        "llama.cpp",  # https://github.com/ggml-org/llama.cpp/issues/23838
        (
            Sign("botched_call", words=r"failed to parse input at pos \d*(: (?P<text>.*\}))?"),
            Sign("botched_call", words="failed to parse tool call arguments as JSON", statuses=(500,)),
            Sign("context", ("exceed_context_size_error",)),
            Sign("no_tools", words="requires --jinja"),
        ),
        Page("props", "default_generation_settings.n_ctx", "chat_template_caps.supports_tools"),
        "--ctx-size",
        "--jinja and a chat template that has them",
        fingerprint=r"b\d+-\w+",
    ),
    Server(
        "vLLM",  # https://github.com/FoundationAgents/OpenManus/issues/331
        (
            Sign("context", words="max_model_len", statuses=_ERRORS),
            Sign("no_tools", words="--tool-call-parser|--enable-auto-tool-choice"),
        ),
        Page("v1/models", "max_model_len", models="data"),
        "--max-model-len",
        "--enable-auto-tool-choice and --tool-call-parser",
    ),
)

_SIGNS = [sign for server in SERVERS for sign in server.signs]
# What LiteLLM adds to its upstream's message.
_TRAILER = re.compile(r"No fallback model group|Received Model Group|LiteLLM Retried|LiteLLM: model group")


class Limits(NamedTuple):
    """What a server tells of a model. None is unknown."""

    server: Server | None = None
    context: int | None = None  # in tokens
    takes_tools: bool | None = None


def meanings(status: int, codes: Collection[str], message: str) -> set[Meaning]:
    """Return all that an error is known to mean."""
    return {sign.means for sign, _ in _matches(status, codes, message)}


def botched_text(status: int, codes: Collection[str], message: str) -> str | None:
    """Return what an error quotes of the model's botched call, which may be nothing, or None for any other error.

    Only what lies between braces is kept, so that none of the provider's own words are.
    """
    for sign, text in _matches(status, codes, _TRAILER.split(message)[0]):
        if sign.means == "botched_call":
            return text[text.index("{") : text.rfind("}") + 1] if "{" in text else ""
    return None


def botched_ending(finish_reason: str) -> str | None:
    """Return the code in a finish reason that reports the model's botched call, if there is one."""
    codes = re.findall(r"\w+", finish_reason.lower())
    return next((code for code in codes if "botched_call" in meanings(200, [code], "")), None)


def _matches(status: int, codes: Collection[str], message: str) -> Iterator[tuple[Sign, str]]:
    given = {code.lower() for code in codes} or {""}
    for sign in _SIGNS:
        has_fields = status in (sign.statuses or (status,)) and not given.isdisjoint(sign.codes or given)
        if has_fields and (found := re.search(sign.words, message, re.IGNORECASE | re.DOTALL)):
            yield sign, found.groupdict().get("text") or ""


def read_limits(server: Server, document: Json, model_id: str) -> Limits | None:
    """Read a server's page, or return None if it is not that kind of server's."""
    page = server.page
    if page is None or (page.models or page.context.partition(".")[0]) not in document:
        return None
    if page.models:
        names = (model_id.casefold(), model_id.casefold() + page.default_tag)
        listed = map(as_object, as_list(document[page.models]))
        document = next((each for each in listed if as_text(each.get(page.named_by)).casefold() in names), {})
    context, tools = _field(document, page.context), _field(document, page.tools)
    return Limits(
        server, context if type(context) is int and context > 0 else None, tools if isinstance(tools, bool) else None
    )


def _field(document: object, path: str) -> object:
    for name in path.split("."):
        document = as_object(document).get(name)
    return document


def known(fact: Callable[[Server], str]) -> tuple[str, ...]:
    """Return a column of the table, without its blanks."""
    return tuple(filter(None, map(fact, SERVERS)))


def context_cure(server: Server | None = None) -> str:
    """Say what raises the context of this server, or of each one if it is not known which serves."""
    servers = [server] if server else SERVERS
    return " or ".join(f"{each.context_setting} for {each.name}" for each in servers if each.context_setting)


def tools_cure(server: Server | None = None) -> str:
    """Say how to play on a server that loses tools, or on each one if it is not known which serves."""
    servers = [server] if server else SERVERS
    settings = ", or ".join(f"{each.tools_setting} for {each.name}" for each in servers if each.tools_setting)
    return f'set MODEL_MODE=json, which is "mode": "json" in a preset, or give the server tools: {settings}'
