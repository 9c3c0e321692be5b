"""A snapshot's archive: its files, and the tables that follow from its runs.

It is a zip of `MANIFEST`, `TABLES`, `RUNS` and then a transcript for each line of `RUNS` that is not withdrawn, in that
order. Every member is deflated and has its sizes in its own header, so the zip can be read from its first byte on. The
manifest has the hashes of `TABLES` and `RUNS`, and each line of `RUNS` has that of its transcript.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from shared_scoring.leaderboard.ranking import Cell, Status, counts
from shared_scoring.leaderboard.table import Names, Row, Table, Totals, ranked, run_totals
from shared_scoring.system.releases import Release
from shared_scoring.transcript.limits import plausible_usage
from shared_scoring.verdict import Accepted, Evidence, Outcome, Tally, Track

FORMAT = "anteproof-snapshot"
FORMAT_VERSION = 1

MANIFEST = "manifest.json"  # a `SnapshotManifest`
TABLES = "tables.json"  # a list of `TrackTable`
RUNS = "runs.jsonl"  # a `SnapshotRun` a line, in the order of their arrival

NAME = re.compile(r"[A-Za-z0-9](?:[A-Za-z0-9._-]{0,62}[A-Za-z0-9])?")

# Of a run's tally, a snapshot keeps only the cost, and its tables show no figure that needs the rest.
_NO_TALLY = Tally(
    max_ante=0,
    final_round=0,
    final_money=0,
    actions=0,
    illegal_actions=0,
    ended_by=None,
    duration_ms=0,
    tokens_in=None,
    tokens_out=None,
    cost_usd=None,
)


def transcript_path(run_id: str) -> str:
    return f"runs/{run_id}.json"


class _Archived(Struct, frozen=True, kw_only=True, rename="camel"):
    pass


class FileHash(_Archived, frozen=True, kw_only=True):
    sha256: str
    size: int  # in bytes, before compression


class SnapshotManifest(_Archived, frozen=True, kw_only=True):
    """What a snapshot is, which release made it, and the hashes from which the rest of it follows."""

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
    """A line of `RUNS`. A withdrawn run has no transcript or names, but keeps its figures so that the tables follow."""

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
        """Whether it counts toward its entry's mean."""
        return not self.waiting and counts(self.verdict, repeats=self.repeats is not None, vouched=self.vouched)

    def totals(self, place: int) -> Totals:
        """Return what it brings to its entry. `place` is the number of its line in `RUNS`."""
        verdict = self.verdict
        cell = Cell(
            track=verdict.track,
            model_id=self.model_id,
            effort=verdict.effort,
            seed=verdict.seed,
            setup=verdict.setup_id,
            submitter=self.submitter,
            trusted=self.trusted,
            total=verdict.score,
            counted_at=(self.since,),
        )
        names = Names(place, self.model, verdict.setup, self.handle, purged=self.withdrawn)
        tally = replace(_NO_TALLY, cost_usd=verdict.cost_usd)
        return run_totals(cell, names, verdict, tally, counted=self.counts, waiting=self.waiting)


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
    """One track's leaderboard, without filters."""

    track: Track
    entries: list[SnapshotEntry]  # row by row as the leaderboard has them, each row's leading entry first


def track_tables(table: Table) -> list[TrackTable]:
    """Return the content of `TABLES`, from a table that was given each run's totals in the order of `RUNS`.

    An audit and a purge make the tables of old snapshots anew, so for one `FORMAT_VERSION` they must never change.
    """
    rows = {own[0].standing.row: own for own in table.rows()}
    tracks: defaultdict[Track, list[SnapshotEntry]] = defaultdict(list)
    for leader in ranked(own[0] for own in rows.values()):
        key = leader.standing.row
        tracks[key.track] += [_archived(entry.row) for entry in (leader, *rows[key][1:])]
    return [TrackTable(track=track, entries=entries) for track, entries in tracks.items()]


def tables_of(runs: Iterable[SnapshotRun]) -> list[TrackTable]:
    """Return the tables that follow from a snapshot's runs."""
    return track_tables(Table(run.totals(place) for place, run in enumerate(runs)))


def _archived(row: Row) -> SnapshotEntry:
    shared = {name: getattr(row, name) for name in SnapshotEntry.__struct_fields__ if name != "mean"}
    return SnapshotEntry(**shared, mean=row.avg_score)
