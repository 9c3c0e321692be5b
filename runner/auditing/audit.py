"""The audit: each run against its transcript, then the tables against the runs."""

from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial

from msgspec.structs import replace

from runner.auditing.contents import hash_of, read_manifest, read_runs, read_tables
from runner.auditing.copies import RepeatCheck
from runner.auditing.findings import AuditFindings, Disagreements, contrast, differing
from runner.auditing.marks import MarkCheck
from runner.auditing.rejudging import Rejudged, rejudge
from runner.auditing.tables import TableCheck
from runner.auditing.workers import in_parallel
from runner.auditing.zips import SafeZip
from shared_scoring.leaderboard.snapshot import MANIFEST, RUNS, TABLES, SnapshotRun, transcript_path
from shared_scoring.transcript.limits import MAX_BODY_BYTES
from shared_scoring.version import VERIFIER_VERSION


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
