"""All of a model's runs, a page at a time. No connection is held between pages."""

from collections.abc import AsyncIterator
from math import inf

from server.store.database import Database
from server.store.records import StoredRun
from server.store.runs import COLUMNS, read_run

PAGE = 500

_AFTER = f"""
    SELECT {COLUMNS} FROM shown_runs
    WHERE model_id = ANY($1) AND (ts, number) < ($2, coalesce((SELECT number FROM runs WHERE id = $3), 0))
    ORDER BY ts DESC, number DESC LIMIT $4
"""


async def pages(database: Database, ids: list[str]) -> AsyncIterator[list[StoredRun]]:
    """Newest first. A page starts after the last run seen, so runs that arrive meanwhile cause no repeat."""
    last = (inf, "")
    while found := await database.fetch(_AFTER, ids, *last, PAGE):
        last = found[-1]["ts"], found[-1]["id"]
        yield [read_run(row) for row in found]
