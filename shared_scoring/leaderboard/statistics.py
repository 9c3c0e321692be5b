"""Student's t, for intervals and p-values. SciPy is too heavy a dependency for that, so only the tests use it."""

from collections.abc import Sequence
from functools import lru_cache
from math import atan, cos, exp, fsum, lgamma, log, pi, sin, sqrt
from statistics import NormalDist
from typing import NamedTuple

CONFIDENCE = 0.95
_EXACT_UP_TO = 200  # degrees of freedom
_FRACTIONS_UP_TO = 20  # degrees of freedom that are not whole; beyond, the expansion is within 0.00002 at 95%
_MOST_TERMS = 300
# Scores bunch, so values can agree by chance. Fewer than six that agree show nothing, as a sign test would say, and
# give no interval. More are taken to have the least variance, so that no interval has a width of zero.
LEAST_VARIANCE = 0.25**2
_FEWEST_ALIKE = 6


class Sample(NamedTuple):
    """Some values, by their number and their variance."""

    size: int
    variance: float

    @classmethod
    def of(cls, values: Sequence[float]) -> "Sample":
        """Measure some values. Fewer than two have no variance."""
        count = len(values)
        if count < 2:
            return cls(count, 0.0)
        mean = fsum(values) / count
        return cls(count, fsum((value - mean) ** 2 for value in values) / (count - 1))

    @property
    def error(self) -> float | None:
        """The standard error of its mean, unless there is too little to tell it from."""
        if self.size < (_FEWEST_ALIKE if self.variance < LEAST_VARIANCE else 2):
            return None
        return sqrt(max(self.variance, LEAST_VARIANCE) / self.size)

    @property
    def margin(self) -> float | None:
        """Half the width of the interval around its mean."""
        return None if (error := self.error) is None else critical_value(self.size - 1) * error


def margin(values: Sequence[float]) -> float | None:
    """Return half the width of the interval around their mean. One value has none: a zero would claim certainty."""
    return Sample.of(values).margin


def welch(first: Sample, second: Sample) -> tuple[float, float] | None:
    """Return the standard error of the difference of two independent means, and its degrees of freedom."""
    if first.error is None or second.error is None:
        return None
    one, two = first.error**2, second.error**2
    return sqrt(one + two), (one + two) ** 2 / (one**2 / (first.size - 1) + two**2 / (second.size - 1))


def welch_margin(first: Sample, second: Sample) -> float | None:
    """Return half the width of the interval around the difference of two independent means."""
    if (found := welch(first, second)) is None:
        return None
    error, freedom = found
    return critical_value(freedom) * error


@lru_cache(maxsize=1024)
def critical_value(freedom: float, confidence: float = CONFIDENCE) -> float:
    """Return the t that bounds a two-sided interval, for these degrees of freedom."""
    if freedom > (_EXACT_UP_TO if freedom == int(freedom) or confidence > CONFIDENCE else _FRACTIONS_UP_TO):
        z = NormalDist().inv_cdf((1 + confidence) / 2)  # the Cornish-Fisher expansion
        terms = (z**3 + z) / 4, (5 * z**5 + 16 * z**3 + 3 * z) / 96, (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384
        return z + sum(term / freedom**power for power, term in enumerate(terms, 1))
    low, high = 0.0, 16.0
    while _chance_within(high, freedom) < confidence:
        high *= 2
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (middle, high) if _chance_within(middle, freedom) < confidence else (low, middle)
    return low


def _chance_within(t: float, freedom: float) -> float:
    """Return the chance of falling between -t and t.

    Whole degrees of freedom allow a finite series. Cited snapshots hold its results to the last digit, so it must stay.
    """
    if freedom != int(freedom):
        return 1 - chance_beyond(t, freedom)
    angle, odd = atan(t / sqrt(freedom)), int(freedom) % 2
    term, total = cos(angle) if odd else 1.0, 0.0
    for power in range(odd, int(freedom) - 1, 2):
        total += term
        term *= cos(angle) ** 2 * (power + 1) / (power + 2)
    return (angle + sin(angle) * total) * 2 / pi if odd else sin(angle) * total


def chance_beyond(t: float, freedom: float) -> float:
    """Return the two-sided p-value of t: the chance of falling at least as far from zero."""
    inner, outer = freedom / (freedom + t * t), t * t / (freedom + t * t)
    if not outer:
        return 1.0
    a, b = freedom / 2, 0.5
    scale = exp(lgamma(a + b) - lgamma(a) - lgamma(b) + a * log(inner) + b * log(outer))
    if inner < (a + 1) / (a + b + 2):  # each form converges quickly on its own side
        return scale * _beta_fraction(inner, a, b) / a
    return 1 - scale * _beta_fraction(outer, b, a) / b


def _beta_fraction(x: float, a: float, b: float) -> float:
    """Return the continued fraction of the incomplete beta function, by Lentz's method."""
    upper, lower = 1.0, 1 / (1 - (a + b) * x / (a + 1))
    value = lower
    for step in range(1, _MOST_TERMS):
        base = a + 2 * step
        for term in step * (b - step) / (base - 1), -(a + step) * (a + b + step) / (base + 1):
            upper, lower = 1 + term * x / base / upper, 1 / (1 + term * x / base * lower)
            value *= upper * lower
        if abs(upper * lower - 1) < 1e-15:
            break
    return value
