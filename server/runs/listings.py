"""What maintainers can list. Unlike the public, they see every run."""

from collections.abc import Sequence
from typing import Any

from server.db.pool import Database

_FLAGS = """(
    SELECT string_agg(concat(flag->>'code', ' at move ' || (flag->>'move')::int + 1, ': ', flag->>'message'), '; ')
    FROM json_array_elements(flags) AS flag
)"""
_HIDING = "(SELECT reason FROM log WHERE act = 'hide' AND subject = runs.id ORDER BY log.id DESC LIMIT 1)"

# Which runs, and why.
_KINDS = {
    "flagged": (
        "json_array_length(flags) > 0 OR repeats IS NOT NULL",
        f"concat_ws('; ', 'repeats ' || repeats, {_FLAGS})",
    ),
    "unreplayed": (
        "evidence <> 'replayed'",
        """format('after move %s, %s: recorded %s, replayed %s%s',
            (difference->>'move')::int + 1, difference->>'field', difference->>'recorded', difference->>'replayed',
            ' (likely ' || (difference->>'cause') || ')')""",
    ),
    "hidden": (
        "hidden OR set_aside IS NOT NULL",
        f"concat_ws('; ', CASE WHEN hidden THEN {_HIDING} END, set_aside)",
    ),
}
_SUBMITTERS = """
    SELECT pseudonym, concat_ws(', ', CASE WHEN trusted THEN 'trusted' END, CASE WHEN blocked THEN 'blocked' END),
        count(number), max(received_at),
        array_to_string((array_agg(DISTINCT handle) FILTER (WHERE handle IS NOT NULL))[:5], ', ')
    FROM submitters LEFT JOIN runs ON submitter_id = submitters.id
    GROUP BY submitters.id ORDER BY max(received_at) DESC NULLS LAST, submitters.id LIMIT $1
"""


async def runs(database: Database, kind: str, limit: int) -> list[Sequence[Any]]:
    """Id, time, model, seed, score, submitter, marks and reason; newest first."""
    which, why = _KINDS[kind]
    query = f"""
        SELECT runs.id, received_at, model_id, seed, score, pseudonym, concat_ws(', ',
            CASE WHEN hidden THEN 'hidden' END, CASE WHEN set_aside IS NOT NULL THEN 'set aside' END,
            CASE WHEN blocked THEN 'blocked' END, CASE WHEN vouched THEN 'vouched' WHEN held_back THEN 'held back' END
        ), {why}
        FROM runs JOIN submitters ON submitters.id = submitter_id WHERE {which} ORDER BY number DESC LIMIT $1
    """
    return [tuple(row) for row in await database.fetch(query, limit)]


async def submitters(database: Database, limit: int) -> list[Sequence[Any]]:
    """Pseudonym, marks, runs, the time of the latest, and handles; the latest to submit first."""
    return [tuple(row) for row in await database.fetch(_SUBMITTERS, limit)]


async def unfinished_games(database: Database, limit: int) -> list[Sequence[Any]]:
    """The hosted games that are open or void, newest first."""
    query = """
        SELECT game.id, dealt_at, model_id, pseudonym, moves, status
        FROM hosted_games AS game JOIN submitters ON submitters.id = submitter_id
        WHERE status <> 'ended' ORDER BY number DESC LIMIT $1
    """
    return [tuple(row) for row in await database.fetch(query, limit)]


async def merges(database: Database, limit: int) -> list[Sequence[Any]]:
    query = "SELECT alias, model_id FROM model_aliases ORDER BY model_id, alias LIMIT $1"
    return [tuple(row) for row in await database.fetch(query, limit)]
