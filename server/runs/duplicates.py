"""Working out again which runs repeat which, after a change to what counts. The rule is the SQL `original_of`.

Call these within `log.acting`, so that no run arrives meanwhile.
"""

from collections.abc import Iterable
from typing import Any

from server.db.pool import Database
from shared_scoring.leaderboard.duplicates import MoveFingerprint

TRAIL_COLUMNS = ("trail", "stem", "cut_short")

_FAMILIES = "SELECT DISTINCT family_of(trail, run_hash) FROM runs"


def trail_columns(trail: MoveFingerprint | None) -> dict[str, Any]:
    return dict(zip(TRAIL_COLUMNS, trail or (None, None, None), strict=True))


async def families_of_run(database: Database, run_id: str) -> list[str]:
    """Its own, and those of the runs that repeat it."""
    return [row[0] for row in await database.fetch(f"{_FAMILIES} WHERE id = $1 OR repeats = $1", run_id)]


async def families_of_submitter(database: Database, submitter_id: int) -> list[str]:
    return [row[0] for row in await database.fetch(f"{_FAMILIES} WHERE submitter_id = $1", submitter_id)]


async def settle(database: Database, families: Iterable[str]) -> int:
    """Gives the number of runs that are repeats no longer."""
    freed: int = (await database.fetch("SELECT settle_repeats($1)", [*families]))[0][0]
    return freed
