"""What a comparison shows, in plain words."""

from typing import NamedTuple

from shared_scoring.leaderboard.ranking import Comparison, Standing
from shared_scoring.text.formatting import counted, figure, rounded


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


def agreement(comparison: Comparison) -> GapFinding:
    """Of a self-reported entry less the trusted one."""
    if comparison.mean is None:
        return GapFinding("Cannot tell", "They have no seed in common.")
    side = "higher" if comparison.mean > 0 else "lower"
    gap = f"It scores {figure(abs(comparison.mean))} {side}" if rounded(comparison.mean, 1) else "It scores the same"
    if not comparison.telling:
        return GapFinding("Cannot tell", f"{gap}, on too few games.")
    if comparison.significant:
        return GapFinding("Disagrees", f"{gap}, which luck is unlikely to explain.")
    return GapFinding("Agrees", f"{gap}, which luck can explain." if rounded(comparison.mean, 1) else f"{gap}.")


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
