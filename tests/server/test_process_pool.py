import asyncio
import os
import signal
from contextlib import closing

from server.process_pool import ProcessPool
from tests.boards import run_async


def test_a_killed_judge_is_replaced():
    async def pids():
        with closing(ProcessPool(1)) as judges:
            first = await judges.run(os.getpid)
            os.kill(first, signal.SIGKILL)
            return first, *await asyncio.gather(judges.run(os.getpid), judges.run(os.getpid))

    first, second, third = run_async(pids())
    assert os.getpid() != first != second == third
