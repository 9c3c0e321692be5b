"""Hosted games on Live. Events are a courtesy: they are sent in batches, and dropped before a move is slowed."""

import asyncio
import logging
from collections import deque
from typing import Any

import msgspec

from server import errors
from server.db.pool import Database
from server.errors import DatabaseUnavailable
from server.live import store as events
from server.live.feed import wait_for
from server.live.ingest import for_viewers
from server.live.store import NewEvent
from server.process_pool import ProcessPool
from shared_scoring.protocol.live_events import LiveEvent, StateEvent

PAUSE_SECONDS = 0.25

_MOST_GAMES = 200  # in one batch
_MOST_OF_A_GAME = 8

logger = logging.getLogger(__name__)


class EventPublisher:
    def __init__(self, database: Database, redactors: ProcessPool) -> None:
        self._redactors = redactors
        self._database = database
        self._waiting: dict[str, deque[LiveEvent]] = {}
        self._news, self._closing = asyncio.Event(), asyncio.Event()

    def tell(self, event: LiveEvent) -> None:
        if event.game_id not in self._waiting and len(self._waiting) >= _MOST_GAMES:
            return
        queue = self._waiting.setdefault(event.game_id, deque(maxlen=_MOST_OF_A_GAME))
        if queue and isinstance(queue[-1], StateEvent) and hasattr(event, "state"):
            queue.pop()  # The next event has that state, or a newer one.
        queue.append(event)
        self._news.set()

    def close(self) -> None:
        """`run` sends what waits, and returns."""
        self._closing.set()
        self._news.set()

    async def run(self) -> None:
        while self._waiting or not self._closing.is_set():
            await self._news.wait()
            self._news.clear()
            batch, self._waiting = self._waiting, {}
            if not batch:
                continue
            try:
                told = [event for queue in batch.values() for event in queue]
                words = await self._redactors.run(_redacted, [_words(event) for event in told])
                await self._store(await asyncio.to_thread(list, map(_shown, told, words)))
            except Exception as error:
                logger.warning("hosted games' live events were dropped: %s", type(error).__name__)
            await wait_for(self._closing, within=PAUSE_SECONDS)

    async def _store(self, shown: list[NewEvent]) -> None:
        while True:
            try:
                return await events.add(self._database, shown)
            except DatabaseUnavailable:
                if await wait_for(self._closing, within=errors.AFTER_LOSS):
                    raise


def _words(event: LiveEvent) -> dict[str, Any]:
    """A state is most of an event, and needs no redaction: it holds only the engine's words."""
    state = getattr(event, "state", None)
    words: dict[str, Any] = msgspec.to_builtins(msgspec.structs.replace(event, state=None) if state else event)
    return words


def _redacted(batch: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """In another process, since a pattern holds the interpreter until it has read its text."""
    return [for_viewers(words) for words in batch]


def _shown(event: LiveEvent, words: dict[str, Any]) -> NewEvent:
    state = getattr(event, "state", None)
    shown = words | ({"state": state} if state else {})
    return NewEvent(event.game_id, msgspec.json.encode(shown).decode())
