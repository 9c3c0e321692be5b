"""Reads a zip or tar.gz archive into memory. Nothing in one can name a place outside its folder."""

import gzip
import io
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath
from typing import IO

# Each real archive is a small fraction of these.
MOST_BYTES = 128 * 2**20
MOST_MEMBERS = 10_000

_ESCAPING = re.compile(r"^[/\\]|^[A-Za-z]:|(^|[/\\])\.\.([/\\]|$)")
# What one of the three systems would refuse, or take for another name or a device.
_UNPORTABLE = re.compile(r'[\x00-\x1f\ud800-\udfff<>:"\\|?*]|[. ]$|^$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.I)
# zipfile cannot limit what one read of bzip2 or LZMA expands to.
_BOUNDED_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, OSError, RuntimeError, ValueError)


class BadArchive(Exception):
    """An archive cannot be used. The message continues "the archive ..."."""


@dataclass(frozen=True)
class _Member:
    name: str
    size: int
    open: Callable[[], IO[bytes] | None] | None  # None for a link or a device


def is_safe_name(name: str) -> bool:
    """Return whether a relative path stays inside its folder and is valid on Windows, macOS and Linux."""
    return not any(map(_UNPORTABLE.search, name.split("/")))


def extract(archive: bytes, wanted: Callable[[str], bool]) -> dict[str, bytes]:
    """Return the wanted files by name, less the top folder if all are inside one. Raises BadArchive."""
    try:
        members = _within_limits(_members(archive))
        tops = {member.name.partition("/")[:2] for member in members}
        top = "".join(tops.pop()) if len(tops) == 1 and "/" in members[0].name else ""
        chosen = [(name, member) for member in members if wanted(name := member.name.removeprefix(top))]
        _require_distinct([name for name, _ in chosen])
        return {name: _content(name, member) for name, member in chosen}
    except _DAMAGE:
        raise BadArchive("is damaged, encrypted or cut short") from None


def _members(archive: bytes) -> Iterator[_Member | None]:
    """List the archive's entries. None stands for a folder, which only counts toward the limit."""
    if archive.startswith(b"PK"):
        return _zip_members(zipfile.ZipFile(io.BytesIO(archive)))
    if not archive.startswith(b"\x1f\x8b"):
        raise BadArchive("is neither zip nor tar.gz; the address may lead to a web page")
    tar = gzip.GzipFile(fileobj=io.BytesIO(archive)).read(MOST_BYTES + 1)
    _require_small(len(tar))
    return _tar_members(tarfile.TarFile(fileobj=io.BytesIO(tar)))


def _zip_members(archive: zipfile.ZipFile) -> Iterator[_Member | None]:
    for info in archive.infolist():
        name = _inside(info.filename)
        if info.compress_type not in _BOUNDED_METHODS:
            raise BadArchive("is compressed by a method other than deflate")
        is_file = stat.S_IFMT(info.external_attr >> 16) in (0, stat.S_IFREG)
        opener = partial(archive.open, info) if is_file else None
        yield None if info.filename.endswith("/") else _Member(name, info.file_size, opener)


def _tar_members(archive: tarfile.TarFile) -> Iterator[_Member | None]:
    for info in archive:
        name = _inside(info.name)
        opener = partial(archive.extractfile, info) if info.isreg() else None
        yield None if info.isdir() else _Member(name, abs(info.size), opener)


def _inside(name: str) -> str:
    if _ESCAPING.search(name):
        raise BadArchive(f"holds {name!r}, which leads outside its folder")
    return PurePosixPath(name).as_posix()


def _within_limits(members: Iterator[_Member | None]) -> list[_Member]:
    files = []
    for count, member in enumerate(members, 1):
        if count > MOST_MEMBERS:
            raise BadArchive(f"holds more than {MOST_MEMBERS:,} entries")
        if member:
            files.append(member)
    _require_small(sum(member.size for member in files))
    return files


def _require_small(size: int) -> None:
    if size > MOST_BYTES:
        raise BadArchive(f"unpacks to more than {MOST_BYTES // 2**20} MiB")


def _require_distinct(names: list[str]) -> None:
    """Refuse names that differ only in case, which Windows and macOS ignore."""
    taken = {str(folder) for name in names for folder in PurePosixPath(name.casefold()).parents}
    for name in names:
        if name.casefold() in taken:
            raise BadArchive(f"holds {name!r} twice")
        taken.add(name.casefold())


def _content(name: str, member: _Member) -> bytes:
    if not is_safe_name(name):
        raise BadArchive(f"holds {name!r}, which is not a file name on every system")
    file = member.open() if member.open else None
    if file is None:
        raise BadArchive(f"holds {name!r}, which is a link or a device")
    with file:
        return file.read(member.size + 1)  # the extra byte makes zipfile reach the end, and check the CRC
