"""A cache for what is looked up for every card of every state, where `lru_cache` is several times slower."""

from collections.abc import Callable
from typing import TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")

_MOST = 8192


class Memo(dict[Key, Value]):
    """`memo[key]` is `work(key)`. It holds only the keys that `keeps` allows, and starts afresh when it is full."""

    __slots__ = ("_keeps", "_work")

    def __init__(self, work: Callable[[Key], Value], keeps: Callable[[Key], bool] = lambda key: True) -> None:
        self._work, self._keeps = work, keeps

    def __missing__(self, key: Key) -> Value:
        value = self._work(key)
        if self._keeps(key):
            if len(self) >= _MOST:
                self.clear()
            self[key] = value
        return value
