"""Reviews, and the queue of those still to make. A claim lapses unless it is renewed, so a kill loses nothing."""

from datetime import timedelta
from typing import Literal, NamedTuple
from uuid import UUID

from server.db.pool import Database

LEASE = timedelta(seconds=15)

NoReview = Literal["unreviewable", "crashed"]

_CLAIM = """
    UPDATE reviews SET claim = gen_random_uuid(), due_at = now() + $2, tries = tries + 1, wanted = false
    WHERE run = (SELECT run FROM reviews WHERE version < $1 AND {} LIMIT 1 FOR UPDATE SKIP LOCKED)
    RETURNING run, claim, tries
"""
_NEXT = _CLAIM.format("due_at <= now() ORDER BY version, run DESC")
_THIS = _CLAIM.format("run = $3 AND (claim IS NULL OR due_at <= now())")
_HELD = "WHERE run = $1 AND claim = $2"


class ReviewClaim(NamedTuple):
    """The right to review a run, for as long as it is renewed."""

    run: int
    token: UUID
    tries: int  # with this one


class Settled(NamedTuple):
    """A review's body and summary, or else why there is none."""

    failure: NoReview | None = None
    body: bytes | None = None
    summary: str | None = None


async def claim_next(database: Database, version: int) -> ReviewClaim | None:
    """Claim the newest run that is due, taking those with no review first."""
    found = await database.fetch(_NEXT, version, LEASE)
    return ReviewClaim(*found[0]) if found else None


async def claim(database: Database, version: int, run: int) -> ReviewClaim | None:
    """Claim a run for a reader. If another holds it, that one is told that a reader waits."""
    if found := await database.fetch(_THIS, version, LEASE, run):
        return ReviewClaim(*found[0])
    await database.fetch("UPDATE reviews SET wanted = true WHERE run = $1 AND claim IS NOT NULL AND NOT wanted", run)
    return None


async def renew(database: Database, held: ReviewClaim, *, unless_wanted: bool) -> bool:
    """Extend a claim, and return whether it is still held."""
    query = f"UPDATE reviews SET due_at = now() + $3 {_HELD} AND NOT (wanted AND $4) RETURNING run"
    return bool(await database.fetch(query, held.run, held.token, LEASE, unless_wanted))


async def release(database: Database, held: ReviewClaim, *, tried: bool) -> None:
    """Give a claim up. The background leaves the run alone for a while, and a reader may take it at once."""
    query = f"UPDATE reviews SET claim = NULL, due_at = now() + $3, tries = tries - $4 {_HELD}"
    await database.fetch(query, held.run, held.token, LEASE, int(not tried))


async def save(database: Database, held: ReviewClaim, version: int, settled: Settled) -> None:
    """Store a review, unless the claim has been lost: to another's after it lapsed, or to a reverify or a purge."""
    query = f"""
        UPDATE reviews SET claim = NULL, due_at = now(), tries = 0, version = $3, failure = $4, body = $5, summary = $6
        {_HELD}
    """
    await database.fetch(query, held.run, held.token, version, *settled)


async def read(database: Database, version: int, run: int) -> Settled | None:
    """Return a run's review, or None while it is still to be made."""
    found = await database.fetch("SELECT version, failure, body FROM reviews WHERE run = $1", run)
    if not found:
        return Settled("unreviewable")
    return Settled(found[0]["failure"], found[0]["body"]) if found[0]["version"] >= version else None


async def start_over(database: Database, runs: list[int]) -> None:
    """Queue new reviews for runs that have been judged again."""
    await database.fetch("DELETE FROM reviews WHERE run = ANY($1)", runs)
    query = "INSERT INTO reviews (run) SELECT number FROM runs WHERE number = ANY($1) AND evidence = 'replayed'"
    await database.fetch(query, runs)


async def backlog(database: Database, version: int) -> int:
    """Count the reviews that are still to be made."""
    return int((await database.fetch("SELECT count(*) FROM reviews WHERE version < $1", version))[0][0])
