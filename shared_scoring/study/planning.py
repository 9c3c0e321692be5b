"""How many games a study will take, and what they can detect. A `deviation` is that of one player's scores."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from math import sqrt
from typing import NamedTuple

from shared_scoring.leaderboard.ranking import RANKED_GAMES
from shared_scoring.leaderboard.statistics import CONFIDENCE, LEAST_VARIANCE, Sample, critical_value
from shared_scoring.study.stopping import Boundaries, cautious_squared_error, reaches_precision

POWER = 0.8  # a gap can be detected if a test finds it this often
USUAL_DEVIATIONS = (10.0, 16.0)  # of a model's scores, for one that has not played
_MOST_GAMES = 10**12
_VARIANCE_SWING = 2.5  # over the root of the games: about how far off a variance is, one time in ten each way


class Games(NamedTuple):
    """A range for one player's games in all, with those that it has already played."""

    low: int
    high: int


def detectable_gap(deviation: float, games: int, *, seeds: int | None = None, pairs: int = 1) -> float | None:
    """Return the gap that a comparison finds four times in five, with this many games each. Too few detect none.

    Without `seeds` the games are hosted. With it they are spread over that many fixed seeds, and the test is paired.
    That takes no seed to suit one player more than the other, which would make the gap larger.
    """
    freedom = 2 * (games - 1) if seeds is None else min(seeds, games) - 1
    if freedom < 2 or games < 3:
        return None
    return errors_to_detect(freedom, pairs) * sqrt(2 * max(deviation**2, LEAST_VARIANCE) / games)


def errors_to_detect(freedom: float, pairs: int = 1) -> float:
    """Return how many standard errors wide a gap must be to be detected, as one of this many pairs."""
    return critical_value(freedom, 1 - (1 - CONFIDENCE) / pairs) + critical_value(freedom, 2 * POWER - 1)


def precision_games(deviation: float, precision: float) -> Games:
    """Return the range in which about four in five studies reach a precision."""
    return Games(
        fewest_games(lambda games: reaches_precision(Sample(games, deviation**2 / _swing(games)), precision)),
        fewest_games(lambda games: reaches_precision(Sample(games, deviation**2 * _swing(games)), precision)),
    )


def sequential_games(deviations: Sequence[float], gap: float) -> list[Games]:
    """Return each player's range in a sequential test: from 24, if the order is plain, to where the test must end.

    The high end takes a player's neighbour to be the one whose scores vary most. Few studies come near it.
    """
    information = Boundaries.of(gap, len(deviations)).most_information

    def most(place: int) -> int:
        both = deviations[place], max([*deviations[:place], *deviations[place + 1 :]], default=0.0)
        return fewest_games(
            lambda games: information * sum(cautious_squared_error(Sample(games, one**2), gap) for one in both) <= 1
        )

    return [Games(RANKED_GAMES, most(place)) for place in range(len(deviations))]


def fewest_games(enough: Callable[[int], bool], least: int = RANKED_GAMES) -> int:
    """Return the smallest number of games that is enough, where more are never worse."""
    return bisect_left(range(_MOST_GAMES), True, lo=least, key=enough)


def _swing(games: int) -> float:
    return 1 + _VARIANCE_SWING / sqrt(games)
