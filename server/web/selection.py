"""Choosing the track, filters, effort and entry that a page shows.

What an address leaves open is chosen so that there are games to show.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from server.api.context import AnyRequest, board_of
from server.api.query import TRACK_PARAMETERS, Choice, view_of
from server.leaderboard.models import PlayedTrack
from server.leaderboard.track_sizes import TrackSize, shortlist
from server.runs.records import View
from shared_scoring.leaderboard.ranking import MAIN_TRACK, STANDARD_TRACKS, EntryKey
from shared_scoring.transcript.schema import GameKind
from shared_scoring.verdict import Track

OTHER_SEEDS = Choice("seeds", "The ranked seeds or the others.", "", values={"": None, "ranked": False, "other": True})

# A filter is a group of choices, and a choice is the fields of `View` that it sets.
FILTERS: dict[str, dict[str, dict[str, Any]]] = {
    "Build": {
        "Both": {"official_only": False, "community_only": False},
        "Official": {"official_only": True, "community_only": False},
        "Community": {"official_only": False, "community_only": True},
    },
    "Runs": {
        "Verified": {"all_runs": False},
        "All": {"all_runs": True},
    },
    "Sent by": {
        "Anyone": {"trusted_only": False},
        "Trusted": {"trusted_only": True},
    },
}

# The games that are offered at first glance: the practice table only on a board that has its runs, or shows it.
_OFFERED: dict[GameKind, tuple[str, str]] = {
    "real": ("Real game", "Played on Balatro, on fixed seeds"),
    "hosted": ("Hosted games", "Dealt by this board, on secret seeds"),
    "practice": ("Practice table", "Played on our copy of the rules"),
}


def names_a_track(request: AnyRequest) -> bool:
    """Say whether the address gives any part of a track."""
    return any(parameter.is_in(request) for parameter in TRACK_PARAMETERS)


def tracks_at(places: Sequence[PlayedTrack], effort: str) -> list[Track]:
    """List where a model has played, at this effort if it ever used it: the main track, then as in `places`."""
    fitting = [place for place in places if effort and place.effort == effort] or places
    return sorted(dict.fromkeys(place.track for place in fitting), key=lambda track: track != MAIN_TRACK)


def effort_on(places: Sequence[PlayedTrack], track: Track, asked: str) -> str:
    """Choose the effort to show. With none asked for, and no game without one, it is the most played."""
    efforts = [place.effort for place in places if place.track == track]
    return efforts[0] if not asked and efforts and "" not in efforts else asked


async def find_entry(request: AnyRequest, entry_id: str) -> EntryKey | None:
    """Find an entry by any id that it has had, whatever the filters, since one that they hide is still worth naming."""
    found = await board_of(request).rankings.entry(entry_id)
    return found.standing.entry if found else None


class Offer(NamedTuple):
    """A link to one kind of game."""

    label: str
    note: str
    runs: int
    href: str
    current: bool


class FilterLink(NamedTuple):
    """A link to one choice of a filter."""

    label: str
    href: str
    current: bool


class Picker(NamedTuple):
    """The view that a page shows, and the links to others.

    Its methods take `link`, which gives the page's address for a view.
    """

    view: View
    sizes: Mapping[Track, TrackSize]
    stands_in: bool  # no track was asked for, and the main one has no runs

    @property
    def unfiltered(self) -> View:
        """Return the widest view of this track."""
        return View(self.view.track, all_runs=True)

    @property
    def games(self) -> list[GameKind]:
        """Return the kinds of game to offer."""
        practised = self.view.track.game == "practice" or replace(MAIN_TRACK, game="practice") in self.sizes
        return [game for game in _OFFERED if game != "practice" or practised]

    @property
    def menu(self) -> dict[Track, int]:
        """Return the menu's tracks, with their numbers of runs. The page of all tracks has the rest."""
        listed = [*(replace(MAIN_TRACK, game=game) for game in self.games), *shortlist(self.sizes), self.view.track]
        return {track: self.sizes.get(track, TrackSize()).runs for track in listed}

    @property
    def has_more(self) -> bool:
        """Say whether the menu leaves out any track."""
        return not self.sizes.keys() <= self.menu.keys()

    def offers(self, link: Callable[[View], str]) -> list[Offer]:
        """Offer one track for each kind of game."""

        def offer(game: GameKind) -> Offer:
            current = game == self.view.track.game
            track = self.view.track if current else replace(MAIN_TRACK, game=game)
            return Offer(*_OFFERED[game], self.menu[track], link(replace(self.view, track=track)), current)

        return [offer(game) for game in self.games]

    def tracks(self, link: Callable[[View], str]) -> list[tuple[Track, int, str]]:
        """List the menu's tracks, each with its number of runs and its address."""
        return [(track, runs, link(replace(self.view, track=track))) for track, runs in self.menu.items()]

    def filters(self, link: Callable[[View], str]) -> dict[str, list[FilterLink]]:
        """List each filter's choices."""

        def choice(label: str, fields: dict[str, Any]) -> FilterLink:
            chosen = replace(self.view, **fields)
            return FilterLink(label, link(chosen), chosen == self.view)

        # Every hosted game counts, so that track has no runs for "All" to add.
        shown = [name for name in FILTERS if name != "Runs" or self.view.track.game != "hosted"]
        return {name: [choice(*item) for item in FILTERS[name].items()] for name in shown}


async def picker_of(request: AnyRequest) -> Picker:
    """Read the view to show. With no track in the address it is the main one, or else the busiest standard one."""
    view, sizes = view_of(request), await board_of(request).rankings.track_sizes.read()
    standard = [track for track in sizes if track in STANDARD_TRACKS]
    if names_a_track(request) or not standard or MAIN_TRACK in sizes:
        return Picker(view, sizes, stands_in=False)
    return Picker(replace(view, track=standard[0]), sizes, stands_in=True)
