"""One model's runs, added up for its page. No query returns more rows as the model plays more games."""

from collections.abc import Sequence

import asyncpg
from msgspec import Struct

from server.db.pool import Database
from server.leaderboard.totals import IN_VIEW, parameters
from server.runs.records import StoredRun, View
from server.runs.store import COLUMNS, read_run
from shared_scoring.leaderboard.ranking import RANKED_SEEDS, TRUSTED, EntryKey
from shared_scoring.verdict import Track

# The runs behind one entry, and which of them count. Every figure below starts here; its own parameters begin at $15.
_SHOWN = f"""(
    SELECT *, counts AS counted FROM {IN_VIEW}
    WHERE (model_id, effort) = ($9, $10) AND (game <> 'hosted' AND seed <> ALL($11)) = $12
        AND ($13::text IS NULL OR setup = $13)
        AND ($14::text IS NULL OR CASE WHEN trusted THEN '{TRUSTED}' ELSE submitter END = $14)
) AS shown"""

_SHARES = "SELECT (name, count(*)) FROM games, unnest({}) AS name GROUP BY name ORDER BY count(*) DESC, name LIMIT $15"


class Scope(Struct, frozen=True):
    """One entry of a view's leaderboard or, without a setup and submitter, all of a row's."""

    view: View
    model_id: str
    effort: str
    other_seeds: bool
    setup: str | None = None
    submitter: str | None = None

    @classmethod
    def of(cls, view: View, entry: EntryKey) -> "Scope":
        row = entry.row
        return cls(view, row.model_id, row.effort, row.other_seeds, entry.setup, entry.submitter)


class PlayedTrack(Struct, frozen=True):
    """A track and an effort at which a model has played."""

    model_id: str
    effort: str
    track: Track
    games: int


class Stretch(Struct, frozen=True):
    """Games that were played one after another."""

    games: int
    mean: float
    low: float
    high: float
    first_ts: float
    last_ts: float
    run_id: str


class SeedGame(Struct, frozen=True):
    """A counted game, and how many there are on its seed."""

    seed: str
    id: str
    score: float
    games: int  # on its seed in all


class Serving(Struct, frozen=True):
    """What providers said of the counted games: names with their games, the commonest first, and means a game."""

    models: list[tuple[str, int]]
    providers: list[tuple[str, int]]
    tokens_cached: float | None
    tokens_reasoning: float | None


class LatestReview(Struct, frozen=True):
    """A run's review, as its summary, or whether it waits to be reviewed again by this version."""

    id: str
    summary: str | None
    waiting: bool


async def namesake(database: Database, model_id: str) -> str | None:
    """Return the id of the model that was sent under this name before any run had it as an id."""
    query = """
        SELECT model_id FROM shown_runs
        WHERE model_name = $1 AND number < (SELECT number FROM shown_runs WHERE model_id = $1 ORDER BY number LIMIT 1)
        ORDER BY number LIMIT 1
    """
    return next((row["model_id"] for row in await database.fetch(query, model_id)), None)


async def names(database: Database, scope: Scope, most: int) -> list[str]:
    """Return the names that the runs give their model, the earliest first."""
    query = f"SELECT model_name FROM {_SHOWN} GROUP BY model_name ORDER BY min(number) LIMIT $15"
    return [row["model_name"] for row in await _fetch(database, scope, query, most)]


async def serving(database: Database, scope: Scope, most: int) -> Serving:
    """Return what providers said of the counted games, with at most `most` names of each kind."""
    query = f"""
        WITH games AS MATERIALIZED (
            SELECT served_models, served_providers, tokens_cached, tokens_reasoning FROM {_SHOWN} WHERE counted
        )
        SELECT ARRAY({_SHARES.format("served_models")}), ARRAY({_SHARES.format("served_providers")}),
            avg(tokens_cached::float8), avg(tokens_reasoning::float8)
        FROM games
    """
    return Serving(*(await _fetch(database, scope, query, most))[0])


