"""The arithmetic of a dry run: ranges, what earlier games predict, and what is assumed without any.

The assumptions come from 157 recorded games of 16 models. `benchmarks/dry_run.py` measures them again.
"""

from collections.abc import Iterable, Sequence
from math import exp, fsum, sqrt
from statistics import fmean, variance
from typing import NamedTuple

from runner.settings import PlaySettings
from shared_scoring.leaderboard.statistics import critical_value
from shared_scoring.study.planning import USUAL_DEVIATIONS


class Range(NamedTuple):
    """The low and the high end of an amount that is not negative."""

    low: float
    high: float

    def times(self, other: "Range") -> "Range":
        return Range(self.low * other.low, self.high * other.high)

    def less(self, amount: float) -> "Range":
        return Range(max(0, self.low - amount), max(0, self.high - amount))

    def at_most(self, limit: "Range") -> "Range":
        return Range(min(self.low, limit.low), min(self.high, limit.high))


NOTHING = Range(0, 0)
# Each runs from the lowest of the recorded models' means to the highest.
GAME_REQUESTS = Range(10, 200)
GAME_OUTPUT = Range(10_000, 340_000)  # tokens
ANSWER_OUTPUT = Range(600, 4_400)  # tokens
MOST_REQUESTS_AN_ANTE = 40

_USUAL_SPREAD = 0.6  # the deviation of what one model's games use, over the mean
_USUAL_WEIGHT = 4  # the usual spread counts as this many games, so that one or two games cannot claim certainty
_FEWEST_SCORES = 6  # scores bunch, so fewer say little about their deviation


def total(ranges: Iterable[Range]) -> Range:
    """Add up ranges, end by end."""
    lows, highs = zip(NOTHING, *ranges, strict=True)
    return Range(fsum(lows), fsum(highs))


def covering(ranges: Sequence[Range]) -> Range:
    """Return the narrowest range that holds all of these."""
    return Range(min(each.low for each in ranges), max(each.high for each in ranges))


def predicted(earlier: Sequence[float], games: Range) -> Range:
    """Return a 95% prediction interval for what so many games will use in all, from what earlier ones each used.

    It is taken on a log scale, since a few games are far longer than most, and none uses less than nothing.
    """
    if not (mean := fmean(earlier)):
        return NOTHING
    freedom = len(earlier) - 1 + _USUAL_WEIGHT
    spread = sqrt((fsum((each / mean - 1) ** 2 for each in earlier) + _USUAL_WEIGHT * _USUAL_SPREAD**2) / freedom)

    def end(count: float, side: int) -> float:
        error = count and spread * sqrt(1 / count + 1 / len(earlier))
        return count * mean * exp(side * critical_value(freedom) * error)

    return Range(end(games.low, -1), end(games.high, 1))


def assumed_requests(settings: PlaySettings) -> Range:
    """Return the requests of a model's mean game, which a low target ante or a limit on moves cuts short."""
    most = min(MOST_REQUESTS_AN_ANTE * settings.target_ante, settings.max_decisions or GAME_REQUESTS.high)
    return GAME_REQUESTS.at_most(Range(most, most))


def assumed_output(requests: Range, max_tokens: int) -> Range:
    """Return the output tokens of a model's mean game, of so many requests with this limit on an answer."""
    return GAME_OUTPUT.at_most(requests.times(ANSWER_OUTPUT.at_most(Range(max_tokens, max_tokens))))


def own_deviation(scores: Sequence[float]) -> Range | None:
    """Return a range for the deviation of a player's scores, within two standard errors, if there are enough."""
    if len(scores) < _FEWEST_SCORES:
        return None
    deviation, factor = sqrt(variance(scores)), exp(2 / sqrt(2 * (len(scores) - 1)))
    return Range(deviation / factor, deviation * factor)


def deviation_of(scores: Sequence[float]) -> Range:
    """Return a range for the deviation of a player's scores, which is the usual one until it has shown its own."""
    return own_deviation(scores) or Range(*USUAL_DEVIATIONS)
