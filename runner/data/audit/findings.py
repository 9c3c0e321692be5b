"""What an audit finds, and its report."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import msgspec

from shared_scoring.leaderboard.snapshot import SnapshotManifest
from shared_scoring.text.formatting import counted
from shared_scoring.version import VERIFIER_VERSION, VERSION

_KEPT = 10
_LONGEST = 400
_TOLERANCE = 1e-9  # the last digits of an interval depend on the platform's mathematics


@dataclass
class Disagreements:
    """Differences of one kind: the first few, and how many there are."""

    first: list[str] = field(default_factory=list)
    count: int = 0

    def add(self, place: str, what: str) -> None:
        self.count += 1
        if len(self.first) < _KEPT:
            self.first.append(f"{place[:_LONGEST]}: {what[:_LONGEST]}")


@dataclass
class BoardsWord:
    """How many runs rest on each thing that no transcript can show."""

    submitters: set[str] = field(default_factory=set)
    trusted: int = 0
    vouched: int = 0
    merged: int = 0
    hosted: int = 0
    waiting: int = 0
    redacted: int = 0
    withdrawn: int = 0
    leads: set[int] = field(default_factory=set)
    open_entries: int = 0
    purged: int = 0
    purged_counted: int = 0
    checks: int = 0  # spot checks, whose answers are the checker's word
    unworked_checks: Disagreements = field(default_factory=Disagreements)  # whose results are the board's


@dataclass
class AuditFindings:
    """What an audit has checked, what differed, and what it took on the board's word."""

    manifest: SnapshotManifest
    runs: int = 0
    verified: int = 0
    tracks: int = 0
    entries: int = 0
    checks: int = 0  # spot checks that were worked out again
    changes: Disagreements = field(default_factory=Disagreements)  # which no change of verifier can explain
    verdicts: Disagreements = field(default_factory=Disagreements)  # said to be another verifier's
    other_checks: Disagreements = field(default_factory=Disagreements)  # said to be of another method
    other_verifiers: Counter[int] = field(default_factory=Counter)  # runs, by the version that they state
    word: BoardsWord = field(default_factory=BoardsWord)

    @property
    def agrees(self) -> bool:
        return not (self.changes.count or self.verdicts.count or self.other_checks.count)


def differing(stated: object, found: object) -> Iterator[tuple[str, str]]:
    """Yield each field in which two structs of one type differ, by its name in the archive, with a phrase for it."""
    if stated != found:
        ours = msgspec.to_builtins(found)
        for name, value in msgspec.to_builtins(stated).items():
            if not _same(value, ours[name]):
                yield name, contrast(name, value, ours[name])


