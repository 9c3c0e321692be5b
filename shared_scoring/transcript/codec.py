"""Decodes bytes to transcripts, and encodes them again.

Most of a state repeats the last, so such a part is decoded once and shared.
"""

import codecs
import json
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Annotated, Any, get_type_hints

import msgspec
from msgspec import Meta, Raw
from msgspec.structs import asdict

from shared_scoring.transcript.limits import MAX_BODY_BYTES as MAX_BODY_BYTES
from shared_scoring.transcript.limits import broken_limit
from shared_scoring.transcript.schema import MAX_MOVES, Card, Cards, Move, State, Transcript

_NULL = Raw(b"null")
_USUAL_ROW_BYTES = 4096  # which bounds the cache, and holds fewer cards than a row's limit


class _RawState(State, frozen=True, kw_only=True):
    blind: Raw = _NULL  # type: ignore[assignment]
    blinds: Raw = _NULL  # type: ignore[assignment]
    shop: Raw = _NULL  # type: ignore[assignment]
    hand_cards: Raw  # type: ignore[assignment]
    jokers: Raw  # type: ignore[assignment]
    consumables: Raw  # type: ignore[assignment]
    poker_hands: Raw  # type: ignore[assignment]


class _RawMove(Move, frozen=True, kw_only=True):
    state: _RawState


class _RawTranscript(Transcript, frozen=True, kw_only=True):
    moves: Annotated[tuple[_RawMove, ...], Meta(max_length=MAX_MOVES)]


_whole = msgspec.json.Decoder(Transcript).decode
_outline = msgspec.json.Decoder(_RawTranscript).decode
_row = msgspec.json.Decoder(Cards).decode
_split = msgspec.json.Decoder(list[Raw]).decode
_card = lru_cache(maxsize=8192)(msgspec.json.Decoder(Card).decode)


def _cards(row: Raw) -> Cards:
    """Decode a row of cards through a cache, since the same few recur in every hand of every game."""
    return tuple(map(_card, map(bytes, _split(row)))) if len(row) <= _USUAL_ROW_BYTES else _row(row)


_TYPES = get_type_hints(State, include_extras=True)
_PARTS: dict[str, Callable[[Raw], Any]] = {
    name: _cards if _TYPES[name] == Cards else msgspec.json.Decoder(_TYPES[name]).decode
    for name in _RawState.__annotations__
}


def decode_sharing(body: bytes) -> Transcript:
    """Decode a transcript, sharing the parts that repeat. The value, or the error, is a plain decoder's."""
    try:
        outline = _outline(body)
        states = [asdict(move.state) for move in outline.moves]
        for name, decode in _PARTS.items():
            last = part = None
            for state in states:
                if (raw := state[name]) != last:
                    last, part = raw, decode(raw)
                state[name] = part
    except msgspec.MsgspecError:
        return _whole(body)  # whose error says where in the document the fault is
    moves = [asdict(move) for move in outline.moves]
    for move, state in zip(moves, states, strict=True):
        move["state"] = State(**state)
    fields = asdict(outline)
    fields["moves"] = tuple([Move(**move) for move in moves])
    return Transcript(**fields)


_ENCODER = msgspec.json.Encoder()

_HIGH, _LOW = rb"[89abAB][0-9a-fA-F]{2}", rb"[c-fC-F][0-9a-fA-F]{2}"
_LONE_HALF = re.compile(rb"\\u[dD](?:%s(?!\\u[dD]%s)|(?<!\\u[dD]%s\\u[dD])%s)" % (_HIGH, _LOW, _HIGH, _LOW))
_HIGH_HALF = re.compile(rb"\\u[dD]%s" % _HIGH)
_ESCAPE_BYTES = 6
_STEP = 2**16
# How release 0.5.0 wrote `finalStateDerived`.
_DERIVED_IN_0_5_0 = "imported from Evalatro, final state derived"


class MalformedTranscript(ValueError):
    """The bytes are not a transcript. The message names the cause."""


def readable_json(body: bytes) -> bytes:
    """Return the same document as plain UTF-8, with U+FFFD for each half of a surrogate pair that stands alone.

    Models emit such halves, and JavaScript makes them when it cuts a string, so they must not cost a run. It goes in
    steps, between which other threads run, and holds only its result and the pieces of it.
    """
    encoding = json.detect_encoding(body)
    if encoding == "utf-8" and body.isascii() and not _may_hold_half(body):
        return body
    decoder = codecs.getincrementaldecoder(encoding)("replace")
    pieces: list[bytes] = []
    rest = b""
    for start in range(0, len(body), _STEP):
        last = start + _STEP >= len(body)
        # Neither this byte nor 0xFE can be in UTF-8. With escaped backslashes out of the way, no match needs a call.
        text = (rest + decoder.decode(body[start : start + _STEP], last).encode()).replace(b"\\\\", b"\xff")
        cut = len(text) if last else _safe_cut(text)
        text, rest = text[:cut], text[cut:]
        if _may_hold_half(text):
            text = _LONE_HALF.sub(b"\xfe", text).replace(b"\xfe", rb"\ufffd")
        pieces.append(text.replace(b"\xff", b"\\\\"))
    return b"".join(pieces)


def _may_hold_half(text: bytes) -> bool:
    return b"\\ud" in text or b"\\uD" in text


def _safe_cut(text: bytes) -> int:
    """Find a place near the end that is inside neither an escape nor a pair."""
    cut = text.rfind(b"\\", -_ESCAPE_BYTES)
    if cut < 0:
        return len(text)
    return cut - _ESCAPE_BYTES if cut >= _ESCAPE_BYTES and _HIGH_HALF.match(text, cut - _ESCAPE_BYTES) else cut


def decode_transcript(body: bytes) -> Transcript:
    """Parse a submission that keeps to the limits, or raise MalformedTranscript."""
    if not json.detect_encoding(body).startswith("utf-8"):
        body = readable_json(body)
    if limit := broken_limit(body):
        raise MalformedTranscript(f"not a transcript: {limit}")
    return parse_transcript(body)


def parse_transcript(body: bytes) -> Transcript:
    """Parse a transcript without the limits on shape, for bytes that were accepted once."""
    try:
        try:
            transcript = decode_sharing(body)
        except msgspec.ValidationError:
            raise
        except (msgspec.DecodeError, UnicodeError):
            transcript = decode_sharing(readable_json(body))
    except msgspec.ValidationError as error:
        raise MalformedTranscript(f"not a transcript: {printable(str(error))[:300]}") from None
    except msgspec.DecodeError as error:
        raise MalformedTranscript(f"not JSON: {error}" if body.strip() else "not JSON: it is empty") from None
    except RecursionError:
        raise MalformedTranscript("not a transcript: its JSON is nested too deeply") from None
    if transcript.eval_version == _DERIVED_IN_0_5_0:
        return msgspec.structs.replace(transcript, final_state_derived=True)
    return transcript


def encode_transcript(transcript: Transcript) -> bytes:
    return _ENCODER.encode(transcript)


def printable(text: str) -> str:
    """Replace control characters with U+FFFD, so that a stranger's short text is safe to store and to print."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", "\ufffd", text)
