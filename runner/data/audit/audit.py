"""The audit: each run against its transcript, then the tables against the runs."""

from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial

from msgspec.structs import replace

from runner.data.audit.archive import SafeZip, hash_of, read_manifest, read_runs, read_tables
from runner.data.audit.duplicates import RepeatCheck
from runner.data.audit.findings import AuditFindings, BoardsWord, Disagreements, contrast, differing
from runner.data.audit.reverify import Rejudged, in_parallel, rejudge
from shared_scoring.leaderboard.snapshot import (
    MANIFEST,
    RUNS,
    TABLES,
    SnapshotEntry,
    SnapshotRun,
    TableMaker,
    TrackTable,
    transcript_path,
)
from shared_scoring.transcript.limits import MAX_BODY_BYTES
from shared_scoring.verdict import Track
from shared_scoring.version import VERIFIER_VERSION

# MERGED
# What a board says of its runs and no transcript can show. It is counted, and must not contradict itself.


class MarkCheck:
    def __init__(self, word: BoardsWord) -> None:
        self._word = word
        self._trusted: dict[str, bool] = {}
        self._merged: dict[int, int] = {}  # by hash, since a model id may be long
        self._games: set[str | tuple[str, str]] = set()

    def contradictions(self, run: SnapshotRun, redacted: bool) -> Iterator[str]:
        verdict, hosted = run.verdict, run.verdict.track.game == "hosted"
        self._count(run, hosted)
        if self._trusted.setdefault(run.submitter, run.trusted) != run.trusted:
            yield f"submitter {run.submitter} is trusted in some runs and not in others"
        if run.waiting and not hosted:
            yield "it is marked as waiting, which only a hosted game can be"
        if run.withdrawn != (run.transcript is None):
            yield "a run must be either withdrawn or have a transcript's hash"
        if run.withdrawn:  # Its names are gone, and it may have been sent again.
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
        word.withdrawn_counted += run.withdrawn and run.counts


# MERGED
# A snapshot's tables, made again from its runs.


class TableCheck:
    """It adds up only the entries that the tables list, so their size bounds its memory."""

    def __init__(self, stated: list[TrackTable]) -> None:
        self._stated = stated
        self._listed = {entry.entry_id for table in stated for entry in table.entries}
        self._maker = TableMaker()

    def add(self, run: SnapshotRun) -> str | None:
        """Gives why the run has no place in the tables, if it has none."""
        if not 0 <= run.verdict.score <= 100:
            return f"its score of {run.verdict.score:g} is not from 0 to 100"
        if run.cell.entry.id not in self._listed:
            return f"its entry is not in {TABLES}"
        self._maker.add(run)
        return None

    def differences(self) -> Iterator[tuple[str, str]]:
        tables = self._maker.tables()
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
    return f"entry {entry.entry_id} ({entry.model} on {track.game},{track.deck},{track.stake},{track.target_ante})"


def _order(tables: list[TrackTable]) -> list[tuple[Track, list[str]]]:
    return [(table.track, [entry.entry_id for entry in table.entries]) for table in tables]


def audit(archive: SafeZip, jobs: int, on_run: Callable[[int, int], object]) -> AuditFindings:
    """`on_run` is told how many runs are done, and how many the manifest promises."""
    findings = AuditFindings(read_manifest(archive))
    if _check_files(archive, findings):
        _Auditor(archive, findings).check(jobs, on_run)
    return findings


def _check_files(archive: SafeZip, findings: AuditFindings) -> bool:
    """Gives whether there is enough to go on with."""
    listed = findings.manifest.files
    if listed.keys() != {TABLES, RUNS}:
        findings.changes.add(MANIFEST, f"it must list {TABLES} and {RUNS}, and no other file")
    for name in (TABLES, RUNS):
        if name not in archive:
            findings.changes.add(name, "it is missing")
        elif name in listed and listed[name] != hash_of(archive, name):
            findings.changes.add(name, f"its hash or size is not the one in {MANIFEST}")
    return TABLES in archive and RUNS in archive


class _Auditor:
    """Repeats and tables are made from the stated verdicts, each of which is checked against its transcript.

    So a table that does not follow from its runs is known as tampering, whichever verifier the archive names.
    """

    def __init__(self, archive: SafeZip, findings: AuditFindings) -> None:
        self._archive, self._findings = archive, findings
        stated = read_tables(archive)
        findings.tracks, findings.entries = len(stated), sum(len(table.entries) for table in stated)
        self._tables, self._repeats, self._marks = TableCheck(stated), RepeatCheck(), MarkCheck(findings.word)
        self._expected = {MANIFEST, TABLES, RUNS}

    def check(self, jobs: int, on_run: Callable[[int, int], object]) -> None:
        findings, manifest = self._findings, self._findings.manifest
        work = partial(rejudge, releases=manifest.releases)
        with closing(in_parallel(work, self._transcripts(), jobs)) as results:
            for run, rejudged in results:
                self._check_run(run, rejudged)
                on_run(findings.runs, manifest.runs)
        for name in self._archive.names():
            if name not in self._expected:
                findings.changes.add(name, "no run accounts for this file")
        for name, found in (("runs", findings.runs), ("withdrawn", findings.word.withdrawn)):
            if getattr(manifest, name) != found:
                findings.changes.add(MANIFEST, contrast(name, getattr(manifest, name), found))
        if findings.word.withdrawn and not manifest.first_sha256:
            findings.changes.add(MANIFEST, "runs are withdrawn, but it records no purge")
        for wrong in self._repeats.wrong():
            self._blamed(wrong.verifier_version).add(f"run {wrong.id}", contrast("repeats", wrong.stated, wrong.found))
        for place, what in self._tables.differences():
            findings.changes.add(place, what)

    def _transcripts(self) -> Iterator[tuple[SnapshotRun, bytes | None]]:
        for run in read_runs(self._archive):
            path, body = transcript_path(run.id), None
            if run.withdrawn:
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
        self._repeats.add(run, rejudged)

    def _check_verdict(self, run: SnapshotRun, rejudged: Rejudged) -> None:
        version, place = run.verdict.verifier_version, f"run {run.id}"
        if isinstance(rejudged.verdict, str):
            self._blamed(version).add(place, rejudged.verdict)
            return
        differences = dict(differing(run.verdict, replace(rejudged.verdict, verifier_version=version)))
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
