"""What a comparison shows, in plain words."""

from typing import NamedTuple

from shared_scoring.ranking import Comparison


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
    if round(mean, 1):
        leader, trailer = "AB" if mean > 0 else "BA"
        lead = f"{leader} scores {abs(mean):.1f} points more than {trailer}"
    else:
        lead = "A and B score about the same"
    if interval is None:
        return GapFinding("Too few seeds to tell", f"{lead} on the one seed they share. One seed can be luck.")
    lead += f", on average over {seeds} shared seeds."
    if comparison.significant:
        return GapFinding("The gap is real", f"{lead} The 95% interval leaves out zero, so luck is an unlikely cause.")
    return GapFinding(
        "No clear gap",
        f"{lead} The 95% interval includes zero, so any gap could be luck. That does not prove them equal.",
    )
