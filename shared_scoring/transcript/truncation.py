"""What is cut from a move or a transcript that is too large, and when. Sizes are bytes of JSON, escapes included.

| When                           | Function               | What it bounds                                          |
|--------------------------------|------------------------|---------------------------------------------------------|
| The runner records a decision  | `sanitize`             | the tool, the notes and malformed arguments             |
| The runner sends a hosted move | `within_request_limit` | the request                                             |
| A board records a hosted move  | `hosted_decision`      | each text, and all the moves of the game together       |
| A transcript is written        | `fitted`               | the whole transcript, by cutting what no verdict reads  |

No cut makes a malformed move well formed, and none touches a state.
"""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Protocol, TypeVar

import msgspec
from msgspec.structs import replace

from shared_scoring.actions import ACTIONS, NOTES_LIMIT, act_or_none, respelled
from shared_scoring.protocol.hosted import MAX_MOVE_BYTES, MoveBody
from shared_scoring.referee.turn import Decision
from shared_scoring.text.formatting import counted
from shared_scoring.transcript.limits import MAX_BODY_BYTES, MAX_MOVE_USAGE, broken_limit, plausible_usage
from shared_scoring.transcript.provider_info import reworded
from shared_scoring.transcript.schema import LONGEST_ID, MAX_CARDS, ModelSettings, Move, Transcript

TOOL_LIMIT = 60  # characters of a tool's name or a finish reason; Evalatro's server takes no more
# What a hosted game's moves may weigh, besides their states. After that only the moves themselves are kept.
GAME_ALLOWANCE = 24 * 2**20

_MARK = "shortened"  # true in the diagnostic of a move that has lost something
_MARK_BYTES = len(f',"diagnostic":{{"{_MARK}":true}}')
_CUT = "…"
_SHORTEST = 200  # leaves a refusal its code, which the checks read
# Each of these is small enough for every move of the longest game to hold it.
_MOST_PARTS = 40
_LARGEST_MALFORMED = 2_000
_LARGEST_BARE_ARGS = 400
# What a board keeps of one hosted move.
_LONGEST_PROBLEM = 1_000
_LONGEST_REASONING = 64_000
_HEAVIEST_VALUE = 2**17
_DEEPEST_VALUE = 110
_WEIGHT_OF_A_PART = 64  # A transcript's lists and values are limited too, and not only its bytes.

_TEXTS = ("tool", "args", "reasoning", "problem", "finish_reason")
_USAGE = ("tokens_in", "tokens_out", "cost_usd", "tokens_cached", "tokens_reasoning")

AnyMove = TypeVar("AnyMove", Move, MoveBody)
NewMove = TypeVar("NewMove", Decision, MoveBody)


class Scrubber(Protocol):
    """Takes secrets out of a text, or out of every text in a value."""

    def text(self, text: str) -> str: ...

    def value(self, value: Any) -> Any: ...


def sanitize(decision: Decision, scrubber: Scrubber) -> Decision:
    """Return a decision as the runner may keep it: respelled, with no secret, and within limits.

    Secrets go first, since a cut could leave a part of one that is no longer recognised.
    """
    fields = scrubber.value(msgspec.to_builtins(respelled_move(decision)))
    tool, args = _clipped(fields["tool"], fields.get("args"))
    fields |= {"tool": tool, "args": bounded_args(tool, args), "served": reworded(decision.served, scrubber.text)}
    if fields["args"] != args:
        fields["diagnostic"] = _marked(fields.get("diagnostic"))
    return Decision(**fields)


def respelled_move(move: NewMove) -> NewMove:
    """Return a new move with its arguments under their own names. An answer that holds no action stays as it is."""
    return move if move.problem else replace(move, args=respelled(move.tool, move.args))


