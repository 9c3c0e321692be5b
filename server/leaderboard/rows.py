"""The store's sums, turned into a leaderboard's rows, as the API gives them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from math import sqrt

from msgspec import Raw, Struct, json
from msgspec.structs import asdict, replace

from server.runs.records import Totals
from shared_scoring.leaderboard.ranking import (
    RANKED_SEEDS,
    TRUSTED,
    EntryKey,
    RowKey,
    Standing,
    Status,
    by_entry,
    in_order,
)
from shared_scoring.text.formatting import rounded
from shared_scoring.verdict import Track

MOST_ENTRIES = 25  # of one row, in `Leaderboard.entries`


class LeftOut(Struct, frozen=True, kw_only=True, rename="camel"):
    """Why completed runs do not count. Each run is under the first reason that fits it."""

    not_replayed: int
    flagged: int
    untrusted: int = 0  # always, since entries are never pooled; release 0.5.0's readers expect it
    waiting: int = 0  # hosted games that were dealt after one that is still open


class Row(Struct, frozen=True, kw_only=True, rename="camel"):
    """An entry's figures over its counted runs. Rates are in percent; what cannot be known is null."""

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
    entry_id: str
    submitter: str  # a pseudonym, or `trusted` where several trusted submitters share the entry
    handle: str | None
    setup: str  # its label
    setup_id: str
    trusted: bool
    leading: bool  # only a row's leading entry has a rank
    served_model: str | None = None  # as providers said, if they named only one
    served_by_several: bool = False


class Leaderboard(Struct, frozen=True, kw_only=True, rename="camel"):
    """`leaderboard` has one row a model, at its best standing. `unranked` has every row of the other seeds.

    A row is its leading entry. `entries` has the first 25 of each row, in the order of their claim to lead it.
    """

    status: str
    track: Track
    seeds: tuple[str, ...]
    leaderboard: list[Row]
    unranked: list[Row]
    entries: list[Row]


@dataclass(frozen=True)
class SummedRow:
    """An entry's place and its figures: unrounded in `row`, for pages to round once, and as the API gives them."""

    standing: Standing
    row: Row
    published: Row
    parts: dict[str, tuple[object, bytes]] = field(default_factory=dict, compare=False)  # of a page, kept while it is

    @cached_property
    def encoded(self) -> Raw:
        """Kept, since a submission changes few of a board's entries."""
        return Raw(json.encode(self.published))


@dataclass(frozen=True)
class Ranking:
    """Every row of a view, as its leading entry: ranked, then provisional, then unranked, each best first."""

    standings: list[Standing]
    rows: list[Row]
    reply: Leaderboard
    pages: dict[object, bytes]  # rendered from these rows, and dropped with them
    entries: dict[RowKey, list[SummedRow]]  # in the rows' order; all of each row's, the leading one first

    @cached_property
    def encoded_reply(self) -> bytes:
        return json.encode(replace(self.reply, entries=[entry.encoded for entry in _listed(self.entries)]))

    @property
    def published_rows(self) -> list[Row]:
        return [own[0].published for own in self.entries.values()]

    def every_entry(self) -> Iterator[SummedRow]:
        return (entry for own in self.entries.values() for entry in own)

    def entry(self, entry_id: str) -> SummedRow | None:
        return next((entry for entry in self.every_entry() if entry.row.entry_id == entry_id), None)


def summed_rows(totals: list[Totals]) -> list[list[SummedRow]]:
    """Each row's entries, the leading one first, before any is ranked."""
    cells: defaultdict[EntryKey, list[Totals]] = defaultdict(list)
    for cell in totals:
        cells[cell.entry].append(cell)
    rows = [list(entries) for _, entries in groupby(by_entry(totals), lambda standing: standing.row)]
    return [[_summed(one, cells[one.entry], one is entries[0]) for one in entries] for entries in rows]


def ranking(track: Track, summed: list[list[SummedRow]]) -> Ranking:
    unranked = {own[0].standing.row: own for own in summed}
    standings = in_order(own[0].standing for own in summed)
    entries: dict[RowKey, list[SummedRow]] = {}
    for place in standings:
        leader, *others = unranked[place.row]
        ranked = [replace(row, rank=place.rank, rank_range=place.rank_range) for row in (leader.row, leader.published)]
        entries[place.row] = [SummedRow(place, ranked[0], ranked[1], leader.parts), *others]
    rows = [own[0].row for own in entries.values()]
    reply = _reply(track, [own[0].published for own in entries.values()], [one.published for one in _listed(entries)])
    return Ranking(standings, rows, reply, pages={}, entries=entries)


