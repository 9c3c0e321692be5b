"""Placing each point's label where it covers no other label or point. All is in pixels."""

from collections.abc import Iterator, Sequence
from math import cos, hypot, radians, sin
from typing import NamedTuple

from server.web.charts.lettering import text_width

SIZE = 11
_HEIGHT, _RADIUS, _GAP = 14, 5, 9
_ANGLES = (0, 180, -30, 30, -150, 150, -60, 60, -120, 120, -90, 90, -15, 15, -165, 165, -45, 45, -135, 135)

Point = tuple[float, float]


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def meets(self, other: "Box") -> bool:
        return (
            self.left < other.right and other.left < self.right and self.top < other.bottom and other.top < self.bottom
        )

    def holds(self, other: "Box") -> bool:
        across = self.left <= other.left and other.right <= self.right
        return across and self.top <= other.top and other.bottom <= self.bottom

    def nearest(self, point: Point) -> Point:
        return min(max(point[0], self.left), self.right), min(max(point[1], self.top), self.bottom)

    def distance(self, point: Point) -> float:
        x, y = self.nearest(point)
        return hypot(x - point[0], y - point[1])


class Callout(NamedTuple):
    text: str
    box: Box
    leader: tuple[Point, Point] | None  # a line to its point, unless that is plainly the nearest


def callouts(
    labelled: Sequence[tuple[Point, str]], area: Box, avoided: Sequence[Box], reach: int
) -> list[Callout] | None:
    """None if a label finds no room within `reach` of its point."""
    taken = [*(Box(x - _RADIUS, y - _RADIUS, x + _RADIUS, y + _RADIUS) for (x, y), _ in labelled), *avoided]
    placed = []
    for point, text in labelled:
        inside = filter(area.holds, _places(point, text_width(text, SIZE) + 4, reach))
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
