"""A model's page: one of its entries, the games behind it, and its other entries."""

from collections.abc import Sequence
from math import ceil
from urllib.parse import unquote_to_bytes

from litestar import Response, get
from litestar.exceptions import NotFoundException
from msgspec.structs import replace

from server.api.context import AnyRequest, board_of
from server.api.query import MAX_OFFSET, Number, Text, view_of
from server.db.pool import Database
from server.leaderboard import models
from server.leaderboard.cache import BoardCache
from server.leaderboard.models import PlayedTrack, Scope
from server.leaderboard.rows import Ranking
from server.web import links
from server.web.charts import model as model_charts
from server.web.diagnosis import causes_to_chart, diagnosis_of
from server.web.rendering import page
from server.web.selection import MOST_TRACKS_SEARCHED, OTHER_SEEDS, effort_on, find_entry, names_a_track, tracks_at
from shared_scoring.leaderboard.claims import claim_of
from shared_scoring.leaderboard.names import row_name
from shared_scoring.leaderboard.ranking import RANKED_SEEDS, EntryKey, RowKey
from shared_scoring.leaderboard.table import Row
from shared_scoring.transcript.codec import printable

PAGE_SIZE = 25
_MOST_NAMES = 5
_MOST_PLACES = 12
_MOST_SERVED = 12
_MOST_SEEDS = 24
_MOST_ENTRIES = 50
_GAMES_A_SEED = 6
_HISTORY_POINTS = 40

