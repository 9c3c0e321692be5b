"""Working through the queue of reviews, and making one at once for a reader who asks."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, closing, suppress

from server.db.pool import Database, open_database
from server.errors import DatabaseUnavailable
from server.metrics import REVIEW_BACKLOG, REVIEW_SECONDS, REVIEWS
from server.process_pool import BackgroundWorker, ProcessPool, WorkerDied
from server.runs import transcripts
from server.runs.reviews import store
from server.runs.reviews.store import ReviewClaim, Settled
from server.runs.reviews.worker import Made, make
from shared_scoring.review import REVIEW_VERSION

MOST_TRIES = 4  # A killed server looks the same as a game that kills its reviewer, so a game gets several.
READER_SECONDS = 30

_POLL_SECONDS = 2.0
_ARRIVAL_SECONDS = 10.0
_RENEW_SECONDS = 1.0
_LOOK_SECONDS = 0.1
_COUNT_SECONDS = 30

logger = logging.getLogger(__name__)

Maker = Callable[[bytes], Awaitable[Made]]


class Reviewer:
    """Makes reviews and stores them. It uses two connections at most: one in the background and one for readers."""

    def __init__(self, database: Database, in_background: Maker, for_readers: Maker) -> None:
        self._database = database
        self._in_background = in_background
        self._for_readers = for_readers
        self._turn = asyncio.Lock()
        self._asked: set[asyncio.Task[bool]] = set()
        self._newest = 0  # the highest run number that the background has taken

    async def review(self, readers_database: Database, run: int) -> Settled | None:
        """Return the stored review, made now if need be, or None if that takes too long. The work then goes on."""
        with suppress(TimeoutError):
            async with asyncio.timeout(READER_SECONDS):
                while (settled := await store.read(readers_database, REVIEW_VERSION, run)) is None:
                    await self._turn.acquire()
                    task = asyncio.create_task(self._take(run))
                    self._asked.add(task)
                    task.add_done_callback(self._asked.discard)
                    task.add_done_callback(lambda _: self._turn.release())
                    if not await asyncio.shield(task):
                        await asyncio.sleep(_LOOK_SECONDS)
                return settled
        return None

    async def review_next(self) -> bool:
        """Make the next review in the queue, and return False if none is due."""
        if held := await store.claim_next(self._database, REVIEW_VERSION):
            self._newest = max(self._newest, held.run)
            await self._work(held, self._in_background, give_way=True)
        return held is not None

    async def work_for_ever(self) -> None:
        """Work through the queue until cancelled, whatever goes wrong.

        It pauses after a run that has newly arrived, since even at the lowest priority reviews slow submissions.
        """
        count_at = 0.0
        while True:
            worked, newest = False, self._newest
            try:
                worked = await self.review_next()
                if time.monotonic() > count_at:
                    backlog = await store.backlog(self._database, REVIEW_VERSION)
                    REVIEW_BACKLOG.set(backlog)
                    count_at = time.monotonic() + (_COUNT_SECONDS if worked else 0)
            except DatabaseUnavailable:
                logger.debug("reviews wait for the database")
            except Exception:
                logger.exception("the queue of reviews was not worked")
            if self._newest > newest:
                await asyncio.sleep(_ARRIVAL_SECONDS)
            elif not worked:
                await asyncio.sleep(_POLL_SECONDS)

    async def stop(self, *others: asyncio.Task[None]) -> None:
        """Cancel the reviews that readers asked for, and `others`."""
        if tasks := [*self._asked, *others]:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks, timeout=1)

    async def _take(self, run: int) -> bool:
        if held := await store.claim(self._database, REVIEW_VERSION, run):
            await self._work(held, self._for_readers, give_way=False)
        return held is not None

    async def _work(self, held: ReviewClaim, maker: Maker, *, give_way: bool) -> None:
        try:
            if held.tries > MOST_TRIES:
                made: Made | None = Made(Settled("crashed"), f"its process died {MOST_TRIES} times")
            else:
                made = await self._make(held, maker, give_way)
        except WorkerDied:
            logger.warning("the process that reviewed run number %d died", held.run)
            REVIEWS.labels("interrupted").inc()
            await store.release(self._database, held, tried=True)
            return
        except (asyncio.CancelledError, DatabaseUnavailable):
            with suppress(DatabaseUnavailable):
                await store.release(self._database, held, tried=False)
            raise
        if made is None:
            await store.release(self._database, held, tried=False)
            return
        if made.fault:
            logger.error("run number %d has no review: %s", held.run, made.fault)
        await store.save(self._database, held, REVIEW_VERSION, made.settled)
        REVIEWS.labels(made.settled.failure or "reviewed").inc()

    async def _make(self, held: ReviewClaim, maker: Maker, give_way: bool) -> Made | None:
        """Make a review while renewing its claim, and return None if the claim was lost.

        On a busy machine the background may get no time, so it gives its game up to a reader.
        """
        if (compressed := await transcripts.compressed(self._database, held.run)) is None:
            return Made(Settled("unreviewable"))
        began, task = time.monotonic(), asyncio.ensure_future(maker(compressed))
        try:
            while not (await asyncio.wait([task], timeout=_RENEW_SECONDS))[0]:
                if not await store.renew(self._database, held, unless_wanted=give_way):
                    return None
            REVIEW_SECONDS.observe(time.monotonic() - began)
            return task.result()
        finally:
            task.cancel()
            await asyncio.wait([task])


@asynccontextmanager
async def open_reviewer(database_url: str, pool: ProcessPool, *, in_background: bool) -> AsyncIterator[Reviewer]:
    """Review for readers in `pool`, and if `in_background` work through the queue in one low-priority process."""
    with closing(BackgroundWorker()) as worker:
        async with open_database(database_url) as database:
            reviewer = Reviewer(
                database, lambda body: worker.run_once(make, body), lambda body: pool.run_once(make, body)
            )
            background = [asyncio.create_task(reviewer.work_for_ever())] if in_background else []
            try:
                yield reviewer
            finally:
                await reviewer.stop(*background)
