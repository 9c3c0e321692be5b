"""The charts' axes."""

from collections.abc import Iterable
from math import ceil
from typing import NamedTuple

_STEPS = (1, 2, 5, 10, 20)
_MOST_STEPS = 5


class Axis(NamedTuple):
    """A linear scale from `low` to `high`, with a tick every `step`."""

    low: int
    high: int
    step: int

    @property
    def ticks(self) -> range:
        return range(self.low, self.high + 1, self.step)

    def share(self, value: float) -> float:
        """Return how far along the axis a value lies, from 0 to 1."""
        return (value - self.low) / (self.high - self.low)

    def at(self, value: float) -> str:
        """Return a value's position as an SVG percentage, so that a chart stretches while its text keeps its size."""
        return f"{100 * self.share(value):.2f}%"


def score_axis(values: Iterable[float]) -> Axis:
    """Make an axis from zero to a round number that holds every value."""
    most = max([1, *values])
    step = next((step for step in _STEPS if most <= step * _MOST_STEPS), _STEPS[-1])
    return Axis(0, step * ceil(most / step), step)


def difference_axis(values: Iterable[float]) -> Axis:
    """Make an axis that holds every value and has zero in the middle."""
    high = score_axis(map(abs, values)).high
    return Axis(-high, high, high)
