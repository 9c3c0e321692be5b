"""A move as a user's code gives it, and the identity under which such moves are recorded."""

from collections.abc import Mapping
from typing import Annotated, Any, NotRequired, TypedDict

import msgspec

from runner.players.llm.values import Scrub, kept, kept_text
from runner.players.player import REASONING_LIMIT
from shared_scoring.leaderboard.setups import AGENT_PREFIX
from shared_scoring.referee.turn import Decision
from shared_scoring.transcript.schema import Model

_SHAPE = 'An action looks like {"tool": "play_hand", "args": {"cards": [0, 1]}}'


class Action(TypedDict):
    """A move. Only `tool` and `args` reach the game, and the rest goes into the transcript."""

    tool: str
    args: NotRequired[Mapping[str, Any] | None]
    reasoning: NotRequired[str | None]
    notes: NotRequired[str | None]
    tokens_in: NotRequired[int | None]
    tokens_out: NotRequired[int | None]
    cost_usd: NotRequired[float | None]


_Tokens = Annotated[int, msgspec.Meta(ge=0, le=10**9)]


class _Given(msgspec.Struct):
    tool: str
    args: Any = None
    reasoning: str | None = None
    notes: str | None = None
    tokens_in: _Tokens | None = None
    tokens_out: _Tokens | None = None
    cost_usd: Annotated[float, msgspec.Meta(ge=0, le=10**6)] | None = None


def agent_model(name: str, version: str = "") -> Model:
    """Return the player that transcripts record for a user's code."""
    model_id = f"{AGENT_PREFIX}{name}{'@' if version else ''}{version}"
    return Model(name=name, base_url_host="local", model_id=model_id, mode="tools")


def decision_of(action: object, scrub: Scrub) -> Decision:
    """Turn an action into a decision. Anything else becomes an illegal move, as a model's malformed answer does."""
    try:
        given = msgspec.convert(msgspec.to_builtins(action, str_keys=True, enc_hook=_plain), _Given)
        args = kept(given.args, scrub)
    except (msgspec.ValidationError, TypeError, RecursionError) as error:
        return Decision(tool="parse_error", args={}, problem=kept_text(f"{error}. {_SHAPE}.", scrub))
    if given.notes and isinstance(args, dict | None):
        args = (args or {}) | {"notes": kept_text(given.notes, scrub)}
    return Decision(
        tool=kept_text(given.tool, scrub),
        args=args,
        reasoning=given.reasoning and kept_text(given.reasoning, scrub, REASONING_LIMIT),
        tokens_in=given.tokens_in,
        tokens_out=given.tokens_out,
        cost_usd=given.cost_usd,
    )


def _plain(value: Any) -> Any:
    """Convert ranges, other mappings, and the numbers and arrays of NumPy and PyTorch."""
    if isinstance(value, range):
        return list(value[:1_000])
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"A {type(value).__name__} cannot be written as JSON")
