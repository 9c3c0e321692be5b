"""Which runs repeat which, worked out again. A board says the same in its SQL `original_of`."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from runner.data.audit.reverify import Rejudged
from shared_scoring.leaderboard.duplicates import OPENING_BYTES, MoveFingerprint
from shared_scoring.leaderboard.ranking import counts
from shared_scoring.leaderboard.snapshot import SnapshotRun


class _Relative(NamedTuple):
    place: int
    id: str
    run_hash: str
    trail: MoveFingerprint | None
    trusted: bool
    redacted: bool
    repeats: str | None
    verifier_version: int

    def yields_to(self, other: "_Relative", by_hash: bool) -> bool:
        """A trusted run yields only to a trusted one, and has the better right to its hash even if it is later."""
        earlier, exact = other.place < self.place, by_hash and other.run_hash == self.run_hash
        if not (other.trusted and earlier if self.trusted else earlier or (other.trusted and exact)):
            return False
        return exact or bool(self.trail and other.trail and self.trail.repeats(other.trail))


class WrongRepeat(NamedTuple):
    id: str
    verifier_version: int
    stated: str | None
    found: str | None


class RepeatCheck:
    """Each mark is checked against the marks of the runs that go before it, so all are right if none is wrong."""

    def __init__(self) -> None:
        self._runs: list[_Relative] = []
        self._originals: defaultdict[str | bytes, list[_Relative]] = defaultdict(list)
        self._unverified: set[str] = set()

    def add(self, run: SnapshotRun, rejudged: Rejudged | None) -> None:
        """Where a run's moves are unknown, it may be a copy of any other, and any other of it."""
        if not rejudged or isinstance(rejudged.verdict, str) or "repeats" in rejudged.masked:
            self._unverified.add(run.id)
            return
        verdict = run.verdict
        relative = _Relative(
            len(self._runs),
            run.id,
            verdict.run_hash,
            rejudged.trail,
            run.trusted,
            rejudged.redacted,
            run.repeats,
            verdict.verifier_version,
        )
        self._runs.append(relative)
        if counts(verdict, repeats=run.repeats is not None, vouched=run.vouched):
            for family in _families(relative):
                self._originals[family].append(relative)

    def wrong(self) -> Iterator[WrongRepeat]:
        for run in self._runs:
            if run.repeats in self._unverified:
                continue
            kin = [other for family in _families(run) for other in self._originals.get(family, ())]
            if any(other.id == run.repeats and run.yields_to(other, by_hash=True) for other in kin):
                continue
            original = next((other.id for other in kin if run.yields_to(other, by_hash=not run.redacted)), None)
            if original != run.repeats:
                yield WrongRepeat(run.id, run.verifier_version, run.repeats, original)


def _families(run: _Relative) -> list[str | bytes]:
    return [run.run_hash, run.trail.steps[:OPENING_BYTES]] if run.trail else [run.run_hash]
