"""Boards as processes: workers and replicas that share a database, and are killed under load."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress

import httpx
import psutil
import pytest

from server.db import pool as store
from server.db.embedded import cluster_name, processes_of
from tests.boards import is_healthy, run_async, running_board, sql, wait_until
from tests.games import honest_body

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="kills and freezes process trees")

EVENT = {"type": "result", "gameId": "shared-game", "model": "m", "seed": "S", "ts": 1, "outcome": "lost"}
EVENT |= {"won": False, "finalAnte": 1, "finalRound": 1, "dollars": 4}


@pytest.fixture
def http():
    with httpx.Client(trust_env=False, timeout=30, limits=httpx.Limits(max_keepalive_connections=0)) as client:
        yield client


def living(processes):
    found = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found


def to_each(processes, action):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            action(process)


def workers_of(board):
    children = living(psutil.Process(board.process.pid).children())
    return [child for child in children if "--multiprocessing-fork" in child.cmdline()]


def metric(http, board, name):
    lines = http.get(f"{board.url}/metrics").text.splitlines()
    return sum(float(line.split()[-1]) for line in lines if line.startswith(name))


class Load:
    """Three clients that submit different games, at most 3,000 in all."""

    def __init__(self, http):
        self.acknowledged, self.statuses = [], set()
        self._http, self._variants = http, iter(range(3_000))

    @contextmanager
    def on(self, board):
        running = True

        def submit():
            while running and (variant := next(self._variants, None)) is not None:
                with suppress(httpx.TransportError):
                    reply = self._http.post(f"{board.url}/api/runs", json=honest_body(variant=variant))
                    self.statuses.add(reply.status_code)
                    if reply.status_code == 200:
                        self.acknowledged.append(reply.json()["runId"])

        with ThreadPoolExecutor(3) as clients:
            submitting = [clients.submit(submit) for _ in range(3)]
            try:
                yield
            finally:
                running = False
        for client in submitting:
            client.result()

    def goes_on(self):
        enough = len(self.acknowledged) + 10
        wait_until(lambda: len(self.acknowledged) >= enough, 60)


def test_no_acknowledged_run_is_lost_when_postgresql_a_worker_or_the_server_is_killed(tmp_path, http):
    load = Load(http)
    with running_board(tmp_path, WORKERS="2", RATE_LIMIT="off") as board:
        # Left to itself, this database would now report commits seconds before it writes them.
        url = (tmp_path / "postgres.url").read_text().strip()
        for statement in ("synchronous_commit = off", "wal_writer_delay = '10s'"):
            sql(url, f"ALTER SYSTEM SET {statement}")
        sql(url, "SELECT pg_reload_conf()")
        with load.on(board):
            load.goes_on()
            to_each(processes_of(cluster_name(tmp_path)), psutil.Process.kill)
            wait_until(lambda: 503 in load.statuses)
            load.goes_on()

            victim = workers_of(board)[0]
            victim.kill()
            wait_until(lambda: len(set(workers_of(board)) - {victim}) == 2)
            load.goes_on()
            # A run is counted just after its reply, so the killed worker may have missed one for each client.
            so_far = len(load.acknowledged)
            wait_until(lambda: metric(http, board, 'anteproof_submissions_total{result="stored"}') >= so_far - 3)

            family = psutil.Process(board.process.pid).children(recursive=True)
            board.process.kill()
        wait_until(lambda: not living(family))

    assert load.statuses == {200, 503}
    with running_board(tmp_path) as board:
        url = (tmp_path / "postgres.url").read_text().strip()
        stored = dict(sql(url, "SELECT id, body IS NOT NULL FROM runs LEFT JOIN transcripts ON run = number"))
        assert set(load.acknowledged) <= set(stored)
        assert all(stored.values())
        assert http.get(f"{board.url}/api/game", params={"game": load.acknowledged[-1]}).status_code == 200


def test_two_replicas_start_at_once_share_runs_limits_and_events_and_drain(database, http, capfd):
    settings = {"DATABASE_URL": database, "RATE_LIMIT": "5", "INGEST_KEY": "live", "LOG_LEVEL": "info"}
    with ExitStack() as stack, ThreadPoolExecutor(2) as both:
        boards = first, second = list(
            both.map(lambda n: stack.enter_context(running_board(WORKERS=n, **settings)), "12")
        )

        def submit(board, variant=0):
            key = {"Authorization": "Bearer " + "k" * 43}
            return http.post(f"{board.url}/api/runs", json=honest_body(variant=variant), headers=key)

        assert sorted(reply.json()["deduped"] for reply in both.map(submit, boards)) == [False, True]
        replies = [submit(boards[variant % 2], variant) for variant in range(1, 6)]
        assert [reply.status_code for reply in replies] == [200, 200, 200, 429, 429]
        assert int(replies[-1].headers["Retry-After"]) > 0
        assert http.get(f"{first.url}/api").json() == http.get(f"{second.url}/api").json()

        streams = [stack.enter_context(http.stream("GET", f"{second.url}/events")).iter_lines() for _ in range(4)]
        http.post(f"{first.url}/ingest", json=EVENT, headers={"X-Ingest-Key": "live"}).raise_for_status()
        for lines in streams:
            assert "shared-game" in next(line for line in lines if line.startswith(("data:", ": heartbeat")))
        assert [metric(http, second, "anteproof_open_streams") for _ in range(4)] == [4] * 4

        family = psutil.Process(second.process.pid).children(recursive=True)
        second.process.terminate()
        assert [list(lines) for lines in streams] == [[""]] * 4  # Each is ended, not cut off.
        assert second.process.wait(30) == 0
        wait_until(lambda: not living(family))
        assert is_healthy(first.url)
    log = [json.loads(line) for line in capfd.readouterr().err.splitlines()]
    assert {line["level"] for line in log} == {"info"}
    assert sum(line.get("result") == "limited" for line in log) == 2


def test_a_frozen_database_is_a_503_but_a_long_query_is_not(database, client, monkeypatch):
    monkeypatch.setattr(store, "SLOW_SECONDS", 0.05)

    async def long_query():
        async with store.open_database(database) as opened:
            return await opened.fetch("SELECT 7 FROM pg_sleep(0.3)")

    assert run_async(long_query())[0][0] == 7
    assert client.get("/healthz").status_code == 200
    pids = [row[0] for row in sql(database, "SELECT pid FROM pg_stat_activity WHERE backend_type = 'checkpointer'")]
    postmaster = psutil.Process(pids[0]).parent()
    try:
        postmaster.suspend()
        to_each(postmaster.children(), psutil.Process.suspend)
        monkeypatch.setattr(store, "PROBE_SECONDS", 0.1)
        replies = [client.get("/healthz"), client.post("/api/runs", json=honest_body()), client.get("/api")]
    finally:
        monkeypatch.undo()
        to_each([*postmaster.children(), postmaster], psutil.Process.resume)
    assert [(reply.status_code, reply.headers["Retry-After"]) for reply in replies] == [(503, "1")] * 3
    assert client.post("/api/runs", json=honest_body()).status_code == 200
