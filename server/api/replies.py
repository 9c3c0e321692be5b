"""The JSON replies: Evalatro's fields, then ours."""

from typing import Literal

from msgspec import Struct, field, structs

from server.live.store import RunOfGame
from server.runs.log import LoggedAct
from server.runs.records import StoredRun, View
from shared_scoring.leaderboard.table import Row
from shared_scoring.transcript.schema import Move, State
from shared_scoring.verdict import Accepted, Track


class _CamelReply(Struct, frozen=True, kw_only=True, rename="camel"):
    pass


class Health(_CamelReply, frozen=True, kw_only=True):
    status: str
    version: str
    watchers: int  # the live streams that this process has open


class GameSummary(StoredRun, frozen=True, kw_only=True):
    """A run. `gameId` is the board's own id for it; usage is null where it is not fully known."""

    game_id: str
    model: str
    won: bool

    @classmethod
    def of(cls, run: StoredRun) -> "GameSummary":
        """Summarize a stored run for the public."""
        return cls(**structs.asdict(run), game_id=run.id, model=run.model_name, won=run.outcome == "won")


class Filters(_CamelReply, frozen=True, kw_only=True):
    """Which of a track's runs a file was made from."""

    build: Literal["both", "official", "community"]
    all_runs: bool
    trusted_only: bool

    @classmethod
    def of(cls, view: View) -> "Filters":
        """Describe a view's filters."""
        return cls(
            build="official" if view.official_only else "community" if view.community_only else "both",
            all_runs=view.all_runs,
            trusted_only=view.trusted_only,
        )


class LeaderboardFile(_CamelReply, frozen=True, kw_only=True):
    """Each row of the page, once: those of the other seeds in `unranked`, and the rest in `leaderboard`."""

    status: str
    track: Track
    filters: Filters
    seeds: tuple[str, ...]
    leaderboard: list[Row]
    unranked: list[Row]
    entries: list[Row]


class Entries(_CamelReply, frozen=True, kw_only=True):
    """Some of `total` entries: row by row, each row's leading entry first."""

    total: int
    entries: list[Row]


class Games(_CamelReply, frozen=True, kw_only=True):
    model: str
    games: list[GameSummary]


class GameWithMoves(_CamelReply, frozen=True, kw_only=True):
    run: GameSummary
    moves: tuple[Move, ...]
    final_state: State | None


class Moves(_CamelReply, frozen=True, kw_only=True):
    """Some of a game's `total` moves. `nextState` follows the last of them; it is null if the client kept none."""

    game_id: str
    start: int = field(name="from")
    total: int
    moves: tuple[Move, ...]
    next_state: State | None


class LiveRuns(_CamelReply, frozen=True):
    """The public runs of the games that were asked about. A game that has none is left out."""

    runs: list[RunOfGame]


class Log(Struct, frozen=True):
    """The maintainers' acts, newest first. `next` is the `before` of the following page, or null on the last."""

    entries: list[LoggedAct]
    next: int | None


class Verified(_CamelReply, frozen=True, kw_only=True):
    """200: the board would accept this run. `finished` is about its outcome alone, `counts` about all of it.

    `stored` is the id under which the board has it already, and `repeats` that of an earlier run of the same game.
    With either, sending it adds nothing that counts. `log` is the entry by which the stored run left the board.
    `setAside` says that it left when it was judged again, which the log does not record.
    """

    ok: bool = True
    verdict: Accepted
    finished: bool
    counts: bool
    ranked_seed: bool
    stored: str | None = None
    repeats: str | None = None
    log: str | None = None
    set_aside: bool = False
