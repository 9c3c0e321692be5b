"""How many runs each track has, and where each model has played. Only what has changed is counted again."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any, NamedTuple

from server.db.pool import Database
from server.leaderboard.models import PlayedTrack
from server.runs.store import model_ids
from shared_scoring.leaderboard.ranking import STANDARD_TRACKS
from shared_scoring.transcript.schema import LONGEST_ID
from shared_scoring.verdict import Track

MOST_OTHER_TRACKS = 8  # in a list, besides the standard ones and trusted submitters'

_VERSIONS = "SELECT version::text, game, deck, stake, target_ante, model_id FROM row_versions"
# One pass, whichever index is chosen. A count for each track could go through all of a model's runs each time.
_COUNTS = """
    SELECT count(*), min(number), bool_or(trusted), effort, game, deck, stake, target_ante, model_id FROM shown_runs
    WHERE game = ANY($1) AND deck = ANY($2) AND stake = ANY($3) AND target_ante = ANY($4) AND model_id = ANY($5)
    GROUP BY effort, game, deck, stake, target_ante, model_id
"""


class TrackSize(NamedTuple):
    """How many runs a track has, and whether a trusted submitter sent any."""

    runs: int = 0
    trusted: bool = False


class _Counted(NamedTuple):
    played: PlayedTrack
    first_number: int
    trusted: bool


def is_featured(track: Track, trusted: bool) -> bool:
    """Say whether a track is standard or a trusted submitter's. Anyone can make any number of the others."""
    return trusted or track in STANDARD_TRACKS


def by_prominence(sizes: Mapping[Track, TrackSize]) -> list[Track]:
    """Order tracks: the standard ones, trusted submitters', then the others. Of each kind the busiest come first."""

    def order(track: Track) -> tuple[bool, bool, int, bool, Track]:
        runs, trusted = sizes[track]
        return track not in STANDARD_TRACKS, not is_featured(track, trusted), -runs, track.game != "real", track

    return sorted(sizes, key=order)


def shortlist(sizes: Mapping[Track, TrackSize]) -> list[Track]:
    """Choose the tracks that a page lists: every featured one, and the busiest few of the others."""
    featured = sum(is_featured(track, size.trusted) for track, size in sizes.items())
    return by_prominence(sizes)[: featured + MOST_OTHER_TRACKS]


class TrackSizes:
    """The counts of each model's runs on each track, kept until that model's runs there change."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._counts: dict[str, list[_Counted]] = {}  # by version, one for each effort
        self._lock = asyncio.Lock()

    async def read(self) -> dict[Track, TrackSize]:
        """Return the size of each track that has runs, the most prominent first."""
        runs, counted = Counter[Track](), await self._current()
        for each in counted:
            runs[each.played.track] += each.played.games
        trusted = {each.played.track for each in counted if each.trusted}
        sizes = {track: TrackSize(count, track in trusted) for track, count in runs.items()}
        return {track: sizes[track] for track in by_prominence(sizes)}

    async def places(self, model: str) -> list[PlayedTrack]:
        """Return where a model has played: featured tracks first, then the most played. `model` is an id or a name."""
        ids = await model_ids(self._database, model)
        own = [each for each in await self._current() if each.played.model_id in ids] if ids else []
        own.sort(key=lambda one: (not is_featured(one.played.track, one.trusted), -one.played.games, one.first_number))
        return [each.played for each in own]

    async def near(self, name: str) -> list[str]:
        """Return the ids of the few models that a mistyped name is most like."""
        ids = {each.played.model_id for each in await self._current()}
        return await asyncio.to_thread(get_close_matches, name[:LONGEST_ID].casefold(), ids)

    async def _current(self) -> list[_Counted]:
        async with self._lock:
            places = {row[0]: row[1:] for row in await self._database.fetch(_VERSIONS)}
            changed = [place for version, place in places.items() if version not in self._counts]
            columns = [list(set(column)) for column in zip(*changed, strict=True)]
            fresh: defaultdict[tuple[Any, ...], list[_Counted]] = defaultdict(list)
            for games, first, trusted, effort, *place in (
                await self._database.fetch(_COUNTS, *columns) if changed else ()
            ):
                played = PlayedTrack(place[-1], effort, Track(*place[:-1]), games)
                fresh[tuple(place)].append(_Counted(played, first, trusted))
            self._counts = {version: self._counts.get(version, fresh[place]) for version, place in places.items()}
            return [each for counts in self._counts.values() for each in counts]
