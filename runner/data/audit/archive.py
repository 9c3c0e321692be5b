"""Fetching a snapshot's zip and decoding its files, in bounded memory. Nothing is extracted to disk.

There is no limit on the ratio of compression, since any submitter could then make a board's snapshots unreadable.
Members may not overlap, so the work still grows only with the file's size.
"""

import hashlib
import io
import os
import re
import shutil
import struct
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from operator import attrgetter
from pathlib import Path
from typing import TypeVar

import httpx
import msgspec

from runner.faults import Fault
from runner.network import NoReply, Reply, chunks, opened, shown_url
from shared_scoring.leaderboard.snapshot import (
    CHECKS,
    FORMAT,
    FORMAT_VERSION,
    LISTS,
    MANIFEST,
    OPEN,
    RANKING,
    RUNS,
    TABLES,
    FileHash,
    OpenEntry,
    SnapshotCheck,
    SnapshotManifest,
    SnapshotRun,
    TieredTable,
    TrackTable,
)
from shared_scoring.transcript.limits import broken_limit
from shared_scoring.transcript.schema import LONGEST_ID

T = TypeVar("T")

MOST_MEMBERS = 500_000
MOST_DIRECTORY_BYTES = 64 * 2**20
MOST_BYTES = {MANIFEST: 2**20, TABLES: 128 * 2**20, OPEN: 64 * 2**20, CHECKS: 128 * 2**20, RUNS: 512 * 2**20}

_LONGEST_LINE = {OPEN: 2**15, CHECKS: 2**22, RUNS: 2**15}
_STEP = 2**16
_SILENCE_SECONDS = 30
_ID = re.compile(r"[\w-]{1,64}", re.ASCII)
_LISTED = b"PK\x01\x02"  # begins each member's record in the directory
# zipfile cannot limit what one read of bzip2 or LZMA expands to.
_BOUNDED_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_DAMAGE = (zipfile.BadZipFile, zlib.error, struct.error, EOFError, OSError, OverflowError, RuntimeError, ValueError)


class RefusedArchive(Fault):
    """An archive that cannot be read at all."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"the archive is refused: {cause}")
        self.cause = cause


class NotDownloaded(Fault):
    """There is no archive to audit."""


class _BoundedFile(io.FileIO):
    """A file that caps the size of a zip's directory, which zipfile takes in with one read."""

    listing = True

    def read(self, size: int | None = -1, /) -> bytes:
        if self.listing and size and size > MOST_DIRECTORY_BYTES:
            raise RefusedArchive(f"its list of files is larger than {MOST_DIRECTORY_BYTES // 2**20} MiB")
        data = super().read(-1 if size is None else size)
        if self.listing and data.count(_LISTED) > MOST_MEMBERS:
            raise RefusedArchive(f"it holds more than {MOST_MEMBERS:,} files")
        return data


class BoundedZip:
    """A zip whose members are read only up to a given size."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._members = {member.filename: member for member in archive.infolist()}

    def __contains__(self, name: str) -> bool:
        return name in self._members

    def names(self) -> Iterator[str]:
        """Yield the name of every member but the empty entries of folders, as often as the zip lists it."""
        return (its.filename for its in self._archive.infolist() if its.file_size or not its.filename.endswith("/"))

    def read(self, name: str, most: int) -> bytes:
        """Return a member's content, or refuse the archive if that is over `most` bytes."""
        content = io.BytesIO()  # which, unlike a join, holds it only once
        content.writelines(self.pieces(name, most))
        return content.getvalue()

    def pieces(self, name: str, most: int) -> Iterator[bytes]:
        """Yield what `read` returns, a piece at a time. zipfile never reads past the size that a member states."""
        member = self._members[name]
        if member.file_size > most:
            raise RefusedArchive(f"{name!a} unpacks to more than {most // 2**20:,} MiB")
        if member.compress_type not in _BOUNDED_METHODS:
            raise RefusedArchive(f"{name!a} is compressed by a method other than deflate")
        try:
            with self._archive.open(member) as file:
                while piece := file.read(_STEP):
                    yield piece
        except _DAMAGE:
            raise RefusedArchive(f"{name!a} is damaged or encrypted, or is not of the size that it states") from None


@contextmanager
def open_zip(path: Path) -> Iterator[BoundedZip]:
    """Open a zip, or refuse it if its directory is too large or its members overlap."""
    with _BoundedFile(os.fspath(path)) as file:
        try:
            archive = zipfile.ZipFile(file)
        except _DAMAGE:
            raise RefusedArchive("it is not a zip file, or is damaged or cut short") from None
        file.listing = False
        with archive:
            for member, following in pairwise(sorted(archive.infolist(), key=attrgetter("header_offset"))):
                if member.header_offset + member.compress_size >= following.header_offset:
                    raise RefusedArchive(f"{following.filename[:100]!a} overlaps another file")
            yield BoundedZip(archive)


