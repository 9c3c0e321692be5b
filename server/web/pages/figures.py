"""The leaderboard's plots, as SVG files that stand alone."""

import asyncio
from collections.abc import Sequence
from datetime import UTC, date, datetime

from litestar import Response, get

from server.api.context import AnyRequest, board_of, site_url
from server.api.downloads import attachment, board_name
from server.api.openapi import documented
from server.api.query import VIEW_PARAMETERS, view_of
from server.runs.records import View
from server.web import links
from server.web.lines import unfolded
from server.web.rendering import POLICY
from server.web.wording import track_name
from shared_scoring.charts.svg_export import cost_figure, ranking_figure
from shared_scoring.leaderboard.table import Row
from shared_scoring.system.svg import FigureKind, svg_document

_SVG = "image/svg+xml"


@get("/figures/ranking.svg", opt=documented("downloadRankingFigure", _SVG, *VIEW_PARAMETERS))
async def ranking_svg(request: AnyRequest) -> Response[str]:
    """Draw one track's ranking, as SVG."""
    return await _download(request, "ranking")


@get("/figures/cost.svg", opt=documented("downloadCostFigure", _SVG, *VIEW_PARAMETERS))
async def cost_svg(request: AnyRequest) -> Response[str]:
    """Draw one track's scores against their costs, as SVG."""
    return await _download(request, "cost")


def figure_svg(kind: FigureKind, rows: Sequence[Row], view: View, source: str, today: date) -> str:
    """Draw the ranking or the cost plot as an SVG document that names its source and date."""
    figure = ranking_figure(rows) if kind == "ranking" else cost_figure(rows)
    return svg_document(kind, figure, _scope(view), source, today)


def _scope(view: View) -> str:
    filters = {
        "Official builds only.": view.official_only,
        "Community builds only.": view.community_only,
        "All runs, verified or not.": view.all_runs,
        "Trusted submitters only.": view.trusted_only,
    }
    return " ".join([f"{track_name(view.track)}.", *filter(filters.get, filters)])


async def _download(request: AnyRequest, kind: FigureKind) -> Response[str]:
    view = view_of(request)
    ranking = await board_of(request).rankings.read(view)
    source, today = site_url(request, links.board(view)), datetime.now(UTC).date()
    svg = await asyncio.to_thread(figure_svg, kind, [line.row for line in unfolded(ranking)], view, source, today)
    headers = attachment(board_name(kind, view), "svg") | {"Content-Security-Policy": POLICY}
    return Response(svg, media_type=_SVG, headers=headers)
