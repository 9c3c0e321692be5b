"""The ranking. A mean takes runs within a submitter and seed, then the submitters equally, then the seeds equally.

So one submitter gains nothing by flooding the board or by repeating an easy seed. Intervals and comparisons are
over the seed means, since runs on one seed are far from independent.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate, groupby
from math import dist, fsum, hypot, sqrt
from operator import add, neg
from statistics import fmean
from typing import Literal

from msgspec import Struct, structs

from shared_scoring.student import critical_value, margin
from shared_scoring.transcript import DEFAULT_TARGET_ANTE
from shared_scoring.verdict import SCORED_OUTCOMES, Accepted, Track

MAIN_TRACK = Track(game="real", deck="RED", stake="WHITE", target_ante=DEFAULT_TARGET_ANTE)
RANKED_SEEDS = tuple(f"BENCH{number:02}" for number in range(1, 9))

# Means are rounded far below what is shown, so that the order of additions cannot break a tie.
_DIGITS = 9

Status = Literal["ranked", "provisional", "unranked"]
STATUSES: tuple[Status, ...] = ("ranked", "provisional", "unranked")


class RowKey(Struct, frozen=True, order=True):
    """Runs with different keys are never pooled. A model's runs on other seeds make a row of their own."""

    track: Track
    model_id: str
    effort: str
    other_seeds: bool


class Cell(Struct, frozen=True, kw_only=True):
    """Counted runs of one submitter on one seed: a single run, or several already added up."""

    track: Track
    model_id: str
    effort: str = ""
    seed: str
    submitter: str = ""
    trusted: bool = False
    total: float
    runs: int = 1

    @property
    def row(self) -> RowKey:
        return RowKey(self.track, self.model_id, self.effort, other_seeds=self.seed not in RANKED_SEEDS)


class Standing(Struct, frozen=True, kw_only=True):
    """A row's place. `mean` is None while no run counts, and `rank` unless the row has every ranked seed."""

    row: RowKey
    status: Status
    mean: float | None
    seed_means: dict[str, float]
    rank: int | None = None
    interval: tuple[float, float] | None = None  # 95%; there is none for one seed
    rank_range: tuple[int, int] | None = None
    self_reported: bool = True  # otherwise trusted submitters cover every seed, and only their runs count


class Comparison(Struct, frozen=True, kw_only=True):
    """The first row less the second, on the seeds that both have."""

    differences: dict[str, float]
    mean: float | None
    interval: tuple[float, float] | None  # 95%; there is none for fewer than two seeds

    @property
    def significant(self) -> bool:
        return self.interval is not None and not self.interval[0] <= 0 <= self.interval[1]


def counts(run: Accepted, *, repeats: bool = False, vouched: bool = False, all_runs: bool = False) -> bool:
    """Whether a run counts toward its row's mean. A board's store says the same in SQL."""
    by_default = vouched or (run.evidence == "replayed" and not run.held_back and not repeats)
    return run.outcome in SCORED_OUTCOMES and (all_runs or by_default)


def standings(cells: Iterable[Cell]) -> list[Standing]:
    """Every row, track by track: ranked, then provisional, then unranked, each best first. Equal means share a rank."""
    rows: defaultdict[RowKey, list[Cell]] = defaultdict(list)
    for cell in cells:
        rows[cell.row].append(cell)
    return in_order(standing_alone(row, its_cells) for row, its_cells in rows.items())


def in_order(rows: Iterable[Standing]) -> list[Standing]:
    """With their ranks, which alone depend on the other rows."""
    ordered = sorted(rows, key=_order)

    result: list[Standing] = []
    for (_, status), group in groupby(ordered, lambda standing: (standing.row.track, standing.status)):
        alike = list(group)
        result += _with_ranks(alike) if status == "ranked" else alike
    return result


def compare(first: Standing, second: Standing) -> Comparison:
    theirs = second.seed_means
    differences = {
        seed: round(mean - theirs[seed], _DIGITS) for seed, mean in first.seed_means.items() if seed in theirs
    }
    mean, half = fmean(differences.values()) if differences else None, margin(list(differences.values()))
    interval = None if mean is None or half is None else (max(-100.0, mean - half), min(100.0, mean + half))
    return Comparison(differences=differences, mean=mean, interval=interval)


def _with_ranks(ranked: list[Standing]) -> list[Standing]:
    """A range runs from 1 + those significantly better to N - those significantly worse.

    This is `compare` for every pair, made quick: the spread of two rows' differences is the distance between their
    seed means, once each is centred.
    """
    seeds = len(RANKED_SEEDS)
    scale = critical_value(seeds - 1) / sqrt(seeds * (seeds - 1))
    means = [standing.mean or 0.0 for standing in ranked]
    centred = [
        tuple((value - mean) * scale for value in row.seed_means.values())
        for row, mean in zip(ranked, means, strict=True)
    ]
    widest = max((hypot(*shape) for shape in centred), default=0.0)
    better, worse, out_of_reach = [0] * len(ranked), [0] * len(ranked), [0] * (len(ranked) + 1)
    for high, (mean, shape) in enumerate(zip(means, centred, strict=True)):
        # No distance is more than the two lengths together, so the rows from `far` on need no measuring.
        far = bisect_right(means, hypot(*shape) + widest - mean + 10**-_DIGITS, lo=high + 1, key=neg)
        out_of_reach[far] += 1
        worse[high] = len(ranked) - far
        for low in range(high + 1, far):
            if mean - means[low] > dist(shape, centred[low]):
                worse[high] += 1
                better[low] += 1
    better = list(map(add, better, accumulate(out_of_reach)))
    return [
        structs.replace(
            row, rank=means.index(means[place]) + 1, rank_range=(1 + better[place], len(ranked) - worse[place])
        )
        for place, row in enumerate(ranked)
    ]


def standing_alone(row: RowKey, cells: Sequence[Cell]) -> Standing:
    trusted = [cell for cell in cells if cell.trusted and cell.runs]
    vouched = not row.other_seeds and len({cell.seed for cell in trusted}) == len(RANKED_SEEDS)
    seed_means = _seed_means(trusted if vouched else cells)
    status: Status = "ranked" if len(seed_means) == len(RANKED_SEEDS) else "provisional"
    mean, half = round(fmean(seed_means.values()), _DIGITS) if seed_means else None, margin(list(seed_means.values()))
    return Standing(
        row=row,
        status="unranked" if row.other_seeds else status,
        mean=mean,
        seed_means=seed_means,
        interval=None if mean is None or half is None else (max(0.0, mean - half), min(100.0, mean + half)),
        self_reported=not vouched,
    )


def _seed_means(cells: Sequence[Cell]) -> dict[str, float]:
    seeds: defaultdict[str, defaultdict[str, list[Cell]]] = defaultdict(lambda: defaultdict(list))
    for cell in cells:
        if cell.runs:
            seeds[cell.seed][cell.submitter].append(cell)
    return {seed: fmean([_run_mean(own) for own in seeds[seed].values()]) for seed in sorted(seeds)}


def _run_mean(cells: list[Cell]) -> float:
    return fsum(cell.total for cell in cells) / sum(cell.runs for cell in cells)


def _order(standing: Standing) -> tuple[Track, int, bool, float, RowKey]:
    mean = standing.mean
    return standing.row.track, STATUSES.index(standing.status), mean is None, -(mean or 0), standing.row
