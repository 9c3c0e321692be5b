"""The store's sums, turned into a leaderboard's rows, as the API gives them."""

from collections import defaultdict
from itertools import starmap
from math import sqrt
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from server.store.records import Totals
from shared_scoring.ranking import RANKED_SEEDS, RowKey, Standing, Status, in_order, standing_alone
from shared_scoring.verdict import Track


class LeftOut(Struct, frozen=True, kw_only=True, rename="camel"):
    """Why completed runs do not count. Each run is under the first reason that fits it."""

    not_replayed: int
    flagged: int
    untrusted: int  # trusted submitters cover every seed, so only their runs count


class Row(Struct, frozen=True, kw_only=True, rename="camel"):
    """A model's figures over its counted runs. Rates are in percent; what cannot be known is null."""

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
    left_out_why: LeftOut
    interval: tuple[float, float] | None
    rank_range: tuple[int, int] | None
    self_reported: bool
    seed_means: dict[str, float]


class Leaderboard(Struct, frozen=True, kw_only=True, rename="camel"):
    """`leaderboard` has one row a model, at its best standing. `unranked` has every row of the other seeds."""

    status: str
    track: Track
    seeds: tuple[str, ...]
    leaderboard: list[Row]
    unranked: list[Row]


class SummedRow(NamedTuple):
    """A row before it is ranked."""

    standing: Standing
    row: Row


class Ranking(NamedTuple):
    """Every row of a view: ranked, then provisional, then unranked, each best first."""

    standings: list[Standing]
    rows: list[Row]
    reply: Leaderboard
    pages: dict[object, str]  # rendered from these rows, and dropped with them


def summed_rows(totals: list[Totals]) -> list[SummedRow]:
    cells: defaultdict[RowKey, list[Totals]] = defaultdict(list)
    for cell in totals:
        cells[cell.row].append(cell)
    return [SummedRow(row, _row(row, cells[row.row])) for row in starmap(standing_alone, cells.items())]


def ranking(track: Track, summed: list[SummedRow]) -> Ranking:
    unranked = {one.standing.row: one.row for one in summed}
    standings = in_order(one.standing for one in summed)
    rows = [replace(unranked[place.row], rank=place.rank, rank_range=place.rank_range) for place in standings]
    return Ranking(standings, rows, _reply(track, rows), pages={})


def _reply(track: Track, rows: list[Row]) -> Leaderboard:
    # Evalatro's readers expect a model once. It gets its best standing that has a mean.
    best: dict[tuple[str, str], Row] = {}
    for row in sorted(rows, key=lambda row: row.avg_score is None):
        best.setdefault((row.model_id, row.effort), row)
    return Leaderboard(
        status="ok",
        track=track,
        seeds=RANKED_SEEDS,
        leaderboard=list(best.values()),
        unranked=[row for row in rows if row.standing == "unranked"],
    )


def _row(standing: Standing, cells: list[Totals]) -> Row:
    attempts = sum(cell.attempts for cell in cells)
    incomplete = sum(cell.incomplete for cell in cells)
    not_replayed, countable = sum(cell.not_replayed for cell in cells), sum(cell.runs for cell in cells)
    name = min(cells, key=lambda cell: cell.first_number).first_name
    if not standing.self_reported:
        cells = [cell for cell in cells if cell.trusted]
    scored = sum(cell.runs for cell in cells)
    won = sum(cell.won for cell in cells)
    antes = sum(cell.antes for cell in cells)
    return Row(
        model=name,
        attempts=attempts,
        scored=scored,
        completed=attempts - incomplete,
        incomplete=incomplete,
        won=won,
        avg_score=None if standing.mean is None else round(standing.mean, 2),
        stdev_score=_stdev(sum(cell.total for cell in cells), sum(cell.score_squares for cell in cells), scored),
        win_rate=_ratio(100 * won, scored),
        avg_ante=_ratio(antes, scored),
        stdev_ante=_stdev(antes, sum(cell.ante_squares for cell in cells), scored),
        max_ante=max((cell.max_ante for cell in cells if cell.max_ante is not None), default=None),
        avg_money=_ratio(sum(cell.money for cell in cells), scored),
        illegal_rate=_ratio(100 * sum(cell.illegal_actions for cell in cells), sum(cell.actions for cell in cells)),
        avg_tokens_out=_ratio(sum(cell.tokens_out for cell in cells), sum(cell.tokens_out_known for cell in cells)),
        avg_cost_usd=_ratio(sum(cell.cost_usd for cell in cells), sum(cell.cost_usd_known for cell in cells), 6),
        avg_duration_ms=_ratio(sum(cell.duration_ms for cell in cells), sum(cell.duration_ms_known for cell in cells)),
        model_id=standing.row.model_id,
        effort=standing.row.effort,
        standing=standing.status,
        rank=standing.rank,
        seeds=len(standing.seed_means),
        left_out=attempts - incomplete - scored,
        left_out_why=LeftOut(
            not_replayed=not_replayed,
            flagged=attempts - incomplete - countable - not_replayed,
            untrusted=countable - scored,
        ),
        interval=standing.interval and (round(standing.interval[0], 2), round(standing.interval[1], 2)),
        rank_range=standing.rank_range,
        self_reported=standing.self_reported,
        seed_means={seed: round(mean, 2) for seed, mean in standing.seed_means.items()},
    )


def _ratio(total: float, count: int, digits: int = 2) -> float | None:
    return round(total / count, digits) if count else None


def _stdev(total: float, squares: float, count: int) -> float | None:
    """The sample standard deviation. One run has none: a zero would claim certainty."""
    return round(sqrt(max(0, squares - total * total / count) / (count - 1)), 2) if count > 1 else None
