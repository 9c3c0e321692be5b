"""What a command has spent, over all of its jobs and players."""

import threading

from runner.terminal.verdict_lines import dollars


class Budget:
    def __init__(self, limit: float | None, whole: "Budget | None" = None) -> None:
        self._limit, self._whole, self._lock = limit, whole, threading.Lock()
        self.spent = 0.0
        self.partial = False  # some answer's cost is unknown

    def share(self) -> "Budget":
        """One player's. All draw on the same limit, but an unknown cost stops only the player that had it."""
        return Budget(self._limit, self)

    @property
    def whole(self) -> "Budget":
        return self._whole or self

    def add(self, cost: float | None) -> None:
        with self._lock:
            self.spent += cost or 0
            self.partial |= cost is None
        if self._whole:
            self._whole.add(cost)

    def reason_to_stop(self) -> str | None:
        """Asked before each request, so the limit can be passed by the requests already under way."""
        if self._limit is None:
            return None
        if self.whole.spent >= self._limit:
            return f"--max-cost ${self._limit:g} is spent"
        if self.partial:
            return "--max-cost cannot be kept, as an answer came with no cost; set the model's prices"
        return None

    def __str__(self) -> str:
        return dollars(self.spent, partial=self.partial)
