"""What an audit finds."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import msgspec

from shared_scoring.leaderboard.snapshot import SnapshotManifest

_KEPT = 10
_LONGEST = 400
_TOLERANCE = 1e-9  # the last digits of an interval depend on the platform's mathematics


@dataclass
class Disagreements:
    """The first few, and how many there are."""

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
    withdrawn_counted: int = 0


@dataclass
class AuditFindings:
    manifest: SnapshotManifest
    runs: int = 0
    verified: int = 0
    tracks: int = 0
    entries: int = 0
    changes: Disagreements = field(default_factory=Disagreements)  # which no change of verifier can explain
    verdicts: Disagreements = field(default_factory=Disagreements)  # said to be another verifier's
    other_verifiers: Counter[int] = field(default_factory=Counter)  # runs, by the version that they state
    word: BoardsWord = field(default_factory=BoardsWord)

    @property
    def agrees(self) -> bool:
        return not (self.changes.count or self.verdicts.count)


def differing(stated: object, found: object) -> Iterator[tuple[str, str]]:
    """Of two structs of one type: each field that differs, by its name in the archive, and a phrase for it."""
    if stated != found:
        ours = msgspec.to_builtins(found)
        for name, value in msgspec.to_builtins(stated).items():
            if not _same(value, ours[name]):
                yield name, contrast(name, value, ours[name])


def contrast(name: str, stated: object, found: object) -> str:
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
