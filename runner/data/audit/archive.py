"""Reading a stranger's zip in bounded memory. Nothing is unpacked to disk.

There is no limit on the ratio of compression, since any submitter could then make a board's snapshots unreadable.
Members may not overlap, so the work still grows only with the file's size.
"""

import copy
import hashlib
import io
import os
import re
import shutil
import stat
import struct
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from operator import attrgetter
from pathlib import Path
from typing import TypeVar

import httpx
import msgspec

from runner.faults import Fault
from runner.network import NoReply, Reply, chunks, opened, shown_url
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

MOST_MEMBERS = 500_000
MOST_DIRECTORY_BYTES = 64 * 2**20

_STEP = 2**16
_LISTED = b"PK\x01\x02"  # begins each member's record in the directory
_LOCAL_HEADER = struct.Struct("<26xHH")  # ends with the lengths of the name and the extra field
_LONGEST_DESCRIPTOR = 24
_ENCRYPTED = 0x41
_PLAIN_NAME = re.compile(r"\w[\w.-]{0,99}(/\w[\w.-]{0,99}){0,3}/?", re.ASCII)
# zipfile cannot limit what one read of bzip2 or LZMA expands to.
_BOUNDED_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_DAMAGE = (zipfile.BadZipFile, zlib.error, struct.error, EOFError, OSError, OverflowError, RuntimeError, ValueError)


class RefusedArchive(Fault):
    """It cannot be audited at all."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"the archive is refused: {cause}")


def quoted(name: str) -> str:
    return ascii(name[:100])


class _BoundedFile(io.FileIO):
    """zipfile takes in the whole directory with one read, and makes an object of each record."""

    listing = True

    def read(self, size: int | None = -1, /) -> bytes:
        if self.listing and size and size > MOST_DIRECTORY_BYTES:
            raise RefusedArchive(f"its list of files is larger than {MOST_DIRECTORY_BYTES // 2**20} MiB")
        data = super().read(-1 if size is None else size)
        if self.listing and data.count(_LISTED) > MOST_MEMBERS:
            raise RefusedArchive(f"it holds more than {MOST_MEMBERS:,} files")
        return data


class SafeZip:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive

    def __contains__(self, name: str) -> bool:
        return name in self._archive.NameToInfo

    def names(self) -> Iterator[str]:
        return (member.filename for member in self._archive.filelist if not member.is_dir())

    def read(self, name: str, most: int) -> bytes:
        content = io.BytesIO()  # which, unlike a join, holds it only once
        content.writelines(self.pieces(name, most))
        return content.getvalue()

    def pieces(self, name: str, most: int) -> Iterator[bytes]:
        member = copy.copy(self._archive.getinfo(name))
        left = member.file_size
        if left > most:
            raise RefusedArchive(f"{quoted(name)} unpacks to more than {most // 2**20:,} MiB")
        member.file_size += 1  # or zipfile would drop in silence whatever follows the stated size
        try:
            with self._archive.open(member) as file:
                while (piece := file.read(_STEP)) and (left := left - len(piece)) >= 0:
                    yield piece
        except _DAMAGE:
            raise RefusedArchive(f"{quoted(name)} is damaged, or is not of the size that it states") from None
        if left:
            raise RefusedArchive(f"{quoted(name)} is not of the size that it states")


@contextmanager
def open_zip(path: Path) -> Iterator[SafeZip]:
    with _BoundedFile(os.fspath(path)) as file:
        try:
            archive = zipfile.ZipFile(file)
            file.listing = False
            for member in archive.filelist:
                _vet(member, archive)
            _require_end_to_end(archive, file)
        except _DAMAGE:
            raise RefusedArchive("it is not a zip file, or is damaged or cut short") from None
        with archive:
            yield SafeZip(archive)


def _vet(member: zipfile.ZipInfo, archive: zipfile.ZipFile) -> None:
    name = quoted(member.orig_filename)
    if not _PLAIN_NAME.fullmatch(member.orig_filename):
        raise RefusedArchive(f"{name} is not a plain file name")
    if archive.getinfo(member.filename) is not member:
        raise RefusedArchive(f"it holds {name} twice")
    if member.flag_bits & _ENCRYPTED:
        raise RefusedArchive(f"{name} is encrypted")
    if member.compress_type not in _BOUNDED_METHODS:
        raise RefusedArchive(f"{name} is compressed by a method other than deflate")
    if stat.S_IFMT(member.external_attr >> 16) not in (0, stat.S_IFREG, stat.S_IFDIR):
        raise RefusedArchive(f"{name} is a link or a device")
    if member.is_dir() and member.file_size:
        raise RefusedArchive(f"{name} is a folder with content of its own")


def _require_end_to_end(archive: zipfile.ZipFile, file: io.FileIO) -> None:
    """Overlapping members make a bomb. In a gap, another program could find a file that the audit never saw."""

    def require_next(start: int, name: str) -> None:
        if start < end:
            raise RefusedArchive(f"{name} overlaps another file")
        if start > end + _LONGEST_DESCRIPTOR:
            raise RefusedArchive(f"the bytes before {name} belong to no file")

    end = 0
    for member in sorted(archive.filelist, key=attrgetter("header_offset")):
        require_next(member.header_offset, quoted(member.filename))
        file.seek(member.header_offset)
        lengths = _LOCAL_HEADER.unpack(file.read(_LOCAL_HEADER.size))
        end = file.tell() + sum(lengths) + member.compress_size
    require_next(archive.start_dir, "its list of files")


# MERGED
# A snapshot's files, decoded in bounded memory. Whether they tell the truth is for `audit` to say.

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


# MERGED
# Fetching a snapshot into a temporary file.

_SILENCE_SECONDS = 30


class NotDownloaded(Fault):
    """There is no archive to audit."""


def download_url(url: httpx.URL) -> httpx.URL:
    """A snapshot's page stands for its download. Any other address, a mirror's for one, is taken as it is."""
    board, found, name = url.path.rstrip("/").rpartition("/snapshots/")
    if not found or "/" in name or name.lower().endswith(".zip"):
        return url
    return url.copy_with(path=f"{board}/api/snapshot", params={"name": name}, fragment=None)


@contextmanager
def downloaded(url: httpx.URL, on_bytes: Callable[[int], object]) -> Iterator[Path]:
    """It takes at most half of the disk's free space."""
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
