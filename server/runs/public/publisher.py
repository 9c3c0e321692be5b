"""Making a game's public form when it is first opened, storing it in PostgreSQL, and streaming parts of it."""

import asyncio
from collections.abc import AsyncIterator
from typing import NamedTuple

import msgspec

from server.db.pool import Database, PoolShare
from server.process_pool import ProcessPool
from server.runs import transcripts
from server.runs.public.form import EDITION, Contents, Outline, StoredText, chunks_of, make_form

PROCESSES = 2

_CONNECTIONS = 3  # The rest are left to submissions and moves, however many read.

_CONTENTS = "SELECT contents FROM published WHERE run = $1 AND edition = $2"
_ROW = "SELECT body FROM published_pieces WHERE run = $1 AND edition = $2 AND place = $3"
# Adds nothing if the run is gone, or another server was quicker.
_ADD = """
    WITH outdated AS (DELETE FROM published WHERE run = $1 AND edition <> $2),
    added AS (
        INSERT INTO published SELECT run, $2, $3 FROM transcripts WHERE run = $1 FOR KEY SHARE
        ON CONFLICT DO NOTHING RETURNING run
    )
    INSERT INTO published_pieces
    SELECT run, $2, place - 1, body FROM added, unnest($4::bytea[]) WITH ORDINALITY AS piece (body, place)
"""


class Withdrawn(Exception):
    """The game was purged while it was being read."""


class PublicGame(NamedTuple):
    """An opened public form: its run's number, and where its texts are."""

    number: int
    contents: Contents


class Publisher:
    """Serves public forms on one event loop. It keeps no game in memory, and a reader holds one row at a time."""

    def __init__(self, database: Database, processes: ProcessPool) -> None:
        self._database = database
        self._processes = processes
        self.snapshots = PoolShare(database, 1)  # all that readers of snapshots get
        self._in_progress: dict[int, asyncio.Task[bytes]] = {}
        self._workers = asyncio.Semaphore(PROCESSES)
        self._connections = asyncio.Semaphore(_CONNECTIONS)

    async def open(self, number: int) -> PublicGame:
        """Open a run's public form, making it if there is none.

        Readers who ask at once share the work, which goes on if one of them leaves.
        """
        async with self._connections:
            contents = await self._contents(number)
        if contents is None:
            if number not in self._in_progress:
                self._in_progress[number] = asyncio.create_task(self._make(number))
            contents = await asyncio.shield(self._in_progress[number])
        return PublicGame(number, msgspec.json.decode(contents, type=Contents))

    async def read(self, number: int, *parts: bytes | StoredText) -> AsyncIterator[bytes]:
        """Stream the parts in turn. A row is fetched only once the reader has taken all that comes before it."""
        held_row, chunks, ready = None, list[bytes](), list[bytes]()
        for part in parts:
            if isinstance(part, bytes):
                ready.append(part)
                continue
            for row, index in part.chunks:
                if row != held_row:
                    if ready:
                        yield b"".join(ready)
                    held_row, chunks, ready = row, await self._row(number, row), []
                ready.append(chunks[index])
        yield b"".join(ready)

    async def outline(self, game: PublicGame) -> Outline:
        """Read what the game's page needs."""
        text = b"".join([part async for part in self.read(game.number, game.contents.outline)])
        return msgspec.json.decode(text, type=Outline)

    async def _contents(self, number: int) -> bytes | None:
        found = await self._database.fetch(_CONTENTS, number, EDITION)
        return bytes(found[0][0]) if found else None

    async def _row(self, number: int, row: int) -> list[bytes]:
        async with self._connections:
            found = await self._database.fetch(_ROW, number, EDITION, row)
        if not found:
            raise Withdrawn
        return chunks_of(found[0][0])

    async def _make(self, number: int) -> bytes:
        try:
            async with self._workers:
                if contents := await self._contents(number):
                    return contents
                if (compressed := await transcripts.compressed(self._database, number)) is None:
                    raise Withdrawn
                contents, rows = await self._processes.run(make_form, compressed)
                await self._database.fetch(_ADD, number, EDITION, contents, rows)
                return contents
        finally:
            del self._in_progress[number]
