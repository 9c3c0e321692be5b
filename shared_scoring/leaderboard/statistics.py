"""Student's t, for 95% intervals. SciPy is too heavy a dependency for one number, so only the tests use it."""

from collections.abc import Sequence
from functools import lru_cache
from math import atan, cos, fsum, gamma, pi, sin, sqrt
from statistics import NormalDist
from typing import NamedTuple

CONFIDENCE = 0.95
_EXACT_UP_TO = 200  # degrees of freedom
_INTEGRATED_UP_TO = 20  # degrees of freedom that are not whole; beyond, the expansion is within 0.00002
_STEPS = 128
# Scores bunch, so values can agree by chance. Fewer than six that agree show nothing, as a sign test would say, and
# give no interval. More are taken to have the least variance, so that no interval has a width of zero.
_LEAST_VARIANCE = 0.25**2
_FEWEST_ALIKE = 6


class Sample(NamedTuple):
    """Some values, by their number and their variance."""

    size: int
    variance: float

    @property
    def error(self) -> float | None:
        """The standard error of its mean, unless there is too little to tell it from."""
        if self.size < (_FEWEST_ALIKE if self.variance < _LEAST_VARIANCE else 2):
            return None
        return sqrt(max(self.variance, _LEAST_VARIANCE) / self.size)

    @property
    def margin(self) -> float | None:
        """Half the width of the interval around its mean."""
        return None if (error := self.error) is None else critical_value(self.size - 1) * error


def margin(values: Sequence[float]) -> float | None:
    """Return half the width of the interval around their mean. One value has none: a zero would claim certainty."""
    count = len(values)
    if count < 2:
        return None
    mean = fsum(values) / count
    return Sample(count, fsum((value - mean) ** 2 for value in values) / (count - 1)).margin


def welch_margin(first: Sample, second: Sample) -> float | None:
    """Return half the width of the interval around the difference of two independent means."""
    if first.error is None or second.error is None:
        return None
    one, two = first.error**2, second.error**2
    return critical_value((one + two) ** 2 / (one**2 / (first.size - 1) + two**2 / (second.size - 1))) * sqrt(one + two)


@lru_cache(maxsize=1024)
def critical_value(freedom: float) -> float:
    """Return the t that bounds a two-sided 95% interval, for these degrees of freedom."""
    whole = freedom == int(freedom)
    if freedom > (_EXACT_UP_TO if whole else _INTEGRATED_UP_TO):  # the Cornish-Fisher expansion
        z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
        terms = (z**3 + z) / 4, (5 * z**5 + 16 * z**3 + 3 * z) / 96, (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384
        return z + sum(term / freedom**power for power, term in enumerate(terms, 1))
    low, high = 0.0, 16.0
    for _ in range(50):
        middle = (low + high) / 2
        chance = _within(middle, int(freedom)) if whole else _integrated(middle, freedom)
        low, high = (middle, high) if chance < CONFIDENCE else (low, middle)
    return low


def _integrated(t: float, freedom: float) -> float:
    """The chance of falling between -t and t, by Simpson's rule."""
    step = atan(t / sqrt(freedom)) / _STEPS
    heights: list[float] = [cos(place * step) ** (freedom - 1) for place in range(_STEPS + 1)]
    area = (heights[0] + 4 * sum(heights[1::2]) + 2 * sum(heights[2:-1:2]) + heights[-1]) * step / 3
    return 2 * area * gamma((freedom + 1) / 2) / gamma(freedom / 2) / sqrt(pi)


def _within(t: float, freedom: int) -> float:
    """The chance of falling between -t and t, by the finite series that whole degrees of freedom allow."""
    angle, odd = atan(t / sqrt(freedom)), freedom % 2
    term, total = cos(angle) if odd else 1.0, 0.0
    for power in range(odd, freedom - 1, 2):
        total += term
        term *= cos(angle) ** 2 * (power + 1) / (power + 2)
    return (angle + sin(angle) * total) * 2 / pi if odd else sin(angle) * total
