"""Searching a text through its encodings, and tracing each find back to the bytes that held it.

Escapes are undone a layer at a time. The number of layers is bounded, so time is linear.
"""

import binascii
import re
import string
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from html.entities import html5
from itertools import accumulate
from typing import NamedTuple

Span = tuple[int, int]
Search = Callable[[bytes], Iterable[Span]]

_MOST_READINGS = 32
_ESCAPE_LAYERS = 8
_BASE64_LAYERS = 4
_SHORTEST = 6  # Fewer bytes of text than this come out of any words that are read as base64.

_PERCENT = rb"%[0-9A-Fa-f]{2}"
_ENTITY = rb"&(?:#[0-9]{1,10}|#[xX][0-9A-Fa-f]{1,8}|[A-Za-z][A-Za-z0-9]{1,31});"
_BACKSLASH = (
    rb"\\(?:u[dD][89abAB][0-9A-Fa-f]{2}\\u[dD][c-fC-F][0-9A-Fa-f]{2}|u(?![dD][89a-fA-F])[0-9A-Fa-f]{4}"
    rb"|U00[01][0-9A-Fa-f]{5}|x[0-9A-Fa-f]{2}|[bfnrt]|(?!" + _PERCENT + b"|" + _ENTITY + rb")[!-/:-@\[-`{-~])"
)
# A backslash that is uncovered too early pairs with the wrong neighbour, so these two are tried in every order.
_ESCAPES = (re.compile(b"(%s|%s)" % (_PERCENT, _ENTITY)), re.compile(b"(%s)" % _BACKSLASH))
_CONTROLS = {b"b": b"\b", b"f": b"\f", b"n": b"\n", b"r": b"\r", b"t": b"\t"}

_ALPHABET = (string.ascii_letters + string.digits + "+/-_").encode()
_NOT_BASE64 = bytes(byte for byte in range(256) if byte not in _ALPHABET)
_FROM_URL_SAFE = bytes.maketrans(b"-_", b"+/")
_BASE64 = re.compile(b"[%s]+" % re.escape(_ALPHABET))
_FORM_INDENT = re.compile(rb"\n\++")


class Reading(NamedTuple):
    """A text with some layers of escapes undone."""

    data: bytes
    source: int = 0  # the index of the reading that it was decoded from
    escape: re.Pattern[bytes] | None = None  # and what was undone there
    depth: int = 0


