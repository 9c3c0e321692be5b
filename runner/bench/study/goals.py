"""Turns `--precision` and `--until-clear` into numbers of games, and their results into sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Protocol

from runner.terminal.options import PlayOptions
from shared_scoring.leaderboard.ranking import RANKED_GAMES
from shared_scoring.leaderboard.statistics import Sample
from shared_scoring.study.planning import fewest_games
from shared_scoring.study.stopping import Pair, is_precise, reaches_precision, until_clear
from shared_scoring.text.formatting import counted, figure

Scores = Sequence[Sequence[float]]  # each player's that the board counts, in the order dealt


class Goal(Protocol):
    """A rule for when a study has its answer. It keeps nothing, so the board's record alone decides."""

    def targets(self, scores: Scores) -> list[int]:
        """Return how many games each player should have next. The answer is in once none lacks any."""

    def findings(self, names: Sequence[str], scores: Scores) -> Iterator[str]:
        """Say what the games so far show."""

    def answer(self, scores: Scores) -> str:
        """Sum up a study whose answer is in."""


def goal_of(options: PlayOptions, workers: int) -> Goal | None:
    """Return the goal that the options set, or None for a fixed number of games."""
    if options.precision:
        return Precision(options.precision, workers)
    return UntilClear(options.until_clear, workers) if options.until_clear else None


@dataclass(frozen=True)
class Precision:
    """Plays each player until its interval is narrow enough."""

    points: float
    workers: int

    def targets(self, scores: Scores) -> list[int]:
        return list(map(self._target, scores))

    def findings(self, names: Sequence[str], scores: Scores) -> Iterator[str]:
        for name, own in zip(names, scores, strict=True):
            if len(own) < RANKED_GAMES:
                yield _too_few(name, own)
            else:
                state = "within" if is_precise(own, self.points) else "not yet safely within"
                yield f"{name}: mean {figure(fmean(own))}, {state} ±{self.points:g} after {len(own)} games"

    def answer(self, scores: Scores) -> str:
        return f"every 95% interval is within ±{self.points:g}"

    def _target(self, scores: Sequence[float]) -> int:
        """Keep the workers busy, but with no more games than the scores so far say will be needed."""
        if len(scores) < RANKED_GAMES or is_precise(scores, self.points):
            return max(len(scores), RANKED_GAMES)
        variance = Sample.of(scores).variance
        likely = fewest_games(lambda games: reaches_precision(Sample(games, variance), self.points), len(scores) + 1)
        return min(likely, len(scores) + self.workers)


@dataclass(frozen=True)
class UntilClear:
    """Plays the neighbours whose order is open, until it is clear or they are shown to be close."""

    gap: float
    workers: int

    def targets(self, scores: Scores) -> list[int]:
        """Return what the next look needs and, to keep the workers busy, at most a game for each beyond the last."""
        study = until_clear(scores, self.gap)
        targets = [len(own) + more for own, more in zip(scores, study.wanted, strict=True)]
        pairs = [(pair.ahead, pair.behind) for pair in study.neighbours if pair.finding == "open"]
        for pair in pairs:
            ahead = min(study.used[player] for player in pair) + self.workers // len(set().union(*pairs))
            for player in pair:
                targets[player] = max(targets[player], ahead)
        return targets

    def findings(self, names: Sequence[str], scores: Scores) -> Iterator[str]:
        yield from (_too_few(name, own) for name, own in zip(names, scores, strict=True) if len(own) < RANKED_GAMES)
        yield from (self._finding(names, pair) for pair in until_clear(scores, self.gap).neighbours)

    def answer(self, scores: Scores) -> str:
        pairs = until_clear(scores, self.gap).neighbours
        close = sum(pair.finding == "under_gap" for pair in pairs)
        if not close:
            return "the order is clear"
        if len(pairs) == 1:
            return f"the difference is under {self.gap:g}"
        rest = ", and the rest of the order is clear" if close < len(pairs) else ""
        return f"the difference is under {self.gap:g} for {counted(close, 'pair')} of neighbours{rest}"

    def _finding(self, names: Sequence[str], pair: Pair) -> str:
        ahead, behind = names[pair.ahead], names[pair.behind]
        finding = {
            "clear": f"{ahead} is ahead of {behind}",
            "under_gap": f"{ahead} and {behind} are less than {self.gap:g} apart",
            "open": f"{ahead} and {behind} are still open",
        }[pair.finding]
        games = " and ".join(map(str, pair.games))
        return f"{finding}: their means differ by {figure(pair.difference)} after {games} games"


def _too_few(name: str, scores: Sequence[float]) -> str:
    return f"{name}: {len(scores)} of the first {RANKED_GAMES} games"
