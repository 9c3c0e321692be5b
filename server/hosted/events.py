"""Showing hosted games on Live. Events are sent in batches, and are dropped before a move is slowed."""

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
_MOST_WEIGHT = 8 * 2**20  # of what players wrote, in one batch

logger = logging.getLogger(__name__)


class EventPublisher:
    """Queues each game's latest events, and redacts and stores them in the background."""

    def __init__(self, database: Database, redactors: ProcessPool) -> None:
        self._redactors = redactors
        self._database = database
        self._waiting: dict[str, deque[LiveEvent]] = {}
        self._weight = 0
        self._has_events, self._closing = asyncio.Event(), asyncio.Event()

    def publish(self, event: LiveEvent, weight: int = 0) -> None:
        """Queue an event at once. A full queue drops it, or the game's oldest. `weight` is that of its texts."""
        if self._weight + weight > _MOST_WEIGHT:
            return
        if event.game_id not in self._waiting and len(self._waiting) >= _MOST_GAMES:
            return
        queue = self._waiting.setdefault(event.game_id, deque(maxlen=_MOST_OF_A_GAME))
        if queue and isinstance(queue[-1], StateEvent) and hasattr(event, "state"):
            queue.pop()  # The next event has that state, or a newer one.
        queue.append(event)
        self._weight += weight
        self._has_events.set()

    def close(self) -> None:
        """Make `run` send what is queued, and return."""
        self._closing.set()
        self._has_events.set()

    async def run(self) -> None:
        """Send batches until closed."""
        while self._waiting or not self._closing.is_set():
            await self._has_events.wait()
            self._has_events.clear()
            batch, self._waiting, self._weight = self._waiting, {}, 0
            if not batch:
                continue
            try:
                queued = [event for queue in batch.values() for event in queue]
                fields = await self._redactors.run(_redacted, [_without_state(event) for event in queued])
                await self._store(await asyncio.to_thread(list, map(_with_state, queued, fields)))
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


def _without_state(event: LiveEvent) -> dict[str, Any]:
    """Return an event as plain values. Its state is most of it, and is left out, since no player wrote that."""
    state = getattr(event, "state", None)
    fields: dict[str, Any] = msgspec.to_builtins(msgspec.structs.replace(event, state=None) if state else event)
    return fields


def _redacted(batch: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Redact a batch, in another process: a pattern holds the interpreter until it has read its text."""
    return [for_viewers(fields) for fields in batch]


def _with_state(event: LiveEvent, fields: dict[str, Any]) -> NewEvent:
    state = getattr(event, "state", None)
    shown = fields | ({"state": state} if state else {})
    return NewEvent(event.game_id, msgspec.json.encode(shown).decode())
