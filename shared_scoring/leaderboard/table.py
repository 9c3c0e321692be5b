"""The table: runs added up into entries, with the figures that every leaderboard shows of them.

The site, the API, snapshots, the audit and `runner leaderboard` all make their entries here. Each feeds a `Table` with
`Totals`, of one run or of several that SQL has added up, and gets a `Row` for each entry. `ranking` decides the order.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from math import fsum, sqrt
from operator import add
from typing import NamedTuple, get_args

from msgspec import Struct
from msgspec.structs import asdict, astuple, replace

from shared_scoring.leaderboard.evidence import Check, CheckState, mark_of
from shared_scoring.leaderboard.ranking import (
    RANKED_GAMES,
    TRUSTED,
    Cell,
    EntryKey,
    Graded,
    Standing,
    Status,
    Tier,
    by_entry,
    in_order,
    leaders,
)
from shared_scoring.text.formatting import rounded
from shared_scoring.transcript.limits import plausible_usage
from shared_scoring.transcript.schema import Abandonment
from shared_scoring.verdict import SCORED_OUTCOMES, Tally

ABANDONED: tuple[str, ...] = get_args(Abandonment)  # the codes of flags

_ANONYMOUS = "anonymous"


class LeftOut(Struct, frozen=True, kw_only=True, rename="camel"):
    """Why completed runs do not count. Each run is under the first reason that fits it."""

    not_replayed: int
    flagged: int
    waiting: int = 0  # hosted games that were dealt after one that is still open
    withdrawn: int = 0


class Row(Struct, frozen=True, kw_only=True, rename="camel"):
    """An entry's figures over its counted runs. Rates are in percent; what cannot be known is null.

    - `attempts` are all its runs. They are `completed`, or `incomplete` if they ended in `error` or `cap`.
    - Of the completed runs, those that count are `scored`, and the others are `leftOut`.
    - `avgScore` is the ranking's mean. Other averages weigh every counted run the same.
    - `maxAnte` and `avgAnte` count the antes cleared. `stdevScore` and `stdevAnte` are sample standard deviations.
    - `winRate` is a share of the counted runs, and `illegalRate` of their moves.
    - `avgTokensOut`, `avgCostUsd` and `avgDurationMs` are the client's word, over the runs where it is known.
    - `rank` is within the `tier`, and only a ranked, `leading` entry has one. Equal means share a rank.
    - `spotCheck` is `outdated` for a pass of other games than now count.
    - `abandoned` are the counted games that were resigned or expired.
    - `withdrawn` are the runs that their submitter withdrew, and `withdrawnMean` is the mean of the completed ones.
    - `entriesBegun` counts its submitter's entries of this model and effort, open and withdrawn ones included.
      `entriesBegunByAnyone` counts everyone's.
    - Trust and merges change `entryId`, but every earlier id still finds the entry.
    """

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
    handle: str | None  # of several trusted submitters, each one's handle or pseudonym
    setup: str  # its label
    setup_id: str
    trusted: bool
    leading: bool
    served_model: str | None = None  # as providers said, if they named only one
    served_by_several: bool = False
    tier: Tier = "self_reported"
    spot_check: CheckState | None = None
    spot_check_id: str | None = None
    led: bool = False  # a maintainer chose it to lead its row
    abandoned: int = 0
    withdrawn: int = 0
    withdrawn_mean: float | None = None
    entries_begun: int = 1
    entries_begun_by_anyone: int = 1


class Sums(Struct, frozen=True):
    """The figures of some runs that are simply added. From `won` on, they are over the runs that count.

    `run_totals` gives them for one run, and a board's SQL for many.
    """

    attempts: int = 0
    incomplete: int = 0
    not_replayed: int = 0
    waiting: int = 0
    withdrawn: int = 0
    withdrawn_completed: int = 0
    withdrawn_total: float = 0
    won: int = 0
    antes: float = 0
    ante_squares: float = 0
    money: float = 0
    actions: int = 0
    illegal_actions: int = 0
    tokens_out: float = 0
    tokens_out_known: int = 0
    cost_usd: float = 0
    cost_usd_known: int = 0
    duration_ms: float = 0
    duration_ms_known: int = 0

    def __add__(self, other: "Sums") -> "Sums":
        return Sums(*map(add, astuple(self), astuple(other)))


class Names(NamedTuple):
    """What one run calls its model, its setup and its submitter."""

    place: int  # in the order of arrival
    model: str
    setup: str  # its label
    handle: str | None = None
    purged: bool = False  # a purge took its names, so they give way to any other run's


class Totals(Struct, frozen=True, kw_only=True):
    """What runs of one submitter, setup and seed bring to their entry. Hosted games may have any seeds."""

    cell: Cell
    sums: Sums
    names: Names  # of the first run that counts, or else the first
    signed: tuple[int, str] | None = None  # the place and the handle of the first run that has one
    max_ante: int | None = None
    served: Sequence[str] = ()  # the models that providers named; the first and last by name are enough
    run_ids: Sequence[str] = ()  # of the runs that count; needed only where a spot check may bear on the entry


class Entry(NamedTuple):
    """An entry's place in the ranking, and its unrounded figures."""

    standing: Standing
    row: Row


