"""A snapshot's archive: its files, and their fields.

It is a zip of `MANIFEST`, the `LISTS` of its format, and then a transcript for each line of `RUNS` that is not purged,
in that order. Every member is deflated and has its sizes in its own header, so the zip can be read from its first byte
on. The manifest has the hashes of the lists, and each line of `RUNS` has that of its transcript.
"""

import re
from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct, field

from shared_scoring.leaderboard.evidence import Check, CheckState
from shared_scoring.leaderboard.ranking import Cell, EntryKey, RowKey, Status, Tier, counts
from shared_scoring.spot_check import CheckResult, SpotCheck
from shared_scoring.system.releases import Release
from shared_scoring.transcript.limits import plausible_usage
from shared_scoring.verdict import Accepted, Evidence, Outcome, Track

FORMAT = "anteproof-snapshot"
FORMAT_VERSION = 2
RANKING = 2  # The first, of release 0.6.0, had no tiers.

MANIFEST = "manifest.json"  # a `SnapshotManifest`
TABLES = "tables.json"  # a list of `TieredTable`, or under ranking 1 of `TrackTable`
OPEN = "open.jsonl"  # an `OpenEntry` a line
CHECKS = "checks.jsonl"  # a `SnapshotCheck` a line, in the order published
RUNS = "runs.jsonl"  # a `SnapshotRun` a line, in the order of their arrival
LISTS = {1: (TABLES, RUNS), 2: (TABLES, OPEN, CHECKS, RUNS)}  # by the format's version

NAME = re.compile(r"[A-Za-z0-9](?:[A-Za-z0-9._-]{0,62}[A-Za-z0-9])?")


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
    ranking: int = 1  # Release 0.6.0 did not record it.
    name: str
    reason: str
    created_at: datetime
    version: str  # the board's release
    verifier_version: int  # the board's; a run that it had not judged again has an older one of its own
    engine_version: int
    releases: tuple[Release, ...] = ()  # the list by which runs were official
    runs: int  # the lines of `RUNS`
    purged: int = field(default=0, name="withdrawn")  # how many of them have been purged since
    first_sha256: str | None = None  # of the zip as it was made, once a purge has changed it
    files: dict[str, FileHash]  # its `LISTS`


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
    """A line of `RUNS`. A purged run has no transcript or names, but keeps its figures so that the tables follow."""

    id: str
    purged: bool = field(default=False, name="withdrawn")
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
    withdrawn: bool = field(default=False, name="withdrawnBySubmitter")
    led: int = 0  # the number in the log of the `server lead` that chose its entry
    since: float  # when it arrived or, if later, began to count: seconds since 1970 by the board's clock

    @property
    def counts(self) -> bool:
        """Whether it counts toward its entry's mean."""
        held = self.waiting or self.withdrawn
        return not held and counts(self.verdict, repeats=self.repeats is not None, vouched=self.vouched)

    @property
    def cell(self) -> Cell:
        """Its score, and the entry that it is in."""
        verdict = self.verdict
        return Cell(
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


class OpenEntry(_Archived, frozen=True, kw_only=True):
    """A line of `OPEN`: an entry with an open hosted game, in a row that has runs. It counts among those begun."""

    track: Track
    model_id: str
    effort: str
    setup_id: str
    submitter: str

    @classmethod
    def of(cls, key: EntryKey) -> "OpenEntry":
        row = key.row
        return cls(
            track=row.track, model_id=row.model_id, effort=row.effort, setup_id=key.setup, submitter=key.submitter
        )

    @property
    def key(self) -> EntryKey:
        row = RowKey(self.track, self.model_id, self.effort, other_seeds=False)
        return EntryKey(row, self.setup_id, self.submitter)


class SnapshotCheck(_Archived, frozen=True, kw_only=True):
    """A line of `CHECKS`: a spot check that stood. It holds nothing out of a transcript, so no purge changes it."""

    id: str
    checked_at: datetime
    checker: str  # a pseudonym
    report: CheckResult  # without its differing moves
    document: SpotCheck

    @property
    def check(self) -> Check:
        return Check(self.id, self.report.result, self.document.games)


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
    leading: bool  # only a leading entry has a rank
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


class TieredEntry(SnapshotEntry, frozen=True, kw_only=True):
    """An entry from ranking 2 on, which ranks within a tier. The fields are as in the API."""

    other_seeds: bool  # A model's runs on unranked seeds make a row of their own.
    tier: Tier
    spot_check: CheckState | None
    spot_check_id: str | None
    led: bool
    abandoned: int
    withdrawn: int
    withdrawn_mean: float | None
    entries_begun: int
    entries_begun_by_anyone: int

    @property
    def self_reported(self) -> bool:
        return self.tier == "self_reported"


class TrackTable(_Archived, frozen=True, kw_only=True):
    """One track's leaderboard, without filters."""

    track: Track
    entries: Sequence[SnapshotEntry]  # row by row as the leaderboard has them, each row's leading entry first


class TieredTable(TrackTable, frozen=True, kw_only=True):
    """One track's leaderboard from ranking 2 on."""

    entries: Sequence[TieredEntry]