class _Format(msgspec.Struct, rename="camel"):
    format: str
    format_version: int
    ranking: int = 1


def read_manifest(archive: BoundedZip) -> SnapshotManifest:
    """Decode the manifest, or refuse an archive that is no snapshot of a format that this release reads."""
    if MANIFEST not in archive:
        raise RefusedArchive(f"it has no {MANIFEST}, so it is not a snapshot")
    text = archive.read(MANIFEST, MOST_BYTES[MANIFEST])
    stated = _decoded(text, _Format, MANIFEST)
    if stated.format != FORMAT:
        raise RefusedArchive(f"its {MANIFEST} is not a snapshot's")
    kind = f"format version {stated.format_version} and ranking {stated.ranking}"
    if stated.format_version > FORMAT_VERSION or stated.ranking > RANKING:
        raise RefusedArchive(f"it has {kind}, so only a newer release can read it")
    if stated.format_version not in LISTS or stated.ranking != stated.format_version:
        raise RefusedArchive(f"it has {kind}, which no release makes")
    return _decoded(text, SnapshotManifest, MANIFEST)


def read_tables(archive: BoundedZip, ranking: int) -> Sequence[TrackTable]:
    text = archive.read(TABLES, MOST_BYTES[TABLES])
    return _decoded(text, list[TieredTable], TABLES) if ranking > 1 else _decoded(text, list[TrackTable], TABLES)


def read_open_entries(archive: BoundedZip) -> Iterator[OpenEntry]:
    return (_decoded(line, OpenEntry, place) for place, line in _lines(archive, OPEN))


def read_checks(archive: BoundedZip) -> Iterator[SnapshotCheck]:
    return (_decoded(line, SnapshotCheck, place) for place, line in _lines(archive, CHECKS))


def read_runs(archive: BoundedZip) -> Iterator[SnapshotRun]:
    """Decode the list of runs, a line at a time."""
    for place, line in _lines(archive, RUNS):
        run = _decoded(line, SnapshotRun, place)
        ids = run.id, run.submitter, run.verdict.run_hash or run.id, run.repeats or run.id
        if not all(map(_ID.fullmatch, ids)) or len(run.verdict.seed) > LONGEST_ID:
            raise RefusedArchive(f"{place} has an id, a hash or a seed that no board makes")
        yield run


def hash_of(archive: BoundedZip, name: str) -> FileHash:
    """Return the hash and the size of one of the `LISTS`."""
    digest, size = hashlib.sha256(), 0
    for piece in archive.pieces(name, MOST_BYTES[name]):
        digest.update(piece)
        size += len(piece)
    return FileHash(sha256=digest.hexdigest(), size=size)


def _lines(archive: BoundedZip, name: str) -> Iterator[tuple[str, bytes]]:
    """Yield a list's lines, each with the words for its place. The first format lacks some lists."""
    for number, line in enumerate(_split(archive, name) if name in archive else (), 1):
        if number > MOST_MEMBERS:
            raise RefusedArchive(f"{name} has more than {MOST_MEMBERS:,} lines")
        yield f"line {number:,} of {name}", line


def _split(archive: BoundedZip, name: str) -> Iterator[bytes]:
    rest = b""
    for piece in archive.pieces(name, MOST_BYTES[name]):
        *lines, rest = parts = (rest + piece).split(b"\n")
        if max(map(len, parts)) > _LONGEST_LINE[name]:
            raise RefusedArchive(f"a line of {name} is longer than {_LONGEST_LINE[name] // 2**10:,} KiB")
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


def download_url(url: httpx.URL) -> httpx.URL:
    """Turn the address of a snapshot's page into that of its download. Any other, such as a mirror's, is kept."""
    board, found, name = url.path.rstrip("/").rpartition("/snapshots/")
    if not found or "/" in name or name.lower().endswith(".zip"):
        return url
    return url.copy_with(path=f"{board}/api/snapshot", params={"name": name}, fragment=None)


@contextmanager
def downloaded(url: httpx.URL, on_bytes: Callable[[int], object]) -> Iterator[Path]:
    """Download a snapshot into a temporary file, which may take at most half of the disk's free space."""
    url = download_url(url)
    with tempfile.TemporaryDirectory(prefix="anteproof-audit-") as folder:
        path = Path(folder, "snapshot.zip")
        try:
            with opened(url, _SILENCE_SECONDS, roam=True) as response, path.open("wb") as file:
                if response.status_code != httpx.codes.OK:
                    raise NoReply(f"the answer was {Reply(response.status_code, b'').status_line}")
                for chunk in chunks(response, shutil.disk_usage(folder).free // 2):
                    file.write(chunk)
                    on_bytes(file.tell())
        except (NoReply, OSError) as error:
            raise NotDownloaded(f"{shown_url(url)} cannot be downloaded: {error}") from None
        yield path
