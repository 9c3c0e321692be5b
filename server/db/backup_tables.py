"""A backup's tables: reading all of a board out of PostgreSQL at one moment, and putting it back."""

import re
from collections.abc import Callable
from typing import IO, BinaryIO, TypeAlias, cast

import asyncpg
from msgspec import Struct

from server.db.locks import Lock
from server.db.migrations import migrate, migrations, refuse_newer
from server.errors import StartupError
from shared_scoring.protocol.hosted import EXPIRY_DAYS

Connection: TypeAlias = "asyncpg.Connection[asyncpg.Record]"
Opener = Callable[[str], IO[bytes]]  # from a table's name to its rows, in COPY's binary format

_NAMED = re.compile(r"(?:CREATE[A-Z ]*? (?:TABLE|VIEW|SEQUENCE|FUNCTION)(?: IF NOT EXISTS)?|RENAME TO)\s+(\w+)")
# Together these would give clients' addresses away. A restored board keeps the new secret that its migrations made.
_LEFT_OUT = ("address_secret", "rate_buckets")
_SESSION = "SET statement_timeout = 0; SET idle_in_transaction_session_timeout = 0"

_RELATIONS = """
    SELECT relname FROM pg_class
    WHERE relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema()) AND relkind::text = $2
        AND (relname = ANY($1) OR oid IN (
            SELECT objid FROM pg_depend JOIN pg_class owner ON owner.oid = refobjid
            WHERE classid = 'pg_class'::regclass AND deptype IN ('a', 'i') AND owner.relname = ANY($1)
        ))
    ORDER BY 1
"""
_FUNCTIONS = """
    SELECT oid::regprocedure::text FROM pg_proc
    WHERE pronamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema()) AND proname = ANY($1)
"""
_COLUMNS = """
    SELECT attname FROM pg_attribute
    WHERE attrelid = $1::text::regclass AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum
"""
_FOREIGN_KEYS = """
    SELECT conrelid::regclass::text, quote_ident(conname), pg_get_constraintdef(oid) FROM pg_constraint
    WHERE contype = 'f' AND conrelid = ANY($1::text[]::regclass[])
"""
# Never backwards from where the migrations start it: the ids of live events begin at the clock.
_ADVANCE = "SELECT setval($1::text::regclass, greatest($2, pg_sequence_last_value($1::text::regclass)))"
# Nobody could move while the board was away, so open games get their whole time again. Those that their last move
# has ended expire in 1970, and stay so.
_REOPEN = """
    WITH reopened AS (
        UPDATE hosted_games SET expires_at = date_trunc('milliseconds', now()) + $1 * interval '24 hours'
        WHERE status = 'open' AND expires_at > 'epoch' RETURNING number, id, moves
    )
    INSERT INTO log (act, subject, detail, reason)
    SELECT 'reopen', id, 'a hosted game, at move ' || moves + 1,
        'the board was restored from a backup; if the game had ended since, its seed may be known'
    FROM reopened ORDER BY number
"""


class SavedTable(Struct):
    columns: list[str]
    rows: int


class Contents(Struct):
    """What a backup holds, and the last migration of its schema."""

    migration: int
    tables: dict[str, SavedTable]
    sequences: dict[str, int | None]


async def read(connection: Connection, opener: Opener) -> Contents:
    """Copy the tables out as they are at one moment. Writers carry on meanwhile, and only a migration has to wait."""
    await connection.execute(_SESSION)
    await connection.execute("SELECT pg_advisory_lock_shared($1)", Lock.MIGRATION)
    async with connection.transaction(isolation="repeatable_read", readonly=True):
        names = await _saved_tables(connection)
        if not {"migrations", "runs"} <= set(names):
            raise StartupError("this database holds no board")
        contents = Contents(await connection.fetchval("SELECT max(number) FROM migrations"), {}, {})
        refuse_newer({contents.migration})
        for name in names:
            columns = await _columns(connection, name)
            with opener(name) as file:
                done = await connection.copy_from_table(
                    name, columns=columns, output=cast(BinaryIO, file), format="binary"
                )
            contents.tables[name] = SavedTable(columns, int(done.split()[-1]))
        for name in await _relations(connection, "S"):
            contents.sequences[name] = await connection.fetchval(
                "SELECT pg_sequence_last_value($1::text::regclass)", name
            )
        return contents