def run_totals(
    cell: Cell,
    names: Names,
    run: Graded,
    tally: Tally,
    *,
    counted: bool,
    waiting: bool = False,
    withdrawn: bool = False,
    abandoned: bool = False,
    led: int = 0,
    run_id: str = "",
) -> Totals:
    """Return what one run brings to its entry. `cell` holds its score, whether or not that counts.

    A withdrawn run never counts, whatever `counted` says.
    """
    finished = run.outcome in SCORED_OUTCOMES
    signed = (names.place, names.handle) if names.handle else None
    if withdrawn or not counted:
        kept = finished and not withdrawn
        sums = Sums(
            attempts=1,
            incomplete=not finished,
            not_replayed=kept and not waiting and run.evidence != "replayed",
            waiting=kept and waiting,
            withdrawn=withdrawn,
            withdrawn_completed=withdrawn and finished,
            withdrawn_total=cell.total if withdrawn and finished else 0,
        )
        return Totals(cell=replace(cell, total=0.0, runs=0, counted_at=()), sums=sums, names=names, signed=signed)
    tokens, cost, duration = map(plausible_usage, (tally.tokens_out, tally.cost_usd, tally.duration_ms))
    sums = Sums(
        attempts=1,
        won=run.outcome == "won",
        antes=tally.max_ante,
        ante_squares=tally.max_ante**2,
        money=tally.final_money,
        actions=tally.actions,
        illegal_actions=tally.illegal_actions,
        tokens_out=tokens or 0,
        tokens_out_known=tokens is not None,
        cost_usd=cost or 0,
        cost_usd_known=cost is not None,
        duration_ms=duration or 0,
        duration_ms_known=duration is not None,
    )
    if abandoned:
        cell = replace(cell, abandoned=1, abandoned_at=min(cell.counted_at, default=None), counted_at=())
    return Totals(
        cell=replace(cell, score_squares=cell.total * cell.total, led=led),
        sums=sums,
        names=names,
        signed=signed,
        max_ante=tally.max_ante,
        served=tally.served_models,
        run_ids=(run_id,) if run_id else (),
    )


def is_abandoned(flags: Iterable[str]) -> bool:
    """Say whether a run with these flags' codes is a hosted game that was not played to its end."""
    return any(code in ABANDONED for code in flags)


class Table:
    """Adds up totals one at a time, and keeps little more of each than its score.

    `checks` are the spot checks that stand, in the order published. `begun` are the entries that have an open game.
    """

    def __init__(
        self, totals: Iterable[Totals] = (), *, checks: Iterable[Check] = (), begun: Iterable[EntryKey] = ()
    ) -> None:
        self._checks, self._begun = list(checks), set(begun)
        self._entries: dict[EntryKey, _EntryTotals] = {}
        for each in totals:
            self.add(each)

    def add(self, totals: Totals) -> None:
        key = totals.cell.entry
        if key not in self._entries:
            self._entries[key] = _EntryTotals(totals)
        self._entries[key].add(totals)

    def rows(self) -> list[list[Entry]]:
        """Return each row's entries, in the order of their claim to lead it. None has a rank yet."""
        entries = self._entries
        marks = {
            key: mark for key, own in entries.items() if own.run_ids and (mark := mark_of(own.run_ids, self._checks))
        }
        standings = by_entry((cell for entry in entries.values() for cell in entry.cells()), marks)
        leading = {standing.entry for standing in leaders(standings)}
        begun = self._begun | entries.keys()
        by_submitter, by_anyone = Counter((key.row, key.submitter) for key in begun), Counter(key.row for key in begun)

        def entry(one: Standing) -> Entry:
            counts = by_submitter[one.row, one.submitter], by_anyone[one.row]
            return Entry(one, _row(one, entries[one.entry], *counts, leading=one.entry in leading))

        return [list(map(entry, own)) for _, own in groupby(standings, lambda standing: standing.row)]


