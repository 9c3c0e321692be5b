"""Several queries as one transaction, through the functions that take a database."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import asyncpg

from server.store.database import Database


class _Transaction(Database):
    def __init__(self, connection: "asyncpg.pool.PoolConnectionProxy[asyncpg.Record]") -> None:
        self._connection = connection

    @asynccontextmanager
    async def connection(self) -> AsyncIterator["asyncpg.pool.PoolConnectionProxy[asyncpg.Record]"]:
        yield self._connection


@asynccontextmanager
async def transaction_on(database: Database) -> AsyncIterator[Database]:
    async with database.connection() as connection, connection.transaction():
        yield _Transaction(connection)
