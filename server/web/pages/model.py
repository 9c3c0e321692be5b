"""A model's page: one row of the leaderboard, and the games behind it."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from math import ceil
from typing import NamedTuple
from urllib.parse import unquote_to_bytes

from litestar import Response, get
from litestar.exceptions import ClientException, NotFoundException
from msgspec.structs import replace

from server.http.context import AnyRequest, board_of, query_of
from server.http.query import MAX_OFFSET
from server.leaderboard.rows import Row
from server.store import models, totals
from server.store.database import Database
from server.store.models import PlayedTrack, Scope
from server.store.records import Totals
from server.web import links
from server.web.charts import model as model_charts
from server.web.rendering import page
from shared_scoring.codec import printable
from shared_scoring.ranking import MAIN_TRACK, RANKED_SEEDS, TRUSTED, Standing, standings

PAGE_SIZE = 25
_TRACK_PARAMETERS = ("game", "deck", "stake", "targetAnte")
_MOST_NAMES = 5
_MOST_PLACES = 12
_MOST_SEEDS = 24
_MOST_SUBMITTERS = 50
_GAMES_A_SEED = 6
_HISTORY_POINTS = 40


class SubmitterStanding(NamedTuple):
    id: str  # the pseudonym
    trusted: bool
    games: int
    standing: Standing


@get(["/model", "/model/{name:path}"])
async def model_page(request: AnyRequest) -> Response[str]:
    database, name = board_of(request).database, _name(request)
    number = query_of(request).number("page", 1, 1, MAX_OFFSET // PAGE_SIZE)
    places = await models.places(database, name)
    if not places:
        raise NotFoundException(f"no model has the id or name {name[:200]!r}")

    scope = _scope(request, places)
    own = [cell for cell in await totals.totals(database, scope.view, [scope.model_id]) if cell.effort == scope.effort]
    scope = replace(scope, other_seeds=_on_other_seeds(request, own))
    row = _row(scope, await board_of(request).every_row(scope.view))
    if row:
        scope = replace(scope, setup=row.setup_id, submitter=TRUSTED if row.trusted else row.submitter)
    submitters = await asyncio.to_thread(_submitters, scope, own)
    pages = ceil(row.attempts / PAGE_SIZE) if row else 1
    if number > pages:
        raise NotFoundException(f"this list of games ends at page {pages}")

    elsewhere = [place for place in places if (place.track, place.effort) != (scope.view.track, scope.effort)]
    return await page(
        "model.html",
        status_code=200,
        scope=scope,
        row=row,
        address=lambda **changes: _address(replace(scope, **changes)),
        filtered=lambda **changes: _address(replace(scope, view=replace(scope.view, **changes))),
        elsewhere=elsewhere[:_MOST_PLACES],
        link_to=lambda place: links.model(place.model_id, place.effort, replace(scope.view, track=place.track)),
        both_kinds_of_seed=len({cell.row.other_seeds for cell in own}) == 2,
        ranked_seeds=RANKED_SEEDS,
        submitters=submitters[:_MOST_SUBMITTERS],
        submitter_count=len(submitters),
        number=number,
        pages=pages,
        count_of=model_charts.count_of,
        **(await _figures(database, scope, row, number) if row else {}),
    )


def _name(request: AnyRequest) -> str:
    """The router folds repeated and trailing slashes, which a name may hold, so the raw path is read."""
    raw = request.scope["raw_path"].partition(b"?")[0].lstrip(b"/").partition(b"/")[2]
    return printable(unquote_to_bytes(raw).decode(errors="replace")) or query_of(request).text("name")


def _scope(request: AnyRequest, places: Sequence[PlayedTrack]) -> Scope:
    """What the address leaves open is chosen so that there are games to show."""
    view, effort = query_of(request).view(), printable(request.query_params.get("effort", ""))
    fitting = [place for place in places if place.effort == effort] or places
    if not any(request.query_params.get(name) for name in _TRACK_PARAMETERS):
        tracks = [place.track for place in (fitting if effort else places)]
        view = replace(view, track=MAIN_TRACK if MAIN_TRACK in tracks else tracks[0])
    efforts = [place.effort for place in places if place.track == view.track]
    if not effort and efforts and "" not in efforts:
        effort = efforts[0]
    return Scope(view, places[0].model_id, effort, other_seeds=False)


def _on_other_seeds(request: AnyRequest, own: Sequence[Totals]) -> bool:
    """Unless the address says, as the leaderboard chooses: the ranked seeds, if a run on them counts."""
    if asked := request.query_params.get("seeds"):
        if asked not in ("ranked", "other"):
            raise ClientException(f"the query parameter `seeds`: expected ranked or other, seen {asked[:40]!r}")
        return bool(asked == "other")
    return bool(own) and all(cell.row.other_seeds for cell in [cell for cell in own if cell.runs] or own)


def _address(scope: Scope) -> str:
    return f"{links.model(scope.model_id, scope.effort, scope.view)}&seeds={'other' if scope.other_seeds else 'ranked'}"


def _row(scope: Scope, rows: Sequence[Row]) -> Row | None:
    key = (scope.model_id, scope.effort, scope.other_seeds)
    return next((row for row in rows if (row.model_id, row.effort, row.standing == "unranked") == key), None)


def _submitters(scope: Scope, cells: Sequence[Totals]) -> list[SubmitterStanding]:
    """What the row would be with each submitter's runs alone, the busiest first."""
    sent: defaultdict[str, list[Totals]] = defaultdict(list)
    for cell in cells:
        if cell.row.other_seeds == scope.other_seeds and cell.runs:
            sent[cell.submitter].append(cell)
    submitters = [
        SubmitterStanding(who, own[0].trusted, sum(cell.runs for cell in own), standings(own)[0])
        for who, own in sent.items()
    ]
    return sorted(submitters, key=lambda submitter: (-submitter.games, submitter.id))


async def _figures(database: Database, scope: Scope, row: Row, number: int) -> dict[str, object]:
    seeds = list(row.seed_means)[:_MOST_SEEDS] if scope.other_seeds else RANKED_SEEDS
    latest = await models.seed_games(database, scope, seeds, _GAMES_A_SEED)
    return {
        "names": await models.names(database, scope, _MOST_NAMES),
        "handles": await models.handles(database, scope, _MOST_NAMES),
        "seeds": {seed: [game for game in latest if game.seed == seed] for seed in seeds},
        "distribution": model_charts.distribution(await models.score_bins(database, scope, model_charts.BINS)),
        "history": model_charts.history(await models.history(database, scope, _HISTORY_POINTS)),
        "reach": model_charts.reach(await models.antes_cleared(database, scope), scope.view.track.target_ante),
        "endings": model_charts.endings(await models.losses(database, scope)),
        "games": await models.games(database, scope, PAGE_SIZE, (number - 1) * PAGE_SIZE),
    }
