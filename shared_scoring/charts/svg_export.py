"""The ranking and the cost plot as standalone figures, for white paper. All is in pixels."""

from collections.abc import Iterator, Sequence
from math import ceil, cos, hypot, radians, sin
from typing import NamedTuple

from shared_scoring.charts.axes import Axis, score_axis
from shared_scoring.charts.cost import cost_plot
from shared_scoring.charts.text_metrics import drawable, text_width, wrapped
from shared_scoring.leaderboard.table import Row
from shared_scoring.text.formatting import model_label

WIDTH, MARGIN = 720, 16
_MOST_RANKED, _MOST_PRICED = 50, 40
_LINE = 14
_RANK_WIDTH, _NAME_WIDTH, _NAME_SIZE, _FIGURES_WIDTH = 46, 230, 12, 190
_LABEL_WIDTH, _KEY_WIDTH, _NAME_REACH = 220, 260, 40
_SIZE = 11
_HEADINGS = {"confirmed": "Confirmed", "self_reported": "Self-reported"}
_HEADING_HEIGHT = 22
_HEIGHT, _RADIUS, _GAP = 14, 5, 9
_ANGLES = (0, 180, -30, 30, -150, 150, -60, 60, -120, 120, -90, 90, -15, 15, -165, 165, -45, 45, -135, 135)

Point = tuple[float, float]


class Box(NamedTuple):
    """A rectangle."""

    left: float
    top: float
    right: float
    bottom: float

    def meets(self, other: "Box") -> bool:
        """Say whether the two overlap."""
        return (
            self.left < other.right and other.left < self.right and self.top < other.bottom and other.top < self.bottom
        )

    def holds(self, other: "Box") -> bool:
        """Say whether the other lies wholly inside this one."""
        across = self.left <= other.left and other.right <= self.right
        return across and self.top <= other.top and other.bottom <= self.bottom

    def nearest(self, point: Point) -> Point:
        """Return the point of this box that is nearest to `point`."""
        return min(max(point[0], self.left), self.right), min(max(point[1], self.top), self.bottom)

    def distance(self, point: Point) -> float:
        x, y = self.nearest(point)
        return hypot(x - point[0], y - point[1])


class Callout(NamedTuple):
    """A point's label, and where it is drawn."""

    text: str
    box: Box
    leader: tuple[Point, Point] | None  # a line to its point, unless that is plainly the nearest


_COST_AREA = Box(60, 8, WIDTH - MARGIN, 368)


class Whisker(NamedTuple):
    """The positions of an interval's ends."""

    low: float
    high: float
    cut: bool  # it goes on past the end of the axis


class NamedRow(NamedTuple):
    """A row to draw, with its name and the heading of its group."""

    row: Row
    name: str
    group: str


class RankingLine(NamedTuple):
    """One model in the ranking figure, with its name wrapped into lines."""

    row: Row
    name: list[str]
    y: float
    x: float
    whisker: Whisker | None
    heading: str  # of the group that it begins, if any


class RankingFigure(NamedTuple):
    """All that the ranking's template draws."""

    lines: list[RankingLine]
    name_x: float
    area: Box
    ticks: list[tuple[float, int]]
    height: float
    notes: list[str]


class FigurePoint(NamedTuple):
    """One model in the cost figure."""

    row: Row
    x: float
    y: float
    whisker: Whisker | None


class KeyLine(NamedTuple):
    """The name that a numbered point stands for."""

    number: int
    name: list[str]
    row: Row
    x: float
    y: float


class CostFigure(NamedTuple):
    """All that the cost plot's template draws."""

    points: list[FigurePoint]
    labels: list[Callout]
    key: list[KeyLine]  # empty where every name fits beside its point
    area: Box
    cost_ticks: list[tuple[float, str]]
    score_ticks: list[tuple[float, int]]
    height: float
    notes: list[str]


def ranking_figure(rows: Sequence[Row]) -> RankingFigure | None:
    """Lay out a board's ranking, or return None if no row has a score."""
    scored, notes = _comparable(rows)
    shown = scored[:_MOST_RANKED]
    named = [NamedRow(row, _name(row), _HEADINGS[row.tier]) for row in shown]
    return ranking_of(named, [*_shapes(shown), *notes, *_beyond(len(scored), len(shown))])


