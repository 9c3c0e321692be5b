"""The parts of the leaderboard page that there is one of for each row.

A submission changes one row. The others' HTML is kept, since rendering them all again takes most of a request's time.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from markupsafe import Markup
from msgspec.structs import replace

from server.leaderboard.rows import Ranking, Row, SummedRow
from server.runs.records import View
from server.web.charts.axis import Axis
from server.web.charts.cost import CostPlot
from server.web.rendering import TEMPLATES

_FOLD = "leaderboard_fold.html"
_MARK = re.compile(r"<!--part (\d+)-->")
_MOST_FOLDED = 5
_WHISKER = '<line class="whisker" x1="{0}%" x2="{0}%" y1="{1}" y2="{2}"/>'


class Marks(NamedTuple):
    whiskers: Markup
    points: Markup


class OtherEntries(NamedTuple):
    """A row's other entries."""

    total: int
    means: tuple[float, ...]  # the lowest and the highest, if any has one
    first: list[Row]


class RowParts:
    """Those of one page. Its template gets a short mark for each, since it would copy a long text several times."""

    def __init__(self, ranking: Ranking, view: View) -> None:
        self._entries = {own[0].row.entry_id: own for own in ranking.entries.values()}
        self._view = view
        self._marked: list[list[bytes]] = []

    def table_rows(self, rows: Iterable[Row], axis: Axis, ranks: bool, columns: int) -> Markup:
        fold = f'<tr class="fold">{"<td></td>" * ranks}<td colspan="{columns - ranks}">'.encode()
        pieces: list[bytes] = []
        for row in rows:
            start = f"<tr>{_rank_cell(row) if ranks else ''}".encode()
            pieces += (start, self._rendered("leaderboard_row.html", row, axis=axis), b"</tr>")
            if len(self._entries[row.entry_id]) > 1:
                pieces += (fold, self._rendered(_FOLD, row), b"</td></tr>")
        return self._mark(pieces)

    def plot_marks(self, plot: CostPlot) -> Marks:
        whiskers = [_WHISKER.format(point.x, *point.whisker) for point in plot.points if point.whisker]
        points = [self._rendered("cost_point.html", point.row, x=point.x, y=point.y) for point in plot.points]
        return Marks(self._mark(["".join(whiskers).encode()]), self._mark(points))

    def filled(self, page: str) -> bytes:
        """No other text can pass for a mark, since the templates escape every `<`."""
        pieces: list[bytes] = []
        for place, text in enumerate(_MARK.split(page)):
            pieces += self._marked[int(text)] if place % 2 else [text.encode()]
        return b"".join(pieces)

    def _mark(self, pieces: list[bytes]) -> Markup:
        self._marked.append(pieces)
        return Markup("<!--part {}-->").format(len(self._marked) - 1)

    def _rendered(self, template: str, row: Row, **values: object) -> bytes:
        """A part is kept for as long as its model has no new run, so it must not show a rank."""
        entries = self._entries[row.entry_id]
        kept = entries[0].parts.get(template)
        if not kept or kept[0] != values:
            shown = _fold_of(entries) if template == _FOLD else replace(row, rank=None, rank_range=None)
            html = TEMPLATES.get_template(template).render(values, view=self._view, row=shown)
            kept = entries[0].parts[template] = values, html.encode()
        return kept[1]


def _fold_of(entries: Sequence[SummedRow]) -> OtherEntries:
    others = [entry.row for entry in entries[1:]]
    means = [row.avg_score for row in others if row.avg_score is not None]
    return OtherEntries(len(others), (min(means), max(means)) if means else (), others[:_MOST_FOLDED])


def _rank_cell(row: Row) -> str:
    if not row.rank_range:
        return '<td class="rank"><small>none yet</small></td>'
    best, worst = row.rank_range
    places = str(best) if best == worst else f"{best}\N{EN DASH}{worst}"
    return f'<td class="rank{" top" if best == 1 else ""}">{places}</td>'
