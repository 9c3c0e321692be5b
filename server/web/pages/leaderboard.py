"""The leaderboard page."""

import asyncio

from litestar import Response, get

from server.http.context import AnyRequest, board_of, query_of
from server.http.query import view_query
from server.leaderboard.rows import Ranking, Row
from server.snapshots.catalogue import latest_name
from server.web import links
from server.web.charts.axis import score_axis
from server.web.charts.cost import cost_plot
from server.web.parts.leaderboard_rows import RowParts
from server.web.parts.sorting import COLUMNS, Sort, read_sort
from server.web.parts.view_picker import Picker, picker_of
from server.web.rendering import TEMPLATES, html_page

_PAGES_KEPT = 4


@get("/")
async def leaderboard_page(request: AnyRequest) -> Response[bytes]:
    sort = read_sort(request.query_params.get("sort"), request.query_params.get("order"))
    rankings, asked = board_of(request).rankings, query_of(request).view()
    latest = latest_name(board_of(request).database)
    picker, ranking, snapshot = await asyncio.gather(picker_of(request), rankings.read(asked), latest)
    if picker.view != asked:
        ranking = await rankings.read(picker.view)
    key = (sort, snapshot, picker.stands_in, *picker.sizes.items())
    if (html := ranking.pages.get(key)) is None:
        html = await asyncio.to_thread(_render, ranking, picker, sort, snapshot)
        if len(ranking.pages) >= _PAGES_KEPT:
            ranking.pages.clear()
        ranking.pages[key] = html
    return html_page(html)


def _tables(rows: list[Row], sort: Sort) -> dict[str, list[Row]]:
    """The trusted rows share one table, the ranked ones first."""

    def of(standing: str, trusted: bool) -> list[Row]:
        return sort.apply(row for row in rows if (row.standing, row.trusted) == (standing, trusted))

    return {
        "trusted": of("ranked", trusted=True) + of("provisional", trusted=True),
        "ranked": of("ranked", trusted=False),
        "provisional": of("provisional", trusted=False),
        "unranked": of("unranked", trusted=True) + of("unranked", trusted=False),
    }


def _render(ranking: Ranking, picker: Picker, sort: Sort, snapshot: str | None) -> bytes:
    rows, hosted = ranking.rows, picker.view.track.game == "hosted"
    parts = RowParts(ranking, picker.view)
    # An interval over two seeds can span every score, and must not squeeze the ranked ones.
    axis = score_axis(row.interval[1] if row.interval and row.rank else row.avg_score or 0 for row in rows)
    plot = cost_plot([row for row in rows if row.standing != "unranked"] or rows)
    page = TEMPLATES.get_template("leaderboard.html").render(
        picker=picker,
        view=picker.view,
        query=view_query(picker.view),
        link=lambda view: links.board(view) + sort.query,
        sort=sort,
        snapshot=snapshot,
        hosted=hosted,
        columns={name: column for name, column in COLUMNS.items() if not (hosted and name == "seeds")},
        groups=_tables(rows, sort),
        axis=axis,
        table_rows=lambda rows, ranks, columns: parts.table_rows(rows, axis, ranks, columns),
        plot=plot,
        marks=plot and parts.plot_marks(plot),
    )
    return parts.filled(page)
