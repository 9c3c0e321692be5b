"""Leaderboards, kept in memory and brought up to date one model at a time.

Every request asks the database for the models' versions, so a reply is never stale, on any worker or replica.
"""

import asyncio
from collections import OrderedDict, defaultdict
from dataclasses import dataclass, field

from server.leaderboard.rows import Ranking, SummedRow, ranking, summed_rows
from server.store import totals
from server.store.database import Database
from server.store.records import View
from server.store.track_sizes import TrackSizes
from shared_scoring.ranking import MAIN_TRACK

_VIEWS_KEPT = 64


@dataclass
class _Kept:
    versions: dict[str, str] = field(default_factory=dict)
    rows: dict[str, list[list[SummedRow]]] = field(default_factory=dict)  # by model id; a row is its entries
    ranking: Ranking | None = None
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


class BoardCache:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.track_sizes = TrackSizes(database)
        self._views: OrderedDict[View, _Kept] = OrderedDict()

    async def warm(self) -> None:
        """Add up the main board before anyone asks: the first read of a view goes through all of its runs."""
        await self.read(View(MAIN_TRACK))
        await self.track_sizes.read()

    async def read(self, view: View) -> Ranking:
        kept = self._views.setdefault(view, _Kept())
        self._views.move_to_end(view)
        if len(self._views) > _VIEWS_KEPT:
            # Anyone can ask for any number of empty tracks, which must not push out a view that is slow to add up.
            empty = (old for old, its in self._views.items() if not its.versions and old != view)
            del self._views[next(empty, next(iter(self._views)))]
        async with kept.lock:
            # Read before the sums, so that a run which arrives between the two is only added up once more.
            versions = await totals.versions(self._database, view.track)
            if kept.ranking is None or versions != kept.versions:
                kept.ranking = await self._renew(kept, view, versions)
            return kept.ranking

    async def _renew(self, kept: _Kept, view: View, versions: dict[str, str]) -> Ranking:
        changed = [model for model, version in versions.items() if kept.versions.get(model) != version]
        fresh: defaultdict[str, list[list[SummedRow]]] = defaultdict(list)
        cells = await totals.totals(self._database, view, changed) if changed else []
        for row in await asyncio.to_thread(summed_rows, cells):
            fresh[row[0].standing.row.model_id].append(row)
        kept.rows = {model: fresh[model] if model in changed else kept.rows[model] for model in versions}
        kept.versions = versions
        return ranking(view.track, [row for own in kept.rows.values() for row in own])
