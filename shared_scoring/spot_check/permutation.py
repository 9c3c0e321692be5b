"""The exact permutation test: every way of calling one move in each position the recorded one is counted.

Nothing is sampled and all is in whole numbers, so every machine gets the same p-value.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import gcd
from typing import NamedTuple


class Significance(NamedTuple):
    """A two-sided p-value, and the least that any shuffle of the same values would have had."""

    p: Fraction
    least: Fraction


def permutation_test(rows: Iterable[Sequence[int]]) -> Significance:
    """Test the sum of the rows' first values against the sums of one value from each row, chosen in every way.

    The counts of those sums are the coefficients of a product of polynomials. It is kept as one long number, with
    `width` bits for each coefficient, since Python shifts and adds that far faster than it walks a list.
    """
    varied = sorted(([value - min(row) for value in row] for row in rows if min(row) < max(row)), key=max)
    step = gcd(*(value for row in varied for value in row))
    ways = lowest = highest = 1
    for row in varied:
        ways, lowest, highest = ways * len(row), lowest * row.count(0), highest * row.count(max(row))
    width, counts = ways.bit_length() + 1, 1
    for row in varied:
        counts = sum(counts << (value // step * width) for value in row)
    mask = (1 << width) - 1
    upper = counts >> (sum(row[0] // step for row in varied) * width)
    at_least = upper % mask  # which adds up its coefficients, as casting out nines adds up digits
    at_most = ways - at_least + (upper & mask)
    return Significance(_both_sides(min(at_least, at_most), ways), _both_sides(min(lowest, highest), ways))


def _both_sides(tail: int, ways: int) -> Fraction:
    return min(Fraction(2 * tail, ways), Fraction(1))


def threshold(tests: Sequence[Significance], overall: Fraction) -> Fraction:
    """Share an overall level among tests, by Bonferroni's rule with Tarone's refinement.

    A test that no shuffle could make significant, as where every move was legal, takes no share.
    """
    levels = (overall / shares for shares in range(1, len(tests) + 1))
    return next(level for level in levels if sum(test.least <= level for test in tests) * level <= overall)
