"""The public log of what maintainers have done, and of what submitters have withdrawn."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import datetime
from typing import NamedTuple

from msgspec import Struct, structs

from server.db.pool import Database
from server.runs.records import ANONYMOUS_ID

PURGED = "[purged]"  # in place of a name or a reason that went with a purged game

# A withdrawal's detail begins with its submitter, and a spot check's reason with its checker. A submitter's words leave
# the board when they are blocked or their entry is hidden. A handle is read from a public run, so it leaves with that.
_BEFORE = """
    SELECT log.id, at, act, subject, detail,
        CASE WHEN act = 'withdraw' AND (named.blocked OR 'hide' = (
            SELECT act FROM log AS other WHERE other.subject = log.subject AND act IN ('hide', 'unhide')
                AND other.id > log.id ORDER BY other.id DESC LIMIT 1
        )) THEN '[hidden]' ELSE reason END,
        pseudonym, (
            SELECT handle FROM shown_runs WHERE submitter_id = named.id AND handle IS NOT NULL AND submitter_id <> $3
            ORDER BY number LIMIT 1
        ),
        model_name, seed, score
    FROM log LEFT JOIN submitters AS named ON pseudonym = CASE
        WHEN act IN ('block', 'unblock', 'trust', 'untrust') THEN subject
        WHEN act = 'withdraw' THEN split_part(detail, ' ', 1)
        WHEN act = 'spot check' THEN split_part(reason, ' ', 1)
    END
    LEFT JOIN shown_runs AS run ON run.id = subject AND act IN ('hide', 'unhide', 'vouch', 'unvouch')
    WHERE log.id < $1 ORDER BY log.id DESC LIMIT $2
"""
_REMOVAL = """
    WITH run AS (
        SELECT coalesce(hidden_with, runs.id) AS id, hidden, blocked, pseudonym
        FROM runs JOIN submitters ON submitters.id = submitter_id
        WHERE runs.id = $1 OR client_game_id = $1 ORDER BY runs.id <> $1, number LIMIT 1
    ), causes (act, subject) AS (
        SELECT 'hide', id FROM run WHERE hidden
        UNION ALL SELECT 'block', pseudonym FROM run WHERE blocked
        UNION ALL SELECT unnest(ARRAY['purge', 'void']), $1 WHERE NOT EXISTS (SELECT FROM run)
    )
    SELECT id, act FROM log JOIN causes USING (act, subject) ORDER BY act <> 'hide', id DESC LIMIT 1
"""


class Removal(NamedTuple):
    """The entry of the log that took a game off the board."""

    entry_id: int
    act: str

    @property
    def path(self) -> str:
        """The page of the log that begins with the entry."""
        return f"/log?before={self.entry_id + 1}#entry-{self.entry_id}"


class LoggedRun(Struct, frozen=True):
    """The run that an entry is about, for as long as the public may see it."""

    model: str
    seed: str
    score: float


class LoggedAct(Struct, frozen=True):
    """An entry of the log."""

    id: int
    at: datetime
    act: str
    subject: str  # a run's or an entry's id, a pseudonym, a model id or a version
    detail: str
    reason: str
    submitter: str | None = None  # the pseudonym of whoever was judged, withdrew games or made a spot check
    handle: str | None = None  # theirs, while a public run bears it
    run: LoggedRun | None = None


@asynccontextmanager
async def acting(database: Database) -> AsyncIterator[Database]:
    """Open the transaction for an act and its entry. Readers go on; submissions wait, so none slips past the act."""
    async with database.transaction() as transaction:
        await transaction.fetch("LOCK TABLE runs IN SHARE ROW EXCLUSIVE MODE")
        yield transaction


async def add(database: Database, act: str, subject: str, reason: str, detail: str = "") -> int:
    """Log an act, and return the id of its entry."""
    query = "INSERT INTO log (act, subject, detail, reason) VALUES ($1, $2, $3, $4) RETURNING id"
    return int((await database.fetch(query, act, subject, detail, reason))[0][0])


async def before(database: Database, entry_id: int, limit: int) -> list[LoggedAct]:
    """List the entries older than `entry_id`, newest first."""
    entries = []
    for *entry, model, seed, score in await database.fetch(_BEFORE, entry_id, limit, ANONYMOUS_ID):
        entries.append(structs.replace(LoggedAct(*entry), run=None if model is None else LoggedRun(model, seed, score)))
    return entries


async def removal_of(database: Database, game_id: str) -> Removal | None:
    """Find the entry that keeps a game off the board. `game_id` is a run's id, or its client's name for it."""
    found = await database.fetch(_REMOVAL, game_id)
    return Removal(*found[0]) if found else None
