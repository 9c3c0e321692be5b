"""The leaderboard's plots, as SVG files that stand alone."""

import asyncio
from collections.abc import Sequence
from datetime import UTC, date, datetime
from typing import Literal

from litestar import Response, get

from server.api.context import AnyRequest, board_of, site_url
from server.api.downloads import attachment, board_name
from server.api.query import view_of
from server.runs.records import View
from server.web import links
from server.web.charts.svg_export import MARGIN, WIDTH, cost_figure, ranking_figure
from server.web.charts.text_metrics import drawable, wrapped
from server.web.lines import unfolded
from server.web.rendering import POLICY, TEMPLATES
from server.web.wording import track_name
from shared_scoring.leaderboard.table import Row
from shared_scoring.version import VERSION

FigureKind = Literal["ranking", "cost"]

_TITLES = {"ranking": "Mean score at Balatro, by model", "cost": "Mean score at Balatro against cost"}
_NOTHING = {"ranking": "No games count here yet.", "cost": "No counted games here have a known cost."}
_MOST_LINES = 6


@get("/figures/ranking.svg")
async def ranking_svg(request: AnyRequest) -> Response[str]:
    return await _download(request, "ranking")


@get("/figures/cost.svg")
async def cost_svg(request: AnyRequest) -> Response[str]:
    return await _download(request, "cost")


def figure_svg(kind: FigureKind, rows: Sequence[Row], view: View, source: str, today: date) -> str:
    """Draw the ranking or the cost plot as an SVG document that names its source and date."""

    def lines(text: str, size: int) -> list[str]:
        return wrapped(text, WIDTH - 2 * MARGIN, size, _MOST_LINES)

    figure = ranking_figure(rows) if kind == "ranking" else cost_figure(rows)
    notes = " ".join(figure.notes) if figure else _NOTHING[kind]
    return TEMPLATES.get_template(f"figure_{kind}.svg").render(
        title=_TITLES[kind],
        subtitle=lines(_scope(view), 12),
        description=drawable(f"{_scope(view)} {notes}"),
        notes=[*lines(notes, 11), f"Source: Anteproof {VERSION}, as of {today} (UTC).", *lines(source, 11)],
        figure=figure,
        width=WIDTH,
        margin=MARGIN,
    )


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
    return Response(svg, media_type="image/svg+xml", headers=headers)
