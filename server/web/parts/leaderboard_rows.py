"""The parts of the leaderboard page that there is one of for each row.

A submission changes one row. The others' HTML is kept, since rendering them all again takes most of a request's time.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import msgspec
from markupsafe import Markup
from msgspec.structs import replace

from server.leaderboard.rows import Row, SummedRow
from server.store.records import View
from server.web.charts.axis import Axis
from server.web.charts.cost import CostPlot
from server.web.rendering import TEMPLATES

_KEPT = 8_192
_MOST_FOLDED = 5
_WHISKER = '<line class="whisker" x1="{0}%" x2="{0}%" y1="{1}" y2="{2}"/>'


class Marks(NamedTuple):
    whiskers: Markup
    points: Markup


class OtherEntries(msgspec.Struct, frozen=True):
    """A row's other entries."""

    count: int
    means: tuple[float, ...]  # the lowest and the highest, if any has one
    first: list[Row]


def fold_of(entries: Sequence[SummedRow]) -> OtherEntries:
    others = [entry.row for entry in entries[1:]]
    means = [row.avg_score for row in others if row.avg_score is not None]
    return OtherEntries(len(others), (min(means), max(means)) if means else (), others[:_MOST_FOLDED])


def table_rows(
    rows: Iterable[Row], folds: Mapping[str, OtherEntries], view: View, axis: Axis, ranks: bool, columns: int
) -> Markup:
    """`folds` is by the leading entry's id."""

    def html(row: Row) -> str:
        cells = _rendered("leaderboard_row.html", _key(row), view=view, axis=axis)
        own = f"<tr>{_rank_cell(row) if ranks else ''}{cells}</tr>"
        if row.entry_id not in folds:
            return own
        fold = _rendered("leaderboard_fold.html", msgspec.msgpack.encode(folds[row.entry_id]), OtherEntries, view=view)
        return f'{own}<tr class="fold">{"<td></td>" * ranks}<td colspan="{columns - ranks}">{fold}</td></tr>'

    return Markup("".join(map(html, rows)))


def _rank_cell(row: Row) -> str:
    if not row.rank_range:
        return '<td class="rank"><small>none yet</small></td>'
    best, worst = row.rank_range
    places = str(best) if best == worst else f"{best}\N{EN DASH}{worst}"
    return f'<td class="rank{" top" if best == 1 else ""}">{places}</td>'


def plot_marks(plot: CostPlot, view: View) -> Marks:
    whiskers = (_WHISKER.format(point.x, *point.whisker) for point in plot.points if point.whisker)
    points = (_rendered("cost_point.html", _key(point.row), view=view, x=point.x, y=point.y) for point in plot.points)
    return Marks(Markup("".join(whiskers)), Markup("".join(points)))


def _key(row: Row) -> bytes:
    return msgspec.msgpack.encode(replace(row, rank=None, rank_range=None))


@lru_cache(maxsize=_KEPT)
def _rendered(template: str, row: bytes, kind: type[Row | OtherEntries] = Row, **values: object) -> str:
    return TEMPLATES.get_template(template).render(values, row=msgspec.msgpack.decode(row, type=kind))
