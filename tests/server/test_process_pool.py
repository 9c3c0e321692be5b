import asyncio
import os
import signal
import time
from contextlib import closing

import pytest

from server.process_pool import BackgroundWorker, ProcessPool, WorkerDied
from tests.boards import run_async


def in_a_pool(pool, work):
    async def run():
        with closing(pool):
            async with asyncio.timeout(60):
                return await work(pool)

    return run_async(run())


def test_a_killed_process_is_replaced_and_no_waiting_work_is_lost():
    async def work(pool):
        first = await pool.run(os.getpid)
        os.kill(first, signal.SIGKILL)
        large = [pool.run(len, bytes(2**21)) for _ in range(3)]  # more than the pipe holds
        return first, *await asyncio.gather(pool.run(os.getpid), *large, pool.run(os.getpid))

    first, second, *sizes, third = in_a_pool(ProcessPool(1), work)
    assert os.getpid() != first != second == third
    assert sizes == [2**21] * 3


def test_work_that_kills_its_process_is_reported_and_cancelled_work_is_stopped():
    async def work(pool):
        with pytest.raises(WorkerDied):
            await pool.run_once(os._exit, 1)
        before = await pool.run_once(os.getpid)
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(pool.run_once(time.sleep, 600), 0.2)
        return await pool.run_once(int, b"7"), await pool.run_once(os.getpid) != before

    assert in_a_pool(BackgroundWorker(), work) == (7, True)
