"""How large a transcript may be, for the board and `runner verify` alike. `schema` has the limits of its fields."""

import re
from itertools import accumulate
from typing import TypeVar

# Far above any real game: 5,000 moves with 8 KB of state each, or 1,500 that also hold 32 KB of reasoning.
MAX_BODY_BYTES = 64 * 2**20
MAX_WINDOW_LOG = 26
MAX_FRAMES = 10_000

MAX_DEPTH = 200  # the runner cuts a model's arguments off at half of this
# Decoded, `{},` takes over twenty times its size, so the size of the text alone does not bound memory.
MAX_CONTAINERS = 1_000_000
MAX_VALUES = 5_000_000

MAX_MOVE_USAGE = 10**11  # tokens or dollars, so that a game's sum is a number that JSON holds

_MAX_RUN_USAGE = 10**15
_STEP = 2**20
_MISLEADING_ESCAPE = re.compile(rb'\\[\\"]')
_OPEN, _CLOSE = b"\x01", b"\xff"  # as signed bytes, the change in depth
_AS_STEPS = bytes.maketrans(b"[{]}", 2 * _OPEN + 2 * _CLOSE)
_ALL_BUT_BRACKETS = bytes(set(range(256)) - set(b'"[]{}'))
_ALL_BUT_PUNCTUATION = _ALL_BUT_BRACKETS.replace(b",", b"")

Amount = TypeVar("Amount", int, float)


def broken_limit(json: bytes) -> str | None:
    """Name the limit on shape that this UTF-8 passes, if any. Nothing is parsed, so no parser meets such a text."""
    # A short text cannot hold too many values, and is much quicker without its commas.
    marks = _outside_strings(json, _ALL_BUT_PUNCTUATION if len(json) > MAX_VALUES else _ALL_BUT_BRACKETS)
    steps, containers = marks.replace(b",", b""), marks.count(_OPEN)
    if _is_too_deep(steps[: 2 * MAX_CONTAINERS]):
        return f"its JSON is nested too deeply: over {MAX_DEPTH} levels"
    if containers > MAX_CONTAINERS:
        return f"its JSON holds over {MAX_CONTAINERS:,} objects and lists"
    if marks.count(b",") + containers > MAX_VALUES:
        return f"its JSON holds over {MAX_VALUES:,} values"
    return None


def _is_too_deep(steps: bytes) -> bool:
    """Tell whether the nesting passes `MAX_DEPTH`.

    Most containers hold no other. Taking those out costs at most one level, and leaves far less to add up.
    """
    return _depth(steps.replace(_OPEN + _CLOSE, b"")) >= MAX_DEPTH and _depth(steps) > MAX_DEPTH


def _depth(steps: bytes) -> int:
    return max(accumulate(memoryview(steps).cast("b")), default=0)


def _outside_strings(json: bytes, dropped: bytes) -> bytes:
    found: list[bytes] = []
    inside, escape = 0, b""
    for start in range(0, len(json), _STEP):
        text, escape = escape + json[start : start + _STEP], b""
        if b"\\" in text:
            if _MISLEADING_ESCAPE.search(text):  # several times quicker than a `replace` that finds nothing
                text = text.replace(b"\\\\", b"").replace(b'\\"', b"")
            escape = b"\\" if text.endswith(b"\\") else b""
        # Dropping two quotes that touch leaves every other mark on its own side, and far fewer parts.
        parts = text.translate(_AS_STEPS, dropped).replace(b'""', b"").split(b'"')
        found.append(b"".join(parts[inside::2]))
        inside = (inside + len(parts) - 1) % 2
    return b"".join(found)


def plausible_usage(usage: Amount | None, most: int = _MAX_RUN_USAGE) -> Amount | None:
    """Return a client's usage figure, or None if it is absurd and could overflow the whole board's sums."""
    return usage if usage is not None and 0 <= usage <= most else None
