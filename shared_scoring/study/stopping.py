"""When a study of hosted games may stop: at a precision, or by a sequential test of the players' order.

The test is Whitehead's double triangular test (The Design and Analysis of Sequential Clinical Trials, 1997). Its
boundaries meet, so unlike Wald's test it always ends. It is worked out afresh from the scores, look by look, and reads
no game before a look calls for it. So games in flight, a kill or a longer history never change a decision.
"""

from collections.abc import Sequence
from itertools import combinations, pairwise
from math import comb, log, sqrt
from statistics import NormalDist
from typing import Literal, NamedTuple

from shared_scoring.leaderboard.ranking import RANKED_GAMES
from shared_scoring.leaderboard.statistics import CONFIDENCE, LEAST_VARIANCE, Sample, critical_value

FALSE_ORDER = 1 - CONFIDENCE  # the chance that any two equal players are given an order
MISSED_GAP = 0.15  # the chance that any two players who are the gap apart are found to be closer
# A rule that stops once the error is small favours samples that lack a player's rare, far-off scores. So each variance
# allows for one such game, this many times the gap or precision from the mean, up to a most. It fades as games add up.
_UNSEEN_TIMES = 7
_UNSEEN_POINTS = 30.0
# An order is the stronger claim. Its error is never less for skew, nor less than one game this far off moves a mean.
_UPSET_TIMES = 20
_UPSET_POINTS = 45.0
_TILT = 0.75  # of the change in variance that skew predicts; Hall's correction of t amounts to two thirds
_LEAST_SHARE = 0.5  # of a squared error, that the allowance for skew leaves

Finding = Literal["clear", "under_gap", "open"]


class Pair(NamedTuple):
    """What a study found of two players, given by their places in its list, as of the look that decided it."""

    ahead: int
    behind: int
    finding: Finding
    difference: float  # of their means, and never negative
    games: tuple[int, int]  # of the one ahead and the one behind


class Study(NamedTuple):
    """A sequential test, as far as the scores take it. Until all have 24 games, there is no order and no pair."""

    wanted: tuple[int, ...]  # how many more scores the next look needs of each player
    used: tuple[int, ...]  # how many of each player's scores the last look read
    order: tuple[int, ...]  # the players' places, best mean first
    pairs: tuple[Pair, ...]  # all of them, in that order; two that are not neighbours may stay open

    @property
    def done(self) -> bool:
        return not any(self.wanted)

    @property
    def neighbours(self) -> list[Pair]:
        """The pairs that are next to each other in the order. The study ends when none of them is open."""
        by_players = {frozenset((pair.ahead, pair.behind)): pair for pair in self.pairs}
        return [by_players[frozenset(players)] for players in pairwise(self.order)]


class Boundaries(NamedTuple):
    """The test's lines, for a difference times its information, which is one over its squared standard error."""

    gap: float
    intercept: float
    slope: float

    @classmethod
    def of(cls, gap: float, players: int) -> "Boundaries":
        """Draw the lines for a gap, with both chances of error shared out among all the pairs."""
        pairs = max(1, comb(players, 2))
        false, missed = FALSE_ORDER / 2 / pairs, MISSED_GAP / pairs
        z_false, z_missed = NormalDist().inv_cdf(false), NormalDist().inv_cdf(missed)
        reference = 2 * gap * z_false / (z_false + z_missed)  # the gap that is missed as rarely as a false one is found
        return cls(gap, -2 * log(2 * false) / reference, reference / 4)

    @property
    def most_information(self) -> float:
        """Where the lines meet, and no pair is open any longer."""
        return self.intercept / self.slope

    def finding(self, difference: float, squared_error: float, third_moment: float, games: int) -> Finding:
        """Judge a difference of means, given its second and third central moments and the fewer games of the two.

        Skewed scores vary less when their mean is low by luck. So each claim is tested with the error that the
        difference would have if the claim were false. Past the point where the lines meet, an order needs as many
        standard errors as it did there.
        """

        def information(true: float) -> float:
            moved = squared_error + _TILT * (true - difference) * third_moment / squared_error
            return 1 / max(moved, _LEAST_SHARE * squared_error)

        def reach(true: float) -> float:
            return 3 * self.slope - self.intercept / min(information(true), most)

        most, upset = self.most_information, min(_UPSET_TIMES * self.gap, _UPSET_POINTS)
        if_equal = min(information(0), 1 / squared_error, (games / upset) ** 2)
        within = min(if_equal, most)
        if abs(difference) * sqrt(if_equal * within) >= self.intercept + self.slope * within:
            return "clear"
        return "under_gap" if -reach(-self.gap) <= difference <= reach(self.gap) else "open"


