"""What a comparison shows, in plain words."""

from statistics import fmean
from typing import NamedTuple

from shared_scoring.leaderboard.claims import AGREEING_POINTS, Claim, ClaimVerdict
from shared_scoring.leaderboard.ranking import RANKED_SEEDS, Comparison, Standing
from shared_scoring.study.gaps import Gap
from shared_scoring.study.pairs import SMALLEST_GAP
from shared_scoring.text.formatting import cost, counted, figure, rounded, signed

LIMIT_OF_REPEATS = (
    "More runs on the same seeds only average out the luck within each. If some seeds suit one side, or a player "
    "always makes the same moves, no number of runs may settle it; more seeds or hosted games would."
)
_WHY: dict[ClaimVerdict, str] = {
    "differs": "leaves out zero",
    "agrees": f"is within {AGREEING_POINTS} points",
    "cannot tell yet": f"holds both zero and gaps of over {AGREEING_POINTS} points",
}


class GapFinding(NamedTuple):
    headline: str
    detail: str


def finding_between(first: Standing, second: Standing, comparison: Comparison) -> GapFinding:
    return hosted_finding(comparison, first.games, second.games) if first.row.hosted else finding(comparison)


def finding(comparison: Comparison) -> GapFinding:
    """The sides are called A and B, so that no stranger's name can change what a sentence says."""
    mean, seeds = comparison.mean, len(comparison.differences)
    if mean is None:
        return GapFinding("Nothing to compare", "These two have no seed in common, and seeds differ too much to mix.")
    lead = _lead(mean)
    if seeds == 1:
        return GapFinding("Too few seeds to tell", f"{lead} on the one seed they share. One seed can be luck.")
    lead = f"{lead}, on average over {seeds} shared seeds."
    if not comparison.telling:
        return GapFinding("Too few seeds to tell", f"{lead} So few seeds can agree by luck.")
    return _judged(comparison, lead)


def hosted_finding(comparison: Comparison, first_games: int, second_games: int) -> GapFinding:
    lead = f"{_lead(comparison.mean or 0)}, over {counted(first_games, 'game')} of A and {second_games} of B."
    if not comparison.telling:
        few = "One game" if min(first_games, second_games) == 1 else "So few games"
        return GapFinding("Too few games to tell", f"{lead} {few} can be luck.")
    return _judged(comparison, lead)


def settling_text(gap: Gap) -> str:
    """Say about how many more games, and dollars, would settle an open gap. Of any other there is nothing to say."""
    if gap.finding != "open":
        return ""
    least = f"{SMALLEST_GAP:g} point"
    if gap.settling is None:
        return f"These games would probably have shown a gap of {least}, so any gap is likely to be smaller."
    (first, second), hosted = gap.settling.games, gap.first.standing.row.hosted
    size = "If the gap is as large as it looks" if gap.settling.gap > SMALLEST_GAP else f"If the gap is {least}"
    games = f"{counted(first + second, 'more game')} ({first:,} of A and {second:,} of B)"
    price = "Their cost is unknown." if gap.cost_usd is None else f"They would cost about {cost(gap.cost_usd)}."
    if hosted:
        return f"{size}, about {games} would settle it four times in five. {price}"
    return f"{size}, settling it on these seeds would take at least {games}. {price} {LIMIT_OF_REPEATS}"


def claim_finding(claim: Claim) -> GapFinding:
    """Word a claim. The gap is over the shared seeds alone, so both sides' means on those are given with it."""
    own, theirs, gap = claim.entry.standing, claim.against.standing, claim.comparison
    headline = claim.verdict.capitalize()
    if gap.mean is None:
        return GapFinding(headline, "They have no seed in common.")
    if own.row.hosted:
        means = [own.mean or 0, theirs.mean or 0]
        basis = f"Over {counted(own.games, 'game')} against {theirs.games:,}"
    else:
        means = [fmean(side.seed_means[seed] for seed in gap.differences) for side in (own, theirs)]
        named = f" ({', '.join(gap.differences)})" if len(gap.differences) < len(RANKED_SEEDS) else ""
        basis = f"On {counted(len(gap.differences), 'shared seed')}{'' if own.row.other_seeds else named}"
    side = "higher" if gap.mean > 0 else "lower"
    size = f"{figure(abs(gap.mean))} {side}" if rounded(gap.mean, 1) else "the same"
    scores = f"{basis}, it scores {figure(means[0])} to the trusted {figure(means[1])}: {size}."
    if not gap.telling or gap.interval is None:
        return GapFinding(headline, f"{scores} So few can be luck.")
    interval = f"The gap's 95% interval, {signed(gap.interval[0])} to {signed(gap.interval[1])},"
    return GapFinding(headline, f"{scores} {interval} {_WHY[claim.verdict]}.")


def _lead(mean: float) -> str:
    leader, trailer = "AB" if mean > 0 else "BA"
    return (
        f"{leader} scores {figure(abs(mean))} points more than {trailer}"
        if rounded(mean, 1)
        else "A and B score about the same"
    )


def _judged(comparison: Comparison, lead: str) -> GapFinding:
    if comparison.significant:
        return GapFinding("The gap is real", f"{lead} The 95% interval leaves out zero, so luck is an unlikely cause.")
    return GapFinding(
        "No clear gap",
        f"{lead} The 95% interval includes zero, so any gap could be luck. That does not prove them equal.",
    )