def ranking_of(named: Sequence[NamedRow], notes: Sequence[str] = ()) -> RankingFigure | None:
    """Lay out every one of these rows, in their order, or return None if there are none."""
    if not named:
        return None
    rows = [one.row for one in named]
    scored = [row for row in rows if row.avg_score is not None]
    names = [wrapped(one.name, _NAME_WIDTH, _NAME_SIZE, 3) for one in named]
    name_x = MARGIN + _RANK_WIDTH
    left = name_x + max(60, *(text_width(line, _NAME_SIZE) for name in names for line in name)) + 14
    right, axis = WIDTH - MARGIN - _FIGURES_WIDTH, _axis(scored)
    top = y = 20.0
    lines: list[RankingLine] = []
    above = ""
    for (row, _, group), name in zip(named, names, strict=True):
        heading, above = "" if group == above else drawable(group), group
        y += _HEADING_HEIGHT if heading else 0
        height = 8 + _LINE * len(name)
        lines.append(RankingLine(row, name, y + height / 2, *_along(row, axis, left, right), heading))
        y += height
    ticks = [(left + (right - left) * axis.share(tick), tick) for tick in axis.ticks]
    notes = [*_marks(scored), *notes]
    if any(row.rank_range and row.rank_range[0] != row.rank_range[1] for row in rows):
        notes.append("A range of ranks means that the games cannot yet tell those places apart.")
    return RankingFigure(lines, name_x, Box(left, top, right, y), ticks, y + 42, notes)


def cost_figure(rows: Sequence[Row]) -> CostFigure | None:
    """Lay out score against cost, or return None if no row has both."""
    scored, notes = _comparable(rows)
    priced = [row for row in scored if row.avg_cost_usd is not None]
    if not (plot := cost_plot(shown := priced[:_MOST_PRICED])):
        return None
    area, axis = _COST_AREA, _axis(shown)

    def across(percent: float) -> float:
        return area.left + (area.right - area.left) * percent / 100

    points = [FigurePoint(one.row, across(one.x), *_along(one.row, axis, area.bottom, area.top)) for one in plot.points]
    labels, numbered = _labels(points)
    key, height = _key(shown if numbered else [], area.bottom + 50)
    legend = [*_marks(shown), *_shapes(shown), "Costs are as the submitters report them."]
    notes = [*legend, *notes, *_beyond(len(priced), len(shown))]
    if unpriced := len(scored) - len(priced):
        notes.append(f"Not shown: {unpriced:,} with no known cost.")
    cost_ticks = [(across(x), text) for x, text in plot.cost_ticks]
    score_ticks = [(area.bottom + (area.top - area.bottom) * axis.share(tick), tick) for tick in axis.ticks]
    return CostFigure(points, labels, key, area, cost_ticks, score_ticks, height, notes)


def _comparable(rows: Sequence[Row]) -> tuple[list[Row], list[str]]:
    """Choose the rows to draw, with a note on the rest. Rows on other seeds are drawn only if there is nothing else."""
    scored = [row for row in rows if row.avg_score is not None and row.spot_check != "failed"]
    failed = sum(row.spot_check == "failed" for row in rows)
    notes = [f"Not shown: {failed:,} whose moves do not match the model."] if failed else []
    if usual := [row for row in scored if row.standing != "unranked"]:
        others = len(scored) - len(usual)
        return usual, [*notes, f"Not shown: {others:,} on other seeds."] if others else notes
    return scored, [*notes, "These games are on seeds of the submitters' choice, so their means cannot be compared."]


def _name(row: Row) -> str:
    """Name a line. Where several submitters claim a model, the name says whose line it is."""
    label = model_label(row.model_id, row.effort)
    shared = row.self_reported and row.entries_begun < row.entries_begun_by_anyone
    return f"{label} by {row.submitter}" if shared else label


def _beyond(count: int, shown: int) -> list[str]:
    return [f"Only the first {shown} of {count:,} models are shown."] if count > shown else []


