"""Connections to PostgreSQL."""

import asyncio
import logging
import os
import socket
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import cache

import asyncpg

from server.db.connection_url import target_of
from server.db.migrations import migrate
from server.errors import DatabaseUnavailable, StartupError

SLOW_SECONDS = 2.0  # After this long a query prompts a check that the database is alive,
PROBE_SECONDS = 3.0  # which it has this long to pass.

_log = logging.getLogger(__name__)

_WAIT_SECONDS = 10
_POOLED = (
    "DATABASE_URL leads to a pooler in transaction mode, but the board needs sessions of its own: "
    "use the database's direct address, or a pooler in session mode"
)
# Whatever the database's default, a commit is on its disk before it is reported. Stricter settings are kept.
_DURABLE = """
    SELECT set_config(name, CASE setting WHEN 'off' THEN 'on' ELSE setting END, false)
    FROM (SELECT 'synchronous_commit', current_setting('synchronous_commit')) AS current (name, setting)
"""
_AWAY = (
    OSError,
    asyncpg.InterfaceError,
    asyncpg.InternalClientError,
    asyncpg.PostgresConnectionError,
    asyncpg.OperatorInterventionError,
    asyncpg.InsufficientResourcesError,
    asyncpg.ReadOnlySQLTransactionError,
)


async def connect(url: str) -> "asyncpg.Connection[asyncpg.Record]":
    """Connect, or raise StartupError. The driver's own messages can quote the URL, so few are passed on."""
    try:
        target = target_of(url)
        for warning in target.warnings:
            _warn_once(warning)
        if await _shares_sessions(target.url, target.timeout):
            raise StartupError(_POOLED)
        connection = await asyncpg.connect(target.url, timeout=target.timeout)
        await _make_durable(connection)
    except asyncpg.PostgresError as error:
        raise StartupError(f"the database at DATABASE_URL refused the connection: {error.args[0]}") from None
    except OSError as error:
        raise StartupError(f"cannot reach the database at DATABASE_URL: {_cause(error, target.timeout)}") from None
    except (ValueError, LookupError, OverflowError, asyncpg.InterfaceError, asyncpg.InternalClientError):
        raise StartupError(
            "DATABASE_URL is not valid: expected postgresql://USER:PASSWORD@HOST:PORT/NAME, "
            "with special characters percent-encoded"
        ) from None
    return connection


@cache
def _warn_once(warning: str) -> None:
    _log.warning(warning)


async def _shares_sessions(url: str, timeout: float) -> bool:
    """Tell whether two clients are ever given the same server process, or one client two."""

    async def process(connection: "asyncpg.Connection[asyncpg.Record]") -> int:
        async with connection.transaction():
            return int(await connection.fetchval("SELECT pg_backend_pid()"))

    async with AsyncExitStack() as stack:

        async def client() -> "asyncpg.Connection[asyncpg.Record]":
            connection = await asyncpg.connect(url, timeout=timeout, command_timeout=timeout, statement_cache_size=0)
            stack.push_async_callback(connection.close, timeout=timeout)
            return connection

        one = await client()
        if (first := await process(one)) == one.get_server_pid():  # a pooler announces a number of its own
            return False
        other = await client()
        second = await process(other)
        return first == second or (await process(other), await process(one)) != (second, first)


async def _make_durable(connection: "asyncpg.Connection[asyncpg.Record]") -> None:
    await connection.execute(_DURABLE)


async def prepare_database(url: str) -> None:
    """Connect and migrate, or raise StartupError."""
    connection = await connect(url)
    try:
        await migrate(connection)
    except asyncpg.PostgresError as error:
        raise StartupError(f"cannot set up the database's tables: {error.args[0]}") from None
    except _AWAY:
        raise StartupError("the database went away while its tables were being set up") from None
    finally:
        connection.terminate()


def _cause(error: OSError, timeout: float) -> str:
    if isinstance(error, TimeoutError):
        return f"no answer in {timeout} s"
    if isinstance(error, socket.gaierror):
        return "its host name is unknown"
    if type(error).__module__ == "ssl":
        return "TLS failed"
    return os.strerror(error.errno) if error.errno else "no PostgreSQL accepted the connection, or none with TLS"


