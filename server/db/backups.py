"""The backup file: a zip of a manifest and each table's rows. pg_dump's output would not load into older servers."""

import zlib
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import asyncpg
import msgspec

from server.db import backup_tables
from server.db.backup_tables import Connection, Contents
from server.db.migrations import migrations
from server.db.pool import connect
from server.errors import StartupError
from shared_scoring.system.atomic_write import atomic_file
from shared_scoring.version import VERSION

_FORMAT = 1
_MANIFEST = "anteproof-backup.json"
_DAMAGE = (BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError, OSError, msgspec.DecodeError)


class _Heading(msgspec.Struct):
    """What every format, later ones too, begins with."""

    format: int
    release: str


class _Manifest(_Heading):
    contents: Contents


class Backup(NamedTuple):
    """An open backup file that has been checked."""

    archive: ZipFile
    contents: Contents


async def back_up(url: str, path: Path) -> Contents:
    """Write the whole board to `path`, which is replaced only by a complete backup."""
    try:
        if path.exists() and not path.is_file():
            raise StartupError(f"cannot write {path}: it is not an ordinary file")
        async with _connected(url) as connection:
            with atomic_file(path, private=True) as file, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
                contents = await backup_tables.read(
                    connection, lambda table: archive.open(_entry(table), "w", force_zip64=True)
                )
                archive.writestr(_MANIFEST, msgspec.json.encode(_Manifest(_FORMAT, VERSION, contents)))
    except OSError as error:
        raise StartupError(f"cannot write {path}: {error.strerror}") from None
    return contents


@contextmanager
def open_backup(path: Path) -> Iterator[Backup]:
    """Open a backup and check the whole file, so that a bad one is named before any database is touched."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise StartupError(f"cannot read {path}: {error.strerror}") from None
    with file:
        try:
            archive = ZipFile(file)
        except _DAMAGE:
            file.seek(0)
            cause = "is truncated, or damaged at its end" if file.read(2) == b"PK" else "is not a board's backup"
            raise StartupError(f"{path} {cause}") from None
        with archive:
            yield Backup(archive, _checked(archive, path))


async def restore(url: str, backup: Backup) -> None:
    """Load a backup into a board that has no runs, all or nothing."""
    async with _connected(url) as connection:
        await backup_tables.write(connection, backup.contents, lambda table: backup.archive.open(_entry(table)))


def _checked(archive: ZipFile, path: Path) -> Contents:
    if _MANIFEST not in archive.namelist():
        raise StartupError(f"{path} is damaged, or is not a board's backup: it has no {_MANIFEST}")
    entry = _MANIFEST
    try:
        manifest = archive.read(entry)
        heading = msgspec.json.decode(manifest, type=_Heading)
        contents = msgspec.json.decode(manifest, type=_Manifest).contents if heading.format <= _FORMAT else None
        if contents is None or contents.migration > max(migrations()):
            raise StartupError(f"a newer release ({heading.release}) wrote {path}: upgrade the server")
        for entry in map(_entry, contents.tables):
            with archive.open(entry) as rows:
                while rows.read(2**20):  # The checksum is compared at the end.
                    pass
    except _DAMAGE:
        raise StartupError(f"{path} is damaged: {entry!r} in it cannot be read") from None
    return contents


def _entry(table: str) -> str:
    return f"tables/{table}"


@asynccontextmanager
async def _connected(url: str) -> AsyncIterator[Connection]:
    connection = await connect(url)
    try:
        yield connection
    except (asyncpg.PostgresError, asyncpg.InterfaceError, asyncpg.InternalClientError, ConnectionError) as error:
        raise StartupError(f"the database could not finish: {str(error).partition(chr(10))[0]}") from None
    finally:
        connection.terminate()
