"""What a command has spent, over all of its jobs and players."""

import threading
from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean

from runner.bench.plan import Fixture
from runner.session.folder import Slot
from runner.session.recorded_game import Played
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


# MERGED
# What a bench will have cost once all of its games are played.


class CostProjection:
    """Each player's games are taken to cost the mean of those that it has finished in this command."""

    def __init__(self, fixtures: Iterable[Fixture], budget: Budget) -> None:
        self._budget = budget
        self._entrants = {slot: bench.entrant for bench, slot in fixtures}
        self._waiting = set(self._entrants)
        self._paid: dict[Slot, float] = {}  # for a game that is not finished, by this command or an earlier one
        self._costs: defaultdict[str, list[float]] = defaultdict(list)  # of each player's games, where it is known

    def pay(self, slot: Slot, cost: float, *, first: bool = False) -> None:
        self._paid[slot] = cost + (0 if first else self._paid[slot])

    def end(self, played: Played) -> None:
        if played.ending.finished:
            self._waiting = self._waiting - {played.slot}  # a new set, as other threads may be reading it
            if played.transcript and not (record := played.transcript.run_record).cost_partial:
                self._costs[played.slot.player].append(record.cost_usd)

    def text(self) -> str | None:
        """None until a game has finished, after the last, and where only baselines play."""
        waiting = self._waiting
        if len(waiting) in (0, len(self._entrants)) or all(each.is_baseline for each in self._entrants.values()):
            return None
        means = {player: fmean(costs) for player, costs in list(self._costs.items()) if costs}
        total, unknown = self._budget.spent, set()
        for slot in waiting:
            if slot.player in means:
                total += max(0, means[slot.player] - self._paid.get(slot, 0))
            elif not self._entrants[slot].is_baseline:
                unknown.add(self._entrants[slot].name)
        if not (unknown or self._budget.partial):
            return f"projected total about {dollars(total)}"
        without = ", ".join(sorted(unknown)) or "some answers"
        figure = f"about {dollars(total)}, plus the unknown cost of" if total else "unknown: no game's cost for"
        return f"projected total {figure} {without}"
