"""The transcripts opened last, kept so that stepping through a game decodes it once."""

import asyncio
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from server.judging.pool import Judges
from server.judging.redaction import redact_json
from server.store.transcripts import unpack
from shared_scoring.codec import MAX_BODY_BYTES, parse_transcript
from shared_scoring.transcript import Transcript

# Threads share one interpreter, so more would only hold more transcripts in memory.
_OPENERS = 2
# A pattern holds the interpreter until it has read its text, so larger bodies are redacted in another process.
_THREAD_BYTES = 2 * 2**20

Fetch = Callable[[], Awaitable[bytes]]


class Opened(NamedTuple):
    """A transcript as the public may see it."""

    body: bytes
    transcript: Transcript


class OpenedTranscripts:
    """For one event loop. `most_bytes` bounds the kept bodies; their decoded forms come on top."""

    def __init__(self, most_bytes: int = MAX_BODY_BYTES) -> None:
        self._most_bytes = most_bytes
        self._bytes = 0
        self._kept: OrderedDict[str, Opened] = OrderedDict()
        self._opening: dict[str, asyncio.Task[Opened]] = {}
        self._openers = asyncio.Semaphore(_OPENERS)

    async def get(self, key: str, fetch_packed: Fetch, judges: Judges | None = None) -> Opened:
        """Readers who ask at once share one opening, which goes on if one of them leaves."""
        if key in self._kept:
            self._kept.move_to_end(key)
            return self._kept[key]
        if key not in self._opening:
            self._opening[key] = asyncio.create_task(self._open(key, fetch_packed, judges))
        return await asyncio.shield(self._opening[key])

    async def _open(self, key: str, fetch_packed: Fetch, judges: Judges | None) -> Opened:
        try:
            async with self._openers:
                body = await asyncio.to_thread(unpack, await fetch_packed())
                if judges and len(body) > _THREAD_BYTES:
                    body = await judges.run(redact_json, body)
                else:
                    body = await asyncio.to_thread(redact_json, body)
                opened = Opened(body, await asyncio.to_thread(parse_transcript, body))
        finally:
            del self._opening[key]
        self._kept[key] = opened
        self._bytes += len(opened.body)
        while self._bytes > self._most_bytes:
            self._bytes -= len(self._kept.popitem(last=False)[1].body)
        return opened
