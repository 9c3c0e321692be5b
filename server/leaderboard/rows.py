"""A view's leaderboard: the table's entries in order, and the API's reply that is made of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from msgspec import Raw, Struct, json
from msgspec.structs import replace

from shared_scoring.leaderboard.ranking import RowKey, Standing, Tier, ranked_seeds_of
from shared_scoring.leaderboard.table import Entry, Row, Table, published, ranked
from shared_scoring.verdict import Track

MOST_ENTRIES = 25  # of one row, in `Leaderboard.entries`


class Leaderboard(Struct, frozen=True, kw_only=True, rename="camel"):
    """The reply of `GET /api`.

    `leaderboard` has one row a model, confirmed ones first. `unranked` has every row that cannot rank.
    A row is its first entry. `entries` has the first 25 of each row, in the order of their claim to lead it.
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

    @cached_property
    def encoded(self) -> Raw:
        """The published row as JSON. It is kept, since a submission changes few of a board's entries."""
        return Raw(json.encode(self.published))


@dataclass(frozen=True)
class Ranking:
    """A view's leaderboard. In each tier, ranked lines come first, then provisional, then unranked, each best first."""

    rows: list[Row]  # the first entry of each
    lines: list[SummedRow]  # the confirmed rows, and then every submitter's self-reported lines
    reply: Leaderboard
    pages: dict[object, bytes]  # rendered from these rows, and dropped with them
    entries: dict[RowKey, list[SummedRow]]  # in the rows' order; all of each row's, in the order of their claim

    @cached_property
    def encoded_reply(self) -> bytes:
        return json.encode(replace(self.reply, entries=[entry.encoded for entry in _listed(self.entries)]))

    def tier(self, tier: Tier) -> list[SummedRow]:
        """Return one tier's lines."""
        return [line for line in self.lines if line.row.tier == tier]

    def every_entry(self) -> Iterator[SummedRow]:
        return (entry for own in self.entries.values() for entry in own)

    def entry(self, entry_id: str) -> SummedRow | None:
        return next((entry for entry in self.every_entry() if entry.row.entry_id == entry_id), None)


def summed_rows(table: Table) -> list[list[SummedRow]]:
    """Return each row's entries, the leading one first, before any is ranked."""
    return [[SummedRow(standing, row, published(row)) for standing, row in own] for own in table.rows()]


def ranking(track: Track, summed: list[list[SummedRow]]) -> Ranking:
    """Rank the lines. This is `table.leaderboard`, but only a line is rounded and encoded again."""
    unranked = {one.row.entry_id: one for own in summed for one in own if one.row.leading}
    lines: dict[str, SummedRow] = {}
    for standing, row in ranked(Entry(one.standing, one.row) for one in unranked.values()):
        shown = replace(unranked[row.entry_id].published, rank=row.rank, rank_range=row.rank_range)
        lines[row.entry_id] = SummedRow(standing, row, shown)
    by_first = {own[0].row.entry_id: own for own in summed}
    entries = {
        line.standing.row: [lines.get(one.row.entry_id, one) for one in by_first[entry_id]]
        for entry_id, line in lines.items()
        if entry_id in by_first
    }
    leaders = [own[0] for own in entries.values()]
    reply = _reply(track, [leader.published for leader in leaders], [one.published for one in _listed(entries)])
    return Ranking([leader.row for leader in leaders], list(lines.values()), reply, pages={}, entries=entries)


def _listed(entries: dict[RowKey, list[SummedRow]]) -> Iterator[SummedRow]:
    return (entry for own in entries.values() for entry in own[:MOST_ENTRIES])


def _reply(track: Track, rows: list[Row], entries: list[Row]) -> Leaderboard:
    # Evalatro's readers expect a model once. It gets its best standing that has a mean, a confirmed one first.
    best: dict[tuple[str, str], Row] = {}
    for row in sorted(rows, key=lambda row: (row.self_reported, row.avg_score is None)):
        best.setdefault((row.model_id, row.effort), row)
    return Leaderboard(
        status="ok",
        track=track,
        seeds=ranked_seeds_of(track),
        leaderboard=list(best.values()),
        unranked=[row for row in rows if row.standing == "unranked"],
        entries=entries,
    )
