"""What a comparison shows, in plain words."""

from typing import NamedTuple

from shared_scoring.ranking import Comparison
from shared_scoring.words import counted


class GapFinding(NamedTuple):
    headline: str
    detail: str


def signed(value: float) -> str:
    return f"{value:+.1f}".replace("-", "\N{MINUS SIGN}") if round(value, 1) else "0.0"


def finding(comparison: Comparison) -> GapFinding:
    """The sides are called A and B, so that no stranger's name can change what a sentence says."""
    mean, interval, seeds = comparison.mean, comparison.interval, len(comparison.differences)
    if mean is None:
        return GapFinding("Nothing to compare", "These two have no seed in common, and seeds differ too much to mix.")
    lead = _lead(mean)
    if interval is None:
        return GapFinding("Too few seeds to tell", f"{lead} on the one seed they share. One seed can be luck.")
    return _judged(comparison, f"{lead}, on average over {seeds} shared seeds.")


def hosted_finding(comparison: Comparison, first_games: int, second_games: int) -> GapFinding:
    lead = f"{_lead(comparison.mean or 0)}, over {counted(first_games, 'game')} of A and {second_games} of B."
    if comparison.interval is None:
        return GapFinding("Too few games to tell", f"{lead} One game can be luck.")
    return _judged(comparison, lead)


def agreement(comparison: Comparison) -> GapFinding:
    """Of a self-reported entry less the trusted one."""
    if comparison.mean is None:
        return GapFinding("Cannot tell", "They have no seed in common.")
    side = "higher" if comparison.mean > 0 else "lower"
    gap = f"It scores {abs(comparison.mean):.1f} {side}" if round(comparison.mean, 1) else "It scores the same"
    if comparison.interval is None:
        return GapFinding("Cannot tell", f"{gap}, on too few games.")
    if comparison.significant:
        return GapFinding("Disagrees", f"{gap}, which luck is unlikely to explain.")
    return GapFinding("Agrees", f"{gap}, which luck can explain." if round(comparison.mean, 1) else f"{gap}.")


def _lead(mean: float) -> str:
    leader, trailer = "AB" if mean > 0 else "BA"
    return (
        f"{leader} scores {abs(mean):.1f} points more than {trailer}"
        if round(mean, 1)
        else "A and B score about the same"
    )


def _judged(comparison: Comparison, lead: str) -> GapFinding:
    if comparison.significant:
        return GapFinding("The gap is real", f"{lead} The 95% interval leaves out zero, so luck is an unlikely cause.")
    return GapFinding(
        "No clear gap",
        f"{lead} The 95% interval includes zero, so any gap could be luck. That does not prove them equal.",
    )