def leaderboard(rows: Sequence[Sequence[Entry]]) -> list[list[Entry]]:
    """Rank the lines of `Table.rows`, and order the rows by their first entries."""
    lines = {line.standing.entry: line for line in ranked(one for own in rows for one in own if one.row.leading)}
    by_first = {own[0].standing.entry: own for own in rows}
    return [[lines.get(one.standing.entry, one) for one in by_first[key]] for key in lines if key in by_first]


def ranked(entries: Iterable[Entry]) -> list[Entry]:
    """Rank these entries against each other, by track and tier, and return them in the leaderboard's order."""
    rows = {standing.entry: (standing, row) for standing, row in entries}
    return [
        Entry(place, replace(rows[place.entry][1], rank=place.rank, rank_range=place.rank_range))
        for place in in_order(standing for standing, _ in rows.values())
    ]


def published(row: Row) -> Row:
    """Round a row as the API gives it: a cost to six decimals, and every other figure to two."""
    floats = {name: value for name, value in asdict(row).items() if isinstance(value, float)}
    return replace(
        row,
        **{name: rounded(value, 6 if name == "avg_cost_usd" else 2) for name, value in floats.items()},
        interval=row.interval and (rounded(row.interval[0], 2), rounded(row.interval[1], 2)),
        seed_means={seed: rounded(mean, 2) for seed, mean in row.seed_means.items()},
    )


@dataclass(slots=True)
class _Scores:
    """An entry's counted scores on one seed. They are added only at the end, so that their order cannot matter."""

    runs: int = 0
    totals: list[float] = field(default_factory=list)
    squares: list[float] = field(default_factory=list)
    counted_at: Sequence[float] = ()
    abandoned: int = 0
    abandoned_at: float | None = None


class _EntryTotals:
    """All the totals of one entry so far."""

    def __init__(self, first: Totals) -> None:
        self.first = first  # which names the entry
        self.sums = Sums()
        self.led = 0
        self.run_ids: set[str] = set()
        self.max_ante: int | None = None
        self.submitters: dict[str, tuple[int, str] | None] = {}  # each one's first handle, with its place
        self.served: set[str] = set()
        self.scores: defaultdict[str, _Scores] = defaultdict(_Scores)  # by seed

    def add(self, totals: Totals) -> None:
        cell = totals.cell
        self.first = min(self.first, totals, key=_claim_to_name)
        self.sums += totals.sums
        self.led = max(self.led, cell.led)
        self.run_ids.update(totals.run_ids)
        self.max_ante = max((ante for ante in (self.max_ante, totals.max_ante) if ante is not None), default=None)
        signed = self.submitters.get(cell.submitter), totals.signed
        self.submitters[cell.submitter] = min(filter(None, signed), default=None)
        self.served.update(totals.served)
        if cell.runs:
            scores = self.scores["" if cell.track.game == "hosted" else cell.seed]
            scores.runs += cell.runs
            scores.totals.append(cell.total)
            scores.squares.append(cell.score_squares or 0)
            scores.counted_at = sorted((*scores.counted_at, *cell.counted_at))[:RANKED_GAMES]
            scores.abandoned += cell.abandoned
            times = scores.abandoned_at, cell.abandoned_at
            scores.abandoned_at = min((at for at in times if at is not None), default=None)

    def cells(self) -> list[Cell]:
        """Return a cell for each seed, or one empty cell if no run counts."""
        return [
            replace(
                self.first.cell,
                seed=seed,
                runs=scores.runs,
                total=fsum(scores.totals),
                score_squares=fsum(scores.squares),
                counted_at=scores.counted_at,
                abandoned=scores.abandoned,
                abandoned_at=scores.abandoned_at,
                led=self.led,
            )
            for seed, scores in self.scores.items()
        ] or [self.first.cell]

    def handle(self) -> str | None:
        """Return the handle to show. Anyone can add to an anonymous entry, so only the run that names it signs it."""
        if len(self.submitters) > 1:
            return ", ".join(sorted(signed[1] if signed else name for name, signed in self.submitters.items()))
        if self.first.names.handle or self.first.cell.submitter == _ANONYMOUS:
            return self.first.names.handle
        signed = self.submitters[self.first.cell.submitter]
        return signed[1] if signed else None


