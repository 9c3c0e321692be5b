"""What an address leaves open about a model. Its page and the comparison choose alike, so that there are games."""

from collections.abc import Iterable, Sequence

from litestar.exceptions import ClientException

from server.http.context import AnyRequest, board_of, query_of
from server.leaderboard.models import PlayedTrack
from server.runs.records import View
from shared_scoring.leaderboard.ranking import MAIN_TRACK, EntryKey
from shared_scoring.verdict import Track

MOST_TRACKS_SEARCHED = 12


def names_a_track(request: AnyRequest) -> bool:
    return any(query_of(request).optional(name) for name in Track.__struct_encode_fields__)


def asked_seeds(request: AnyRequest) -> bool | None:
    """Whether the address asks for the other seeds rather than the ranked ones, if it says."""
    asked = query_of(request).optional("seeds")
    if asked not in (None, "ranked", "other"):
        raise ClientException(f"the query parameter `seeds`: expected ranked or other, seen {(asked or '')[:40]!r}")
    return asked == "other" if asked else None


def tracks_at(places: Sequence[PlayedTrack], effort: str) -> list[Track]:
    """Where a model has played, at this effort if it ever used it: the main track, then the most played."""
    fitting = [place for place in places if effort and place.effort == effort] or places
    return sorted(dict.fromkeys(place.track for place in fitting), key=lambda track: track != MAIN_TRACK)


def effort_on(places: Sequence[PlayedTrack], track: Track, asked: str) -> str:
    """With none asked for, and no game without one, the most played."""
    efforts = [place.effort for place in places if place.track == track]
    return efforts[0] if not asked and efforts and "" not in efforts else asked


async def find_entry(request: AnyRequest, entry_id: str, tracks: Iterable[Track]) -> EntryKey | None:
    """Whatever the filters, since an entry that they hide is still worth naming."""
    for track in dict.fromkeys(tracks):
        if found := (await board_of(request).rankings.read(View(track))).entry(entry_id):
            return found.standing.entry
    return None
