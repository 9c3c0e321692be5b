"""How many runs each track has, and where each model has played. Only what has changed is counted again."""

import asyncio
from collections import Counter, defaultdict
from typing import Any, NamedTuple

from server.db.pool import Database
from server.leaderboard.models import PlayedTrack
from server.runs.store import model_ids
from shared_scoring.verdict import Track

_VERSIONS = "SELECT version::text, game, deck, stake, target_ante, model_id FROM row_versions"
# One pass, whichever index is chosen. A count for each track could go through all of a model's runs each time.
_COUNTS = """
    SELECT count(*), min(number), effort, game, deck, stake, target_ante, model_id FROM shown_runs
    WHERE game = ANY($1) AND deck = ANY($2) AND stake = ANY($3) AND target_ante = ANY($4) AND model_id = ANY($5)
    GROUP BY effort, game, deck, stake, target_ante, model_id
"""


class _Counted(NamedTuple):
    played: PlayedTrack
    first_number: int


class TrackSizes:
    """The counts of each model's runs on each track, kept until that model's runs there change."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._counts: dict[str, list[_Counted]] = {}  # by version, one for each effort
        self._lock = asyncio.Lock()

    async def read(self) -> dict[Track, int]:
        """Return the number of runs on each track that has any, busiest first; of equals, the real game's."""
        sizes = Counter[Track]()
        for played, _ in await self._current():
            sizes[played.track] += played.games
        return dict(sorted(sizes.items(), key=lambda item: (-item[1], item[0].game != "real", item[0])))

    async def places(self, model: str) -> list[PlayedTrack]:
        """Return where a model has played, most played first. `model` is its id, or else its name."""
        ids = await model_ids(self._database, model)
        own = [each for each in await self._current() if each.played.model_id in ids] if ids else []
        return [each.played for each in sorted(own, key=lambda each: (-each.played.games, each.first_number))]

    async def _current(self) -> list[_Counted]:
        async with self._lock:
            places = {row[0]: row[1:] for row in await self._database.fetch(_VERSIONS)}
            changed = [place for version, place in places.items() if version not in self._counts]
            columns = [list(set(column)) for column in zip(*changed, strict=True)]
            fresh: defaultdict[tuple[Any, ...], list[_Counted]] = defaultdict(list)
            for games, first, effort, *place in await self._database.fetch(_COUNTS, *columns) if changed else ():
                fresh[tuple(place)].append(_Counted(PlayedTrack(place[-1], effort, Track(*place[:-1]), games), first))
            self._counts = {version: self._counts.get(version, fresh[place]) for version, place in places.items()}
            return [each for counts in self._counts.values() for each in counts]
