"""Every pair of some entries, judged together: which gaps are clear, and what it would cost to settle the others."""

from collections.abc import Sequence
from itertools import combinations
from typing import Literal, NamedTuple

from shared_scoring.leaderboard.ranking import Comparison, compare
from shared_scoring.leaderboard.statistics import CONFIDENCE
from shared_scoring.leaderboard.table import Entry
from shared_scoring.study.pairs import Settling, games_to_settle, holm, p_value


class Gap(NamedTuple):
    """The first entry less the second. The p-values are None where there is too little to tell."""

    first: Entry
    second: Entry
    comparison: Comparison
    p: float | None
    p_holm: float | None
    finding: Literal["clear", "open", "too few"]
    settling: Settling | None  # of an open gap, unless the games so far would have shown one of a point

    @property
    def cost_usd(self) -> float | None:
        """What settling it would cost at each side's mean cost, unless that is unknown for a side that must play."""
        if self.settling is None:
            return None
        total = 0.0
        for games, side in zip(self.settling.games, (self.first, self.second), strict=True):
            if games and side.row.avg_cost_usd is None:
                return None
            total += games * (side.row.avg_cost_usd or 0)
        return total


def gaps_between(entries: Sequence[Entry]) -> list[Gap]:
    """Judge all pairs of these entries of one track, with Holm's correction for the number that can be tested."""
    pairs = list(combinations(entries, 2))
    p_values = [p_value(first.standing, second.standing) for first, second in pairs]
    tested = sum(p is not None for p in p_values)
    gaps = []
    for (first, second), p, corrected in zip(pairs, p_values, holm(p_values), strict=True):
        comparison = compare(first.standing, second.standing)
        if corrected is None:
            gaps.append(Gap(first, second, comparison, p, corrected, "too few", None))
        elif comparison.significant and corrected < 1 - CONFIDENCE:
            gaps.append(Gap(first, second, comparison, p, corrected, "clear", None))
        else:
            settling = games_to_settle(first.standing, second.standing, pairs=tested)
            gaps.append(Gap(first, second, comparison, p, corrected, "open", settling))
    return gaps
