"""A snapshot's archive: its files, and the tables that follow from its runs.

It is a zip of `MANIFEST`, `TABLES`, `RUNS` and then a transcript for each line of `RUNS` that is not withdrawn, in that
order. Every member is deflated and has its sizes in its own header, so the zip can be read from its first byte on. The
manifest has the hashes of `TABLES` and `RUNS`, and each line of `RUNS` has that of its transcript.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from itertools import groupby
from math import fsum

from msgspec import Struct
from msgspec.structs import replace

from shared_scoring.leaderboard.ranking import (
    RANKED_GAMES,
    TRUSTED,
    Cell,
    EntryKey,
    Standing,
    Status,
    by_entry,
    counts,
    in_order,
)
from shared_scoring.system.releases import Release
from shared_scoring.transcript.limits import plausible_usage
from shared_scoring.verdict import Accepted, Evidence, Outcome, Track

FORMAT = "anteproof-snapshot"
FORMAT_VERSION = 1

MANIFEST = "manifest.json"  # a `SnapshotManifest`
TABLES = "tables.json"  # a list of `TrackTable`
RUNS = "runs.jsonl"  # a `SnapshotRun` a line, in the order of their arrival

NAME = re.compile(r"[A-Za-z0-9](?:[A-Za-z0-9._-]{0,62}[A-Za-z0-9])?")


def transcript_path(run_id: str) -> str:
    return f"runs/{run_id}.json"


class _Archived(Struct, frozen=True, kw_only=True, rename="camel"):
    pass


class FileHash(_Archived, frozen=True, kw_only=True):
    sha256: str
    size: int  # in bytes, unpacked


class SnapshotManifest(_Archived, frozen=True, kw_only=True):
    format: str = FORMAT
    format_version: int = FORMAT_VERSION
    name: str
    reason: str
    created_at: datetime
    version: str  # the board's release
    verifier_version: int  # the board's; a run that it had not judged again has an older one of its own
    engine_version: int
    releases: tuple[Release, ...] = ()  # the list by which runs were official
    runs: int  # the lines of `RUNS`
    withdrawn: int = 0  # how many of them have been purged since
    first_sha256: str | None = None  # of the zip as it was made, once a purge has changed it
    files: dict[str, FileHash]  # `TABLES` and `RUNS`


class SnapshotVerdict(_Archived, frozen=True, kw_only=True):
    """The board's verdict, less its wording. `SnapshotVerdict.of(verify(transcript, releases))` gives it again."""

    verifier_version: int
    run_hash: str
    track: Track
    seed: str
    model_id: str  # before merges
    effort: str
    setup_id: str
    setup: str  # its label
    score: float
    outcome: Outcome
    evidence: Evidence
    held_back: bool
    official: bool
    flags: tuple[str, ...]  # the codes, sorted
    cost_usd: float | None

    @classmethod
    def of(cls, verdict: Accepted) -> "SnapshotVerdict":
        return cls(
            verifier_version=verdict.verifier_version,
            run_hash=verdict.run_hash,
            track=verdict.track,
            seed=verdict.seed,
            model_id=verdict.model_id,
            effort=verdict.effort,
            setup_id=verdict.setup.id,
            setup=verdict.setup.label,
            score=verdict.score,
            outcome=verdict.outcome,
            evidence=verdict.evidence,
            held_back=verdict.held_back,
            official=verdict.official,
            flags=tuple(sorted(flag.code for flag in verdict.flags)),
            cost_usd=plausible_usage(verdict.tally.cost_usd),
        )


class SnapshotRun(_Archived, frozen=True, kw_only=True):
    """A withdrawn run has no transcript and no names. It keeps its figures, so that the tables still follow."""

    id: str
    withdrawn: bool = False
    transcript: FileHash | None
    verdict: SnapshotVerdict
    model: str  # its name
    handle: str | None
    # The rest is the board's word.
    model_id: str  # after merges
    submitter: str  # a pseudonym
    trusted: bool = False
    vouched: bool = False
    repeats: str | None = None  # the id of the run that it copies
    waiting: bool = False  # for an earlier hosted game of its entry to end
    since: float  # when it arrived or, if later, began to count: seconds since 1970 by the board's clock

    @property
    def counts(self) -> bool:
        return not self.waiting and counts(self.verdict, repeats=self.repeats is not None, vouched=self.vouched)

    @property
    def cell(self) -> Cell:
        verdict, counted = self.verdict, self.counts
        return Cell(
            track=verdict.track,
            model_id=self.model_id,
            effort=verdict.effort,
            seed=verdict.seed,
            setup=verdict.setup_id,
            submitter=self.submitter,
            trusted=self.trusted,
            total=verdict.score if counted else 0.0,
            runs=int(counted),
            counted_at=(self.since,) if counted else (),
        )


