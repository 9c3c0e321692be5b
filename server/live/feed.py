"""One process's copy of the latest events. Viewers share it and keep only their place, so none can hold up another."""

import asyncio
import logging
import time
from bisect import bisect_right
from collections import Counter, deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from operator import attrgetter
from typing import NamedTuple

from server import errors
from server.db.pool import Database
from server.live import store

HEARTBEAT_SECONDS = 15.0
HEARTBEAT = b": heartbeat\n\n"
OPENING = b"retry: 2000\n\n"
RECENT = 200

_RECENT_OF_A_GAME = 3  # its last decision, the state after it, and its result
_MAX_BYTES = 32 * 2**20
_PAGE = 100
_CHECK_SECONDS = 10

logger = logging.getLogger(__name__)


class _Message(NamedTuple):
    id: int
    received_at: float
    game: str  # its id's digest
    wire: bytes


class Feed:
    """The latest live events, and the streams that viewers read them through."""

    def __init__(self, database: Database) -> None:
        self.open_streams = 0
        self.closed = asyncio.Event()
        self._database = database
        self._messages: deque[_Message] = deque()
        self._bytes = 0
        self._newest = 0
        self._news = asyncio.Event()

    def close(self) -> None:
        """End every stream."""
        self.closed.set()
        self._news.set()

    def purge(self, game_id: str) -> None:
        """Forget a game's events."""
        self._drop(store.digest(game_id))

    def _drop(self, game: str) -> None:
        self._messages = deque(message for message in self._messages if message.game != game)
        self._bytes = sum(len(message.wire) for message in self._messages)

    async def catch_up(self) -> None:
        """Fetch the events that are new. Calls may overlap: each reads on from an id that is already here."""
        while True:
            page = await store.after(self._database, self._newest, _PAGE)
            for event in page:
                self._add(event)
            self._forget()
            if len(page) < _PAGE:
                return

    async def stream(self, last_id: int | None) -> AsyncIterator[bytes]:
        """Stream what came after `last_id`, or else the recent events; then each new one. Call `catch_up` first."""
        place, passed_over = (0, self._stale()) if last_id is None or last_id > self._newest else (last_id, set())
        yield OPENING
        while not self.closed.is_set():
            index = bisect_right(self._messages, place, key=attrgetter("id"))
            if index < len(self._messages):
                message = self._messages[index]
                place = message.id
                if place not in passed_over:
                    yield message.wire
                    await asyncio.sleep(0)  # A quick reader's backlog would otherwise keep the loop to itself.
            elif not await wait_for(self._news, within=HEARTBEAT_SECONDS):
                yield HEARTBEAT

    def _stale(self) -> set[int]:
        """List the events that a new viewer skips. It gets the latest, and enough of each slower game to show it."""
        seen: Counter[str] = Counter()
        stale = set()
        for later, message in enumerate(reversed(self._messages)):
            seen[message.game] += 1
            if later >= RECENT and seen[message.game] > _RECENT_OF_A_GAME:
                stale.add(message.id)
        return stale

    def _add(self, event: store.StoredEvent) -> None:
        if event.id <= self._newest:
            return
        if event.body in store.REMOVALS:
            self._drop(game := event.game_id)
            wire = f"id: {event.id}\nremoved: {game}\n\n".encode()  # With no data, it is no event to `EventSource`.
        else:
            game = store.digest(event.game_id)
            wire = f"id: {event.id}\ngame: {game}\nat: {event.received_at * 1000:.0f}\ndata: {event.body}\n\n".encode()
        self._messages.append(_Message(event.id, event.received_at, game, wire))
        self._bytes += len(wire)
        self._newest = event.id
        self._news.set()
        self._news = asyncio.Event()

    def _forget(self) -> None:
        kept, oldest = self._messages, time.time() - store.MAX_AGE.total_seconds()
        while kept and (len(kept) > store.MAX_ROWS or self._bytes > _MAX_BYTES or kept[0].received_at < oldest):
            self._bytes -= len(kept.popleft().wire)


async def wait_for(event: asyncio.Event, *, within: float) -> bool:
    """Wait for an event for at most `within` seconds, and say whether it is set."""
    with suppress(TimeoutError):
        async with asyncio.timeout(within):
            await event.wait()
    return event.is_set()


@asynccontextmanager
async def open_feed(database: Database, url: str) -> AsyncIterator[Feed]:
    """Open a feed that follows the database until the block ends."""
    feed = Feed(database)
    following = asyncio.create_task(_follow(feed, database, url))
    try:
        yield feed
    finally:
        feed.close()
        following.cancel()
        await asyncio.wait([following], timeout=errors.AFTER_LOSS)


async def _follow(feed: Feed, database: Database, url: str) -> None:
    """Keep a feed current.

    A notification only says when to read, so one that is lost while the database is away costs no event.
    """
    woken, failing = asyncio.Event(), False
    while not feed.closed.is_set():
        try:
            async with store.listening(url, woken.set) as check:
                while not feed.closed.is_set():
                    woken.clear()
                    await check()
                    async with asyncio.timeout(_CHECK_SECONDS):
                        await feed.catch_up()
                    failing = False
                    if not await wait_for(woken, within=_CHECK_SECONDS):
                        await store.prune(database)
        except Exception as error:
            if not failing:
                logger.warning("live events are waiting for the database: %s", type(error).__name__)
            failing = True
            await asyncio.sleep(errors.AFTER_LOSS)
