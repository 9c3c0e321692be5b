"""What a player and a board say to each other in a hosted game: one that the board deals, on a seed that it keeps."""

from typing import Annotated, Any

from msgspec import Meta, Struct
from msgspec.structs import asdict

from shared_scoring.referee.turn import Decision
from shared_scoring.transcript.schema import (
    DEFAULT_TARGET_ANTE,
    Id,
    Int,
    Model,
    ModelSettings,
    Served,
    State,
    TargetAnte,
)
from shared_scoring.verdict import Outcome

MAX_OPEN_GAMES = 16  # for one key
EXPIRY_DAYS = 7  # after the last move
MAX_MOVE_BYTES = 2**20  # of a request's body


class _Wire(Struct, frozen=True, rename="camel"):
    pass


class DealConfig(_Wire, frozen=True, kw_only=True):
    deck: Id
    stake: Id
    target_ante: TargetAnte = DEFAULT_TARGET_ANTE


class DealBody(_Wire, frozen=True, kw_only=True, omit_defaults=True):
    """`POST /api/hosted`. The same key and `clientGameId` get the same game again. `model` fixes the game's entry."""

    client_game_id: Annotated[str, Meta(min_length=1, max_length=200)]
    eval_version: Id
    code_hash: Id
    model: Model
    submitter: Annotated[str, Meta(max_length=40)] | None = None
    config: DealConfig


class MoveBody(_Wire, frozen=True, kw_only=True, omit_defaults=True):
    """`POST /api/hosted/{gameId}/moves`. `move` is its index, from 0."""

    move: Annotated[int, Meta(ge=0, le=2**31 - 1)]
    tool: str
    args: Any = None
    reasoning: str | None = None
    # Why the model's reply named no usable tool. The move is then illegal, and `tool` names the kind of fault.
    problem: str | None = None
    finish_reason: str | None = None
    diagnostic: dict[str, Any] | None = None
    tokens_in: Int | None = None
    tokens_out: Int | None = None
    cost_usd: float | None = None
    tokens_cached: Int | None = None
    tokens_reasoning: Int | None = None
    served: Served | None = None
    settings: ModelSettings | None = None  # those that the provider really accepted

    @classmethod
    def of(cls, move: int, decision: Decision, settings: ModelSettings | None = None) -> "MoveBody":
        """Make the request for a decision."""
        return cls(move=move, settings=settings, **asdict(decision))

    @property
    def decision(self) -> Decision:
        return Decision(**{name: getattr(self, name) for name in Decision.__struct_fields__})


class HostedPosition(_Wire, frozen=True, kw_only=True, omit_defaults=True):
    """The reply of every route. `score`, `runId` and `seed` are there once the game has ended."""

    game_id: str
    move: int  # the next index
    state: State
    illegal: str | None  # the last move's refusal
    outcome: Outcome | None
    expires_at: int | None  # milliseconds since 1970; null once the game has ended
    url: str
    score: float | None = None
    run_id: str | None = None
    seed: str | None = None
