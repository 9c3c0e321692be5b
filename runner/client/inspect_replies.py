"""Get a model's reply through Inspect, and read it with the code that reads it for `runner bench`.

Inspect's own reading would change a score. It repairs some broken calls, retries those that a server reports as its own
failure, and returns some errors as the model's text. So an OpenAI-compatible reply is taken as it came over HTTP, and
Inspect's output is used only where there is none: for another protocol, a stream, a batch or its cache.
"""

import re
from collections.abc import Mapping, Sequence
from contextvars import ContextVar
from http import HTTPStatus
from typing import Any, NamedTuple

from inspect_ai import model as inspect
from inspect_ai.tool import ToolChoice, ToolInfo
from inspect_ai.util import LimitExceededError

from runner.players.llm.failures import NoAnswer, is_retryable
from runner.players.llm.replies import Answer, error_outcome, read_reply
from runner.players.llm.usage import Usage, read_usage
from runner.players.llm.values import Json, as_object, decoded
from runner.players.player import Api, ModelSpec
from shared_scoring.transcript.schema import Served

_API_PATH = re.compile(r"/(chat/completions|(?P<responses>responses)(/[^/]+)?)$")  # a background response has an id


class Reply(NamedTuple):
    """What one request through Inspect came to."""

    outcome: Answer | NoAnswer
    usage: Usage
    output: inspect.ModelOutput | None = None  # for Inspect's log
    was_retried: bool = False  # a failure that Inspect has sent again as often as it may
    request: Json | None = None  # as it went to an OpenAI-compatible server
    headers: Mapping[str, str] = {}


class _Response(NamedTuple):
    outcome: Answer | NoAnswer
    usage: object
    status: int
    headers: Mapping[str, str]
    request: Json | None = None


# It holds the response to this task's latest request, if one came. Samples share a model's HTTP client.
_latest: ContextVar[list[_Response] | None] = ContextVar("latest_response", default=None)


async def generate(
    model: inspect.Model,
    spec: ModelSpec,
    messages: list[inspect.ChatMessage],
    tools: Sequence[ToolInfo],
    choice: ToolChoice,
) -> Reply:
    """Send a request. An error that is no reply of the provider's, such as one of Inspect's limits, is raised."""
    _listen(model.api)
    responses: list[_Response] = []
    output, was_retried = None, False
    token = _latest.set(responses)
    try:
        output = await model.generate(messages, tools, choice)
    except LimitExceededError:
        raise
    except Exception as error:
        responses += _in_stream(error) if not responses else ()
        if not responses or (_is_inspects_own(error) and _is_ordinary(responses[-1].outcome)):
            raise
        was_retried = responses[-1].status >= HTTPStatus.BAD_REQUEST
    finally:
        _latest.reset(token)
    counted = _usage(output.usage if output else None)
    if not responses:
        assert output
        return Reply(_outcome(output), counted, output)
    response = responses[-1]
    usage = read_usage(response.usage, spec, response.headers)
    return Reply(
        response.outcome, counted._replace(**_known(usage)), output, was_retried, response.request, response.headers
    )


def _listen(api: inspect.ModelAPI) -> None:
    """Hook the HTTP client inside a provider's SDK. Inspect may have replaced it since the last request."""
    hooks = getattr(getattr(getattr(api, "client", None), "_client", None), "event_hooks", None)
    if hooks is not None and _on_response not in hooks["response"]:
        hooks["request"].append(_on_request)
        hooks["response"].append(_on_response)


async def _on_request(request: object) -> None:
    if responses := _latest.get():
        responses.clear()


async def _on_response(response: Any) -> None:
    """Read a response, and make it a bad request if it must not be sent again, since nobody retries those."""
    responses, path = _latest.get(), _API_PATH.search(response.request.url.path)
    if responses is None or not path or "text/event-stream" in response.headers.get("content-type", ""):
        return
    api: Api = "responses" if path["responses"] else "chat"
    outcome, usage = read_reply(response.status_code, await response.aread(), api)
    request = as_object(decoded((await response.request.aread()).decode()))
    responses.append(_Response(outcome, usage, response.status_code, response.headers, request))
    is_final = outcome.rejected if isinstance(outcome, Answer) else not outcome.retryable
    if is_final and is_retryable(response.status_code) and not response.is_redirect:
        response.status_code = HTTPStatus.BAD_REQUEST.value


def _in_stream(error: BaseException) -> list[_Response]:
    """Read the provider's error from an SDK's exception, for a stream or another protocol."""
    if isinstance(body := getattr(error, "body", None), dict):
        status = getattr(error, "status_code", HTTPStatus.OK)
        return [_Response(error_outcome(status, as_object(body.get("error")) or body), None, status, {})]
    return _in_stream(error.__cause__) if error.__cause__ else []


def _is_inspects_own(error: Exception) -> bool:
    """Say whether Inspect meant to raise this, as for `--fail-on-refusal`, and did not trip over a reply's shape."""
    return type(error).__module__.startswith("inspect_ai.")


def _is_ordinary(outcome: Answer | NoAnswer) -> bool:
    return isinstance(outcome, Answer) and not outcome.rejected


def _known(usage: Usage) -> dict[str, Any]:
    return {name: figure for name, figure in usage._asdict().items() if figure is not None}


def _outcome(output: inspect.ModelOutput) -> Answer | NoAnswer:
    """Convert Inspect's output. One that ends in a refusal and used no tokens is a provider's error in disguise."""
    if not output.choices:
        return Answer(unfinished=True)
    message, reason = output.message, output.stop_reason
    if not (output.usage and output.usage.total_tokens) and not message.tool_calls:
        if reason == "model_length":
            return NoAnswer("the request is too long", False, detail=message.text, kind="context")
        if reason == "content_filter":
            return NoAnswer("the request was refused", False, code=reason, detail=message.text)
        if output.error:
            return NoAnswer("the reply is an error", False, detail=output.error)
    thoughts = (
        part.summary if part.redacted else part.reasoning or part.summary
        for part in message.content
        if isinstance(part, inspect.ContentReasoning)
    )
    return Answer(
        content=message.text,
        reasoning="\n".join(filter(None, thoughts)),
        # Inspect gives empty arguments for those that it could not read, and they might make a legal move.
        calls=tuple(
            {"name": call.function, "arguments": call.parse_error or call.arguments}
            for call in message.tool_calls or ()
        ),
        finish_reason=reason,
        served=Served(model=output.model) if output.model else None,
    )


def _usage(usage: inspect.ModelUsage | None) -> Usage:
    """Convert Inspect's usage, which counts cached tokens apart from the other input."""
    if usage is None:
        return Usage()
    tokens_in = usage.input_tokens + (usage.input_tokens_cache_read or 0) + (usage.input_tokens_cache_write or 0)
    tokens_out = max(usage.output_tokens, usage.total_tokens - tokens_in)
    return Usage(tokens_in, tokens_out, usage.total_cost, usage.input_tokens_cache_read, usage.reasoning_tokens)
