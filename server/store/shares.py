"""A share of the pool's connections, so that slow readers wait for each other and never hold up a writer."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import asyncpg

from server.store.database import Database

_CONNECTIONS = 2


class PoolShare(Database):
    def __init__(self, database: Database, connections: int = _CONNECTIONS) -> None:
        self._database = database
        self._turns = asyncio.Semaphore(connections)

    @asynccontextmanager
    async def connection(self) -> AsyncIterator["asyncpg.pool.PoolConnectionProxy[asyncpg.Record]"]:
        async with self._turns, self._database.connection() as connection:
            yield connection
