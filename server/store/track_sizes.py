"""How many runs each track has."""

from collections import Counter

from server.store.database import Database
from shared_scoring.verdict import Track

# Only the models whose version is not among those known are counted. As a subquery, those are parsed and hashed once.
_COUNTS = """
    SELECT version::text, game, deck, stake, target_ante,
    CASE WHEN version NOT IN (SELECT unnest($1::text[])::uuid) THEN (
        SELECT count(*) FROM shown_runs AS run
        WHERE (run.game, run.deck, run.stake, run.target_ante, run.model_id)
            = (row.game, row.deck, row.stake, row.target_ante, row.model_id)
    ) END
    FROM row_versions AS row
"""


class TrackSizes:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._counts: dict[str, int] = {}  # by version

    async def read(self) -> dict[Track, int]:
        """The tracks that have runs, busiest first; of equals, the real game's."""
        known, counts, sizes = self._counts, {}, Counter[Track]()
        for version, game, deck, stake, target_ante, count in await self._database.fetch(_COUNTS, list(known)):
            counts[version] = known[version] if count is None else count
            sizes[Track(game, deck, stake, target_ante)] += counts[version]
        self._counts = counts
        return dict(sorted((+sizes).items(), key=lambda item: (-item[1], item[0].game != "real", item[0])))
