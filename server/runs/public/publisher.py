"""Making a game's public form when it is first opened, and reading parts of it."""

import asyncio
from collections.abc import AsyncIterator
from typing import NamedTuple

import msgspec

from server.db.pool import Database, PoolShare
from server.process_pool import ProcessPool
from server.runs import transcripts
from server.runs.public import store
from server.runs.public.layout import EDITION, PIECE_BYTES, ByteSpan, Layout, Outline, lay_out

PROCESSES = 2

_CONNECTIONS = 3  # The rest are left to submissions and moves, however many read.


class Withdrawn(Exception):
    """The game was purged while it was being read."""


class PublicGame(NamedTuple):
    number: int
    layout: Layout


class Publisher:
    """For one event loop. It keeps no game in memory, and a reader holds one piece at a time."""

    def __init__(self, database: Database, processes: ProcessPool) -> None:
        self._database = database
        self._processes = processes
        self.snapshots = PoolShare(database, 1)  # all that readers of snapshots get
        self._making: dict[int, asyncio.Task[bytes]] = {}
        self._makers = asyncio.Semaphore(PROCESSES)
        self._connections = asyncio.Semaphore(_CONNECTIONS)

    async def open(self, number: int) -> PublicGame:
        """Readers who ask at once share the making, which goes on if one of them leaves."""
        async with self._connections:
            contents = await store.contents(self._database, number, EDITION)
        if contents is None:
            if number not in self._making:
                self._making[number] = asyncio.create_task(self._make(number))
            contents = await asyncio.shield(self._making[number])
        return PublicGame(number, msgspec.json.decode(contents, type=Layout))

    async def read(self, number: int, *parts: bytes | ByteSpan) -> AsyncIterator[bytes]:
        """Each part in turn: bytes as they are, and a span from the game's text."""
        held, piece = None, b""
        for part in parts:
            if isinstance(part, bytes):
                yield part
                continue
            start, end = part
            while start < end:
                place, offset = divmod(start, PIECE_BYTES)
                if place != held:
                    held, piece = place, await self._piece(number, place)
                yield piece[offset : offset + end - start]
                start += PIECE_BYTES - offset

    async def outline(self, game: PublicGame) -> Outline:
        text = b"".join([part async for part in self.read(game.number, game.layout.outline)])
        return msgspec.json.decode(text, type=Outline)

    async def _piece(self, number: int, place: int) -> bytes:
        async with self._connections:
            packed = await store.piece(self._database, number, EDITION, place)
        if packed is None:
            raise Withdrawn
        return transcripts.unpack(packed)

    async def _make(self, number: int) -> bytes:
        try:
            async with self._makers:
                if contents := await store.contents(self._database, number, EDITION):
                    return contents
                if (packed := await transcripts.packed(self._database, number)) is None:
                    raise Withdrawn
                contents, pieces = await self._processes.run(lay_out, packed)
                await store.add(self._database, number, EDITION, contents, pieces)
                return contents
        finally:
            del self._making[number]