def is_precise(scores: Sequence[float], precision: float) -> bool:
    """Whether there are 24 scores, and the board's interval for them is within ±precision with a little to spare."""
    return len(scores) >= RANKED_GAMES and reaches_precision(Sample.of(scores), precision)


def reaches_precision(sample: Sample, precision: float) -> bool:
    """Whether the interval of such a sample is within ±precision, even with one far-off game more."""
    return critical_value(sample.size - 1) * sqrt(cautious_squared_error(sample, precision)) <= precision


def cautious_squared_error(sample: Sample, aim: float) -> float:
    """Return the squared error that a study goes by, for its gap or precision. It is never less than the board's."""
    unseen = min(_UNSEEN_TIMES * aim, _UNSEEN_POINTS)
    return max(sample.variance + unseen**2 / (sample.size - 1), LEAST_VARIANCE) / sample.size


def until_clear(scores: Sequence[Sequence[float]], gap: float) -> Study:
    """Run the sequential test on each player's scores, which are in the order dealt and end before any open game."""
    lines, players = Boundaries.of(gap, len(scores)), range(len(scores))
    tallies = [_Tally(own, gap) for own in scores]
    decided: dict[tuple[int, int], Pair] = {}
    undecided, order, needed = list(combinations(players, 2)), [], [RANKED_GAMES for _ in players]

    def pair(one: int, two: int, finding: Finding) -> Pair:
        ahead, behind = (one, two) if tallies[one].mean >= tallies[two].mean else (two, one)
        high, low = tallies[ahead], tallies[behind]
        return Pair(ahead, behind, finding, high.mean - low.mean, (high.games, low.games))

    while needed != [tally.games for tally in tallies] and all(len(scores[at]) >= needed[at] for at in players):
        for tally, games in zip(tallies, needed, strict=True):
            tally.read_to(games)
        for one, two in undecided:
            first, second = tallies[one], tallies[two]
            finding = lines.finding(
                first.mean - second.mean,
                first.squared_error + second.squared_error,
                first.third_moment - second.third_moment,
                min(first.games, second.games),
            )
            if finding != "open":
                decided[one, two] = pair(one, two, finding)
        undecided = [both for both in undecided if both not in decided]
        order = sorted(players, key=lambda player: -tallies[player].mean)
        for one, two in pairwise(order):
            if (min(one, two), max(one, two)) not in decided:
                # Whichever has fewer games catches up. Looks are about 4% apart.
                fewest = min(tallies[one].games, tallies[two].games)
                for player in one, two:
                    needed[player] = max(needed[player], fewest + fewest // RANKED_GAMES)

    return Study(
        wanted=tuple(max(0, games - len(own)) for games, own in zip(needed, scores, strict=True)),
        used=tuple(tally.games for tally in tallies),
        order=tuple(order),
        pairs=tuple(decided.get((min(both), max(both))) or pair(*both, "open") for both in combinations(order, 2)),
    )


class _Tally:
    """The mean of a player's first games and that mean's moments, kept up to date as more games are read."""

    def __init__(self, scores: Sequence[float], gap: float) -> None:
        self._scores, self._gap = scores, gap
        self._total = self._squares = self._cubes = 0.0
        self.mean = self.squared_error = self.third_moment = 0.0
        self.games = 0

    def read_to(self, games: int) -> None:
        if games == self.games:
            return
        for score in self._scores[self.games : games]:
            self._total += score
            self._squares += score * score
            self._cubes += score * score * score
        self.games = games
        self.mean = mean = self._total / games
        variance = (self._squares - self._total * mean) / (games - 1)
        self.squared_error = cautious_squared_error(Sample(games, variance), self._gap)
        self.third_moment = (self._cubes - 3 * mean * self._squares + 2 * games * mean**3) / games**3
