"""The JSON replies: Evalatro's fields, then ours."""

from msgspec import Struct, field, structs

from server.store.records import StoredRun
from shared_scoring.ranking import Status
from shared_scoring.transcript import Move, State
from shared_scoring.verdict import Accepted, Track


class _CamelReply(Struct, frozen=True, kw_only=True, rename="camel"):
    pass


class Health(_CamelReply, frozen=True, kw_only=True):
    status: str
    version: str


class LeftOut(_CamelReply, frozen=True, kw_only=True):
    """Why completed runs do not count. Each run is under the first reason that fits it."""

    not_replayed: int
    flagged: int
    untrusted: int  # trusted submitters cover every seed, so only their runs count


class Row(_CamelReply, frozen=True, kw_only=True):
    """A model's figures over its counted runs. Rates are in percent; what cannot be known is null."""

    model: str
    attempts: int
    scored: int
    completed: int
    incomplete: int
    won: int
    avg_score: float | None
    stdev_score: float | None
    win_rate: float | None
    avg_ante: float | None
    stdev_ante: float | None
    max_ante: int | None
    avg_money: float | None
    illegal_rate: float | None
    avg_tokens_out: float | None
    avg_cost_usd: float | None
    avg_duration_ms: float | None
    model_id: str
    effort: str
    standing: Status
    rank: int | None
    seeds: int
    left_out: int
    left_out_why: LeftOut
    interval: tuple[float, float] | None
    rank_range: tuple[int, int] | None
    self_reported: bool
    seed_means: dict[str, float]


class Leaderboard(_CamelReply, frozen=True, kw_only=True):
    """`leaderboard` has one row a model, at its best standing. `unranked` has every row of the other seeds."""

    status: str
    track: Track
    seeds: tuple[str, ...]
    leaderboard: list[Row]
    unranked: list[Row]


class Game(StoredRun, frozen=True, kw_only=True):
    """A run. `gameId` is the board's own id for it; usage is null where it is not fully known."""

    game_id: str
    model: str
    won: bool

    @classmethod
    def of(cls, run: StoredRun) -> "Game":
        return cls(**structs.asdict(run), game_id=run.id, model=run.model_name, won=run.outcome == "won")


class Games(_CamelReply, frozen=True, kw_only=True):
    model: str
    games: list[Game]


class GameWithMoves(_CamelReply, frozen=True, kw_only=True):
    run: Game
    moves: tuple[Move, ...]
    final_state: State | None


class Moves(_CamelReply, frozen=True, kw_only=True):
    """Some of a game's `total` moves. `nextState` follows the last of them; it is null if the client kept none."""

    game_id: str
    start: int = field(name="from")
    total: int
    moves: tuple[Move, ...]
    next_state: State | None


class Verified(_CamelReply, frozen=True, kw_only=True):
    """200: the board would accept this run. `finished` is about its outcome alone, `counts` about all of it."""

    ok: bool = True
    verdict: Accepted
    finished: bool
    counts: bool
    ranked_seed: bool
