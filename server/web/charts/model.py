"""The geometry and wording of a model's charts. Places are in percent, so that text keeps its size at any width."""

from collections.abc import Mapping, Sequence
from math import ceil
from typing import NamedTuple

from server.leaderboard.models import Stretch
from server.web.rendering import day
from shared_scoring.catalog.blinds import BLINDS
from shared_scoring.text.formatting import counted, figure

BINS = 20
_MOST_BARS = 12


class ScoreColumn(NamedTuple):
    """One bin of the histogram of scores."""

    x: float
    width: float
    height: float
    games: int
    title: str


class Bar(NamedTuple):
    """One line of a horizontal bar chart."""

    label: str
    games: int
    percent: float
    note: str = ""


class HistoryPoint(NamedTuple):
    """The mean, lowest and highest score of some consecutive games."""

    x: float
    y: float
    y_low: float
    y_high: float
    title: str
    run_id: str | None  # only a single game has a page


class History(NamedTuple):
    """The chart of scores over time, whose axis ends at `top`."""

    top: int
    points: list[HistoryPoint]
    first_day: str
    last_day: str


def count_of(games: int) -> str:
    """Write a number of games, such as "3 games"."""
    return counted(games, "game")


def distribution(bins: Mapping[int, int]) -> list[ScoreColumn]:
    """Lay out the histogram of scores, from the number of games in each bin."""
    width, tallest = 100 / BINS, max(bins.values(), default=1)
    return [
        ScoreColumn(
            x=part * width,
            width=width,
            height=round(100 * games / tallest, 2),
            games=games,
            title=f"{part * width:g} to {100 if part == BINS - 1 else (part + 1) * width - 0.1:g}: {count_of(games)}",
        )
        for part, games in sorted(bins.items())
    ]


def history(stretches: Sequence[Stretch]) -> History | None:
    """Lay out scores in the order played.

    They are evenly spaced, since one wrong clock would squeeze a time axis flat.
    """
    if not stretches:
        return None
    top = max(10, 10 * ceil(max(stretch.high for stretch in stretches) / 10))

    def y(score: float) -> float:
        return round(100 - 100 * score / top, 2)

    points = [
        HistoryPoint(
            x=round(100 * (place + 0.5) / len(stretches), 2),
            y=y(stretch.mean),
            y_low=y(stretch.low),
            y_high=y(stretch.high),
            title=_stretch_title(stretch),
            run_id=stretch.run_id if stretch.games == 1 else None,
        )
        for place, stretch in enumerate(stretches)
    ]
    return History(top, points, day(stretches[0].first_ts), day(stretches[-1].last_ts))


def reach(antes_cleared: Mapping[int, int], target_ante: int) -> list[Bar]:
    """Count the games that cleared each ante, up to the first that none did. A long run's antes are thinned out."""
    total = sum(antes_cleared.values())
    if not total:
        return []
    last = min(max(0, *antes_cleared) + 1, target_ante)
    step = ceil(last / _MOST_BARS)
    bars = []
    for ante in [*range(step, last, step), last]:
        games = sum(count for cleared, count in antes_cleared.items() if cleared >= ante)
        bars.append(Bar(f"Ante {ante}", games, 100 * games / total, "A win" if ante == target_ante else ""))
    return bars


def endings(losses: Mapping[str, int]) -> list[Bar]:
    """Give each blind's share of the lost games. `losses` has the deadliest first; the rarest are put together."""
    counts = list(losses.items())
    if len(counts) > _MOST_BARS:
        rest = counts[_MOST_BARS - 1 :]
        counts[_MOST_BARS - 1 :] = [(f"{len(rest)} others", sum(games for _, games in rest))]
    total = sum(losses.values())
    return [
        Bar(name, games, 100 * games / total, BLINDS[name].text if name in BLINDS else "") for name, games in counts
    ]


def _stretch_title(stretch: Stretch) -> str:
    if stretch.games == 1:
        return f"{day(stretch.first_ts)}: score {figure(stretch.mean)}"
    scores = f"mean {figure(stretch.mean)}, from {figure(stretch.low)} to {figure(stretch.high)}"
    return f"{day(stretch.first_ts)} to {day(stretch.last_ts)}: {count_of(stretch.games)}, {scores}"
