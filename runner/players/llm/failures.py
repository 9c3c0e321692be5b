"""Work out what a provider's failure means. Its status and fields decide first, and its wording last."""

import re
from http import HTTPStatus
from typing import Literal

from msgspec import Struct

from runner.players.llm.values import Json, as_list, as_object, as_text, decoded

BAD_REQUEST = (400, 404, 422)

_PERMANENT = ("insufficient_quota", "billing_hard_limit_reached", "invalid_api_key", "authentication_error")
_REQUEST_AT_FAULT = (
    "invalid_request_error",
    "invalid_request_body",
    "invalid_prompt",
    "unsupported_parameter",
    "unsupported_value",
)
_CONTEXT_CODES = ("context_length_exceeded", "exceed_context_size_error")
_CONTEXT_WORDS = re.compile(r"context[ _](length|size|window|limit)|max_model_len|prompt is too long", re.IGNORECASE)
_TOO_MANY_TOKENS = re.compile(r"request too large|(fewer|reduce|lower)\W.{0,40}max_\w*tokens", re.IGNORECASE)
_CREDIT_IS_HELD = "in_flight_budget_exhausted"  # by OpenRouter, until other requests end
_CODE = re.compile(r"[a-z][a-z_.]{0,39}|[A-Z][A-Z_]{0,39}")  # too plain to be an address, an id or a key


class NoAnswer(Struct, frozen=True):
    """A request that brought no answer, through no fault of the model's."""

    summary: str  # our own
    retryable: bool  # the same request may succeed later
    status: int | None = None
    param: str = ""  # the part of the request that the provider blames
    code: str = ""
    detail: str = ""  # the provider's words, not yet scrubbed. They may name an account, so no transcript has them.
    # `costly` was probably billed, and `context` is a request that the model has no room for.
    # `tokens` is a request for more tokens than the account may have at once, which no wait mends.
    kind: Literal["costly", "context", "tokens"] | None = None

    @property
    def text(self) -> str:
        """Describe the failure to the user, with the provider's words not yet scrubbed."""
        return f"{self.summary}: {self.detail}" if self.detail else self.summary

    @property
    def public(self) -> str:
        """Describe the failure for a transcript, without the provider's words."""
        fields = (("code", self.code), ("param", self.param))
        return ", ".join([self.summary, *(f"{name} {value}" for name, value in fields if _CODE.fullmatch(value))])


def upstream_of(error: Json) -> Json:
    """Return OpenRouter's copy of its upstream's error, or an empty object."""
    raw = as_object(error.get("metadata")).get("raw")
    upstream = as_object(decoded(raw) if isinstance(raw, str) else raw)
    return as_object(upstream.get("error")) or upstream


def read_error(status: int, error: Json) -> NoAnswer:
    """Read a provider's error object. A status inside it outranks the response's."""
    upstream = upstream_of(error)
    fields = (source.get(name) for name in ("code", "status", "type") for source in (error, upstream))
    codes = [code for code in map(as_text, fields) if code and not code.isdecimal()]
    number = str(error.get("code"))
    if len(number) == 3 and number.isdecimal() and 400 <= int(number) < 600:
        status = int(number)
    elif status < 400 and any(code in _REQUEST_AT_FAULT for code in codes):
        status = 400
    detail = str(error.get("message") or error.get("detail") or _phrase(status))
    raw = as_text(upstream.get("message")) or as_text(as_object(error.get("metadata")).get("raw"))
    if raw and raw not in detail:
        detail += f" ({raw})"
    no_room = any(code in _CONTEXT_CODES for code in codes) or (
        status in (200, 400, 413, 422, 500)
        and not any(code.startswith("unsupported_") for code in codes)
        and bool(_CONTEXT_WORDS.search(detail))
    )
    is_held = as_object(error.get("metadata")).get("reason") == _CREDIT_IS_HELD
    too_many = not is_held and (status == 413 or (status in (402, 429) and bool(_TOO_MANY_TOKENS.search(detail))))
    return NoAnswer(
        f"error {status}" if status >= 400 else "the reply is an error",
        is_held or (is_retryable(status) and not (no_room or too_many or any(code in _PERMANENT for code in codes))),
        status,
        param=as_text(error.get("param") or upstream.get("param")) or _field_refused(error),
        code=next(iter(codes), ""),
        detail=detail,
        kind="context" if no_room else "tokens" if too_many else None,
    )


def read_unreadable(status: int, content: bytes) -> NoAnswer:
    """Describe a reply that is not a JSON object."""
    is_page = content.lstrip().startswith(b"<")
    if status >= 400:
        return read_error(status, {"message": "" if is_page else content.decode(errors="replace").strip()})
    if is_page:
        return NoAnswer("the reply is a web page; the base URL of an API usually ends in /v1", retryable=True)
    return NoAnswer("the reply is blank, cut short or not JSON", retryable=True)


def is_retryable(status: int) -> bool:
    """Say whether a request that failed with this status may succeed later."""
    return status < 400 or status in (408, 409, 425, 429) or status >= 500


def _field_refused(error: Json) -> str:
    """Return the field that a Pydantic error blames. Such servers, as Mistral's, give no `param`."""
    problems = as_list(error.get("detail") or as_object(error.get("message")).get("detail"))
    place = as_list(as_object(next(iter(problems), None)).get("loc"))
    return as_text(place[1]) if len(place) > 1 and place[0] == "body" else ""


def _phrase(status: int) -> str:
    return next((known.phrase for known in HTTPStatus if known == status >= 400), "it has no message")
