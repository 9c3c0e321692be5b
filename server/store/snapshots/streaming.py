"""A snapshot's zip, a piece at a time. No connection is held between pieces, and nothing grows with the runs."""

from collections.abc import AsyncIterator

from server.store.database import Database
from server.store.snapshots.catalogue import Snapshot
from server.support.zip_records import ZipMember, directory_end, directory_entry, member_header
from shared_scoring.leaderboard.snapshot import MANIFEST, RUNS, TABLES

PLACES = {MANIFEST: -3, TABLES: -2, RUNS: -1}  # A transcript's place is that of its line in `RUNS`, from 0.
PIECE_BYTES = 2**18
_PAGE = 250

# No row at all means that the zip is no longer the one that was asked for.
_MEMBERS = """
    SELECT page.* FROM snapshots LEFT JOIN LATERAL (
        SELECT place, file, path, crc, octet_length(body), size
        FROM snapshot_members, LATERAL (SELECT * FROM snapshot_files WHERE sha256 = file OFFSET 0) AS stored
        WHERE snapshot = $1 AND place >= $3 AND place < $4
    ) AS page ON true
    WHERE number = $1 AND sha256 = $2 ORDER BY place
"""
_SLICES = """
    SELECT (SELECT substring(body FROM start + 1 FOR $3) FROM snapshot_files WHERE sha256 = file)
    FROM unnest($1::text[], $2::integer[]) WITH ORDINALITY AS slice (file, start, place) ORDER BY place
"""


class SnapshotChanged(Exception):
    """A purge reached the snapshot while it was being read."""


async def zip_of(database: Database, snapshot: Snapshot) -> AsyncIterator[bytes]:
    """The members are gone through twice, so that the directory at the zip's end need not be kept."""
    at = snapshot.manifest.created_at
    async for page in _pages(database, snapshot):
        slices: list[tuple[bytes, str, int]] = []
        held = 0
        for file, member in page:
            for start in range(0, member.packed_size, PIECE_BYTES):
                size = min(PIECE_BYTES, member.packed_size - start)
                if held + size > PIECE_BYTES:
                    yield await _piece(database, slices)
                    slices, held = [], 0
                slices.append((b"" if start else member_header(member, at), file, start))
                held += size
        yield await _piece(database, slices)

    members = offset = directory_size = 0
    async for page in _pages(database, snapshot):
        entries = bytearray()
        for _, member in page:
            entries += directory_entry(member, at, offset)
            offset += len(member_header(member, at)) + member.packed_size
        members += len(page)
        directory_size += len(entries)
        yield bytes(entries)
    yield directory_end(members, offset, directory_size)


async def _pages(database: Database, snapshot: Snapshot) -> AsyncIterator[list[tuple[str, ZipMember]]]:
    for start in range(min(PLACES.values()), snapshot.manifest.runs, _PAGE):
        if not (rows := await database.fetch(_MEMBERS, snapshot.number, snapshot.sha256, start, start + _PAGE)):
            raise SnapshotChanged
        if page := [(file, ZipMember(*member)) for _, file, *member in rows if file]:
            yield page


async def _piece(database: Database, slices: list[tuple[bytes, str, int]]) -> bytes:
    headers, files, starts = zip(*slices, strict=True)
    bodies = [row[0] for row in await database.fetch(_SLICES, files, starts, PIECE_BYTES)]
    if None in bodies:
        raise SnapshotChanged
    return b"".join(header + body for header, body in zip(headers, bodies, strict=True))
