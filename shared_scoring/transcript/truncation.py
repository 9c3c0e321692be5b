"""Making a game fit a board's limits, by cutting what no verdict reads. Sizes are bytes of JSON, escapes included."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from shared_scoring.actions import ACTIONS, BadAction, parse_act
from shared_scoring.protocol.hosted import MoveBody
from shared_scoring.text.formatting import counted
from shared_scoring.transcript.limits import MAX_BODY_BYTES, broken_limit
from shared_scoring.transcript.schema import MAX_CARDS, Move, Transcript

SHORTENED = "shortened"  # true in the diagnostic of a move that has lost something

_CUT = "…"
_MARK_BYTES = len(f',"diagnostic":{{"{SHORTENED}":true}}')
_SHORTEST = 200  # leaves a refusal its code, which the checks read
# Each of these is small enough for every move of the longest game to hold it.
_MOST_PARTS = 40
_LARGEST_MALFORMED = 2_000

AnyMove = TypeVar("AnyMove", Move, MoveBody)


def fits(body: bytes, most: int = MAX_BODY_BYTES) -> bool:
    """Packed, JSON of this size is always smaller, so it passes that limit too."""
    return len(body) <= most and not broken_limit(body)


def fitted(transcript: Transcript, most: int = MAX_BODY_BYTES) -> tuple[Transcript, bytes]:
    """The transcript as a board takes it, and its bytes. One that fits is not changed, and nor is any state."""
    for form in _ever_shorter(transcript, most - most // 16):  # a board's redaction can lengthen a text
        if fits(body := msgspec.json.encode(form), most):
            break
    return form, body


def shortening_notice(transcript: Transcript) -> str | None:
    if moves := sum(map(is_shortened, transcript.moves)):
        return f"reasoning or other text of {counted(moves, 'move')} is shortened to fit a board; the score is the same"
    return None


def is_shortened(move: Move) -> bool:
    return (move.diagnostic or {}).get(SHORTENED) is True


def marked(diagnostic: dict[str, Any] | None) -> dict[str, Any]:
    return (diagnostic or {}) | {SHORTENED: True}


def shortened_move(move: AnyMove, most: int, parts: int | None = None) -> AnyMove:
    """With each of its texts, its unread arguments and its diagnostic within `most` bytes, and `parts` values."""
    cut = {name: _within(value, most, parts) for name, value in _spare(move).items()}
    if isinstance(move.args, dict):
        kept = _hashed_args(move.tool, move.args) | cut["args"]
        cut["args"] = {name: kept[name] for name in move.args if name in kept}
    if all(value == getattr(move, name) for name, value in cut.items()):
        return move
    return replace(move, **cut | {"diagnostic": marked(cut["diagnostic"])})


def bounded_args(tool: str, args: Any) -> Any:
    """The run hash reads all of a malformed move's arguments, so large ones are cut before the move is made.

    It stays malformed, and keeps its notes.
    """
    if _is_action(tool, args):
        return args
    if not isinstance(args, dict):
        return _within(args, _LARGEST_MALFORMED, _MOST_PARTS)
    if _is_within(_hashed_args(tool, args), _LARGEST_MALFORMED, _MOST_PARTS):
        return args
    read = {name: args[name] for name in _read_names(tool) if name in args}
    kept = {name: value if _is_within(value, _SHORTEST, _MOST_PARTS) else _CUT for name, value in read.items()}
    return kept | ({"notes": args["notes"]} if "notes" in args else {})


def _ever_shorter(transcript: Transcript, room: int) -> Iterator[Transcript]:
    """Only the last form can have another run hash, and no game that this release began needs it."""
    yield transcript
    yield _levelled(transcript, room)
    yield _levelled(replace(transcript, moves=tuple(map(_with_short_request, transcript.moves))), room)


def _levelled(transcript: Transcript, room: int) -> Transcript:
    """The longest texts are cut first, all to one size."""
    moves, record = transcript.moves, transcript.run_record
    if broken_limit(msgspec.json.encode(transcript)):
        moves = tuple(shortened_move(move, MAX_BODY_BYTES, _MOST_PARTS) for move in moves)
    transcript = replace(
        transcript, moves=moves, run_record=replace(record, error=_within(record.error, _LARGEST_MALFORMED))
    )
    sizes = sorted(_size(value) for move in moves for value in _spare(move).values())
    room -= _size(transcript) - sum(sizes) + _MARK_BYTES * len(moves)
    for place, size in enumerate(sizes):
        if size > (share := room // (len(sizes) - place)):
            return replace(transcript, moves=tuple(shortened_move(move, max(share, _SHORTEST)) for move in moves))
        room -= size
    return transcript


def _with_short_request(move: Move) -> Move:
    tool, args = _within(move.tool, _SHORTEST), bounded_args(move.tool, move.args)
    if move.refused and isinstance(args, dict):
        args = {name: value[: MAX_CARDS + 1] if isinstance(value, list) else value for name, value in args.items()}
    same = (tool, args) == (move.tool, move.args)
    return move if same else replace(move, tool=tool, args=args, diagnostic=marked(move.diagnostic))


def _spare(move: Move | MoveBody) -> dict[str, Any]:
    """What may be cut, by field."""
    names = ("reasoning", "finish_reason", "diagnostic", "illegal" if isinstance(move, Move) else "problem")
    spare = {name: getattr(move, name) for name in names}
    if isinstance(move.args, dict):
        hashed = _hashed_args(move.tool, move.args)
        spare["args"] = {name: value for name, value in move.args.items() if name not in hashed}
    elif _is_action(move.tool, move.args):
        spare["args"] = move.args
    return spare


def _hashed_args(tool: str, args: dict[str, Any]) -> dict[str, Any]:
    if _is_action(tool, args):
        return {name: args[name] for name in _read_names(tool) if name in args}
    return {name: value for name, value in args.items() if name != "notes"}


def _read_names(tool: str) -> list[str]:
    return [argument.name for argument in ACTIONS[tool].arguments] if tool in ACTIONS else []


def _is_action(tool: str, args: Any) -> bool:
    try:
        parse_act(tool, args)
    except BadAction:
        return False
    return True


def _within(value: Any, most: int, parts: int | None = None) -> Any:
    """An object keeps its smallest members, which are its marks and figures."""
    if _is_within(value, most, parts):
        return value
    if isinstance(value, str):
        return _start_of(value, most)
    if not isinstance(value, dict):
        return _CUT
    kept: dict[str, Any] = {}
    for name, member in sorted(value.items(), key=_size)[:_MOST_PARTS]:
        room = most - _size(kept | {name: 0})
        short = _within(member, room, parts) if isinstance(member, str) and room >= _SHORTEST // 4 else member
        if _is_within(kept | {name: short}, most, parts):
            kept[name] = short
    return kept


def _is_within(value: Any, most: int, parts: int | None) -> bool:
    return _size(value) <= most and (parts is None or _has_few_parts(value, parts))


def _has_few_parts(value: Any, most: int) -> bool:
    found = [value]
    for part in found:
        if isinstance(part, dict | list | tuple):
            found += part.values() if isinstance(part, dict) else part
        if len(found) > most:
            return False
    return True


def _start_of(text: str, most: int) -> str:
    """The cut falls within no character and no escape."""
    start = msgspec.json.encode(text[:most])[: most - _size(_CUT) + 1]
    while True:
        with suppress(msgspec.DecodeError, UnicodeError):
            return msgspec.json.decode(start + b'"', type=str) + _CUT
        start = start[:-1]


def _size(value: Any) -> int:
    return len(msgspec.json.encode(value))