def _listed(entries: dict[RowKey, list[SummedRow]]) -> Iterator[SummedRow]:
    return (entry for own in entries.values() for entry in own[:MOST_ENTRIES])


def _reply(track: Track, rows: list[Row], entries: list[Row]) -> Leaderboard:
    # Evalatro's readers expect a model once. It gets its best standing that has a mean.
    best: dict[tuple[str, str], Row] = {}
    for row in sorted(rows, key=lambda row: row.avg_score is None):
        best.setdefault((row.model_id, row.effort), row)
    return Leaderboard(
        status="ok",
        track=track,
        seeds=() if track.game == "hosted" else RANKED_SEEDS,
        leaderboard=list(best.values()),
        unranked=[row for row in rows if row.standing == "unranked"],
        entries=entries,
    )


def _summed(standing: Standing, cells: list[Totals], leading: bool) -> SummedRow:
    row = _row(standing, cells, leading)
    floats = {name: value for name, value in asdict(row).items() if isinstance(value, float)}
    published = replace(
        row,
        **{name: rounded(value, 6 if name == "avg_cost_usd" else 2) for name, value in floats.items()},
        interval=row.interval and (rounded(row.interval[0], 2), rounded(row.interval[1], 2)),
        seed_means={seed: rounded(mean, 2) for seed, mean in row.seed_means.items()},
    )
    return SummedRow(standing, row, published)


def _row(standing: Standing, cells: list[Totals], leading: bool) -> Row:
    attempts = sum(cell.attempts for cell in cells)
    incomplete = sum(cell.incomplete for cell in cells)
    not_replayed, waiting = sum(cell.not_replayed for cell in cells), sum(cell.waiting for cell in cells)
    cells = sorted(cells, key=lambda cell: (not cell.runs, cell.first_number))
    first, shared = cells[0], len({cell.submitter for cell in cells}) > 1
    handles = [first.handle] if first.submitter == "anonymous" else [cell.handle for cell in cells if cell.handle]
    scored = standing.games
    won = sum(cell.won for cell in cells)
    antes = sum(cell.antes for cell in cells)
    served = {name for cell in cells for name in (cell.first_served, cell.last_served) if name}
    return Row(
        model=first.first_name,
        attempts=attempts,
        scored=scored,
        completed=attempts - incomplete,
        incomplete=incomplete,
        won=won,
        avg_score=standing.mean,
        stdev_score=_stdev(sum(cell.total for cell in cells), sum(cell.score_squares for cell in cells), scored),
        win_rate=_ratio(100 * won, scored),
        avg_ante=_ratio(antes, scored),
        stdev_ante=_stdev(antes, sum(cell.ante_squares for cell in cells), scored),
        max_ante=max((cell.max_ante for cell in cells if cell.max_ante is not None), default=None),
        avg_money=_ratio(sum(cell.money for cell in cells), scored),
        illegal_rate=_ratio(100 * sum(cell.illegal_actions for cell in cells), sum(cell.actions for cell in cells)),
        avg_tokens_out=_ratio(sum(cell.tokens_out for cell in cells), sum(cell.tokens_out_known for cell in cells)),
        avg_cost_usd=_ratio(sum(cell.cost_usd for cell in cells), sum(cell.cost_usd_known for cell in cells)),
        avg_duration_ms=_ratio(sum(cell.duration_ms for cell in cells), sum(cell.duration_ms_known for cell in cells)),
        model_id=standing.row.model_id,
        effort=standing.row.effort,
        standing=standing.status,
        rank=standing.rank,
        seeds=scored if standing.row.hosted else len(standing.seed_means),
        left_out=attempts - incomplete - scored,
        left_out_why=LeftOut(
            not_replayed=not_replayed,
            flagged=attempts - incomplete - scored - not_replayed - waiting,
            waiting=waiting,
        ),
        interval=standing.interval,
        rank_range=standing.rank_range,
        self_reported=standing.self_reported,
        seed_means=standing.seed_means,
        entry_id=standing.entry.id,
        submitter=TRUSTED if shared else first.submitter,
        handle=handles[0] if handles and not shared else None,
        setup=first.setup_label,
        setup_id=standing.setup,
        trusted=not standing.self_reported,
        leading=leading,
        served_model=min(served) if len(served) == 1 else None,
        served_by_several=len(served) > 1,
    )


def _ratio(total: float, count: int) -> float | None:
    return total / count if count else None


def _stdev(total: float, squares: float, count: int) -> float | None:
    """The sample standard deviation. One run has none: a zero would claim certainty."""
    return sqrt(max(0, squares - total * total / count) / (count - 1)) if count > 1 else None