class SnapshotEntry(_Archived, frozen=True, kw_only=True):
    """An entry of the default leaderboard. Its figures are unrounded, and are over the runs that count."""

    entry_id: str
    model: str
    model_id: str
    effort: str
    setup: str  # its label
    setup_id: str
    submitter: str  # a pseudonym, or `trusted` where several trusted submitters share the entry
    handle: str | None
    trusted: bool
    leading: bool  # only a row's leading entry has a rank
    standing: Status
    rank: int | None
    rank_range: tuple[int, int] | None
    mean: float | None
    interval: tuple[float, float] | None
    seed_means: dict[str, float]
    attempts: int
    scored: int
    won: int
    avg_cost_usd: float | None


class TrackTable(_Archived, frozen=True, kw_only=True):
    track: Track
    entries: list[SnapshotEntry]  # row by row as the leaderboard has them, each row's leading entry first


@dataclass(slots=True)
class _EntrySums:
    first: SnapshotRun  # its first run that counts, or else its first; a withdrawn one gives way to any other
    handle: str | None = None
    shared: bool = False
    attempts: int = 0
    won: int = 0
    cost: float = 0
    costs_known: int = 0
    scores: defaultdict[str, list[float]] = field(default_factory=lambda: defaultdict(list))  # by seed
    counted_at: defaultdict[str, list[float]] = field(default_factory=lambda: defaultdict(list))

    def add(self, run: SnapshotRun) -> None:
        self.attempts += 1
        self.shared |= run.submitter != self.first.submitter
        if (run.withdrawn, not run.counts) < (self.first.withdrawn, not self.first.counts):
            self.first = run
        self.handle = self.handle or run.handle
        if run.counts:
            verdict = run.verdict
            seed = "" if verdict.track.game == "hosted" else verdict.seed
            self.scores[seed].append(verdict.score)
            self.counted_at[seed] = sorted((*self.counted_at[seed], run.since))[:RANKED_GAMES]
            self.won += verdict.outcome == "won"
            self.cost += verdict.cost_usd or 0
            self.costs_known += verdict.cost_usd is not None

    def cells(self) -> list[Cell]:
        cell = self.first.cell
        return [
            replace(
                cell,
                seed=seed,
                total=fsum(scores),
                runs=len(scores),
                score_squares=fsum(score * score for score in scores),
                counted_at=self.counted_at[seed],
            )
            for seed, scores in self.scores.items()
        ] or [cell]


class TableMaker:
    """Takes runs one at a time, in the order of `RUNS`, and keeps no more of each than its score."""

    def __init__(self) -> None:
        self._entries: dict[EntryKey, _EntrySums] = {}

    def add(self, run: SnapshotRun) -> None:
        key = run.cell.entry
        if key not in self._entries:
            self._entries[key] = _EntrySums(run)
        self._entries[key].add(run)

    def tables(self) -> list[TrackTable]:
        every = by_entry(cell for sums in self._entries.values() for cell in sums.cells())
        rows = {row: list(own) for row, own in groupby(every, lambda standing: standing.row)}
        tracks: defaultdict[Track, list[SnapshotEntry]] = defaultdict(list)
        for leader in in_order(own[0] for own in rows.values()):
            others = (self._entry(other, leading=False) for other in rows[leader.row][1:])
            tracks[leader.row.track] += [self._entry(leader, leading=True), *others]
        return [TrackTable(track=track, entries=entries) for track, entries in tracks.items()]

    def _entry(self, standing: Standing, leading: bool) -> SnapshotEntry:
        sums = self._entries[standing.entry]
        first = sums.first
        handle = first.handle if first.submitter == "anonymous" else first.handle or sums.handle
        return SnapshotEntry(
            entry_id=standing.entry.id,
            model=first.model,
            model_id=standing.row.model_id,
            effort=standing.row.effort,
            setup=first.verdict.setup,
            setup_id=standing.setup,
            submitter=TRUSTED if sums.shared else first.submitter,
            handle=None if sums.shared else handle,
            trusted=not standing.self_reported,
            leading=leading,
            standing=standing.status,
            rank=standing.rank,
            rank_range=standing.rank_range,
            mean=standing.mean,
            interval=standing.interval,
            seed_means=standing.seed_means,
            attempts=sums.attempts,
            scored=standing.games,
            won=sums.won,
            avg_cost_usd=sums.cost / sums.costs_known if sums.costs_known else None,
        )


def tables_of(runs: Iterable[SnapshotRun]) -> list[TrackTable]:
    maker = TableMaker()
    for run in runs:
        maker.add(run)
    return maker.tables()
