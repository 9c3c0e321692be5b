"""Reading a stranger's zip in bounded memory. Nothing is unpacked to disk.

There is no limit on the ratio of compression, since any submitter could then make a board's snapshots unreadable.
Members may not overlap, so the work still grows only with the file's size.
"""

import copy
import io
import os
import re
import stat
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from operator import attrgetter
from pathlib import Path

from runner.faults import Fault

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
