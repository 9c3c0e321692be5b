"""Working a snapshot's spot checks out again from their answers and its transcripts, one game at a time."""

from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from runner.data.audit.archive import BoundedZip, read_checks
from runner.data.audit.findings import AuditFindings, differing
from shared_scoring.leaderboard.evidence import Check
from shared_scoring.leaderboard.snapshot import SnapshotCheck, transcript_path
from shared_scoring.spot_check import CHECK_VERSION, BadCheck, work_out
from shared_scoring.transcript.codec import decode_transcript
from shared_scoring.transcript.limits import MAX_BODY_BYTES
from shared_scoring.transcript.schema import Transcript


class SpotCheckAudit:
    """Is told which runs' transcripts verified, and then compares each check's report with what those give."""

    def __init__(self, archive: BoundedZip, findings: AuditFindings, checks: Iterable[Check]) -> None:
        self._archive, self._findings = archive, findings
        self._lacking = {run_id for check in checks for run_id in check.games}

    def add_verified(self, run_id: str) -> None:
        self._lacking.discard(run_id)

    def check(self, trusted: Mapping[str, bool]) -> None:
        """Go through the checks. `trusted` says of each submitter with runs whether it is trusted."""
        findings = self._findings
        for stated in read_checks(self._archive):
            place, document = f"spot check {stated.id}", stated.document
            findings.word.checks += 1
            if not trusted.get(stated.checker, True):
                findings.changes.add(place, f"its checker {stated.checker} is not trusted")
            if document.version != CHECK_VERSION:
                findings.other_checks.add(place, f"it has version {document.version}, and this is {CHECK_VERSION}")
            elif self._lacking.isdisjoint(document.by_game()):
                self._work_out(stated, place)
            else:
                findings.word.unworked_checks.add(stated.id, stated.report.result)

    def _work_out(self, stated: SnapshotCheck, place: str) -> None:
        try:
            found = work_out(stated.document, self._transcript)
        except BadCheck as error:
            self._findings.changes.add(place, str(error))
            return
        self._findings.checks += 1
        for _, what in differing(stated.report, replace(found, differing_moves=())):
            self._findings.changes.add(place, what)

    def _transcript(self, run_id: str) -> Transcript:
        return decode_transcript(self._archive.read(transcript_path(run_id), MAX_BODY_BYTES))
