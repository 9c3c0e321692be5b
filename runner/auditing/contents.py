"""A snapshot's files, decoded in bounded memory. Whether they tell the truth is for `audit` to say."""

import hashlib
import re
from collections.abc import Iterator
from typing import TypeVar

import msgspec

from runner.auditing.zips import MOST_MEMBERS, RefusedArchive, SafeZip
from shared_scoring.leaderboard.snapshot import (
    FORMAT,
    FORMAT_VERSION,
    MANIFEST,
    RUNS,
    TABLES,
    FileHash,
    SnapshotManifest,
    SnapshotRun,
    TrackTable,
)
from shared_scoring.transcript.limits import broken_limit
from shared_scoring.transcript.schema import LONGEST_ID

T = TypeVar("T")

MOST_BYTES = {MANIFEST: 2**20, TABLES: 128 * 2**20, RUNS: 512 * 2**20}
_LONGEST_LINE = 2**15
_ID = re.compile(r"[\w-]{1,64}", re.ASCII)


class _Format(msgspec.Struct, rename="camel"):
    format: str
    format_version: int


def read_manifest(archive: SafeZip) -> SnapshotManifest:
    if MANIFEST not in archive:
        raise RefusedArchive(f"it has no {MANIFEST}, so it is not a snapshot")
    text = archive.read(MANIFEST, MOST_BYTES[MANIFEST])
    stated = _decoded(text, _Format, MANIFEST)
    if stated.format != FORMAT:
        raise RefusedArchive(f"its {MANIFEST} is not a snapshot's")
    if stated.format_version != FORMAT_VERSION:
        raise RefusedArchive(f"it has format version {stated.format_version}, and this release reads {FORMAT_VERSION}")
    return _decoded(text, SnapshotManifest, MANIFEST)


def read_tables(archive: SafeZip) -> list[TrackTable]:
    return _decoded(archive.read(TABLES, MOST_BYTES[TABLES]), list[TrackTable], TABLES)


def read_runs(archive: SafeZip) -> Iterator[SnapshotRun]:
    for number, line in enumerate(_lines(archive), 1):
        place = f"line {number:,} of {RUNS}"
        if number > MOST_MEMBERS:
            raise RefusedArchive(f"it lists more than {MOST_MEMBERS:,} runs")
        run = _decoded(line, SnapshotRun, place)
        ids = run.id, run.submitter, run.verdict.run_hash or run.id, run.repeats or run.id
        if not all(map(_ID.fullmatch, ids)) or len(run.verdict.seed) > LONGEST_ID:
            raise RefusedArchive(f"{place} has an id, a hash or a seed that no board makes")
        yield run


def hash_of(archive: SafeZip, name: str) -> FileHash:
    digest, size = hashlib.sha256(), 0
    for piece in archive.pieces(name, MOST_BYTES[name]):
        digest.update(piece)
        size += len(piece)
    return FileHash(sha256=digest.hexdigest(), size=size)


def _lines(archive: SafeZip) -> Iterator[bytes]:
    rest = b""
    for piece in archive.pieces(RUNS, MOST_BYTES[RUNS]):
        *lines, rest = parts = (rest + piece).split(b"\n")
        if max(map(len, parts)) > _LONGEST_LINE:
            raise RefusedArchive(f"a line of {RUNS} is longer than {_LONGEST_LINE // 2**10} KiB")
        yield from lines
    if rest:
        yield rest


def _decoded(text: bytes, kind: type[T], place: str) -> T:
    if limit := broken_limit(text):
        raise RefusedArchive(f"{place} is too large: {limit}")
    try:
        return msgspec.json.decode(text, type=kind)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise RefusedArchive(f"{place} is malformed: {str(error)[:200]!a}") from None
