"""The leaderboard page."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from litestar import Response, get

from server.api.context import AnyRequest, board_of
from server.api.query import Choice, view_of, view_query
from server.leaderboard.rows import Ranking, SummedRow
from server.snapshots.store import latest_name
from server.web import links
from server.web.charts import score_axis
from server.web.charts.cost import cost_plot
from server.web.rendering import TEMPLATES, html_page
from server.web.selection import Picker, picker_of
from shared_scoring.leaderboard.table import Row

_PAGES_KEPT = 4
_MOST_FOLDED = 5


class SortColumn(NamedTuple):
    """A column that the table can be sorted by."""

    label: str
    value: Callable[[Row], Any]
    descending: bool  # at the first click


COLUMNS = {
    "rank": SortColumn("Rank", lambda row: row.rank, descending=False),
    "model": SortColumn("Model", lambda row: (row.model_id, row.effort), descending=False),
    "score": SortColumn("Mean score", lambda row: row.avg_score, descending=True),
    "seeds": SortColumn("Seeds", lambda row: row.seeds, descending=True),
    "games": SortColumn("Games", lambda row: row.scored, descending=True),
    "wins": SortColumn("Wins", lambda row: row.won, descending=True),
    "illegal": SortColumn("Illegal", lambda row: row.illegal_rate, descending=False),
    "cost": SortColumn("Cost / game", lambda row: row.avg_cost_usd, descending=False),
    "leftOut": SortColumn("Left out", lambda row: row.left_out, descending=True),
}
_SORT = Choice(
    "sort", "The column to sort by.", "score", values={name: name for name in COLUMNS}, expected=", ".join(COLUMNS)
)
_DESCENDING = Choice("order", "The direction.", "", values={"": None, "asc": False, "desc": True})


class Sort(NamedTuple):
    """The order of the leaderboard's rows."""

    column: str = "score"
    descending: bool = True

    @property
    def query(self) -> str:
        """Return what this order adds to a view's address."""
        return "" if self == Sort() else f"&sort={self.column}&order={'desc' if self.descending else 'asc'}"

    def after_click(self, column: str) -> "Sort":
        """Return the order that a click on a column's heading asks for."""
        return Sort(column, not self.descending if column == self.column else COLUMNS[column].descending)

    def apply(self, rows: Iterable[Row]) -> list[Row]:
        """Sort the rows. Unknown values go last in either direction, and ties keep their order."""
        value, given = COLUMNS[self.column].value, list(rows)
        known = sorted((row for row in given if value(row) is not None), key=value, reverse=self.descending)
        return known + [row for row in given if value(row) is None]


class OtherEntries(NamedTuple):
    """A row's other entries."""

    total: int
    means: tuple[float, ...]  # the lowest and the highest, if any has one
    first: list[Row]


@get("/")
async def leaderboard_page(request: AnyRequest) -> Response[bytes]:
    """Show one track's leaderboard. The page is cached with the ranking that it shows."""
    sort = _sort_of(request)
    rankings, asked = board_of(request).rankings, view_of(request)
    latest = latest_name(board_of(request).database)
    picker, ranking, snapshot = await asyncio.gather(picker_of(request), rankings.read(asked), latest)
    if picker.view != asked:
        ranking = await rankings.read(picker.view)
    key = (sort, snapshot, picker.stands_in, picker.has_more, *picker.menu.items())
    if (html := ranking.pages.get(key)) is None:
        html = await asyncio.to_thread(_render, ranking, picker, sort, snapshot)
        if len(ranking.pages) >= _PAGES_KEPT:
            ranking.pages.clear()
        ranking.pages[key] = html
    return html_page(html)


def _sort_of(request: AnyRequest) -> Sort:
    """Read the order that the address asks for. Of a parameter that is repeated, the first counts."""
    column = _SORT.parse(request.query_params.get(_SORT.name))
    descending = _DESCENDING.parse(request.query_params.get(_DESCENDING.name))
    return Sort(column, COLUMNS[column].descending if descending is None else descending)


def _other_entries(entries: Sequence[SummedRow]) -> OtherEntries:
    others = [entry.row for entry in entries[1:]]
    means = [row.avg_score for row in others if row.avg_score is not None]
    return OtherEntries(len(others), (min(means), max(means)) if means else (), others[:_MOST_FOLDED])


def _tables(rows: list[Row], sort: Sort) -> dict[str, list[Row]]:
    """Sort the rows into the page's tables. The trusted rows share one table, the ranked ones first."""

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
    # An interval over two seeds can span every score, and must not squeeze the ranked ones.
    axis = score_axis(row.interval[1] if row.interval and row.rank else row.avg_score or 0 for row in rows)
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
        folds={own[0].row.entry_id: _other_entries(own) for own in ranking.entries.values() if own[1:]},
        plot=cost_plot([row for row in rows if row.standing != "unranked"] or rows),
    )
    return page.encode()
