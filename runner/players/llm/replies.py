"""Telling a model's answer from a provider's failure, whatever the HTTP status says.

The two are different types, so that an error's text can never be read as a move:
https://github.com/HiThink-Research/GAGE/issues/127
"""

from http import HTTPStatus

from msgspec import Struct
from msgspec.structs import replace

from runner.players.llm.usage import read_served
from runner.players.llm.values import Json, as_list, as_object, as_text, decoded
from shared_scoring.transcript import Served

# Groq reports a model's malformed answer as an error: https://github.com/groq/groq-typescript/issues/103
_MODEL_MISTAKES = ("tool_use_failed", "json_validate_failed", "output_parse_failed")
_LASTING = ("insufficient_quota", "billing_hard_limit_reached", "invalid_api_key", "authentication_error")
_REQUEST_AT_FAULT = ("invalid_request_error", "invalid_request_body", "unsupported_parameter", "unsupported_value")


class NoAnswer(Struct, frozen=True):
    text: str  # not yet scrubbed
    passing: bool  # the same request may succeed later
    status: int | None = None
    param: str = ""  # the part of the request that the provider blames


class Answer(Struct, frozen=True, kw_only=True):
    content: str = ""
    reasoning: str = ""
    calls: tuple[Json, ...] = ()  # each with `name` and `arguments`, as they came
    finish_reason: str | None = None
    rejected: bool = False  # the provider itself found it malformed
    unfinished: bool = False  # the provider gave no reason for its end, as when its upstream breaks off
    served: Served | None = None


def read_reply(status: int, content: bytes) -> tuple[Answer | NoAnswer, object]:
    """The outcome, and the `usage` that came with it."""
    if 300 <= status < 400:
        text = f"HTTP {status}: a redirect, which is never followed; correct the base URL"
        return NoAnswer(text, False, status), None
    document = decoded(content.decode("utf-8-sig", "replace"))
    if isinstance(document, list) and document:  # Gemini wraps its errors so
        document = document[0]
    if not isinstance(document, dict):
        return _unreadable(status, content), None
    outcome = _outcome(status, document)
    if isinstance(outcome, Answer):
        outcome = replace(outcome, served=read_served(document))
    return outcome, document.get("usage")


def _outcome(status: int, body: Json) -> Answer | NoAnswer:
    choice = as_object(next(iter(as_list(body.get("choices"))), None))
    # OpenRouter puts errors in a 200, even inside the choice: https://github.com/open-jarvis/OpenJarvis/issues/970
    if error := body.get("error") or choice.get("error"):
        return _error(status, error if isinstance(error, dict) else {"message": str(error)})
    if status >= 400 or body.get("object") == "error":
        return _error(status, body)
    message = choice.get("message")
    if not isinstance(message, dict):  # https://github.com/langchain-ai/langchain/pull/35236
        return NoAnswer(f"the reply holds no answer; its keys are: {', '.join(body) or 'none'}", passing=True)
    finish_reason = as_text(choice.get("finish_reason")) or None
    if finish_reason in ("error", "abort", "insufficient_system_resource"):
        return NoAnswer(f"the answer was broken off ({finish_reason})", passing=True)
    calls = [as_object(call).get("function") for call in as_list(message.get("tool_calls"))]
    return Answer(
        content=_content(message.get("content")) or as_text(message.get("refusal")),
        reasoning=_reasoning(message),
        calls=tuple(filter(None, map(as_object, calls or [message.get("function_call")]))),
        finish_reason=finish_reason,
        unfinished=choice.get("finish_reason", "") is None,
    )


def _error(status: int, error: Json) -> Answer | NoAnswer:
    raw = as_object(error.get("metadata")).get("raw")  # OpenRouter's copy of its upstream's error
    upstream = as_object(decoded(raw) if isinstance(raw, str) else raw)
    upstream = as_object(upstream.get("error")) or upstream
    for source in (error, upstream):
        if source.get("code") in _MODEL_MISTAKES:
            return Answer(content=as_text(source.get("failed_generation")), finish_reason=source["code"], rejected=True)
    kinds = (error.get("code"), error.get("type"))
    code = str(error.get("code"))
    if len(code) == 3 and code.isdecimal() and 400 <= int(code) < 600:
        status = int(code)
    elif status < 400 and any(kind in _REQUEST_AT_FAULT for kind in kinds):
        status = 400
    text = str(error.get("message") or error.get("detail") or _phrase(status))
    if (detail := as_text(upstream.get("message")) or as_text(raw)) and detail not in text:
        text += f" ({detail})"
    passing = _may_pass(status) and not any(kind in _LASTING for kind in kinds)
    param = as_text(error.get("param") or upstream.get("param"))
    return NoAnswer(f"error {status}: {text}" if status >= 400 else text, passing, status, param)


def _unreadable(status: int, content: bytes) -> NoAnswer:
    is_page = content.lstrip().startswith(b"<")
    if status >= 400:
        text = "" if is_page else content.decode(errors="replace").strip()
        return NoAnswer(f"error {status}: {text or _phrase(status)}", _may_pass(status), status)
    if is_page:
        return NoAnswer("the reply is a web page; the base URL of an API usually ends in /v1", passing=True)
    return NoAnswer("the reply is blank, cut short or not JSON", passing=True)


def _may_pass(status: int) -> bool:
    return status < 400 or status in (408, 409, 425, 429) or status >= 500


def _phrase(status: int) -> str:
    return next((known.phrase for known in HTTPStatus if known == status >= 400), "an error without a message")


def _content(content: object) -> str:
    parts = map(as_object, as_list(content))
    return as_text(content) or "".join(as_text(part.get("text")) for part in parts if part.get("type") == "text")


def _reasoning(message: Json) -> str:
    details = map(as_object, as_list(message.get("reasoning_details")))
    return (
        as_text(message.get("reasoning_content"))
        or as_text(message.get("reasoning"))
        or "\n".join(filter(None, (as_text(part.get("text") or part.get("summary")) for part in details)))
    )
