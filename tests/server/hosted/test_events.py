import asyncio
from contextlib import closing

from server.errors import DatabaseUnavailable
from server.hosted.events import EventPublisher
from server.process_pool import ProcessPool
from shared_scoring.protocol.live_events import ResultEvent


def test_events_outlast_a_lost_database_and_are_sent_before_the_board_stops(monkeypatch):
    faults, stored = [DatabaseUnavailable("away")], []

    async def add(_, events):
        if faults:
            raise faults.pop()
        stored.extend(event.game_id for event in events)

    async def play(publisher):
        running = asyncio.create_task(publisher.run())
        publisher.publish(ResultEvent("first", "model", "", 1, "lost", False, 1, 1, 4))
        while not stored:
            await asyncio.sleep(0.01)
        publisher.publish(ResultEvent("last", "model", "", 1, "lost", False, 1, 1, 4))
        publisher.close()
        await running

    monkeypatch.setattr("server.live.store.add", add)
    monkeypatch.setattr("server.errors.AFTER_LOSS", 0)
    with closing(ProcessPool(0)) as redactors:
        asyncio.run(asyncio.wait_for(play(EventPublisher(None, redactors)), 10))
    assert stored == ["first", "last"]