class DecodingSearch:
    """Runs a search on a text and on all that its escapes and base64 decode to.

    `search` looks in one layer. `sought` holds whatever bytes it may want besides printable ASCII.
    """

    def __init__(self, search: Search, sought: bytes) -> None:
        self._search = search
        readable = {*string.printable.encode(), *sought}
        self._readable = bytes(byte in readable for byte in range(256))

    def spans(self, data: bytes) -> list[Span]:
        """Return the places in `data` that hold a find, in order and none overlapping."""
        return _merged(self._find(data, _BASE64_LAYERS))

    def _find(self, data: bytes, depth: int) -> list[Span]:
        found = readings(data)
        spans: list[list[Span]] = [[] for _ in found]
        for index, (layer, source, escape, _) in reversed(list(enumerate(found))):
            spans[index] += self._search(layer)
            # In the first too, where a stray `%` or backslash has not yet eaten the start of what follows.
            if depth and (index == 0 or all(later.source != index for later in found)):
                spans[index] += self._in_base64(layer, depth - 1)
                if indent := min(_FORM_INDENT.findall(layer), default=b""):  # a form writes its spaces as `+`
                    spans[index] += self._in_base64(layer.replace(indent, b" " * len(indent)), depth - 1)
            if escape and spans[index]:
                spans[source] += _before_unescaping(found[source].data, escape, _merged(spans[index]))
        return spans[0]

    def _in_base64(self, data: bytes, depth: int) -> Iterator[Span]:
        """Search the data as base64 from each of four starts. Other characters are dropped, which undoes wrapping."""
        digits = data.translate(_FROM_URL_SAFE, _NOT_BASE64)
        if len(digits) * 3 < _SHORTEST * 4:
            return
        source = None
        for shift in range(4):
            decoded = binascii.a2b_base64(digits[shift:] + b"A" * ((shift - len(digits)) % 4))
            if not (runs := list(_runs(decoded.translate(self._readable)))):
                continue
            spans = self._find(b"\0".join(decoded[start:end] for start, end in runs), depth)
            for start, end in map(_Joined(runs, gap=1).origin, _merged(spans)) if spans else ():
                source = source or _Joined([found.span() for found in _BASE64.finditer(data)], gap=0)
                first, last = source.origin((shift + start * 4 // 3, min(shift - (-end * 4 // 3), len(digits))))
                padding = b"=" * (-end % 3)
                yield first, last + (len(padding) if data.startswith(padding, last) else 0)


def readings(data: bytes) -> list[Reading]:
    """Return the data, and then what is left as layers of escapes are undone, the fewest first."""
    found = [Reading(data)]
    if b"%" in data or b"&" in data or b"\\" in data:
        for index, reading in enumerate(found):
            for escape in _ESCAPES:
                if reading.depth == _ESCAPE_LAYERS or len(found) == _MOST_READINGS:
                    return found
                parts = escape.split(reading.data)
                parts[1::2] = map(_meaning, parts[1::2])
                decoded = b"".join(parts)
                if all(decoded != known.data for known in found):
                    found.append(Reading(decoded, index, escape, reading.depth + 1))
    return found


@lru_cache(maxsize=4_096)
def _meaning(escape: bytes) -> bytes:
    if escape.startswith((b"%", b"\\x")):
        return bytes([int(escape[-2:], 16)])
    if escape.startswith(b"\\u"):
        return bytes.fromhex(escape.replace(b"\\u", b"").decode()).decode("utf-16-be").encode()
    if escape.startswith((b"\\U", b"&#")):
        digits = escape[2:].rstrip(b";").lower()
        point = int(digits.lstrip(b"x"), 16 if escape.startswith(b"\\") or digits.startswith(b"x") else 10)
        return chr(point).encode(errors="replace") if point <= 0x10FFFF else escape
    if escape.startswith(b"&"):
        return html5.get(escape[1:].decode(), "").encode() or escape
    return _CONTROLS.get(escape[1:], escape[1:])


def _before_unescaping(data: bytes, pattern: re.Pattern[bytes], spans: list[Span]) -> Iterator[Span]:
    """Yield where ordered spans of the next layer came from. An escape is taken whole."""
    escapes = pattern.finditer(data)
    escape, shift = next(escapes, None), 0

    def origin(index: int) -> Span:
        nonlocal escape, shift
        while escape and index + shift >= escape.start():
            size = len(_meaning(escape[0]))
            if index + shift < escape.start() + size:
                return escape.span()
            shift += len(escape[0]) - size
            escape = next(escapes, None)
        return index + shift, index + shift + 1

    for start, end in spans:
        yield origin(start)[0], origin(end - 1)[1]


class _Joined:
    """Parts of a text that were put end to end, `gap` bytes apart."""

    def __init__(self, parts: list[Span], gap: int) -> None:
        self._parts = parts
        self._starts = list(accumulate((end - start + gap for start, end in parts[:-1]), initial=0))

    def origin(self, span: Span) -> Span:
        return self._place(span[0]), self._place(span[1] - 1) + 1

    def _place(self, index: int) -> int:
        part = bisect_right(self._starts, index) - 1
        return self._parts[part][0] + index - self._starts[part]


def _runs(flags: bytes) -> Iterator[Span]:
    """Yield the long stretches of ones."""
    end, flags = 0, flags + b"\0"
    while (start := flags.find(b"\1" * _SHORTEST, end)) >= 0:
        yield start, (end := flags.index(0, start))


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged
