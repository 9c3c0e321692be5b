"""A snapshot's memory as a board grows, and what downloads cost others: `python benchmarks/snapshots.py [RUNS]`.

Each figure is given for a tenth of RUNS and for all of them. The games are short, and each has bytes of its own.
"""

import asyncio
import hashlib
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import asyncpg
import httpx
import msgspec
import psutil

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from server.runs.transcripts import compress
from shared_scoring.leaderboard.snapshot import FORMAT_VERSION, LISTS, MANIFEST
from tests.boards import ROOT, SERVER, fresh_database, running_board, server_environment, sql
from tests.copies import cut
from tests.games import honest_body

# Copies of the one stored run: 200 models, each with the 8 ranked seeds and 5 setups.
_MULTIPLY = """
    INSERT INTO runs OVERRIDING SYSTEM VALUE
    SELECT copy.* FROM (SELECT runs AS run FROM runs WHERE number = 1) AS first, generate_series($1::int, $2::int) AS n,
        jsonb_populate_record(run, jsonb_build_object(
            'number', n, 'id', left(md5(n::text), 24), 'run_hash', md5(n::text) || md5(n::text),
            'own_model_id', 'model-' || n % 200, 'seed', 'BENCH0' || 1 + n / 200 % 8, 'setup', n / 1600 % 5,
            'score', round((n % 200 / 4 + random() * 40)::numeric, 1), 'evidence', 'consistent', 'vouched', true
        )) AS copy
"""


def grow(database, body, first, last):
    async def add_transcripts():
        connection = await asyncpg.connect(database)
        rows = ((n, compress(body.replace(b"test-model", b"model-%d" % n))) for n in range(first, last + 1))
        await connection.copy_records_to_table("transcripts", records=rows)
        await connection.close()

    sql(database, _MULTIPLY, first, last)
    asyncio.run(add_transcripts())
    sql(database, "ANALYZE")


def peak(pid, running):
    """The most that the process or any one of its children held, in MB."""
    most, process = 0, psutil.Process(pid)
    while running():
        with suppress(psutil.Error):
            most = max(most, *(one.memory_info().rss for one in (process, *process.children())))
        time.sleep(0.05)
    return most / 1e6


def report_command(database, title, *arguments):
    began, environment = time.perf_counter(), server_environment(DATABASE_URL=database)
    command = [*SERVER, *arguments, "--reason", "a benchmark"]
    with subprocess.Popen(command, cwd=ROOT, env=environment, stdout=subprocess.DEVNULL) as process:
        most = peak(process.pid, lambda: process.poll() is None)
    assert process.returncode == 0
    print(f"  {title}: {most:.0f} MB, {time.perf_counter() - began:.0f} s", flush=True)


def report_download(board, name, runs):
    def download():
        with tempfile.TemporaryFile() as file:
            with httpx.stream("GET", f"{board.url}/api/snapshot?name={name}", trust_env=False, timeout=60) as reply:
                file.writelines(reply.iter_bytes())
            file.seek(0)
            assert hashlib.file_digest(file, "sha256").hexdigest() in reply.headers["etag"]
            assert len(zipfile.ZipFile(file).infolist()) == runs + len((MANIFEST, *LISTS[FORMAT_VERSION]))
            return int(reply.headers["content-length"])

    with httpx.Client(base_url=board.url, trust_env=False, timeout=60) as client, ThreadPoolExecutor(1) as thread:

        def read():
            return client.get("/api/log").raise_for_status().elapsed.total_seconds()

        def still_running():
            during.append(read())
            return not done.done()

        idle, during = statistics.median(read() for _ in range(20)), []
        before = psutil.Process(board.process.pid).memory_info().rss / 1e6
        done = thread.submit(download)
        most = peak(board.process.pid, still_running)
    print(f"  download of {done.result() / 1e6:.0f} MB: the board holds {most:.0f} MB, from {before:.0f} MB")
    print(f"  a read meanwhile takes {statistics.median(during) / idle:.1f} times as long", flush=True)


def main(runs):
    database, body, stored = fresh_database(), msgspec.json.encode(cut(honest_body(), 4)), 1
    with running_board(DATABASE_URL=database, WORKERS="1") as board:
        httpx.post(f"{board.url}/api/runs", content=body, trust_env=False, timeout=60).raise_for_status()
        for size in (runs // 10, runs):
            grow(database, body, stored + 1, size)
            stored = size
            print(f"{size:,} runs")
            report_command(database, "create", "snapshot", "create", f"of-{size}")
            report_download(board, f"of-{size}", len(sql(database, "SELECT FROM runs")))
            report_command(
                database, "purge", "purge", sql(database, "SELECT id FROM runs WHERE number = $1", size)[0][0], "--yes"
            )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
