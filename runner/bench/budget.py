"""Counts what a command has spent, stops it at its limit, and projects what it will have cost."""

import threading
from collections import defaultdict
from collections.abc import Iterator, Mapping
from math import inf
from statistics import fmean

from runner.bench.player_config import PlayerConfig
from runner.session.folder import GameKey
from runner.session.seat import GameResult
from runner.terminal.verdict_lines import dollars


class Budget:
    """Adds up the dollars spent, by any thread, against a command's `limit` and one across commands, `in_all`."""

    def __init__(self, limit: float | None, whole: "Budget | None" = None, *, in_all: float | None = None) -> None:
        self._limit, self._in_all, self._whole, self._lock = limit, in_all, whole, threading.Lock()
        self.spent = 0.0  # by this command
        self._earlier, self._is_earlier_known = 0.0, True
        self.partial = False  # some answer's cost is unknown

    def share(self) -> "Budget":
        """Return a budget for one player. All draw on one limit, but an unknown cost stops only its own player."""
        return Budget(self._limit, self, in_all=self._in_all)

    @property
    def whole(self) -> "Budget":
        """Return the command's budget, of which this may be a share."""
        return self._whole or self

    def add(self, cost: float | None) -> None:
        """Count the cost of an answer, which is None if it is unknown."""
        with self._lock:
            self.spent += cost or 0
            self.partial |= cost is None
        if self._whole:
            self._whole.add(cost)

    def carry_over(self, cost: float, *, is_known: bool) -> None:
        """Count what earlier commands spent on this share's player."""
        self.whole._earlier += cost
        self._is_earlier_known = is_known

    @property
    def left(self) -> float:
        """Return what remains of the limit across commands, which is infinite if there is none."""
        return inf if self._in_all is None else round(self._in_all - self.whole._earlier - self.whole.spent, 9)

    def standing(self) -> Iterator[str]:
        """Say how much of the limit across commands is spent, if there is one."""
        if self._in_all is not None:
            yield f"Spent in all: {dollars(self.whole._earlier + self.whole.spent)} of --budget ${self._in_all:g}"

    def reason_to_stop(self) -> str | None:
        """Say why no further request may be made, if so. Requests already under way can pass the limit."""
        if self._limit is None and self._in_all is None:
            return None
        if self.left <= 0:
            return f"--budget ${self._in_all:g} is spent"
        if self._limit is not None and self.whole.spent >= self._limit:
            return f"--max-cost ${self._limit:g} is spent"
        if self.partial or not self._is_earlier_known:
            flag = "--max-cost" if self._in_all is None else "--budget"
            return f"{flag} cannot be kept, as an answer came with no cost; set the model's prices"
        return None

    def __str__(self) -> str:
        return dollars(self.spent, partial=self.partial)


class CostProjection:
    """Projects a command's total, taking each player's games to cost the mean of those that it has finished in it."""

    def __init__(self, players: Mapping[GameKey, PlayerConfig], budget: Budget) -> None:
        self._players, self._budget = players, budget
        self._waiting = set(players)
        self._paid: dict[GameKey, float] = {}  # for a game that is not finished, by this command or an earlier one
        self._costs: defaultdict[str, list[float]] = defaultdict(list)  # of each player's games, where it is known

    def begin(self, key: GameKey, paid: float) -> None:
        """Take up a game, for which an earlier command may have paid."""
        self._paid[key] = paid

    def pay(self, key: GameKey, cost: float) -> None:
        """Count the cost of a move."""
        self._paid[key] += cost

    def end(self, key: GameKey, result: GameResult) -> None:
        """Learn from a game that has ended. One that is paused is still waited for."""
        if result.ending.finished:
            self._waiting = self._waiting - {key}  # a new set, as other threads may be reading it
            if result.transcript and not (record := result.transcript.run_record).cost_partial:
                self._costs[key.player].append(record.cost_usd)

    def text(self) -> str | None:
        """Describe the projection. There is none until a game has finished, after the last, or for baselines alone."""
        waiting = self._waiting
        if len(waiting) in (0, len(self._players)) or all(each.is_baseline for each in self._players.values()):
            return None
        means = {player: fmean(costs) for player, costs in list(self._costs.items()) if costs}
        total, unknown = self._budget.spent, set()
        for key in waiting:
            if key.player in means:
                total += max(0, means[key.player] - self._paid.get(key, 0))
            elif not self._players[key].is_baseline:
                unknown.add(self._players[key].name)
        if not (unknown or self._budget.partial):
            return f"projected total about {dollars(total)}"
        without = ", ".join(sorted(unknown)) or "some answers"
        figure = f"about {dollars(total)}, plus the unknown cost of" if total else "unknown: no game's cost for"
        return f"projected total {figure} {without}"

    def with_spending(self) -> str:
        """Describe what has been spent, and the projection if there is one."""
        return ", ".join(filter(None, [str(self._budget), self.text()]))
