"""How many runs each track has."""

import asyncio
from collections import Counter

from server.store.database import Database
from shared_scoring.verdict import Track

_VERSIONS = "SELECT version::text, game, deck, stake, target_ante, model_id FROM row_versions"
# One pass, whichever index is chosen. A count for each track could go through all of a model's runs each time.
_COUNTS = """
    SELECT count(*), game, deck, stake, target_ante, model_id FROM shown_runs
    WHERE game = ANY($1) AND deck = ANY($2) AND stake = ANY($3) AND target_ante = ANY($4) AND model_id = ANY($5)
    GROUP BY game, deck, stake, target_ante, model_id
"""


class TrackSizes:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._counts: dict[str, int] = {}  # by version
        self._lock = asyncio.Lock()

    async def read(self) -> dict[Track, int]:
        """The tracks that have runs, busiest first; of equals, the real game's."""
        async with self._lock:
            places = {row[0]: row[1:] for row in await self._database.fetch(_VERSIONS)}
            changed = [place for version, place in places.items() if version not in self._counts]
            columns = [list(set(column)) for column in zip(*changed, strict=True)]
            fresh = {row[1:]: row[0] for row in await self._database.fetch(_COUNTS, *columns)} if changed else {}
            self._counts = {
                version: self._counts.get(version, fresh.get(place, 0)) for version, place in places.items()
            }
        sizes = Counter[Track]()
        for version, place in places.items():
            sizes[Track(*place[:-1])] += self._counts[version]
        return dict(sorted((+sizes).items(), key=lambda item: (-item[1], item[0].game != "real", item[0])))
