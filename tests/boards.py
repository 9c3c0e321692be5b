"""Real boards for tests: one PostgreSQL a test process, a fresh database a board."""

import asyncio
import atexit
import functools
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import asyncpg
import httpx
from litestar.testing import TestClient

from server.app import create_app
from server.db.embedded import embedded_postgres
from server.db.pool import prepare_database
from server.process.worker import http_server
from server.settings import read_settings
from shared_scoring.system.code_hash import load_releases

ROOT = Path(__file__).resolve().parents[1]
SERVER = (sys.executable, "-m", "server")


def run_async(coroutine):
    with ThreadPoolExecutor(1) as thread:  # Playwright keeps a loop running in the main one.
        return thread.submit(asyncio.run, coroutine).result()


def sql(url, query, *arguments):
    async def fetch():
        connection = await asyncpg.connect(url)
        try:
            return await connection.fetch(query, *arguments)
        finally:
            await connection.close()

    return run_async(fetch())


@functools.cache
def _postgres():
    stack = ExitStack()
    atexit.register(stack.close)
    url = stack.enter_context(embedded_postgres(Path(stack.enter_context(tempfile.TemporaryDirectory()))))
    sql(url, "ALTER SYSTEM SET fsync = off")  # Tests that kill PostgreSQL start one of their own.
    sql(url, "SELECT pg_reload_conf()")
    return url


def fresh_database(options=""):
    """The URL of a new, empty database."""
    name = f"test_{uuid.uuid4().hex}"
    sql(_postgres(), f"CREATE DATABASE {name} {options}")
    return _postgres().replace("/postgres?", f"/{name}?")


@functools.cache
def _template():
    url = fresh_database()
    run_async(prepare_database(url))
    return sql(url, "SELECT current_database()")[0][0]


def migrated_database():
    """The URL of a new database with today's tables, copied from a template since migrating is slow."""
    return fresh_database(f"TEMPLATE {_template()} STRATEGY FILE_COPY")


def board_settings(database_url, rate_limits=None, **changes):
    return replace(read_settings(), database_url=database_url, rate_limits=rate_limits, **changes)


@contextmanager
def board_client(database_url=None, releases=None, public_url=None, ingest_key=None):
    """A client of a board that runs in this process."""
    database_url = database_url or migrated_database()
    run_async(prepare_database(database_url))
    releases = load_releases() if releases is None else releases
    settings = board_settings(database_url, releases=releases, public_url=public_url, ingest_key=ingest_key)
    with TestClient(create_app(settings)) as client:
        yield client


@contextmanager
def threaded_board(database_url=None, port=0, **changes):
    """A client of a board that a thread serves on a real port, its `url`. It starts far sooner than a child does."""
    server = http_server(board_settings(database_url or migrated_database(), releases=load_releases(), **changes))
    with socket.socket(proto=socket.IPPROTO_TCP) as listener, ThreadPoolExecutor(1) as thread:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(("127.0.0.1", port))
        serving = thread.submit(server.run, [listener])
        try:
            wait_until(lambda: server.started or serving.done())
            url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            with httpx.Client(base_url=url, timeout=60, verify=False) as client:
                client.url = url
                yield client
        finally:
            server.should_exit = True
            serving.result()


def server_environment(**variables):
    settings = ("DATABASE_URL", "PUBLIC_URL", "INGEST_KEY", "MAX_STREAMS", "WORKERS", "RATE_LIMIT", "TRUSTED_PROXIES")
    inherited = {name: value for name, value in os.environ.items() if name not in settings}
    return inherited | {"LOG_LEVEL": "warning"} | variables


class RunningBoard(NamedTuple):
    url: str
    process: subprocess.Popen


@contextmanager
def running_board(data_dir=None, port=0, **variables):
    """`server serve` as a child on a free port: embedded in `data_dir` if given, else on a fresh database."""
    if data_dir is None and "DATABASE_URL" not in variables:
        variables["DATABASE_URL"] = migrated_database()
    command = [*SERVER, "serve", "--port", str(port), *(["--data-dir", str(data_dir)] if data_dir else [])]
    with running_command(command, cwd=ROOT, env=server_environment(**variables)) as board:
        yield board


@contextmanager
def running_command(command, **options):
    """Any command that starts a board, from when it is healthy to the end of the block."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, start_new_session=True, **options) as process:
        try:
            announced = re.search(r"http://\S+", process.stdout.readline())
            assert announced, "the board did not start"
            wait_until(lambda: is_healthy(announced[0]))
            yield RunningBoard(announced[0], process)
        finally:
            process.terminate()
            try:
                process.wait(30)
            finally:
                process.kill()


def is_healthy(url):
    return httpx.get(f"{url}/healthz", timeout=30, trust_env=False).status_code == 200


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"still waiting after {seconds} s"
        time.sleep(0.05)
