"""Connections to PostgreSQL."""

import os
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import asyncpg

from server.errors import DatabaseAway, StartupError
from server.migrations import migrate

_WAIT_SECONDS = 10
_AWAY = (
    OSError,
    asyncpg.InterfaceError,
    asyncpg.InternalClientError,
    asyncpg.PostgresConnectionError,
    asyncpg.OperatorInterventionError,
    asyncpg.InsufficientResourcesError,
)


async def prepare_database(url: str) -> None:
    """Connect and migrate, or raise StartupError. The driver's own messages can quote the URL, so few are passed on."""
    try:
        connection = await asyncpg.connect(url, timeout=_WAIT_SECONDS)
    except asyncpg.PostgresError as error:
        raise StartupError(f"the database at DATABASE_URL refused the connection: {error.args[0]}") from None
    except OSError as error:
        raise StartupError(f"cannot reach the database at DATABASE_URL: {_cause(error)}") from None
    except (ValueError, LookupError, OverflowError, asyncpg.InterfaceError, asyncpg.InternalClientError):
        raise StartupError(
            "DATABASE_URL is not valid: expected postgresql://USER:PASSWORD@HOST:PORT/NAME, "
            "with special characters percent-encoded"
        ) from None
    try:
        await migrate(connection)
    except asyncpg.PostgresError as error:
        raise StartupError(f"cannot set up the database's tables: {error.args[0]}") from None
    finally:
        await connection.close()


def _cause(error: OSError) -> str:
    if isinstance(error, TimeoutError):
        return f"no answer in {_WAIT_SECONDS} s"
    if isinstance(error, socket.gaierror):
        return "its host name is unknown"
    if type(error).__module__ == "ssl":
        return "TLS failed"
    return os.strerror(error.errno) if error.errno else "no PostgreSQL accepted the connection"


@asynccontextmanager
async def open_database(url: str) -> AsyncIterator["Database"]:
    """A pool on a database that `prepare_database` has seen."""

    async def keep_session(_: object) -> None:
        """No query changes its session, so the pool's round trip to reset one is spared."""

    pool = await asyncpg.create_pool(url, min_size=1, max_size=10, timeout=_WAIT_SECONDS, reset=keep_session)
    try:
        yield Database(pool)
    finally:
        pool.terminate()


class Database:
    """Every method raises DatabaseAway while PostgreSQL cannot be reached. Texts passed in must hold no NUL."""

    def __init__(self, pool: "asyncpg.Pool[asyncpg.Record]") -> None:
        self._pool = pool

    async def ping(self) -> None:
        await self.fetch("SELECT 1")

    async def fetch(self, query: str, *arguments: object) -> list[asyncpg.Record]:
        try:
            async with self._pool.acquire(timeout=_WAIT_SECONDS) as connection:
                return await connection.fetch(query, *arguments)
        except _AWAY as error:
            raise DatabaseAway("the database is not available; try again shortly") from error