@asynccontextmanager
async def open_database(url: str) -> AsyncIterator["Database"]:
    """Open a pool on a database that `prepare_database` has seen."""

    async def keep_session(_: object) -> None:
        """Spare the pool's round trip to reset a session, since no query changes one."""

    target = target_of(url)
    pool = await asyncpg.create_pool(
        target.url, min_size=0, max_size=10, timeout=target.timeout, init=_make_durable, reset=keep_session
    )
    try:
        yield Database(pool, target.url)
    finally:
        pool.terminate()


class Database:
    """A pool of connections that notices when PostgreSQL hangs.

    Every method raises DatabaseUnavailable while it cannot be reached. Texts passed in must hold no NUL.
    """

    def __init__(self, pool: "asyncpg.Pool[asyncpg.Record]", url: str) -> None:
        self.longest_seconds: float | None = None  # for one query, even on a database that is alive
        self._pool = pool
        self._url = url
        self._probe: asyncio.Task[bool] | None = None

    async def ping(self) -> None:
        await self.fetch("SELECT 1")

    async def fetch(self, query: str, *arguments: object) -> list[asyncpg.Record]:
        async with self.connection() as connection:
            return await connection.fetch(query, *arguments)

    @asynccontextmanager
    async def connection(self) -> AsyncIterator["asyncpg.pool.PoolConnectionProxy[asyncpg.Record]"]:
        """Lend one connection. The block is cut short if the database hangs."""
        try:
            async with self._watched(), self._pool.acquire(timeout=_WAIT_SECONDS) as connection:
                try:
                    yield connection
                except (asyncio.CancelledError, asyncpg.ReadOnlySQLTransactionError):
                    # The pool would wait on a hung database to confirm the cancellation, or keep a demoted primary.
                    with suppress(asyncpg.InterfaceError):
                        connection.terminate()
                    raise
                except asyncpg.PostgresError as error:
                    # It can quote a whole row, and so put an open game's seed into the log.
                    error.detail = None
                    raise
        except _AWAY as error:
            raise DatabaseUnavailable("the database is not available; try again shortly") from error

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator["Database"]:
        """Give a database whose queries are all one transaction."""
        async with self.connection() as connection, connection.transaction():
            yield _Transaction(connection)

    @asynccontextmanager
    async def _watched(self) -> AsyncIterator[None]:
        """Cut the block short if the database hangs. A long query is no fault, so slowness only prompts a probe."""
        loop = asyncio.get_running_loop()
        watchers: list[asyncio.Task[None]] = []

        async def watch() -> None:
            while await self._is_alive():
                await asyncio.sleep(SLOW_SECONDS)
            if not limit.expired():
                limit.reschedule(loop.time())

        async with asyncio.timeout(self.longest_seconds) as limit:
            timer = loop.call_later(SLOW_SECONDS, lambda: watchers.append(loop.create_task(watch())))
            try:
                yield
            finally:
                timer.cancel()
                for watcher in watchers:
                    watcher.cancel()

    async def _is_alive(self) -> bool:
        """Probe the database, once for all the queries that are slow."""
        if self._probe is None or self._probe.done():
            self._probe = asyncio.create_task(_answers(self._url))
        return await asyncio.shield(self._probe)


class _Transaction(Database):
    def __init__(self, connection: "asyncpg.pool.PoolConnectionProxy[asyncpg.Record]") -> None:
        self._connection = connection

    @asynccontextmanager
    async def connection(self) -> AsyncIterator["asyncpg.pool.PoolConnectionProxy[asyncpg.Record]"]:
        yield self._connection


async def _answers(url: str) -> bool:
    try:
        connection = await asyncpg.connect(url, timeout=PROBE_SECONDS)
    except asyncpg.TooManyConnectionsError:
        return True
    except (*_AWAY, asyncpg.PostgresError):
        return False
    with suppress(*_AWAY):
        await connection.close(timeout=PROBE_SECONDS)
    return True


class PoolShare(Database):
    """A quota of the pool's connections, so that slow readers wait for each other and never hold up a writer."""

    def __init__(self, database: Database, connections: int = 2) -> None:
        self._database = database
        self._turns = asyncio.Semaphore(connections)

    @asynccontextmanager
    async def connection(self) -> AsyncIterator["asyncpg.pool.PoolConnectionProxy[asyncpg.Record]"]:
        async with self._turns, self._database.connection() as connection:
            yield connection
