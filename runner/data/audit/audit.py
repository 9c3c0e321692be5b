"""The audit: runs and spot checks against the transcripts, marks against each other, and tables against them all."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from typing import NamedTuple

from msgspec.structs import replace

from runner.data.audit.archive import (
    BoundedZip,
    hash_of,
    read_checks,
    read_manifest,
    read_open_entries,
    read_runs,
    read_tables,
)
from runner.data.audit.findings import AuditFindings, BoardsWord, Disagreements, contrast, differing
from runner.data.audit.reverify import Rejudged, rejudge_all
from runner.data.audit.spot_checks import SpotCheckAudit
from shared_scoring.leaderboard.duplicates import Candidate, Originals
from shared_scoring.leaderboard.ranking import counts
from shared_scoring.leaderboard.snapshot import (
    LISTS,
    MANIFEST,
    RUNS,
    TABLES,
    SnapshotEntry,
    SnapshotRun,
    TrackTable,
    transcript_path,
)
from shared_scoring.leaderboard.snapshot_tables import SnapshotTables
from shared_scoring.transcript.limits import MAX_BODY_BYTES
from shared_scoring.verdict import Track
from shared_scoring.version import VERIFIER_VERSION


def audit(archive: BoundedZip, jobs: int, on_run: Callable[[int, int], object]) -> AuditFindings:
    """Check a whole snapshot. `on_run` is told how many runs are done, and how many the manifest promises."""
    findings = AuditFindings(read_manifest(archive))
    if _check_files(archive, findings):
        _Auditor(archive, findings).check(jobs, on_run)
    return findings


def _check_files(archive: BoundedZip, findings: AuditFindings) -> bool:
    """Check the lists against the manifest, and return whether there is enough to go on with."""
    listed, lists = findings.manifest.files, LISTS[findings.manifest.format_version]
    if listed.keys() != set(lists):
        findings.changes.add(MANIFEST, f"it must list {', '.join(lists)} and no other file")
    for name in lists:
        if name not in archive:
            findings.changes.add(name, "it is missing")
        elif name in listed and listed[name] != hash_of(archive, name):
            findings.changes.add(name, f"its hash or size is not the one in {MANIFEST}")
    return all(name in archive for name in lists)


class _Auditor:
    """Goes through a snapshot's runs once, and notes what differs.

    Duplicates and tables are made from the stated verdicts, each of which is checked against its transcript.
    So a table that does not follow from its runs is known as tampering, whichever verifier the archive names.
    """

    def __init__(self, archive: BoundedZip, findings: AuditFindings) -> None:
        self._archive, self._findings = archive, findings
        manifest = findings.manifest
        stated = read_tables(archive, manifest.ranking)
        findings.tracks, findings.entries = len(stated), sum(len(table.entries) for table in stated)
        checks, begun = [line.check for line in read_checks(archive)], {line.key for line in read_open_entries(archive)}
        findings.word.open_entries = len(begun)
        self._tables = _TableCheck(stated, SnapshotTables(manifest.ranking, checks, begun))
        self._duplicates, self._marks = _DuplicateCheck(), _MarkCheck(findings.word)
        self._spot_checks = SpotCheckAudit(archive, findings, checks)
        self._expected = {MANIFEST, *LISTS[manifest.format_version]}

    def check(self, jobs: int, on_run: Callable[[int, int], object]) -> None:
        findings, manifest = self._findings, self._findings.manifest
        with closing(rejudge_all(self._transcripts(), manifest.releases, jobs)) as results:
            for run, rejudged in results:
                self._check_run(run, rejudged)
                on_run(findings.runs, manifest.runs)
        for name in self._archive.names():
            if name not in self._expected:
                findings.changes.add(name, "no run accounts for this file")
            self._expected.discard(name)  # so that a second file of that name is reported
        counted = ("runs", manifest.runs, findings.runs), ("withdrawn", manifest.purged, findings.word.purged)
        for name, promised, found in counted:
            if promised != found:
                findings.changes.add(MANIFEST, contrast(name, promised, found))
        if findings.word.purged and not manifest.first_sha256:
            findings.changes.add(MANIFEST, "runs lack their transcripts, but it records no purge")
        for (wrong, stated, _, version), original in self._duplicates.wrong():
            self._blamed(version).add(f"run {wrong.id}", contrast("repeats", stated, original))
        self._spot_checks.check(self._marks.trusted)
        for place, what in self._tables.differences():
            findings.changes.add(place, what)

    def _transcripts(self) -> Iterator[tuple[SnapshotRun, bytes | None]]:
        for run in read_runs(self._archive):
            path, body = transcript_path(run.id), None
            if run.purged:
                pass
            elif path in self._expected:
                self._findings.changes.add(f"run {run.id}", "it is listed twice")
            elif path in self._archive:
                self._expected.add(path)
                body = self._archive.read(path, MAX_BODY_BYTES)
            else:
                self._findings.changes.add(f"run {run.id}", f"{path} is missing")
            yield run, body

    def _check_run(self, run: SnapshotRun, rejudged: Rejudged | None) -> None:
        findings, place = self._findings, f"run {run.id}"
        findings.runs += 1
        if rejudged:
            findings.verified += 1
            findings.other_verifiers.update({run.verdict.verifier_version} - {VERIFIER_VERSION})
            if rejudged.file != run.transcript:
                findings.changes.add(place, f"its transcript's hash or size is not the one in {RUNS}")
            self._check_verdict(run, rejudged)
        redacted = bool(rejudged and rejudged.redacted)
        for what in filter(None, [*self._marks.contradictions(run, redacted), self._tables.add(run)]):
            findings.changes.add(place, what)
        self._duplicates.add(run, rejudged)
        if rejudged and not isinstance(rejudged.verdict, str):
            self._spot_checks.add_verified(run.id)

    def _check_verdict(self, run: SnapshotRun, rejudged: Rejudged) -> None:
        version, place = run.verdict.verifier_version, f"run {run.id}"
        if isinstance(rejudged.verdict, str):
            self._blamed(version).add(place, rejudged.verdict)
            return
        found = replace(rejudged.verdict, verifier_version=version)
        if (setup := rejudged.setup_by_build) and self._findings.manifest.version.startswith("0.6."):
            found = replace(found, setup_id=setup.id, setup=setup.label)
        differences = dict(differing(run.verdict, found))
        if run.model != rejudged.model:
            differences["model"] = contrast("model", run.model, rejudged.model)
        if run.handle not in (None, rejudged.handle):  # A board drops a handle that is another's.
            differences["handle"] = contrast("handle", run.handle, rejudged.handle)
        masked = rejudged.masked
        if rejudged.redacted and version != VERIFIER_VERSION:  # A board hashes anew only what its own verifier judged.
            masked |= {"runHash"}
        self._findings.word.redacted += not masked.isdisjoint(differences)
        for name, what in differences.items():
            if name not in masked:
                self._blamed(version).add(place, what)

    def _blamed(self, verifier_version: int) -> Disagreements:
        return self._findings.changes if verifier_version == VERIFIER_VERSION else self._findings.verdicts


class _MarkCheck:
    """Counts what a board says of its runs and no transcript can show, and finds where that contradicts itself."""

    def __init__(self, word: BoardsWord) -> None:
        self._word = word
        self.trusted: dict[str, bool] = {}  # by submitter
        self._merged: dict[int, int] = {}  # by hash, since a model id may be long
        self._games: set[str | tuple[str, str]] = set()

    def contradictions(self, run: SnapshotRun, redacted: bool) -> Iterator[str]:
        verdict, hosted = run.verdict, run.verdict.track.game == "hosted"
        self._count(run, hosted)
        if self.trusted.setdefault(run.submitter, run.trusted) != run.trusted:
            yield f"submitter {run.submitter} is trusted in some runs and not in others"
        if run.waiting and not hosted:
            yield "it is marked as waiting, which only a hosted game can be"
        if run.purged != (run.transcript is None):
            yield "a run must be either purged or have a transcript's hash"
        if run.purged:  # Its names are gone, and it may have been sent again.
            return
        if self._merged.setdefault(hash(verdict.model_id), hash(run.model_id)) != hash(run.model_id):
            yield f"it is filed under {run.model_id}, unlike an earlier run of {verdict.model_id}"
        game = verdict.seed if hosted else (verdict.run_hash, run.submitter)
        if game in self._games and (hosted or not redacted):
            yield "its seed was dealt before" if hosted else "its submitter has the same game twice"
        self._games.add(game)

    def _count(self, run: SnapshotRun, hosted: bool) -> None:
        word = self._word
        word.submitters.add(run.submitter)
        word.trusted += run.trusted
        word.vouched += run.vouched
        word.merged += run.model_id != run.verdict.model_id
        word.hosted += hosted
        word.waiting += run.waiting
        word.withdrawn += run.withdrawn
        word.leads.update({run.led} - {0})
        word.purged += run.purged
        word.purged_counted += run.purged and run.counts


class _Marked(NamedTuple):
    run: Candidate
    repeats: str | None  # as the archive says
    redacted: bool
    verifier_version: int


class _DuplicateCheck:
    """Checks which runs are marked as repeating which.

    Each mark is checked against the marks of the runs that go before it, so all are right if none is wrong.
    """

    def __init__(self) -> None:
        self._marked: list[_Marked] = []
        self._originals = Originals()
        self._unverified: set[str] = set()

    def add(self, run: SnapshotRun, rejudged: Rejudged | None) -> None:
        """Note a run's mark. Where its moves are unknown, it may repeat any other, and any other may repeat it."""
        if not rejudged or isinstance(rejudged.verdict, str) or "repeats" in rejudged.masked:
            self._unverified.add(run.id)
            return
        verdict, place = run.verdict, len(self._marked)
        may_count = counts(verdict, vouched=run.vouched)
        own = Candidate(place, run.id, verdict.run_hash, rejudged.fingerprint, run.trusted, may_count, run.vouched)
        self._marked.append(_Marked(own, run.repeats, rejudged.redacted, verdict.verifier_version))
        self._originals.add(own, repeats=run.repeats is not None)

    def wrong(self) -> Iterator[tuple[_Marked, str | None]]:
        """Yield each run whose mark is wrong, with the id of the run that it does repeat."""
        for marked in self._marked:
            run, stated = marked.run, marked.repeats
            if stated and (stated in self._unverified or stated in self._originals.repeated_by(run)):
                continue
            original = next(iter(self._originals.repeated_by(run, by_hash=not marked.redacted)), None)
            if original != stated:
                yield marked, original


