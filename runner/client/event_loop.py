"""The one event loop of a user's `async` function. Its pooled connections and locks work on no other."""

import asyncio
import threading
from collections.abc import Coroutine
from contextlib import suppress
from functools import cache
from typing import Any

_STARTING = threading.Lock()


def awaited(coroutine: Coroutine[Any, Any, object]) -> object:
    """From any thread."""
    with _STARTING:
        loop = _loop()
    return asyncio.run_coroutine_threadsafe(coroutine, loop).result()


@cache
def _loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=_turn, args=(loop,), daemon=True).start()
    return loop


def _turn(loop: asyncio.AbstractEventLoop) -> None:
    while not loop.is_closed():
        with suppress(SystemExit, KeyboardInterrupt):  # a task's, which stops the loop before its caller is told
            loop.run_forever()
