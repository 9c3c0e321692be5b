"""Student's t, for 95% intervals. SciPy is too heavy a dependency for one number, so only the tests use it."""

from collections.abc import Sequence
from functools import lru_cache
from math import atan, cos, fsum, pi, sin, sqrt
from statistics import NormalDist

CONFIDENCE = 0.95
_EXACT_UP_TO = 200  # degrees of freedom


def margin(values: Sequence[float]) -> float | None:
    """Half the width of the interval around their mean. One value has none: a zero would claim certainty."""
    count = len(values)
    if count < 2:
        return None
    mean = fsum(values) / count
    return critical_value(count - 1) * sqrt(fsum((value - mean) ** 2 for value in values) / (count - 1) / count)


@lru_cache(maxsize=1024)
def critical_value(freedom: int) -> float:
    if freedom > _EXACT_UP_TO:  # the Cornish-Fisher expansion
        z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
        terms = (z**3 + z) / 4, (5 * z**5 + 16 * z**3 + 3 * z) / 96, (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384
        return z + sum(term / freedom**power for power, term in enumerate(terms, 1))
    low, high = 0.0, 16.0
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (middle, high) if _within(middle, freedom) < CONFIDENCE else (low, middle)
    return low


def _within(t: float, freedom: int) -> float:
    """The chance of falling between -t and t, by the finite series that whole degrees of freedom allow."""
    angle, odd = atan(t / sqrt(freedom)), freedom % 2
    term, total = cos(angle) if odd else 1.0, 0.0
    for power in range(odd, freedom - 1, 2):
        total += term
        term *= cos(angle) ** 2 * (power + 1) / (power + 2)
    return (angle + sin(angle) * total) * 2 / pi if odd else sin(angle) * total