def within_request_limit(body: MoveBody) -> MoveBody:
    """Cut a hosted move down to a request that a board will read. A refused one could never be got past."""
    if _size(body) <= MAX_MOVE_BYTES:
        return body
    return truncated_move(replace(body, args=bounded_args(body.tool, body.args)), MAX_MOVE_BYTES // 8)


def hosted_decision(body: MoveBody, dealt: ModelSettings | None, spent: int) -> Decision:
    """Return a hosted move as a board plays and records it. `spent` is the weight of the game's earlier moves.

    A game stays in the entry that it was dealt to, or a player could move its bad games to another. So settings that
    differ from the `dealt` ones go into the move's diagnostic.
    """
    tool, args = _clipped(body.tool, body.args)
    diagnostic = body.diagnostic if _is_light(body.diagnostic) else None
    if body.settings and body.settings != (dealt or ModelSettings()):
        diagnostic = (diagnostic or {}) | {"settings": msgspec.to_builtins(body.settings)}
    decision = Decision(
        tool=tool,
        args=args if _is_light(args) else _bare_args(tool, args) | _notes_in(args),
        reasoning=body.reasoning and body.reasoning[:_LONGEST_REASONING],
        problem=body.problem and body.problem[:_LONGEST_PROBLEM],
        finish_reason=body.finish_reason and body.finish_reason[:TOOL_LIMIT],
        diagnostic=diagnostic,
        served=reworded(body.served, lambda text: text[:LONGEST_ID]),
        **{name: plausible_usage(getattr(body, name), MAX_MOVE_USAGE) for name in _USAGE},
    )
    if spent + weight(decision) > GAME_ALLOWANCE:
        problem, bare = decision.problem and decision.problem[:TOOL_LIMIT], _bare_args(tool, args)
        decision = replace(decision, args=bare, reasoning=None, problem=problem, diagnostic=None, served=None)
    return decision if _is_whole(decision, body) else replace(decision, diagnostic=_marked(decision.diagnostic))


def move_digest(tool: str, args: Any) -> bytes:
    """Hash a recorded move, so that a repeat of it can be known without keeping it."""
    return hashlib.sha256(msgspec.json.encode((tool, {} if args is None else args), order="sorted")).digest()


def is_same_move(body: MoveBody, digest: bytes) -> bool:
    """Tell whether a board would record `body` as the move with this digest, with or without room to spare.

    Release 0.6.0 recorded it without respelling it.
    """
    forms = (hosted_decision(it, None, spent) for it in (respelled_move(body), body) for spent in (0, GAME_ALLOWANCE))
    return any(move_digest(form.tool, form.args) == digest for form in forms)


def weight(decision: Decision) -> int:
    """Return how much of `GAME_ALLOWANCE` a hosted move takes."""
    texts = _size((decision.reasoning, decision.problem, decision.served))
    return texts + _weight_of(decision.args) + _weight_of(decision.diagnostic)


def fits(body: bytes, most: int = MAX_BODY_BYTES) -> bool:
    """Tell whether a board takes this JSON. Compressed it is always smaller, so it passes that limit too."""
    return len(body) <= most and not broken_limit(body)


def fitted(transcript: Transcript, most: int = MAX_BODY_BYTES) -> tuple[Transcript, bytes]:
    """Return the transcript as a board takes it, and its bytes. One that fits is not changed."""
    for form in _ever_shorter(transcript, most - most // 16):  # A board's redaction can lengthen a text.
        if fits(body := msgspec.json.encode(form), most):
            break
    return form, body


def truncation_notice(transcript: Transcript) -> str | None:
    """Say how many of a transcript's moves have lost text, if any have."""
    if moves := sum(map(is_truncated, transcript.moves)):
        return f"reasoning or other text of {counted(moves, 'move')} is shortened to fit a board; the score is the same"
    return None


def is_truncated(move: Move) -> bool:
    """Tell whether a move is marked as having lost something."""
    return (move.diagnostic or {}).get(_MARK) is True


def truncated_move(move: AnyMove, most: int, parts: int | None = None) -> AnyMove:
    """Cut a move's texts, its unread arguments and its diagnostic, each to `most` bytes and `parts` values."""
    cut = {name: _within(value, most, parts) for name, value in _spare(move).items()}
    if isinstance(move.args, dict):
        kept = _hashed_args(move.tool, move.args) | cut["args"]
        cut["args"] = {name: kept[name] for name in move.args if name in kept}
    if all(value == getattr(move, name) for name, value in cut.items()):
        return move
    return replace(move, **cut | {"diagnostic": _marked(cut["diagnostic"])})


def bounded_args(tool: str, args: Any) -> Any:
    """Cut a malformed move's large arguments, but not its notes.

    The run hash reads all of them, so they are cut before the move is made.
    """
    if _is_action(tool, args):
        return args
    if not isinstance(args, dict):
        return _within(args, _LARGEST_MALFORMED, _MOST_PARTS)
    if _is_within(_hashed_args(tool, args), _LARGEST_MALFORMED, _MOST_PARTS):
        return args
    read = _read_args(tool, args)
    kept = {name: value if _is_within(value, _SHORTEST, _MOST_PARTS) else _CUT for name, value in read.items()}
    return kept | ({"notes": args["notes"]} if "notes" in args else {})


def _marked(diagnostic: dict[str, Any] | None) -> dict[str, Any]:
    """Add the mark that `is_truncated` reads to a move's diagnostic."""
    return (diagnostic or {}) | {_MARK: True}


def _clipped(tool: str, args: Any) -> tuple[str, Any]:
    """Cut a tool's name and a move's notes to the limits that every game has."""
    if isinstance(args, dict) and isinstance(args.get("notes"), str):
        args = args | {"notes": args["notes"][:NOTES_LIMIT]}
    return tool[:TOOL_LIMIT], args


def _bare_args(tool: str, args: Any) -> dict[str, Any]:
    """Keep only what the game reads. Where that is no move, nothing is left, which is no move either."""
    read = _read_args(tool, args) if isinstance(args, dict) and _is_action(tool, args) else {}
    return read if _size(read) <= _LARGEST_BARE_ARGS else {}


def _notes_in(args: Any) -> dict[str, str]:
    """Pick out a move's notes, of which the player's later turns are made."""
    return {"notes": args["notes"]} if isinstance(args, dict) and isinstance(args.get("notes"), str) else {}


def _is_whole(kept: Decision, body: MoveBody) -> bool:
    has_texts = all((getattr(kept, name) or None) == (getattr(body, name) or None) for name in _TEXTS)
    return has_texts and (kept.diagnostic or {}).keys() >= (body.diagnostic or {}).keys()


def _ever_shorter(transcript: Transcript, room: int) -> Iterator[Transcript]:
    """Yield the forms to try. Only the last can have another run hash, and no game that `sanitize` saw needs it."""
    yield transcript
    yield _levelled(transcript, room)
    yield _levelled(replace(transcript, moves=tuple(map(_with_short_request, transcript.moves))), room)


def _levelled(transcript: Transcript, room: int) -> Transcript:
    """Cut the longest texts, all to one size, until the transcript has `room` bytes."""
    moves, record = transcript.moves, transcript.run_record
    if broken_limit(msgspec.json.encode(transcript)):
        moves = tuple(truncated_move(move, MAX_BODY_BYTES, _MOST_PARTS) for move in moves)
    transcript = replace(
        transcript, moves=moves, run_record=replace(record, error=_within(record.error, _LARGEST_MALFORMED))
    )
    sizes = sorted(_size(value) for move in moves for value in _spare(move).values())
    room -= _size(transcript) - sum(sizes) + _MARK_BYTES * len(moves)
    for place, size in enumerate(sizes):
        if size > (share := room // (len(sizes) - place)):
            return replace(transcript, moves=tuple(truncated_move(move, max(share, _SHORTEST)) for move in moves))
        room -= size
    return transcript


def _with_short_request(move: Move) -> Move:
    tool, args = _within(move.tool, _SHORTEST), bounded_args(move.tool, move.args)
    if move.refused and isinstance(args, dict):
        args = {name: value[: MAX_CARDS + 1] if isinstance(value, list) else value for name, value in args.items()}
    same = (tool, args) == (move.tool, move.args)
    return move if same else replace(move, tool=tool, args=args, diagnostic=_marked(move.diagnostic))


def _spare(move: Move | MoveBody) -> dict[str, Any]:
    """Return what may be cut, by field."""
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
        return _read_args(tool, args)
    return {name: value for name, value in args.items() if name != "notes"}


def _read_args(tool: str, args: dict[str, Any]) -> dict[str, Any]:
    arguments = ACTIONS[tool].arguments if tool in ACTIONS else ()
    return {argument.name: args[argument.name] for argument in arguments if argument.name in args}


def _is_action(tool: str, args: Any) -> bool:
    return act_or_none(tool, args) is not None


def _within(value: Any, most: int, parts: int | None = None) -> Any:
    """Cut any value to size. An object keeps its smallest members, which are its marks and figures."""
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


def _is_light(value: Any) -> bool:
    return _weight_of(value) <= _HEAVIEST_VALUE and not _is_deeper(value, _DEEPEST_VALUE)


def _is_deeper(value: Any, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    parts = value.values() if isinstance(value, dict) else value
    return not levels or any(_is_deeper(part, levels - 1) for part in parts)


def _weight_of(value: Any) -> int:
    text = msgspec.json.encode(value)
    return len(text) + _WEIGHT_OF_A_PART * sum(map(text.count, (b"[", b"{", b",")))


def _start_of(text: str, most: int) -> str:
    """Cut a text to size, within no character and no escape."""
    start = msgspec.json.encode(text[:most])[: most - _size(_CUT) + 1]
    while True:
        with suppress(msgspec.DecodeError, UnicodeError):
            return msgspec.json.decode(start + b'"', type=str) + _CUT
        start = start[:-1]


def _size(value: Any) -> int:
    return len(msgspec.json.encode(value))
