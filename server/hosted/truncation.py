"""What is kept of a move. Whatever a player sends, the game's transcript stays one that anyone can read and replay."""

from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from shared_scoring.actions import ACTIONS, NOTES_LIMIT, BadAction, parse_act
from shared_scoring.protocol.hosted import MoveBody
from shared_scoring.referee.turn import Decision
from shared_scoring.transcript.provider_info import reworded
from shared_scoring.transcript.schema import LONGEST_ID, ModelSettings
from shared_scoring.transcript.truncation import marked

# What one game's moves may weigh, besides their states. After that only the moves themselves are kept.
GAME_ALLOWANCE = 24 * 2**20

_LONGEST_LABEL = 60
_LONGEST_PROBLEM = 1_000
_LONGEST_REASONING = 64_000
_HEAVIEST_VALUE = 2**17
_DEEPEST_VALUE = 110
_LONGEST_BARE_ARGS = 400
_WEIGHT_OF_A_PART = 64  # a transcript's lists and values are limited too, and not only its bytes
_MOST_USAGE = 10**11  # so that a game's sum is a number that JSON holds

Amount = TypeVar("Amount", int, float)


def trimmed(body: MoveBody, dealt: ModelSettings | None, spent: int) -> Decision:
    """The move as it is played and recorded. `spent` is the weight of the game's earlier moves.

    A game stays in the entry that it was dealt to, or a player could move its bad games to another. So settings that
    differ from the `dealt` ones go into the move's diagnostic.
    """
    tool, args, diagnostic = body.tool[:_LONGEST_LABEL], body.args, body.diagnostic
    if isinstance(args, dict) and isinstance(args.get("notes"), str):
        args = args | {"notes": args["notes"][:NOTES_LIMIT]}
    if not _fits(diagnostic):
        diagnostic = None
    if body.settings and body.settings != (dealt or ModelSettings()):
        diagnostic = (diagnostic or {}) | {"settings": msgspec.to_builtins(body.settings)}
    decision = Decision(
        tool=tool,
        args=args if _fits(args) else _bare(tool, args),
        reasoning=body.reasoning and body.reasoning[:_LONGEST_REASONING],
        problem=body.problem and body.problem[:_LONGEST_PROBLEM],
        finish_reason=body.finish_reason and body.finish_reason[:_LONGEST_LABEL],
        diagnostic=diagnostic,
        tokens_in=_believable(body.tokens_in),
        tokens_out=_believable(body.tokens_out),
        cost_usd=_believable(body.cost_usd),
        tokens_cached=_believable(body.tokens_cached),
        tokens_reasoning=_believable(body.tokens_reasoning),
        served=reworded(body.served, lambda text: text[:LONGEST_ID]),
    )
    if spent + weight(decision) > GAME_ALLOWANCE:
        problem, bare = decision.problem and decision.problem[:_LONGEST_LABEL], _bare(tool, args)
        decision = replace(decision, args=bare, reasoning=None, problem=problem, diagnostic=None, served=None)
    return decision if _is_whole(decision, body) else replace(decision, diagnostic=marked(decision.diagnostic))


def is_same_move(body: MoveBody, tool: str, args: Any) -> bool:
    """Whether `body` was recorded as this tool and these arguments, with or without room to spare."""
    forms = (trimmed(body, None, spent) for spent in (0, GAME_ALLOWANCE))
    return any((form.tool, _canonical(form.args)) == (tool, _canonical(args)) for form in forms)


def weight(decision: Decision) -> int:
    words = len(msgspec.json.encode((decision.reasoning, decision.problem, decision.served)))
    return words + _weight_of(decision.args) + _weight_of(decision.diagnostic)


def _is_whole(kept: Decision, body: MoveBody) -> bool:
    texts = ("tool", "args", "reasoning", "problem", "finish_reason")
    has_texts = all((getattr(kept, name) or None) == (getattr(body, name) or None) for name in texts)
    return has_texts and (kept.diagnostic or {}).keys() >= (body.diagnostic or {}).keys()


def _weight_of(value: Any) -> int:
    text = msgspec.json.encode(value)
    return len(text) + _WEIGHT_OF_A_PART * sum(map(text.count, (b"[", b"{", b",")))


def _fits(value: Any) -> bool:
    return _weight_of(value) <= _HEAVIEST_VALUE and not _is_deeper(value, _DEEPEST_VALUE)


def _is_deeper(value: Any, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    parts = value.values() if isinstance(value, dict) else value
    return not levels or any(_is_deeper(part, levels - 1) for part in parts)


def _bare(tool: str, args: Any) -> dict[str, Any]:
    """Only what the game reads. Where that is no move, nothing is left, which is no move either."""
    try:
        parse_act(tool, args)
    except BadAction:
        return {}
    read = {argument.name: args[argument.name] for argument in ACTIONS[tool].arguments if argument.name in args}
    return read if len(msgspec.json.encode(read)) <= _LONGEST_BARE_ARGS else {}


def _canonical(args: Any) -> bytes:
    return msgspec.json.encode({} if args is None else args, order="sorted")


def _believable(usage: Amount | None) -> Amount | None:
    return usage if usage is not None and 0 <= usage <= _MOST_USAGE else None
