"""All of a model's runs, a page at a time. No connection is held between pages."""

from collections.abc import AsyncIterator
from math import inf

from server.records import Run
from server.store.database import Database
from server.store.runs import COLUMNS, read_run

PAGE = 500

_AFTER = f"""
    SELECT {COLUMNS} FROM runs
    WHERE model_id = ANY($1) AND (ts, number) < ($2, coalesce((SELECT number FROM runs WHERE id = $3), 0))
    ORDER BY ts DESC, number DESC LIMIT $4
"""


async def model_ids(database: Database, model: str) -> list[str]:
    """`model` is an id, or else a name that runs were sent under."""
    found = await database.fetch(
        "SELECT model_id FROM runs WHERE model_id = $1 LIMIT 1", model.strip().casefold()
    ) or await database.fetch("SELECT DISTINCT model_id FROM runs WHERE model_name = $1", model)
    return [row["model_id"] for row in found]


async def pages(database: Database, ids: list[str]) -> AsyncIterator[list[Run]]:
    """Newest first. A page starts after the last run seen, so runs that arrive meanwhile cause no repeat."""
    last = (inf, "")
    while found := await database.fetch(_AFTER, ids, *last, PAGE):
        last = found[-1]["ts"], found[-1]["id"]
        yield [read_run(row) for row in found]
