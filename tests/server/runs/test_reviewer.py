import asyncio
import functools
from types import SimpleNamespace

import httpx
import msgspec
import psutil
import pytest

from server.db.pool import open_database
from server.errors import DatabaseUnavailable
from server.process_pool import WorkerDied
from server.runs.reviews import reviewer
from server.runs.reviews import store as reviews
from server.runs.reviews import worker as making
from server.runs.reviews.reviewer import MOST_TRIES, Reviewer
from server.runs.reviews.store import Settled
from server.runs.reviews.worker import Made
from shared_scoring.review import REVIEW_VERSION, review
from shared_scoring.transcript.codec import decode_transcript
from tests.boards import board_client, fresh_database, migrated_database, run_async, running_board, sql, wait_until
from tests.games import honest_body
from tests.maintaining import act, command, submit

DONE = Made(Settled(body=b"body", summary="[]"))


def expected(body):
    return msgspec.json.decode(msgspec.json.encode(review(decode_transcript(msgspec.json.encode(body)))))


def with_database(url, work):
    async def run():
        async with open_database(url) as database:
            return await work(database)

    return run_async(run())


async def done(compressed):
    return DONE


@functools.cache
def _three_runs():
    url = migrated_database()
    with board_client(url) as client:
        for model in "abc":
            submit(client, honest_body(model=model))
    return url


@pytest.fixture
def queue():
    """A database with three runs, all due."""
    url = _three_runs()
    with_database(url, lambda database: reviews.start_over(database, [1, 2, 3]))
    return url


def test_a_reader_gets_the_review_at_once_and_moderation_reaches_it(client, database, tmp_path):
    body = honest_body()
    for move in body["moves"]:
        move["reasoning"] = "a private thought"
    run = submit(client, body)["runId"]
    reply = client.get(f"/api/review?game={run}")
    assert reply.json() == expected(body) and reply.json()["plays"] and "private" not in reply.text

    command(database, "backup", str(tmp_path / "backup"))
    command(restored := fresh_database(), "restore", str(tmp_path / "backup"))
    assert sql(restored, "SELECT * FROM reviews") == sql(database, "SELECT * FROM reviews")

    command(database, "reverify", "--all", "--jobs", "1")
    assert [tuple(row) for row in sql(database, "SELECT version, body FROM reviews")] == [(0, None)]
    assert client.get("/api/review", params={"game": body["runRecord"]["gameId"]}).content == reply.content

    act(database, "hide", run)
    assert client.get(f"/api/review?game={run}").json()["log"].endswith("#entry-1")
    act(database, "purge", run, "--yes")
    assert not sql(database, "SELECT * FROM reviews")


def test_a_game_without_a_review_is_told_why(client, monkeypatch, caplog):
    differing = honest_body()
    differing["finalState"]["score"]["chips"] += 1
    reply = client.get(f"/api/review?game={submit(client, differing)['runId']}")
    assert reply.status_code == 422 and "does not reproduce" in reply.json()["error"]
    assert [client.get(f"/api/review{query}").status_code for query in ("", "?game=none")] == [400, 404]

    calls = []
    monkeypatch.setattr(making, "review", lambda transcript: calls.append(1) or {}[transcript.model.name])
    run = submit(client, honest_body(model="its-own-words"))["runId"]
    for _ in range(2):
        reply = client.get(f"/api/review?game={run}")
        assert reply.status_code == 422 and "reviewing it failed" in reply.json()["error"]
    assert calls == [1] and "KeyError" in caplog.text and "its-own-words" not in caplog.text


def test_replicas_share_the_work_and_a_new_version_does_it_again(queue, monkeypatch):
    seen = []

    async def make(compressed):
        seen.append(compressed)
        await asyncio.sleep(0.01)
        return DONE

    async def race(database):
        return sum(await asyncio.gather(*(Reviewer(database, make, make).review_next() for _ in range(5))))

    assert with_database(queue, race) == len(seen) == len(set(seen)) == 3
    assert with_database(queue, race) == 0
    monkeypatch.setattr(reviewer, "REVIEW_VERSION", REVIEW_VERSION + 1)
    assert with_database(queue, race) == 3
    monkeypatch.undo()
    assert with_database(queue, race) == 0  # An older replica leaves them alone.