class _TableCheck:
    """Makes the tables again from the runs. It adds up only the listed entries, so their size bounds its memory."""

    def __init__(self, stated: Sequence[TrackTable], made: SnapshotTables) -> None:
        self._stated, self._made = stated, made
        self._listed = {entry.entry_id for table in stated for entry in table.entries}

    def add(self, run: SnapshotRun) -> str | None:
        """Add a run to its entry, or return why it has no place in the tables."""
        if not 0 <= run.verdict.score <= 100:
            return f"its score of {run.verdict.score:g} is not from 0 to 100"
        if run.cell.entry.id not in self._listed:
            return f"its entry is not in {TABLES}"
        self._made.add(run)
        return None

    def differences(self) -> Iterator[tuple[str, str]]:
        """Yield each place where the stated tables differ from those of the runs, and how."""
        tables = self._made.tables()
        made = {(table.track, entry.entry_id): entry for table in tables for entry in table.entries}
        for table in self._stated:
            for entry in table.entries:
                place = _place(table.track, entry)
                if found := made.pop((table.track, entry.entry_id), None):
                    yield from ((place, what) for _, what in differing(entry, found))
                else:
                    yield place, "it is listed twice, or has no runs on this track"
        if _order(self._stated) != _order(tables):
            yield TABLES, "its tracks and entries are not those that the runs give, in that order"


def _place(track: Track, entry: SnapshotEntry) -> str:
    return f"entry {entry.entry_id} ({entry.model} on {track.text})"


def _order(tables: Sequence[TrackTable]) -> list[tuple[Track, list[str]]]:
    return [(table.track, [entry.entry_id for entry in table.entries]) for table in tables]