async def score_bins(database: Database, scope: Scope, bins: int) -> dict[int, int]:
    """Count the counted games in each equal part of 0 to 100, from part 0. The last part holds 100 too."""
    query = f"SELECT least(width_bucket(score, 0, 100, $15), $15) - 1, count(*) FROM {_SHOWN} WHERE counted GROUP BY 1"
    return {row[0]: row[1] for row in await _fetch(database, scope, query, bins)}


async def antes_cleared(database: Database, scope: Scope) -> dict[int, int]:
    """Count the counted games that cleared each number of antes."""
    query = f"SELECT max_ante, count(*) FROM {_SHOWN} WHERE counted GROUP BY 1"
    return {row[0]: row[1] for row in await _fetch(database, scope, query)}


async def losses(database: Database, scope: Scope) -> dict[str, int]:
    """Count the counted games lost to each blind, the deadliest first."""
    query = (
        f"SELECT ended_by, count(*) FROM {_SHOWN} WHERE counted AND ended_by IS NOT NULL GROUP BY 1 ORDER BY 2 DESC, 1"
    )
    return {row[0]: row[1] for row in await _fetch(database, scope, query)}


async def history(database: Database, scope: Scope, most: int) -> list[Stretch]:
    """Return the counted games in the order played: one a stretch, until there are more than `most`."""
    query = f"""
        SELECT count(*) AS games, avg(score) AS mean, min(score) AS low, max(score) AS high,
            min(ts) AS first_ts, max(ts) AS last_ts, min(id) AS run_id
        FROM (SELECT id, score, ts, ntile($15) OVER (ORDER BY ts, number) AS part FROM {_SHOWN} WHERE counted) AS parts
        GROUP BY part ORDER BY part
    """
    return [Stretch(**row) for row in await _fetch(database, scope, query, most)]


async def seed_games(database: Database, scope: Scope, seeds: Sequence[str], most: int) -> list[SeedGame]:
    """Return the latest counted games on each of these seeds."""
    query = f"""
        SELECT seed, id, score, games FROM (
            SELECT seed, id, score, count(*) OVER (PARTITION BY seed) AS games,
                row_number() OVER (PARTITION BY seed ORDER BY ts DESC, number DESC) AS place
            FROM {_SHOWN} WHERE counted AND seed = ANY($15)
        ) AS placed
        WHERE place <= $16 ORDER BY place
    """
    return [SeedGame(**row) for row in await _fetch(database, scope, query, seeds, most)]


async def latest_counted(database: Database, scope: Scope, most: int) -> list[int]:
    """Return the numbers of the counted games that arrived last."""
    query = f"SELECT number FROM {_SHOWN} WHERE counted ORDER BY number DESC LIMIT $15"
    return [row["number"] for row in await _fetch(database, scope, query, most)]


async def reviews_of(database: Database, numbers: Sequence[int], version: int) -> list[LatestReview]:
    """Return these runs' reviews, the latest first. Only this version's summaries can be read."""
    query = """
        SELECT id, CASE WHEN version = $2 THEN summary END AS summary, coalesce(version <> $2, false) AS waiting
        FROM runs LEFT JOIN LATERAL (SELECT version, summary FROM reviews WHERE run = number OFFSET 0) AS review ON true
        WHERE number = ANY($1) ORDER BY number DESC
    """
    return [LatestReview(**row) for row in await database.fetch(query, numbers, version)]


async def games(database: Database, scope: Scope, limit: int, offset: int) -> list[tuple[StoredRun, bool]]:
    """Return a page of runs, newest first, and whether each counts."""
    query = f"SELECT id, counted FROM {_SHOWN} ORDER BY ts DESC, number DESC LIMIT $15 OFFSET $16"
    counted = {row["id"]: row["counted"] for row in await _fetch(database, scope, query, limit, offset)}
    found = await database.fetch(
        f"SELECT {COLUMNS} FROM shown_runs WHERE id = ANY($1) ORDER BY ts DESC, number DESC", list(counted)
    )
    return [(read_run(row), counted[row["id"]]) for row in found]


async def _fetch(database: Database, scope: Scope, query: str, *own: object) -> list[asyncpg.Record]:
    row = scope.model_id, scope.effort, RANKED_SEEDS, scope.other_seeds, scope.setup, scope.submitter
    return await database.fetch(query, *parameters(scope.view), *row, *own)
