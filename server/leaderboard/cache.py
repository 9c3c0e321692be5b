"""Leaderboards, kept in memory and brought up to date one model at a time.

Every request asks the database for the models' versions, so a reply is never stale, on any worker or replica.
"""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from cachetools import LRUCache

from server.db.pool import Database, PoolShare
from server.leaderboard import evidence, totals
from server.leaderboard.addresses import Addresses
from server.leaderboard.models import Scope
from server.leaderboard.rows import Ranking, SummedRow, ranking, summed_rows
from server.leaderboard.track_sizes import TrackSizes
from server.runs.records import View
from shared_scoring.leaderboard.ranking import MAIN_TRACK, STANDARD_TRACKS, TRUSTED
from shared_scoring.leaderboard.table import Table

_VIEWS_KEPT = 64  # The standard tracks are always kept, under every filter, which makes 48 views at most.
_FIGURES_KEPT = 128

Figures = TypeVar("Figures")


@dataclass
class _Kept:
    versions: dict[str, str] = field(default_factory=dict)
    rows: dict[str, list[list[SummedRow]]] = field(default_factory=dict)  # by model id; a row is its entries
    ranking: Ranking | None = None
    runs: int = 0
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


class BoardCache:
    """The leaderboards and the models' figures that one worker has added up."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._sums = PoolShare(database)
        self.readers = PoolShare(database)  # for any other query that goes through a model's runs
        self._figures: LRUCache[object, Any] = LRUCache(_FIGURES_KEPT)
        self.track_sizes = TrackSizes(database)
        self.addresses = Addresses(self.readers)
        self._views: dict[View, _Kept] = {}  # the one that was read last comes last

    async def warm(self) -> None:
        """Add up the main board before anyone asks: the first read of a view goes through all of its runs."""
        await self.read(View(MAIN_TRACK))
        await self.track_sizes.read()

    async def read(self, view: View) -> Ranking:
        """Return a view's leaderboard, after adding up again the models whose runs have changed."""
        kept = self._views[view] = self._views.pop(view, _Kept())
        if len(self._views) > _VIEWS_KEPT:
            # Anyone can ask for any number of small tracks, so the view that is quickest to add up again goes.
            others = (old for old in self._views if old != view and old.track not in STANDARD_TRACKS)
            del self._views[min(others, key=lambda old: self._views[old].runs)]
        async with kept.lock:
            # Read before the sums, so that a run which arrives between the two is only added up once more.
            versions = await totals.versions(self._database, view.track)
            if view.track.game == "hosted":
                opened = await evidence.open_versions(self._database)
                versions = {model: version + opened.get(model, "") for model, version in versions.items()}
            if kept.ranking is None or versions != kept.versions:
                kept.ranking = await self._renew(kept, view, versions)
            return kept.ranking

    async def entry(self, entry_id: str) -> SummedRow | None:
        """Return an entry without filters, by any id that it has had."""
        if (key := await self.addresses.find(entry_id)) is None:
            return None
        row = (await self.read(View(key.row.track))).entries.get(key.row, [])
        return next((entry for entry in row if entry.standing.entry == key), None)

    async def figures(self, scope: Scope, part: Hashable, add_up: Callable[[], Awaitable[Figures]]) -> Figures:
        """Return a part of what a model's page adds up, kept until that model's runs on the track change."""
        key = scope, part, (await totals.versions(self._database, scope.view.track)).get(scope.model_id)
        figures: Figures = self._figures[key] if key in self._figures else await add_up()
        self._figures[key] = figures
        return figures

    async def _renew(self, kept: _Kept, view: View, versions: dict[str, str]) -> Ranking:
        changed = {model for model, version in versions.items() if kept.versions.get(model) != version}
        fresh: defaultdict[str, list[list[SummedRow]]] = defaultdict(list)
        for row in await self._add_up(view, list(changed)) if changed else []:
            fresh[row[0].standing.row.model_id].append(row)
        by_model = {model: fresh[model] if model in changed else kept.rows[model] for model in versions}
        rows = [row for own in by_model.values() for row in own]
        renewed = await asyncio.to_thread(ranking, view.track, rows)
        # Nothing is kept before the last wait, or a reader who left during it would leave an old ranking as current.
        kept.rows, kept.versions = by_model, versions
        kept.runs = sum(entry.row.attempts for row in rows for entry in row)
        return renewed

    async def _add_up(self, view: View, model_ids: list[str]) -> list[list[SummedRow]]:
        checks, checked = await evidence.checks(self._sums, view.track, model_ids)
        opened = await evidence.open_entries(self._sums, model_ids) if view.track.game == "hosted" else []
        begun = [key for key in opened if key.submitter == TRUSTED or not view.trusted_only]
        cells = await totals.totals(self._sums, view, model_ids, checked)
        return await asyncio.to_thread(lambda: summed_rows(Table(cells, checks=checks, begun=begun)))
