"""Decoding a transcript quickly: most of a state repeats the last, and such a part is decoded once and shared."""

from collections.abc import Callable
from typing import Annotated, Any, get_type_hints

import msgspec
from msgspec import Meta, Raw
from msgspec.structs import asdict

from shared_scoring.memo import Memo
from shared_scoring.transcript import MAX_MOVES, Card, Cards, Move, State, Transcript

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
_card = Memo[bytes, Card](msgspec.json.Decoder(Card).decode).__getitem__


def _cards(row: Raw) -> Cards:
    """The same few cards recur in every hand of every game."""
    return tuple(map(_card, map(bytes, _split(row)))) if len(row) <= _USUAL_ROW_BYTES else _row(row)


_TYPES = get_type_hints(State, include_extras=True)
_PARTS: dict[str, Callable[[Raw], Any]] = {
    name: _cards if _TYPES[name] == Cards else msgspec.json.Decoder(_TYPES[name]).decode
    for name in _RawState.__annotations__
}


def decode_sharing(body: bytes) -> Transcript:
    """The value, or the error, that a plain decoder gives."""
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
