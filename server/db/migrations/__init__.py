"""The schema, as numbered SQL files. A released file is never edited: add the next number.

Then `python -m tests.server.db.schema` brings ../schema.sql, which shows the result, up to date.

What SQL cannot do, such as reading a compressed transcript, is done by the migration's step in `_STEPS`.
"""

from collections.abc import Awaitable, Callable
from importlib.resources import files

import asyncpg

from server.db.locks import Lock
from server.db.migrations import steps
from server.db.migrations.steps import Connection
from server.errors import StartupError

# A step runs straight after its script and in the same transaction, so it sees the schema of that number.
_STEPS: dict[int, Callable[[Connection], Awaitable[None]]] = {
    7: steps.add_setups,
    8: steps.add_fingerprints,
    15: steps.join_program_entries,
}


def migrations() -> dict[int, str]:
    """Return each migration's script by its number, in order."""
    scripts = (file for file in files(__name__).iterdir() if file.name.endswith(".sql"))
    return dict(sorted((int(file.name.partition("_")[0]), file.read_text("utf-8")) for file in scripts))


def refuse_newer(applied: set[int]) -> None:
    """Raise StartupError if a migration has been applied that this release does not know."""
    if unknown := applied - migrations().keys():
        raise StartupError(f"a newer release wrote this database (migration {max(unknown)}): upgrade the server")


async def migrate(connection: "asyncpg.Connection[asyncpg.Record]", up_to: int | None = None) -> None:
    """Apply what is missing, all or nothing. Servers that start together take turns."""
    if (encoding := await connection.fetchval("SHOW server_encoding")) not in ("UTF8", "SQL_ASCII"):
        raise StartupError(f"the database's encoding is {encoding}: create one with ENCODING 'UTF8'")
    known = migrations()
    async with connection.transaction():
        await connection.execute("SELECT pg_advisory_xact_lock($1)", Lock.MIGRATION)
        await connection.execute(
            "CREATE TABLE IF NOT EXISTS migrations (number integer PRIMARY KEY, applied_at timestamptz DEFAULT now())"
        )
        applied = {row["number"] for row in await connection.fetch("SELECT number FROM migrations")}
        refuse_newer(applied)
        for number, script in known.items():
            if number not in applied and (up_to is None or number <= up_to):
                await connection.execute(script)
                if step := _STEPS.get(number):
                    await step(connection)
                await connection.execute("INSERT INTO migrations (number) VALUES ($1)", number)
