"""The exact test agrees with counting every shuffle, and never exceeds its level."""

from fractions import Fraction
from itertools import product
from random import Random

import pytest

from shared_scoring.spot_check.permutation import Significance, permutation_test, threshold


@pytest.mark.parametrize("seed", range(20))
def test_it_equals_a_count_of_every_shuffle(seed):
    random = Random(seed)
    rows = [[random.choice((0, 0, 25, 50, 7 * (seed % 2))) for _ in range(3)] for _ in range(seed % 8)]
    sums = [sum(picked) for picked in product(*rows)]

    def p_of(seen):
        tail = min(sum(each <= seen for each in sums), sum(each >= seen for each in sums))
        return min(1, Fraction(2 * tail, len(sums)))

    assert permutation_test(rows) == (p_of(sum(row[0] for row in rows)), min(p_of(min(sums)), p_of(max(sums))))


def test_both_sides_count():
    assert permutation_test([[1, 0, 0]] * 9).p == permutation_test([[0, 1, 1]] * 9).p == Fraction(2, 3**9)


@pytest.mark.parametrize(("able", "shares"), [(0, 1), (1, 1), (3, 3), (4, 4)])
def test_only_tests_that_could_be_significant_share_the_level(able, shares):
    tests = [Significance(Fraction(1), Fraction(place >= able)) for place in range(4)]
    assert threshold(tests, Fraction(1, 100)) == Fraction(1, 100 * shares)
