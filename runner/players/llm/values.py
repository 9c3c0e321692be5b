"""Read JSON that may hold anything, and make it safe to keep."""

import json
import math
from collections.abc import Callable
from typing import Any

Json = dict[str, Any]
Scrub = Callable[[str], str]

_DEEPEST = 8
_MOST_ITEMS = 100
_LONGEST = 4_000
_MARGIN = 2**15  # longer than any spelling of a secret


def decoded(text: str | bytes) -> Any:
    """Decode JSON, or return None. Models often leave raw line breaks in strings, so those pass."""
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return None


def as_object(value: object) -> Json:
    """Return the value if it is an object, or else an empty one."""
    return value if isinstance(value, dict) else {}


def as_list(value: object) -> list[Any]:
    """Return the value if it is a list, or else an empty one."""
    return value if isinstance(value, list) else []


def as_text(value: object) -> str:
    """Return the value if it is a string, or else an empty one."""
    return value if isinstance(value, str) else ""


def kept_text(text: str, scrub: Scrub, limit: int = _LONGEST) -> str:
    """Return text within `limit`, without secrets, NUL or halves of surrogate pairs.

    It is cut last, since half a secret would not be found: https://github.com/UKGovernmentBEIS/inspect_ai/pull/2316,
    https://github.com/BerriAI/litellm/pull/29515
    """
    if not text.isascii():
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    text = _scrubbed_start(text.replace("\0", "\ufffd"), scrub, limit)
    return text if len(text) <= limit else text[: limit - 1] + "…"


def _scrubbed_start(text: str, scrub: Scrub, limit: int) -> str:
    """Scrub enough of a text to fill the limit. The rest is not read, since a MiB of escapes takes seconds."""
    end = limit + 2 * _MARGIN
    while len(start := scrub(text[:end])) < limit + _MARGIN and end < len(text):
        end *= 4
    return start


def kept(value: Any, scrub: Scrub, depth: int = _DEEPEST) -> Any:
    """Return a scrubbed value that every JSON reader and PostgreSQL will take. What is left out is far beyond any valid
    move.
    """
    if value is None or (isinstance(value, int) and abs(value) <= 2**53):
        return value
    if isinstance(value, str):
        return kept_text(value, scrub)
    if isinstance(value, dict | list | tuple) and depth == 0:
        return "…"
    if isinstance(value, dict):
        items = list(value.items())[:_MOST_ITEMS]
        return {kept_text(key, scrub): kept(item, scrub, depth - 1) for key, item in items}
    if isinstance(value, list | tuple):
        return [kept(item, scrub, depth - 1) for item in value[:_MOST_ITEMS]]
    if isinstance(value, int) or (isinstance(value, float) and not math.isfinite(value)):
        return kept_text(str(value), scrub)
    return value
