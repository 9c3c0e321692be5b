"""The entries of a runs folder, and their figures under the names that a board's API gives them."""

from collections.abc import Iterable
from statistics import fmean, stdev
from typing import NamedTuple

from msgspec import Struct

from runner.runs.ranking import JudgedFiles, RowRuns, rank
from shared_scoring.leaderboard.ranking import Standing, Status
from shared_scoring.text.formatting import rounded
from shared_scoring.verdict import Accepted


class LocalEntry(NamedTuple):
    standing: Standing
    runs: RowRuns
    names: list[str]  # that its runs give their model


class LocalRow(Struct, frozen=True, kw_only=True, rename="camel"):
    """A board's row, less what only a board knows. Rates are in percent; what cannot be known is null."""

    model: str
    attempts: int
    scored: int
    completed: int
    incomplete: int
    won: int
    avg_score: float | None
    stdev_score: float | None
    win_rate: float | None
    avg_ante: float | None
    stdev_ante: float | None
    max_ante: int | None
    avg_money: float | None
    illegal_rate: float | None
    avg_tokens_out: float | None
    avg_cost_usd: float | None
    avg_duration_ms: float | None
    model_id: str
    effort: str
    standing: Status
    rank: int | None
    seeds: int
    left_out: int
    interval: tuple[float, float] | None
    rank_range: tuple[int, int] | None
    seed_means: dict[str, float]
    entry_id: str  # not the board's, which also stands for the submitter
    setup: str
    setup_id: str
    served_model: str | None
    served_by_several: bool


def local_entries(judged: JudgedFiles, *, all_runs: bool) -> list[LocalEntry]:
    accepted = (verdict for verdict in judged.verdicts.values() if isinstance(verdict, Accepted))
    return [
        LocalEntry(standing, runs, list(dict.fromkeys(judged.names[run_hash] for run_hash in runs.hashes)))
        for standing, runs in rank(accepted, all_runs=all_runs)
    ]


def local_row(entry: LocalEntry) -> LocalRow:
    standing, runs, names = entry
    tallies, scored = [run.tally for run in runs.counted], len(runs.counted)
    won, antes = sum(run.outcome == "won" for run in runs.counted), [tally.max_ante for tally in tallies]
    served = {name for tally in tallies for name in tally.served_models}
    return LocalRow(
        model=names[0],
        attempts=scored + runs.left_out + runs.incomplete,
        scored=scored,
        completed=scored + runs.left_out,
        incomplete=runs.incomplete,
        won=won,
        avg_score=None if standing.mean is None else rounded(standing.mean, 2),
        stdev_score=_stdev([run.score for run in runs.counted]),
        win_rate=_percent(won, scored),
        avg_ante=_mean(antes),
        stdev_ante=_stdev(antes),
        max_ante=max(antes, default=None),
        avg_money=_mean(tally.final_money for tally in tallies),
        illegal_rate=_percent(sum(one.illegal_actions for one in tallies), sum(one.actions for one in tallies)),
        avg_tokens_out=_mean(tally.tokens_out for tally in tallies),
        avg_cost_usd=_mean((tally.cost_usd for tally in tallies), digits=6),
        avg_duration_ms=_mean(tally.duration_ms for tally in tallies),
        model_id=standing.row.model_id,
        effort=standing.row.effort,
        standing=standing.status,
        rank=standing.rank,
        seeds=scored if standing.row.hosted else len(standing.seed_means),
        left_out=runs.left_out,
        interval=standing.interval and (rounded(standing.interval[0], 2), rounded(standing.interval[1], 2)),
        rank_range=standing.rank_range,
        seed_means={seed: rounded(mean, 2) for seed, mean in standing.seed_means.items()},
        entry_id=standing.entry.id,
        setup=runs.setup,
        setup_id=standing.setup,
        served_model=min(served) if len(served) == 1 else None,
        served_by_several=len(served) > 1,
    )


def _mean(values: Iterable[float | None], digits: int = 2) -> float | None:
    known = [value for value in values if value is not None]
    return rounded(fmean(known), digits) if known else None


def _stdev(values: Iterable[float]) -> float | None:
    sample = list(values)
    return rounded(stdev(sample), 2) if sample[1:] else None


def _percent(part: int, whole: int) -> float | None:
    return rounded(100 * part / whole, 2) if whole else None
