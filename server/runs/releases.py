"""The board's list of releases. It lives in the database, so that every worker and replica tags by the same one."""

from collections.abc import Iterable

from server.db.pool import Database
from server.runs import log
from shared_scoring.system.releases import Release

# `OFFSET 0` has the rule worked out once a build, and not once a run.
_RETAG = """
    UPDATE runs SET official = NOT official WHERE (eval_version, code_hash, client_score_agrees, official) IN (
        SELECT * FROM (SELECT DISTINCT eval_version, code_hash, client_score_agrees, official FROM runs OFFSET 0) AS tag
        WHERE eval_version = coalesce($1, eval_version)
            AND official <> is_official(eval_version, code_hash, client_score_agrees)
    ) RETURNING 1
"""
_SEEN = "INSERT INTO seen_releases VALUES ($1, $2, $3) ON CONFLICT DO NOTHING"
_PUT = """
    INSERT INTO releases (version, hash, date, revoked) VALUES ($1, $2, $3, $4)
    ON CONFLICT (version) DO UPDATE SET hash = $2, date = $3, revoked = $4
"""


async def current(database: Database) -> tuple[Release, ...]:
    """Return the board's releases, oldest first."""
    found = await database.fetch("SELECT version, hash, date, revoked FROM releases ORDER BY date, version")
    return tuple(Release(*row) for row in found)


async def decide(database: Database, release: Release, reason: str) -> int | None:
    """Make this its version's entry, and give the number of runs retagged; or None if it is so already."""
    async with log.acting(database) as transaction:
        old = next((entry for entry in await current(transaction) if entry.version == release.version), None)
        if old and (old.hash, old.revoked) == (release.hash, release.revoked):
            return None
        retagged = await _put(transaction, release)
        await _log(transaction, release, retagged, reason)
        return retagged


async def adopt(database: Database, listed: Iterable[Release]) -> None:
    """Take what is news from a starting server's file, which may be older than what the database knows."""
    if await _news(database, listed := tuple(listed)):
        async with log.acting(database) as transaction:
            known = {release.version for release in await current(transaction)}
            for release in await _news(transaction, listed):
                if (retagged := await _put(transaction, release)) or release.version in known:
                    await _log(transaction, release, retagged, "A server started with this in its list of releases.")
    await database.fetch(_RETAG, None)  # A database from before this list may have been tagged by other versions.


async def _news(database: Database, listed: Iterable[Release]) -> list[Release]:
    known = {release.version: release for release in await current(database)}
    seen = {tuple(row) for row in await database.fetch("SELECT version, hash, revoked FROM seen_releases")}

    def is_news(release: Release) -> bool:
        if (old := known.get(release.version)) is None:
            return True
        if {(release.version, release.hash, release.revoked), (release.version, release.hash, True)} & seen:
            return False
        return release.hash == old.hash or release.date > old.date or (release.date == old.date and not old.revoked)

    return list(filter(is_news, listed))


async def _put(database: Database, release: Release) -> int:
    await database.fetch(_PUT, release.version, release.hash, release.date, release.revoked)
    await database.fetch(_SEEN, release.version, release.hash, release.revoked)
    return len(await database.fetch(_RETAG, release.version))


async def _log(database: Database, release: Release, retagged: int, reason: str) -> None:
    act = "revoke release" if release.revoked else "add release"
    await log.add(database, act, release.version, reason, f"{release.hash}; runs retagged: {retagged}")