def _marks(rows: Sequence[Row]) -> list[str]:
    high = _axis(rows).high
    notes = {
        "Bars are 95% intervals.": any(row.interval for row in rows),
        "An arrow ends one that goes past the axis.": any(row.interval[1] > high for row in rows if row.interval),
        "A point without a bar has too few seeds or games for an interval.": not all(row.interval for row in rows),
        "Hollow points are not ranked.": not all(row.rank for row in rows),
    }
    return [note for note, holds in notes.items() if holds]


def _shapes(rows: Sequence[Row]) -> list[str]:
    claimed = [row.self_reported for row in rows]
    notes = {
        "Squares are confirmed, by a trusted submitter or a spot check.": not all(claimed),
        "Circles are self-reported: which model played is the submitter's word.": any(claimed),
    }
    return [note for note, holds in notes.items() if holds]


def _axis(rows: Sequence[Row]) -> Axis:
    """Choose the score axis. An interval over two seeds can span every score, and must not squeeze the ranked ones."""
    whole = [row for row in rows if row.rank] or rows
    return score_axis([*(row.avg_score or 0 for row in rows), *(row.interval[1] for row in whole if row.interval)])


def _along(row: Row, axis: Axis, start: float, end: float) -> tuple[float, Whisker | None]:
    def at(score: float) -> float:
        return start + (end - start) * min(1, axis.share(score))

    whisker = row.interval and Whisker(at(row.interval[0]), at(row.interval[1]), row.interval[1] > axis.high)
    return at(row.avg_score or 0), whisker


def _labels(points: Sequence[FigurePoint]) -> tuple[list[Callout], bool]:
    """Label the points, and say whether they are numbered.

    They get whole names if all fit near them, and otherwise numbers, for which the plot always has room.
    """
    places = [(point.x, point.y) for point in points]
    bars = [Box(one.x - 3, one.whisker.high, one.x + 3, one.whisker.low) for one in points if one.whisker]
    names = [wrapped(_name(one.row), _LABEL_WIDTH, _SIZE, 2) for one in points]
    area = _COST_AREA._replace(top=0)
    named = [(place, name[0]) for place, name in zip(places, names, strict=True)]
    if not any(name[1:] for name in names) and (labels := _callouts(named, area, bars, _NAME_REACH)):
        return labels, False
    numbers = [(place, str(number)) for number, place in enumerate(places, 1)]
    return _callouts(numbers, area, [], WIDTH) or [], True


def _key(rows: Sequence[Row], top: float) -> tuple[list[KeyLine], float]:
    """Lay out the key in two columns, and return where it ends."""
    key, bottom, half = [], top, ceil(len(rows) / 2)
    for column, own in enumerate((rows[:half], rows[half:])):
        y = top
        for number, row in enumerate(own, column * half + 1):
            name = wrapped(_name(row), _KEY_WIDTH, _SIZE, 3)
            key.append(KeyLine(number, name, row, MARGIN + column * (WIDTH / 2 - MARGIN + 8), y + _LINE))
            y += _LINE * len(name) + 2
        bottom = max(bottom, y + 8)
    return key, bottom


def _callouts(
    labelled: Sequence[tuple[Point, str]], area: Box, avoided: Sequence[Box], reach: int
) -> list[Callout] | None:
    """Place every label, or return None if one finds no room within `reach` of its point."""
    taken = [*(Box(x - _RADIUS, y - _RADIUS, x + _RADIUS, y + _RADIUS) for (x, y), _ in labelled), *avoided]
    placed = []
    for point, text in labelled:
        inside = filter(area.holds, _places(point, text_width(text, _SIZE) + 4, reach))
        if not (box := next((box for box in inside if not any(map(box.meets, taken))), None)):
            return None
        taken.append(box)
        plain = box.distance(point) < _GAP + 1 and sum(box.distance(other) < 2 * _GAP for other, _ in labelled) == 1
        placed.append(Callout(text, box, None if plain else (point, box.nearest(point))))
    return placed


def _places(point: Point, width: float, reach: int) -> Iterator[Box]:
    for distance in range(_GAP, reach, _GAP):
        for angle in map(radians, _ANGLES):
            across, down = cos(angle), sin(angle)
            left = point[0] + distance * across - width * (0 if across > 0.1 else 1 if across < -0.1 else 0.5)
            top = point[1] + distance * down - _HEIGHT * (1 - down) / 2
            yield Box(left, top, left + width, top + _HEIGHT)