def _claim_to_name(totals: Totals) -> tuple[bool, bool, int]:
    return totals.names.purged, not totals.cell.runs, totals.names.place


def _row(standing: Standing, entry: _EntryTotals, begun: int, begun_by_anyone: int, *, leading: bool) -> Row:
    sums, first, scored = entry.sums, entry.first, standing.games
    left_out = sums.attempts - sums.incomplete - scored
    score_total = fsum(total for scores in entry.scores.values() for total in scores.totals)
    score_squares = fsum(square for scores in entry.scores.values() for square in scores.squares)
    return Row(
        model=first.names.model,
        attempts=sums.attempts,
        scored=scored,
        completed=sums.attempts - sums.incomplete,
        incomplete=sums.incomplete,
        won=sums.won,
        avg_score=standing.mean,
        stdev_score=_stdev(score_total, score_squares, scored),
        win_rate=_ratio(100 * sums.won, scored),
        avg_ante=_ratio(sums.antes, scored),
        stdev_ante=_stdev(sums.antes, sums.ante_squares, scored),
        max_ante=entry.max_ante,
        avg_money=_ratio(sums.money, scored),
        illegal_rate=_ratio(100 * sums.illegal_actions, sums.actions),
        avg_tokens_out=_ratio(sums.tokens_out, sums.tokens_out_known),
        avg_cost_usd=_ratio(sums.cost_usd, sums.cost_usd_known),
        avg_duration_ms=_ratio(sums.duration_ms, sums.duration_ms_known),
        model_id=standing.row.model_id,
        effort=standing.row.effort,
        standing=standing.status,
        rank=standing.rank,
        seeds=scored if standing.row.hosted else len(standing.seed_means),
        left_out=left_out,
        left_out_why=LeftOut(
            not_replayed=sums.not_replayed,
            flagged=left_out - sums.not_replayed - sums.waiting - sums.withdrawn_completed,
            waiting=sums.waiting,
            withdrawn=sums.withdrawn_completed,
        ),
        interval=standing.interval,
        rank_range=standing.rank_range,
        self_reported=standing.self_reported,
        seed_means=standing.seed_means,
        entry_id=standing.entry.id,
        submitter=TRUSTED if len(entry.submitters) > 1 else first.cell.submitter,
        handle=entry.handle(),
        setup=first.names.setup,
        setup_id=standing.setup,
        trusted=standing.trusted,
        leading=leading,
        served_model=min(entry.served) if len(entry.served) == 1 else None,
        served_by_several=len(entry.served) > 1,
        tier=standing.tier,
        spot_check=standing.mark.state if standing.mark else None,
        spot_check_id=standing.mark.check_id if standing.mark else None,
        led=leading and standing.led > 0,
        abandoned=standing.abandoned,
        withdrawn=sums.withdrawn,
        withdrawn_mean=_ratio(sums.withdrawn_total, sums.withdrawn_completed),
        entries_begun=begun,
        entries_begun_by_anyone=begun_by_anyone,
    )


def _ratio(total: float, count: int) -> float | None:
    return total / count if count else None


def _stdev(total: float, squares: float, count: int) -> float | None:
    """Return the sample standard deviation. One run has none: a zero would claim certainty."""
    return sqrt(max(0, squares - total * total / count) / (count - 1)) if count > 1 else None
