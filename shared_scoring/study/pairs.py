"""Tests of the gaps between entries: p-values, Holm's correction, and the games that would settle an open gap."""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

from shared_scoring.leaderboard.ranking import Standing, compare
from shared_scoring.leaderboard.statistics import Sample, chance_beyond, welch
from shared_scoring.study.planning import errors_to_detect, fewest_games

SMALLEST_GAP = 1.0  # in points; no number of games settles a gap of nothing


class Settling(NamedTuple):
    """The further games that would detect a gap four times in five."""

    games: tuple[int, int]  # of the first entry and the second
    gap: float  # the one seen, or SMALLEST_GAP if that is more


def p_value(first: Standing, second: Standing) -> float | None:
    """Return the two-sided p-value of the test that `compare` makes, unless there is too little to tell."""
    test = _test(first, second)
    return None if test is None else chance_beyond(test.gap / test.error, test.freedom)


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Return p-values corrected for their number by Holm's method, in the same order. A None is not counted."""
    tested = sorted((value, place) for place, value in enumerate(p_values) if value is not None)
    corrected: list[float | None] = [None] * len(p_values)
    highest = 0.0
    for smaller, (value, place) in enumerate(tested):
        corrected[place] = highest = min(1.0, max(highest, value * (len(tested) - smaller)))
    return corrected


def games_to_settle(first: Standing, second: Standing, *, pairs: int = 1) -> Settling | None:
    """Return about how many more games would settle a gap, if it is as large as it looks and one of this many pairs.

    There is no answer if there is too little to tell, or if the games so far are enough. On fixed seeds the games
    repeat the shared seeds. That takes no seed to suit one entry more than the other, so it may need more.
    """
    if (test := _test(first, second)) is None:
        return None
    gap = max(abs(test.gap), SMALLEST_GAP)

    def enough(games: int) -> bool:
        grown = welch(*(Sample(max(games, one.games), one.variance or 0.0) for one in (first, second)))
        return grown is not None and errors_to_detect(grown[1], pairs) * grown[0] <= gap

    if first.row.hosted:
        each = fewest_games(enough, min(first.games, second.games))
        more = [max(0, each - one.games) for one in (first, second)]
    else:
        growth = max(0.0, (errors_to_detect(test.freedom, pairs) * test.error / gap) ** 2 - 1)
        seeds = int(test.freedom) + 1
        more = [seeds * ceil(growth * one.games / len(one.seed_means)) for one in (first, second)]
    return Settling((more[0], more[1]), gap) if any(more) else None


class _Test(NamedTuple):
    gap: float
    error: float
    freedom: float


def _test(first: Standing, second: Standing) -> _Test | None:
    comparison = compare(first, second)
    if not comparison.telling or comparison.mean is None:
        return None
    if first.row.hosted:
        found = welch(*(Sample(one.games, one.variance or 0.0) for one in (first, second)))
        return None if found is None else _Test(comparison.mean, *found)
    paired = Sample.of(list(comparison.differences.values()))
    return None if paired.error is None else _Test(comparison.mean, paired.error, paired.size - 1)
