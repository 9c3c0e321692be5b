"""What a player and a board say to each other in a hosted game: one that the board deals, on a seed that it keeps."""

from typing import Annotated, Any

from msgspec import Meta, Struct
from msgspec.structs import asdict

from shared_scoring.leaderboard.table import Row
from shared_scoring.referee.journal import Began, Decided, Moved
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
EXPIRY_DAYS = 7  # after the last move that did something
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
    """Where a game stands. `score`, `runId` and `seed` are there once the game has ended."""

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


class MadeMove(MoveBody, frozen=True, kw_only=True, omit_defaults=True):
    """A move as the board recorded it, with its refusal and the state after it."""

    ts: int
    elapsed_ms: int  # since the move before
    illegal: str | None
    state: State

    @property
    def journal_entries(self) -> tuple[Decided, Moved]:
        """The move as a journal holds it, and a `GameRecord` takes it."""
        decided = Decided(ts=self.ts, elapsed_ms=self.elapsed_ms, decision=self.decision, settings=self.settings)
        return decided, Moved(elapsed_ms=0, illegal=self.illegal, state=None if self.illegal else self.state)


class HostedMoves(_Wire, frozen=True, kw_only=True):
    """`GET /api/hosted/{gameId}/moves`: how an open game began, and a page of its moves. Every seed in it is empty."""

    began: Began
    total: int
    moves: list[MadeMove]


class OpenGame(_Wire, frozen=True, kw_only=True):
    """A game that is in play, and what its deal said."""

    game_id: str
    entry_id: str
    move: int  # the next index
    moved_at: int  # of the last move, or else the deal; milliseconds since 1970
    expires_at: int
    eval_version: str
    code_hash: str
    model: Model
    config: DealConfig


class HostedEntry(_Wire, frozen=True, kw_only=True):
    """An entry that a key's games go to. Trusted keys share theirs."""

    entry_id: str
    url: str
    config: DealConfig
    model_id: str
    dealt_as: list[str]  # the model ids of its games, which differ from `model_id` once maintainers merge models
    effort: str
    setup_id: str
    counted: int
    waiting: int  # ended, but dealt after a game that is still open
    open: int  # of this key
    row: Row | None  # its figures as `GET /api` gives them; null until a game has ended


class HostedOverview(_Wire, frozen=True, kw_only=True):
    """`GET /api/hosted`: all of a key's open games in the order dealt, and a page of its entries."""

    games: list[OpenGame]
    entries: list[HostedEntry]
    total_entries: int


class EndedGame(_Wire, frozen=True, kw_only=True):
    """A game of an entry that counts, or that will once the games dealt before it have ended."""

    game_id: str
    run_id: str
    score: float
    outcome: Outcome
    cost_usd: float | None
    counted: bool


class EndedGames(_Wire, frozen=True, kw_only=True):
    """`GET /api/hosted/games`: a page of an entry's ended games, in the order dealt."""

    total: int
    games: list[EndedGame]
