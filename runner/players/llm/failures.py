"""Work out what a provider's failure means. Its status and fields decide first, and its wording last."""

import re
from http import HTTPStatus
from typing import Literal

from msgspec import Struct

from runner.players.llm.quirks import Meaning, meanings
from runner.players.llm.values import Json, as_list, as_object, as_text, decoded

BAD_REQUEST = (400, 404, 422)

_SET_UP_FAULTS: tuple[Literal["no_tools", "context", "tokens"], ...] = ("no_tools", "context", "tokens")
_CODE = re.compile(r"[a-z][a-z_.]{0,39}|[A-Z][A-Z_]{0,39}")  # too plain to be an address, an id or a key


class NoAnswer(Struct, frozen=True):
    """A request that brought no answer, through no fault of the model's."""

    summary: str  # our own
    retryable: bool  # the same request may succeed later
    status: int | None = None
    param: str = ""  # the part of the request that the provider blames
    code: str = ""
    detail: str = ""  # the provider's words, not yet scrubbed. They may name an account, so no transcript has them.
    # `costly` was probably billed. The others are faults of the set-up, as `Meaning` explains them.
    kind: Literal["costly", "context", "tokens", "no_tools"] | None = None
    means: frozenset[Meaning] = frozenset()
    cure: str = ""  # what raises the context, where the server is known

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
    status, codes, detail = error_parts(status, error)
    means = meanings(status, codes, detail)
    if any(code.startswith("unsupported_") for code in codes):
        means.discard("context")  # a refused parameter's message may mention it
    if "passing" in means:
        means.discard("tokens")
    kind = next((kind for kind in _SET_UP_FAULTS if kind in means), None)
    return NoAnswer(
        f"error {status}" if status >= 400 else "the reply is an error",
        "passing" in means or (is_retryable(status) and not kind and "permanent" not in means),
        status,
        param=as_text(error.get("param") or upstream_of(error).get("param")) or _field_refused(error),
        code=next(iter(codes), ""),
        detail=detail,
        kind=kind,
        means=frozenset(means),
    )


def error_parts(status: int, error: Json) -> tuple[int, list[str], str]:
    """Return an error's real status, its codes and its message, with those of its upstream."""
    upstream, metadata = upstream_of(error), as_object(error.get("metadata"))
    fields = [source.get(name) for name in ("code", "status", "type") for source in (error, upstream)]
    codes = [code for code in map(as_text, [*fields, metadata.get("reason")]) if code and not code.isdecimal()]
    number = str(error.get("code"))
    if len(number) == 3 and number.isdecimal() and 400 <= int(number) < 600:
        status = int(number)
    elif status < 400 and "bad_request" in meanings(status, codes, ""):
        status = 400
    detail = str(error.get("message") or error.get("detail") or _phrase(status))
    raw = as_text(upstream.get("message")) or as_text(metadata.get("raw"))
    if raw and raw not in detail:
        detail += f" ({raw})"
    return status, codes, detail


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
