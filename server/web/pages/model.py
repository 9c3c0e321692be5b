"""A model's page: one of its entries, the games behind it, and its other entries."""

from collections.abc import Sequence
from math import ceil
from typing import Any
from urllib.parse import unquote_to_bytes

from litestar import Response, get
from litestar.exceptions import NotFoundException
from litestar.response import Redirect
from msgspec.structs import replace

from server.api.context import AnyRequest, board_of
from server.api.query import MAX_OFFSET, Number, Text, view_of
from server.board import Board
from server.db.pool import Database
from server.leaderboard import models
from server.leaderboard.cache import BoardCache
from server.leaderboard.models import PlayedTrack, Scope
from server.leaderboard.rows import Ranking, SummedRow
from server.web import links
from server.web.charts import model as model_charts
from server.web.diagnosis import diagnosis_of
from server.web.rendering import page
from server.web.selection import OTHER_SEEDS, effort_on, find_entry, names_a_track, tracks_at
from server.web.wording import MEASURES
from shared_scoring.leaderboard.claims import claim_of
from shared_scoring.leaderboard.names import row_name
from shared_scoring.leaderboard.ranking import RANKED_SEEDS, EntryKey, RowKey
from shared_scoring.leaderboard.setups import AGENT_PREFIX, BASELINE_PREFIX
from shared_scoring.leaderboard.table import Row
from shared_scoring.review.diagnosis import causes_to_chart
from shared_scoring.spot_check.result import CAUSES
from shared_scoring.text.formatting import move_name, signed
from shared_scoring.transcript.codec import printable

PAGE_SIZE = 25
_MOST_NAMES = 5
_MOST_PLACES = 12
_MOST_SERVED = 12
_MOST_SEEDS = 24
_MOST_ENTRIES = 50
_MOST_CHECKS = 5
_GAMES_A_SEED = 6
_HISTORY_POINTS = 40

_NAME = Text("name", "The model's id or name, if the path cannot hold it.")
_PAGE = Number("page", "The page of its games.", 1, least=1, most=MAX_OFFSET // PAGE_SIZE)


@get(["/model", "/model/{name:path}"])
async def model_page(request: AnyRequest) -> Response[Any]:
    """Show one entry of a model, with its charts and a page of its games."""
    number, asked = _PAGE.read(request), await _asked_entry(request)
    database, name = board_of(request).rankings.readers, _name(request, required=not asked)
    if asked and name != asked.row.model_id:  # as after a merge
        view = replace(view_of(request), track=asked.row.track)
        return Redirect(links.model(asked.row.model_id, asked.row.effort, view, asked.id))
    places = await board_of(request).rankings.track_sizes.places(name)
    if not places:
        near = " or ".join(map(repr, await board_of(request).rankings.track_sizes.near(name)))
        hint = f". You may mean {near}" if near else ""
        raise NotFoundException(f"no model has the id or name {name[:200]!r}{hint}")

    scope = _scope(request, places)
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
    response = await page(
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
        ranked_in_tier=sum(bool(line.row.rank) for line in ranking.tier(row.tier)) if row else 0,
        claim=shown and claim_of(shown, entries),
        number=number,
        pages=pages,
        count_of=model_charts.count_of,
        check_causes=CAUSES,
        measure_words=MEASURES,
        programs=(AGENT_PREFIX, BASELINE_PREFIX),
        signed=signed,
        move_name=move_name,
        **(await _checks(board_of(request), shown) if shown else {}),
        **(await _figures(board_of(request).rankings, scope, row, number) if row else {}),
    )
    if row:  # tells `runner spot-check` which entry an address without one shows
        response.headers["Link"] = f'<{links.entry_by_id(row.entry_id)}>; rel="bookmark"'
    return response


def _name(request: AnyRequest, *, required: bool) -> str:
    """Read the model's name.

    The router folds repeated and trailing slashes, which a name may hold, so the raw path is read.
    """
    raw = request.scope["raw_path"].partition(b"?")[0].lstrip(b"/").partition(b"/")[2]
    in_path = printable(unquote_to_bytes(raw).decode(errors="replace"))
    return in_path or (_NAME.read(request) if required or request.query_params.get(_NAME.name) else "")


def _scope(request: AnyRequest, places: Sequence[PlayedTrack]) -> Scope:
    """Choose the track and effort. What the address leaves open is chosen so that there are games to show."""
    view, effort = view_of(request), row_name(printable(request.query_params.get("effort", "")))
    if not names_a_track(request):
        view = replace(view, track=tracks_at(places, effort)[0])
    return Scope(view, places[0].model_id, effort_on(places, view.track, effort), other_seeds=False)


async def _asked_entry(request: AnyRequest) -> EntryKey | None:
    """Find the entry that the address names.

    An entry's id settles its model, track, effort and seeds, so the address need not name them.
    """
    if not (entry_id := printable(request.query_params.get("entry", ""))):
        return None
    if found := await find_entry(request, entry_id):
        return found
    raise NotFoundException(f"no entry on the board has the id {entry_id[:40]!r}")


async def _checks(board: Board, shown: SummedRow) -> dict[str, object]:
    """Read an entry's latest spot checks, and the one that decides its mark however old that is."""
    found = await board.spot_checks(shown.standing.entry)
    listed = [one for place, one in enumerate(found) if place < _MOST_CHECKS or one.id == shown.row.spot_check_id]
    return {"checks": listed, "check_count": len(found)}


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
        list(row.seed_means)[:_MOST_SEEDS] if scope.other_seeds or scope.view.track.game == "hosted" else RANKED_SEEDS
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
