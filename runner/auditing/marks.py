"""What a board says of its runs and no transcript can show. It is counted, and must not contradict itself."""

from collections.abc import Iterator

from runner.auditing.findings import BoardsWord
from shared_scoring.leaderboard.snapshot import SnapshotRun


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