def contrast(name: str, stated: object, found: object) -> str:
    """Say what the archive states of a field, and what the audit finds instead."""
    theirs, ours = (msgspec.json.encode(value)[: _LONGEST // 3].decode(errors="ignore") for value in (stated, found))
    return f"{name} is {theirs} in the archive, but the audit finds {ours}"


def _same(stated: Any, found: Any) -> bool:
    if isinstance(stated, float) and isinstance(found, float):
        return math.isclose(stated, found, rel_tol=_TOLERANCE, abs_tol=_TOLERANCE)
    if isinstance(stated, dict) and isinstance(found, dict):
        return stated.keys() == found.keys() and all(_same(stated[key], found[key]) for key in stated)
    if isinstance(stated, list | tuple) and isinstance(found, list | tuple):
        return len(stated) == len(found) and all(map(_same, stated, found))
    return bool(stated == found)


def report(findings: AuditFindings) -> Iterator[str]:
    """Return the findings as lines for people. They quote the archive, so only what is printable is shown."""
    return ("".join(letter if letter.isprintable() else "\ufffd" for letter in line) for line in _lines(findings))


def _lines(findings: AuditFindings) -> Iterator[str]:
    manifest = findings.manifest
    made = f"{manifest.created_at:%Y-%m-%d} by release {manifest.version[:40]} (verifier {manifest.verifier_version})"
    yield f"Snapshot {manifest.name[:64]}, made on {made} with ranking {manifest.ranking}."
    if manifest.first_sha256:
        yield f"A purge has changed it. The board says that its SHA-256 was at first {manifest.first_sha256[:64]}."
    yield (
        f"Release {VERSION} (verifier {VERIFIER_VERSION}) verified {counted(findings.verified, 'transcript')}, and "
        f"recomputed {findings.entries:,} {'entry' if findings.entries == 1 else 'entries'} "
        f"on {counted(findings.tracks, 'track')}."
    )
    if findings.checks:
        yield f"It worked out {counted(findings.checks, 'spot check')} again, from the answers and the games."
    yield from ("", "Taken on the board's word:")
    yield from (f"  - {line}" for line in _boards_word(findings.word))
    yield ""
    if findings.changes.count:
        yield from _listed(findings.changes, "that no change of verifier explains")
    if findings.verdicts.count:
        yield from _listed(findings.verdicts, "in runs that the archive says another verifier judged")
    if findings.other_checks.count:
        yield from _listed(findings.other_checks, "in the method of spot checks")
    yield from _conclusion(findings)


def _boards_word(word: BoardsWord) -> Iterator[str]:
    yield f"who sent what, and when ({counted(len(word.submitters), 'submitter')})"
    yield f"who is trusted ({counted(word.trusted, 'run')})"
    yield f"which games the board dealt ({word.hosted:,}), and which wait for an open one ({word.waiting:,})"
    yield f"which runs a maintainer vouched for ({word.vouched:,}), or merged into another model ({word.merged:,})"
    yield "which builds are official, and that the board left no run out"
    if word.redacted:
        yield f"the names, hashes or replays that redaction changed ({counted(word.redacted, 'run')})"
    if word.withdrawn:
        yield f"which runs their submitters withdrew ({word.withdrawn:,})"
    if word.leads:
        yield f"which entries a maintainer chose to lead their rows ({len(word.leads):,})"
    if word.open_entries:
        yield f"which entries had an open game ({word.open_entries:,})"
    if word.checks:
        yield f"that the answers in {counted(word.checks, 'spot check')} are the model's, and that none is left out"
    if word.purged:
        yield (
            f"the verdicts of {counted(word.purged, 'purged run')} with no transcript "
            f"({word.purged_counted:,} counted in the tables), and which runs repeat one"
        )
    if unworked := word.unworked_checks.count:
        named = "; ".join(word.unworked_checks.first)
        yield f"the results of {counted(unworked, 'spot check')} with positions in purged or hidden games ({named})"


def _listed(found: Disagreements, kind: str) -> Iterator[str]:
    yield f"{counted(found.count, 'difference')} {kind}:"
    yield from (f"  {line}" for line in found.first)
    if found.count > len(found.first):
        yield f"  and {found.count - len(found.first):,} more"
    yield ""


def _conclusion(findings: AuditFindings) -> Iterator[str]:
    if findings.changes.count:
        yield "FAILED: the archive was tampered with, or was made wrongly."
    elif findings.verdicts.count:
        versions = ", ".join(map(str, sorted(findings.other_verifiers)[:5]))
        yield f"NOT CONFIRMED: the archive names verifier {versions} for these runs, and this is {VERIFIER_VERSION}."
        yield "A change of verifier may explain the differences, but anyone can claim a version."
        yield "To settle it, audit again with a release that has that verifier."
    elif findings.other_checks.count:
        yield "NOT CONFIRMED: this release cannot work out some spot checks, and anyone can claim a version."
        yield "To settle it, audit again with the release that made the snapshot."
    else:
        if findings.other_verifiers:
            judged = counted(findings.other_verifiers.total(), "run")
            yield f"Another verifier judged {judged}, and its way of scoring was followed."
        yield "OK: all runs and figures agree. If the SHA-256 is the cited one, this is the archive that was cited."