def test_a_killed_replicas_claim_lapses_and_its_late_result_is_dropped(queue):
    async def work(database):
        lost = await reviews.claim(database, REVIEW_VERSION, 1)
        assert await reviews.claim(database, REVIEW_VERSION, 1) is None
        await database.fetch("UPDATE reviews SET due_at = due_at - $1::interval", reviews.LEASE)
        while await Reviewer(database, done, done).review_next():
            pass
        await reviews.save(database, lost, REVIEW_VERSION, Settled("crashed"))
        return await reviews.read(database, REVIEW_VERSION, 1), await reviews.backlog(database, REVIEW_VERSION)

    assert with_database(queue, work) == (Settled(body=b"body"), 0)


def test_a_game_that_kills_its_process_is_given_up(queue):
    deaths = []

    async def die(compressed):
        deaths.append(compressed)
        raise WorkerDied

    settled = with_database(queue, lambda database: Reviewer(database, die, die).review(database, 1))
    assert (settled, len(deaths)) == (Settled("crashed"), MOST_TRIES)


def test_a_starved_background_gives_its_game_to_a_reader(queue, monkeypatch):
    monkeypatch.setattr(reviewer, "_RENEW_SECONDS", 0.01)

    async def work(database):
        began, order = asyncio.Event(), []

        async def starved(compressed):
            began.set()
            try:
                await asyncio.Event().wait()
            finally:
                order.append("stopped")

        async def prompt(compressed):
            order.append("made")
            return DONE

        background = asyncio.create_task(Reviewer(database, starved, done).review_next())
        await began.wait()
        settled = await Reviewer(database, done, prompt).review(database, 3)
        await background
        return settled.body, order

    assert with_database(queue, work) == (b"body", ["stopped", "made"])


def test_the_background_works_through_the_queue_and_outlives_a_fault(queue, monkeypatch):
    monkeypatch.setattr(reviewer, "_POLL_SECONDS", 0.01)
    monkeypatch.setattr(reviewer, "_ARRIVAL_SECONDS", 0.01)
    faults = [DatabaseUnavailable("away")]

    async def make(compressed):
        if faults:
            raise faults.pop()
        return await asyncio.to_thread(making.make, compressed)

    async def work(database):
        worker = Reviewer(database, make, done)
        task = asyncio.create_task(worker.work_for_ever())
        async with asyncio.timeout(30):
            while await reviews.backlog(database, REVIEW_VERSION) > 1:
                await asyncio.sleep(0.01)
        await worker.stop(task)

    with_database(queue, work)
    found = sql(queue, "SELECT body IS NOT NULL, tries, claim FROM reviews ORDER BY run")
    assert [tuple(row) for row in found] == [(True, 0, None), (True, 0, None), (False, 0, None)]


def test_a_board_starts_unasked_at_the_lowest_priority_and_a_reader_need_not_wait_for_that(queue):
    with running_board(DATABASE_URL=queue) as board:

        def idle_children():
            return [child for child in psutil.Process(board.process.pid).children(True) if child.nice() == 19]

        wait_until(idle_children)
        (child,) = idle_children()
        with httpx.Client(base_url=board.url, timeout=60) as client:
            for (run,) in sql(queue, "SELECT id FROM runs"):
                assert client.get(f"/api/review?game={run}").json()["plays"]
            wait_until(lambda: 'reviews_total{result="reviewed"} 3.0' in client.get("/metrics").text)
    assert len(sql(queue, "SELECT FROM reviews WHERE body IS NOT NULL")) == 3
    wait_until(lambda: not child.is_running() or child.status() == psutil.STATUS_ZOMBIE)


def test_the_background_pauses_while_runs_arrive_and_not_in_a_backlog(monkeypatch):
    due, steps = [5, 6, 4, 3, 7, 2], []

    async def claim_next(*_):
        if not due:
            raise asyncio.CancelledError
        return reviews.ReviewClaim(due.pop(0), None, 1)

    async def note(step):
        steps.append(step)

    worker = Reviewer(None, done, done)
    worker._work = lambda held, *_, **__: note(held.run)
    monkeypatch.setattr(reviews, "claim_next", claim_next)
    monkeypatch.setattr(reviews, "backlog", lambda *_: asyncio.to_thread(int))
    monkeypatch.setattr(reviewer, "asyncio", SimpleNamespace(sleep=lambda _: note("pause")))
    with pytest.raises(asyncio.CancelledError):
        run_async(worker.work_for_ever())
    assert steps == [5, "pause", 6, "pause", 4, 3, 7, "pause", 2]