_NAME = Text("name", "The model's id or name, if the path cannot hold it.")
_PAGE = Number("page", "The page of its games.", 1, least=1, most=MAX_OFFSET // PAGE_SIZE)


@get(["/model", "/model/{name:path}"])
async def model_page(request: AnyRequest) -> Response[str]:
    """Show one entry of a model, with its charts and a page of its games."""
    database, name = board_of(request).rankings.readers, _name(request)
    number = _PAGE.read(request)
    places = await board_of(request).rankings.track_sizes.places(name)
    if not places:
        raise NotFoundException(f"no model has the id or name {name[:200]!r}")

    scope, asked = _scope(request, places), await _asked_entry(request, places)
    if asked:
        scope = Scope.of(replace(scope.view, track=asked.row.track), asked)
    ranking = await board_of(request).rankings.read(scope.view)
    if not asked:
        scope = replace(scope, other_seeds=_on_other_seeds(request, scope, ranking))
    entries = ranking.entries.get(_row_key(scope, scope.other_seeds), [])
    shown = next((entry for entry in entries if asked in (None, entry.standing.entry)), None)
    if shown:
        scope = Scope.of(scope.view, shown.standing.entry)
    row, entry_id = shown.row if shown else None, asked.id if asked else ""
    listed = [entry for place, entry in enumerate(entries) if place < _MOST_ENTRIES or entry is shown]
    pages = ceil(row.attempts / PAGE_SIZE) if row else 1
    if number > pages:
        raise NotFoundException(f"this list of games ends at page {pages}")

    elsewhere = [place for place in places if (place.track, place.effort) != (scope.view.track, scope.effort)]
    return await page(
        "model.html",
        status_code=200,
        scope=scope,
        row=row,
        hosted=scope.view.track.game == "hosted",
        entry_id=entry_id,
        namesake=await models.namesake(database, scope.model_id),
        address=_address(scope, row.entry_id if row else entry_id),
        on_seeds=lambda other: _address(replace(scope, other_seeds=other)),
        filtered=lambda **changes: _address(replace(scope, view=replace(scope.view, **changes)), entry_id),
        elsewhere=elsewhere[:_MOST_PLACES],
        link_to=lambda place: links.model(place.model_id, place.effort, replace(scope.view, track=place.track)),
        both_kinds_of_seed=all(_row_key(scope, other) in ranking.entries for other in (False, True)),
        entries=[(entry.row, claim_of(entry, entries)) for entry in listed],
        entry_count=len(entries),
        claim=shown and claim_of(shown, entries),
        number=number,
        pages=pages,
        count_of=model_charts.count_of,
        **(await _figures(board_of(request).rankings, scope, row, number) if row else {}),
    )


def _name(request: AnyRequest) -> str:
    """Read the model's name.

    The router folds repeated and trailing slashes, which a name may hold, so the raw path is read.
    """
    raw = request.scope["raw_path"].partition(b"?")[0].lstrip(b"/").partition(b"/")[2]
    return printable(unquote_to_bytes(raw).decode(errors="replace")) or _NAME.read(request)


def _scope(request: AnyRequest, places: Sequence[PlayedTrack]) -> Scope:
    """Choose the track and effort. What the address leaves open is chosen so that there are games to show."""
    view, effort = view_of(request), row_name(printable(request.query_params.get("effort", "")))
    if not names_a_track(request):
        view = replace(view, track=tracks_at(places, effort)[0])
    return Scope(view, places[0].model_id, effort_on(places, view.track, effort), other_seeds=False)


async def _asked_entry(request: AnyRequest, places: Sequence[PlayedTrack]) -> EntryKey | None:
    """Find the entry that the address names.

    An entry's id settles its track, effort and seeds, so the address need not name them.
    """
    if not (entry_id := printable(request.query_params.get("entry", ""))):
        return None
    played = [place.track for place in places]
    likeliest = [track for track in [view_of(request).track] if track in played]
    found = await find_entry(request, entry_id, [*likeliest, *played[:MOST_TRACKS_SEARCHED]])
    if found and found.row.model_id == places[0].model_id:
        return found
    raise NotFoundException(f"this model has no entry {entry_id[:40]!r}")


def _row_key(scope: Scope, other_seeds: bool) -> RowKey:
    return RowKey(scope.view.track, scope.model_id, scope.effort, other_seeds)


def _on_other_seeds(request: AnyRequest, scope: Scope, ranking: Ranking) -> bool:
    """Say whether to show the other seeds. Unless the address says, it is the ranked seeds if a run on them counts."""
    if (asked := OTHER_SEEDS.read(request)) is not None:
        return asked
    ranked, other = (ranking.entries.get(_row_key(scope, other)) for other in (False, True))
    return bool(other and (not ranked or (other[0].row.scored and not ranked[0].row.scored)))


def _address(scope: Scope, entry_id: str = "") -> str:
    address = links.model(scope.model_id, scope.effort, scope.view, entry_id)
    return address if entry_id else address + links.seeds(scope.other_seeds)


async def _figures(rankings: BoardCache, scope: Scope, row: Row, number: int) -> dict[str, object]:
    diagnosis = await diagnosis_of(rankings, scope)
    sums = await rankings.figures(scope, number, lambda: _sums(rankings.readers, scope, row, number))
    return {"diagnosis": diagnosis, "causes": causes_to_chart(diagnosis), **sums}


async def _sums(database: Database, scope: Scope, row: Row, number: int) -> dict[str, object]:
    seeds = (
        list(row.seed_means)[:_MOST_SEEDS]
        if row.standing == "unranked" or scope.view.track.game == "hosted"
        else RANKED_SEEDS
    )
    latest = await models.seed_games(database, scope, seeds, _GAMES_A_SEED) if seeds else []
    return {
        "names": await models.names(database, scope, _MOST_NAMES),
        "serving": await models.serving(database, scope, _MOST_SERVED),
        "seeds": {seed: [game for game in latest if game.seed == seed] for seed in seeds},
        "distribution": model_charts.distribution(await models.score_bins(database, scope, model_charts.BINS)),
        "history": model_charts.history(await models.history(database, scope, _HISTORY_POINTS)),
        "reach": model_charts.reach(await models.antes_cleared(database, scope), scope.view.track.target_ante),
        "endings": model_charts.endings(await models.losses(database, scope)),
        "games": await models.games(database, scope, PAGE_SIZE, (number - 1) * PAGE_SIZE),
    }
