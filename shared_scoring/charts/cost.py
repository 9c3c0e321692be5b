"""The plot of score against cost. Across is in percent of the width, and down is in pixels."""

from bisect import bisect_left, insort
from collections.abc import Sequence
from math import ceil, floor, inf, log10
from typing import NamedTuple
from unicodedata import east_asian_width

from shared_scoring.charts.axes import score_axis
from shared_scoring.leaderboard.table import Row

HEIGHT = 260
# A log scale has no zero, so free models get a lane of their own, left of where it starts.
_FREE, _AFTER_FREE, _MARGIN = 5.0, 22.0, 4.0
# In powers of ten. A claimed cost beyond the limits is drawn at the edge.
_USUAL, _LIMITS = (-2, 1), (-4, 4)
_MOST_TICKS = 5
_MOST_LABELS = 24
# The least width of the plot in each layout, and the characters that a label may have there.
_LAYOUTS = {"wide": (640, 30), "narrow": (290, 18)}
_LETTER, _LINE, _GAP, _RADIUS = 7, 14, 10, 6


class CostPoint(NamedTuple):
    """A row's position, and the heights of its interval's ends if it is ranked."""

    row: Row
    x: float
    y: float
    whisker: tuple[float, float] | None


class Label(NamedTuple):
    """A point's name, drawn `dx` pixels to its side."""

    text: str
    x: float
    y: float
    dx: int


class CostPlot(NamedTuple):
    """All that the template draws. `labels` has a list for each layout."""

    points: list[CostPoint]
    labels: dict[str, list[Label]]
    cost_ticks: list[tuple[float, str]]
    score_ticks: list[tuple[float, int]]
    best_free: float | None  # the height of the best ranked score that costs nothing, in the best tier shown
    all_free: bool
    unpriced: int
    height: int = HEIGHT


def cost_plot(rows: Sequence[Row]) -> CostPlot | None:
    """Lay out the rows that have a mean and a cost, if any do. Earlier rows get the first pick of a label's place."""
    scored = [(row, row.avg_score) for row in rows if row.avg_score is not None]
    priced = [(row, score, row.avg_cost_usd) for row, score in scored if row.avg_cost_usd is not None]
    if not priced:
        return None
    powers = [_power(cost) for _, _, cost in priced if cost > 0]
    low, high = (floor(min(powers)), ceil(max(powers))) if powers else _USUAL
    low = min(low, high - 1)
    any_free = len(powers) < len(priced)
    start = _AFTER_FREE if any_free else _MARGIN
    axis = score_axis(row.interval[1] if row.interval and row.rank else score for row, score, _ in priced)

    def across(power: float) -> float:
        return round(start + (100 - _MARGIN - start) * (power - low) / (high - low), 2)

    def down(score: float) -> float:
        return round(HEIGHT * (1 - min(1, axis.share(score))), 1)

    points = [
        CostPoint(
            row,
            across(_power(cost)) if cost > 0 else _FREE,
            down(score),
            (down(row.interval[0]), down(row.interval[1])) if row.interval and row.rank else None,
        )
        for row, score, cost in priced
    ]
    reliable = [point for point in points if not point.row.self_reported] or points
    decades = range(low, high + 1, ceil((high - low + 1) / _MOST_TICKS))
    ticks = [(across(power), f"${10.0**power:,.{max(0, -power) + (power == -1)}f}") for power in decades]
    return CostPlot(
        points=points,
        labels={name: _labels(points, *layout) for name, layout in _LAYOUTS.items()},
        cost_ticks=[(_FREE, "Free"), *ticks] if any_free else ticks,
        score_ticks=[(down(tick), tick) for tick in axis.ticks],
        best_free=min((point.y for point in reliable if point.x == _FREE and point.row.rank), default=None),
        all_free=not powers,
        unpriced=len(scored) - len(priced),
    )


def _power(cost: float) -> float:
    return min(max(log10(cost), _LIMITS[0]), _LIMITS[1])


def _labels(points: list[CostPoint], width: int, letters: int) -> list[Label]:
    """Place each label beside its point, clear of all else. A point with no room keeps only its tooltip."""
    labels: list[Label] = []
    taken = sorted((point.y, point.x * width / 100 - _RADIUS, point.x * width / 100 + _RADIUS) for point in points)
    for point in points[:_MOST_LABELS]:
        name = f"{point.row.model_id} ({point.row.effort})" if point.row.effort else point.row.model_id
        text = name if len(name) <= letters else f"{name[: letters - 1]}\N{HORIZONTAL ELLIPSIS}"
        length = _LETTER * sum(2 if east_asian_width(letter) in "WF" else 1 for letter in text)
        x = point.x * width / 100
        for y, dx in ((point.y + dy, dx) for dy in (0, -_LINE, _LINE) for dx in (_GAP, -_GAP)):
            left = x + dx if dx > 0 else x + dx - length
            right = left + length
            if left >= 0 and right <= width and y <= HEIGHT and _is_clear(taken, y, left, right):
                insort(taken, (y, left, right))
                labels.append(Label(text, point.x, y, dx))
                break
    return labels


def _is_clear(taken: list[tuple[float, float, float]], y: float, left: float, right: float) -> bool:
    near = taken[bisect_left(taken, (y - _LINE + 1,)) : bisect_left(taken, (y + _LINE - 1, inf))]
    return all(right < start or end < left for _, start, end in near)
