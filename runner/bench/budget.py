"""What a command has spent, over all of its jobs."""

import threading

from runner.terminal.verdict_lines import dollars


class Budget:
    def __init__(self, limit: float | None) -> None:
        self._limit, self._lock = limit, threading.Lock()
        self.spent = 0.0
        self.partial = False  # some answer's cost is unknown

    def add(self, cost: float | None) -> None:
        with self._lock:
            self.spent += cost or 0
            self.partial |= cost is None

    def reason_to_stop(self) -> str | None:
        """Asked before each request, so the limit can be passed by the requests already under way."""
        if self._limit is None:
            return None
        if self.spent >= self._limit:
            return f"--max-cost ${self._limit:g} is spent"
        if self.partial:
            return "--max-cost cannot be kept, as an answer came with no cost; set the model's prices"
        return None

    def __str__(self) -> str:
        return dollars(self.spent, partial=self.partial)
