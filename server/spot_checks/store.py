"""The table of published spot checks. Each change is one transaction with its entry in the log."""

import hashlib
from collections.abc import Collection, Set

import msgspec
from msgspec.structs import replace

from server.db.pool import Database
from server.errors import BadRequest
from server.runs import log
from server.runs.records import Submitter
from server.runs.transcripts import compress
from shared_scoring.protocol.entries import PublishedCheck
from shared_scoring.spot_check import CheckResult, SpotCheck
from shared_scoring.text.formatting import counted

_ID_DIGITS = 16

_CHECKER = """
    WITH noted AS (INSERT INTO submitters (key_hash, pseudonym) VALUES ($1, $2) ON CONFLICT DO NOTHING)
    SELECT id FROM submitters WHERE key_hash = $1 AND trusted AND NOT blocked
"""
_OF_GAMES = """
    SELECT id, checked_at, checker, games, report FROM standing_spot_checks WHERE games && $1::text[]
    ORDER BY number DESC
"""
_ADD = """
    INSERT INTO spot_checks (id, checker_id, games, result, report, document) VALUES ($1, $2, $3, $4, $5, $6)
    ON CONFLICT (id) DO NOTHING RETURNING id
"""


async def trusted_submitter(database: Database, checker: Submitter) -> int | None:
    """Return the id of a key's submitter, if it is trusted and not blocked.

    A new key is noted, since a checker may never play, and `server trust` takes only a submitter that the board knows.
    """
    found = await database.fetch(_CHECKER, checker.key_hash, checker.pseudonym)
    return int(found[0][0]) if found else None


def id_of(check: SpotCheck, checker: str) -> str:
    """Return a check's id, which is the same however its checker spells or orders the document."""
    parts = [sorted(map(_canonical, part)) for part in (check.games, check.positions, check.left_out)]
    return hashlib.sha256(_canonical([checker, check.version, check.lacks, parts])).hexdigest()[:_ID_DIGITS]


def _canonical(value: object) -> bytes:
    return msgspec.json.encode(value, order="sorted")


async def exists(database: Database, check_id: str) -> bool:
    return bool(await database.fetch("SELECT FROM spot_checks WHERE id = $1", check_id))


async def add(
    database: Database, check_id: str, checker_id: int, entry_id: str, check: SpotCheck, report: CheckResult
) -> bool:
    """Store and log a check, and return whether it is new."""
    encoded = msgspec.json.encode(report), compress(msgspec.json.encode(check))
    async with log.acting(database) as transaction:
        if added := bool(await transaction.fetch(_ADD, check_id, checker_id, check.games, report.result, *encoded)):
            checker = (await transaction.fetch("SELECT pseudonym FROM submitters WHERE id = $1", checker_id))[0][0]
            extent = f"{counted(report.positions, 'position')} of {counted(report.games, 'game')}"
            reason = f"{checker} asked the model again in {extent}"
            await log.add(transaction, "spot check", entry_id, reason, f"check {check_id}: {report.result}")
        return added


async def of_games(database: Database, shown: Collection[str], counting: Set[str]) -> list[PublishedCheck]:
    """Return the standing checks of the entry that has these runs, newest first.

    The moves of a run that has since left the board are left out of the reports.
    """
    checks, public = [], set(shown)
    for check_id, at, checker, games, stored in await database.fetch(_OF_GAMES, list(shown)):
        report = msgspec.json.decode(stored, type=CheckResult)
        report = replace(report, differing_moves=tuple(it for it in report.differing_moves if it.run_id in public))
        covers = set(games) == counting
        checks.append(
            PublishedCheck(id=check_id, at=at, checker=checker, result=report.result, covers=covers, report=report)
        )
    return checks


async def set_retracted(database: Database, check_id: str, retracted: bool, reason: str) -> bool:
    """Take a check back or restore it, and return whether that changed it."""
    async with log.acting(database) as transaction:
        found = await transaction.fetch("SELECT retracted, report FROM spot_checks WHERE id = $1", check_id)
        if not found:
            raise BadRequest(f"no spot check has the id {check_id!r}; see `server list checks`")
        if found[0]["retracted"] == retracted:
            return False
        report = msgspec.json.decode(found[0]["report"], type=CheckResult)
        await transaction.fetch("UPDATE spot_checks SET retracted = $2 WHERE id = $1", check_id, retracted)
        act = "retract" if retracted else "unretract"
        await log.add(transaction, act, report.entry_id, reason, f"check {check_id}: {report.result}")
        return True
