"""The public log of what maintainers have done."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import datetime

from msgspec import Struct

from server.store.database import Database


class LoggedAct(Struct, frozen=True):
    id: int
    at: datetime
    act: str
    subject: str  # a run's id, a pseudonym, a model id or a version
    detail: str
    reason: str


@asynccontextmanager
async def acting(database: Database) -> AsyncIterator[Database]:
    """The transaction for an act and its entry. Readers go on; submissions wait, so none slips past the act."""
    async with database.transaction() as transaction:
        await transaction.fetch("LOCK TABLE runs IN SHARE ROW EXCLUSIVE MODE")
        yield transaction


async def add(database: Database, act: str, subject: str, reason: str, detail: str = "") -> None:
    query = "INSERT INTO log (act, subject, detail, reason) VALUES ($1, $2, $3, $4)"
    await database.fetch(query, act, subject, detail, reason)


async def before(database: Database, entry_id: int, limit: int) -> list[LoggedAct]:
    """Newest first."""
    query = "SELECT id, at, act, subject, detail, reason FROM log WHERE id < $1 ORDER BY id DESC LIMIT $2"
    return [LoggedAct(*row) for row in await database.fetch(query, entry_id, limit)]
