"""The parts of the leaderboard page that there is one of for each row.

A submission changes one row. The others' HTML is kept, since rendering them all again takes most of a request's time.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import msgspec
from markupsafe import Markup
from msgspec.structs import replace

from server.leaderboard.rows import Row
from server.store.records import View
from server.web.charts.axis import Axis
from server.web.charts.cost import CostPlot
from server.web.rendering import TEMPLATES
from shared_scoring.ranking import RANKED_SEEDS

_KEPT = 8_192
_WHISKER = '<line class="whisker" x1="{0}%" x2="{0}%" y1="{1}" y2="{2}"/>'


class Marks(NamedTuple):
    whiskers: Markup
    points: Markup


def table_rows(rows: Iterable[Row], view: View, axis: Axis) -> Markup:
    def cells(row: Row) -> str:
        return _rendered("leaderboard_row.html", _key(row), view=view, axis=axis, seeds=RANKED_SEEDS)

    return Markup("".join(f"<tr>{_rank_cell(row)}{cells(row)}</tr>" for row in rows))


def _rank_cell(row: Row) -> str:
    if not row.rank_range:
        return ""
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
def _rendered(template: str, row: bytes, **values: object) -> str:
    return TEMPLATES.get_template(template).render(values, row=msgspec.msgpack.decode(row, type=Row))
