"""The leaderboard's columns, and the order that an address asks for."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from litestar.exceptions import ClientException

from server.leaderboard.rows import Row


class SortColumn(NamedTuple):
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
_ORDERS = {"asc": False, "desc": True}


class Sort(NamedTuple):
    column: str = "score"
    descending: bool = True

    @property
    def query(self) -> str:
        """What it adds to a view's address."""
        return "" if self == Sort() else f"&sort={self.column}&order={'desc' if self.descending else 'asc'}"

    def after_click(self, column: str) -> "Sort":
        return Sort(column, not self.descending if column == self.column else COLUMNS[column].descending)

    def apply(self, rows: Iterable[Row]) -> list[Row]:
        """Unknown values go last in either direction, and ties keep their order."""
        value, given = COLUMNS[self.column].value, list(rows)
        known = sorted((row for row in given if value(row) is not None), key=value, reverse=self.descending)
        return known + [row for row in given if value(row) is None]


def read_sort(column: str | None, order: str | None) -> Sort:
    column = column or Sort().column
    if column not in COLUMNS:
        raise ClientException(f"the query parameter `sort`: expected {', '.join(COLUMNS)}, seen {column[:40]!r}")
    if order and order not in _ORDERS:
        raise ClientException(f"the query parameter `order`: expected asc or desc, seen {order[:40]!r}")
    return Sort(column, _ORDERS[order] if order else COLUMNS[column].descending)
