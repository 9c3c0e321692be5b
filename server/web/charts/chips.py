"""The geometry of chips against target, round by round, on a logarithmic scale.

Widths are in percent and heights in pixels, so that the chart fits any window and its text keeps its size.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from server.runs.public.timeline import PlayedRound

TOP, BOTTOM = 18, 190
_LEFT = 7.0
_MOST_LINES = 6
_MOST_LABELS = 14
_POWERS = ("1", "10", "100", "1K", "10K", "100K", "1M", "10M", "100M", "1B", "10B", "100B")


class RoundColumn(NamedTuple):
    """Where one round is drawn. Its label is its ante, if it is the first of a labelled one."""

    round: PlayedRound
    left: float
    middle: float
    right: float
    chips_y: float
    target_y: float
    label: str


class Chart(NamedTuple):
    """A column for each round, and the height and label of each grid line."""

    columns: list[RoundColumn]
    lines: list[tuple[float, str]]


def amount(chips: float) -> str:
    """Format a number of chips. A game that was not replayed may hold any number."""
    return f"{chips:,.0f}" if abs(chips) < 1e11 else f"{chips:.2e}"


def chips_chart(rounds: Sequence[PlayedRound]) -> Chart | None:
    """Lay out a game's rounds, or return None if it has none."""
    if not rounds:
        return None
    powers = [math.log10(value) for each in rounds for value in (each.chips, each.target) if value >= 1] or [0]
    low = math.floor(min(powers))
    high = max(low + 1, math.ceil(max(powers)))

    def height(power: float) -> float:
        return round(BOTTOM - (max(power, low) - low) / (high - low) * (BOTTOM - TOP), 1)

    starts = [place for place, each in enumerate(rounds) if not place or rounds[place - 1].ante != each.ante]
    labelled = set(starts[:: math.ceil(len(starts) / _MOST_LABELS)])
    width = (100 - _LEFT) / len(rounds)
    columns = []
    for place, each in enumerate(rounds):
        left, middle, right = (round(_LEFT + (place + part) * width, 3) for part in (0, 0.5, 1))
        chips_y, target_y = (height(math.log10(max(value, 1))) for value in (each.chips, each.target))
        columns.append(RoundColumn(each, left, middle, right, chips_y, target_y, str(each.ante) * (place in labelled)))
    lines = range(low, high + 1, math.ceil((high - low) / _MOST_LINES))
    return Chart(columns, [(height(at), _POWERS[at] if at < len(_POWERS) else f"1e{at}") for at in lines])
