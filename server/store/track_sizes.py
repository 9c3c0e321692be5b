"""How many runs each track has."""

from server.store.database import Database
from shared_scoring.verdict import Track

_SIZES = """
    SELECT game, deck, stake, target_ante, count(*) AS runs FROM shown_runs
    GROUP BY game, deck, stake, target_ante ORDER BY runs DESC, game DESC, deck, stake, target_ante
"""


async def track_sizes(database: Database) -> dict[Track, int]:
    """The tracks that have runs, busiest first."""
    found = await database.fetch(_SIZES)
    return {Track(row["game"], row["deck"], row["stake"], row["target_ante"]): row["runs"] for row in found}
