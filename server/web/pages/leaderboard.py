"""The leaderboard page."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterable
from math import ceil
from typing import Any, NamedTuple

from litestar import Response, get

from server.api.context import AnyRequest, board_of
from server.api.query import MAX_OFFSET, Choice, Number, view_of, view_query
from server.leaderboard.rows import Ranking, SummedRow
from server.snapshots.store import latest_name
from server.web import links
from server.web.lines import Line, line_of, unfolded
from server.web.rendering import TEMPLATES, html_page
from server.web.selection import Picker, picker_of
from shared_scoring.charts.axes import Axis, score_axis
from shared_scoring.charts.cost import cost_plot
from shared_scoring.leaderboard.ranking import STATUSES
from shared_scoring.leaderboard.table import Row

PAGE_SIZE = 50
_PAGES_KEPT = 4

_PAGE = Number("page", "The page of self-reported lines.", 1, least=1, most=MAX_OFFSET // PAGE_SIZE)
_OTHER_PAGE = Number("otherPage", "The page of lines on other seeds.", 1, least=1, most=MAX_OFFSET // PAGE_SIZE)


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
    "games": SortColumn("Games", lambda row: row.scored - row.abandoned, descending=True),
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

    def apply(self, lines: Iterable[SummedRow]) -> list[SummedRow]:
        """Sort within each standing. Unknown values go last in either direction, and ties keep their order."""
        value, given = COLUMNS[self.column].value, list(lines)
        known = [line for line in given if value(line.row) is not None]
        known.sort(key=lambda line: value(line.row), reverse=self.descending)
        unknown = [line for line in given if value(line.row) is None]
        return sorted(known + unknown, key=lambda line: STATUSES.index(line.row.standing))


class TablePage(NamedTuple):
    """One page of one of the leaderboard's tables."""

    lines: list[Line]
    axis: Axis  # its own, so that no claim squeezes the confirmed figures
    total: int
    number: int
    pages: int


@get("/")
async def leaderboard_page(request: AnyRequest) -> Response[bytes]:
    """Show one track's leaderboard. The page is cached with the ranking that it shows."""
    sort, numbers = _sort_of(request), (_PAGE.read(request), _OTHER_PAGE.read(request))
    rankings, asked = board_of(request).rankings, view_of(request)
    latest = latest_name(board_of(request).database)
    picker, ranking, snapshot = await asyncio.gather(picker_of(request), rankings.read(asked), latest)
    if picker.view != asked:
        ranking = await rankings.read(picker.view)
    key = (sort, numbers, snapshot, picker.stands_in, picker.has_more, *picker.menu.items())
    if (html := ranking.pages.get(key)) is None:
        html = await asyncio.to_thread(_render, ranking, picker, sort, numbers, snapshot)
        if len(ranking.pages) >= _PAGES_KEPT:
            ranking.pages.clear()
        ranking.pages[key] = html
    return html_page(html)


def _sort_of(request: AnyRequest) -> Sort:
    """Read the order that the address asks for. Of a parameter that is repeated, the first counts."""
    column = _SORT.parse(request.query_params.get(_SORT.name))
    descending = _DESCENDING.parse(request.query_params.get(_DESCENDING.name))
    return Sort(column, COLUMNS[column].descending if descending is None else descending)


def _table(ranking: Ranking, lines: list[SummedRow], number: int = 1, size: int | None = None) -> TablePage:
    """Take one page of these lines, or the last if there are fewer: a board can shrink after a link was made."""
    size = size or len(lines) or 1
    pages = max(1, ceil(len(lines) / size))
    number = min(number, pages)
    shown = lines[(number - 1) * size : number * size]
    # An interval over two seeds can span every score, and must not squeeze the ranked ones.
    rows = [line.row for line in lines]
    axis = score_axis(row.interval[1] if row.interval and row.rank else row.avg_score or 0 for row in rows)
    folded = [line_of(line, ranking.entries[line.standing.row]) for line in shown]
    return TablePage(folded, axis, len(lines), number, pages)


def _shared_seeds(ranking: Ranking) -> set[str]:
    """Return the other seeds on which several entries count, since only those give something to compare."""
    others = (entry.row for entry in ranking.every_entry() if entry.standing.row.other_seeds)
    return {seed for seed, entries in Counter(seed for row in others for seed in row.seed_means).items() if entries > 1}


def _render(ranking: Ranking, picker: Picker, sort: Sort, numbers: tuple[int, int], snapshot: str | None) -> bytes:
    lines, hosted = sort.apply(unfolded(ranking)), picker.view.track.game == "hosted"
    usual = [line for line in lines if not line.standing.row.other_seeds]
    confirmed = _table(ranking, [line for line in usual if not line.row.self_reported])
    claimed = _table(ranking, [line for line in usual if line.row.self_reported], numbers[0], PAGE_SIZE)
    other = _table(ranking, [line for line in lines if line.standing.row.other_seeds], numbers[1], PAGE_SIZE)
    plotted = [line.entry.row for line in confirmed.lines + claimed.lines or other.lines]
    page = TEMPLATES.get_template("leaderboard.html").render(
        picker=picker,
        view=picker.view,
        query=view_query(picker.view),
        link=lambda view: links.board(view) + sort.query,
        sort=sort,
        snapshot=snapshot,
        hosted=hosted,
        columns={name: column for name, column in COLUMNS.items() if not (hosted and name == "seeds")},
        confirmed=confirmed,
        claimed=claimed,
        other=other,
        shared_seeds=_shared_seeds(ranking),
        any_ranked=any(line.row.rank for line in ranking.lines),
        any_folded=len(lines) < len(ranking.lines),
        plot=cost_plot([row for row in plotted if row.spot_check != "failed"]),
    )
    return page.encode()