async def write(connection: Connection, contents: Contents, opener: Opener) -> None:
    """In one transaction: build the schema that the rows were read from, load them, and migrate on from there."""
    await connection.execute(_SESSION)
    async with connection.transaction():
        await migrate(connection)
        await connection.execute("LOCK runs, hosted_games")
        if runs := await connection.fetchval("SELECT count(*) FROM runs"):
            raise StartupError(f"this board already has runs ({runs:,}): restore into a new --data-dir or database")
        if games := await connection.fetchval("SELECT count(*) FROM hosted_games"):
            raise StartupError(f"this board has dealt games ({games:,}): restore into a new --data-dir or database")
        await _drop_board(connection)
        await migrate(connection, up_to=contents.migration)
        await _load(connection, contents, opener)
        await migrate(connection)
        await connection.execute(_REOPEN, EXPIRY_DAYS)
        await connection.execute(f"ANALYZE {', '.join(await _relations(connection, 'r'))}")


async def _load(connection: Connection, contents: Contents, opener: Opener) -> None:
    """Load the rows without triggers, which have had their effect, and check foreign keys once all are in."""
    names, sequences = await _saved_tables(connection), await _relations(connection, "S")
    expected = {name: await _columns(connection, name) for name in names}
    found = {name: table.columns for name, table in contents.tables.items() if name not in _LEFT_OUT}
    if found != expected or set(contents.sequences) != set(sequences):
        raise StartupError(f"the backup's tables are not those of migration {contents.migration} in this release")
    keys = await connection.fetch(_FOREIGN_KEYS, names)
    for table, key, _ in keys:
        await connection.execute(f"ALTER TABLE {table} DROP CONSTRAINT {key}")
    for name in names:
        await connection.execute(f"ALTER TABLE {name} DISABLE TRIGGER USER; TRUNCATE {name}")
        with opener(name) as file:
            await connection.copy_to_table(name, columns=expected[name], source=cast(BinaryIO, file), format="binary")
        await connection.execute(f"ALTER TABLE {name} ENABLE TRIGGER USER")
    for table, key, definition in keys:
        await connection.execute(f"ALTER TABLE {table} ADD CONSTRAINT {key} {definition}")
    for name in sequences:
        await connection.execute(_ADVANCE, name, contents.sequences[name])


async def _drop_board(connection: Connection) -> None:
    """Drop the board's schema without CASCADE, so that nothing of anyone else's goes with it."""
    for word, kind in (("VIEW", "v"), ("TABLE", "r"), ("SEQUENCE", "S")):
        if names := await _relations(connection, kind):
            await connection.execute(f"DROP {word} {', '.join(names)}")
    if functions := [row[0] for row in await connection.fetch(_FUNCTIONS, _own_names())]:
        await connection.execute(f"DROP FUNCTION {', '.join(functions)}")


def _own_names() -> list[str]:
    """List what the migrations create. The database may hold other things too."""
    return ["migrations", *_NAMED.findall("\n".join(migrations().values()))]


async def _saved_tables(connection: Connection) -> list[str]:
    return [name for name in await _relations(connection, "r") if name not in _LEFT_OUT]


async def _relations(connection: Connection, kind: str) -> list[str]:
    return [row[0] for row in await connection.fetch(_RELATIONS, _own_names(), kind)]


async def _columns(connection: Connection, table: str) -> list[str]:
    return [row[0] for row in await connection.fetch(_COLUMNS, table)]
