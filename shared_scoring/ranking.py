"""The ranking's mean: runs within a submitter and seed, then the submitters equally, then the seeds equally.

So one submitter gains nothing by flooding the board or by repeating an easy seed.
"""

from collections import defaultdict
from collections.abc import Iterable
from math import fsum
from statistics import fmean
from typing import Literal

from msgspec import Struct, structs

from shared_scoring.transcript import DEFAULT_TARGET_ANTE
from shared_scoring.verdict import Track

MAIN_TRACK = Track(game="real", deck="RED", stake="WHITE", target_ante=DEFAULT_TARGET_ANTE)
RANKED_SEEDS = tuple(f"BENCH{number:02}" for number in range(1, 9))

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


def standings(cells: Iterable[Cell]) -> list[Standing]:
    """Every row, track by track: ranked, then provisional, then unranked, each best first. Equal means share a rank."""
    rows: defaultdict[RowKey, list[Cell]] = defaultdict(list)
    for cell in cells:
        rows[cell.row].append(cell)
    ordered = sorted((_standing(row, its_cells) for row, its_cells in rows.items()), key=_order)

    ranked_means: defaultdict[Track, list[float | None]] = defaultdict(list)
    for place, standing in enumerate(ordered):
        if standing.status == "ranked":
            means = ranked_means[standing.row.track]
            means.append(standing.mean)
            ordered[place] = structs.replace(standing, rank=means.index(standing.mean) + 1)
    return ordered


def _standing(row: RowKey, cells: list[Cell]) -> Standing:
    seed_means = _seed_means(cells)
    status: Status = "ranked" if len(seed_means) == len(RANKED_SEEDS) else "provisional"
    # Rounded far below what is shown, so that the order of additions cannot break a tie.
    mean = round(fmean(seed_means.values()), 9) if seed_means else None
    return Standing(row=row, status="unranked" if row.other_seeds else status, mean=mean, seed_means=seed_means)


def _seed_means(cells: list[Cell]) -> dict[str, float]:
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
