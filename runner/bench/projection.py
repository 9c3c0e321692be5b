"""What a bench will have cost once all of its games are played."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean

from runner.bench.budget import Budget
from runner.bench.plan import Job
from runner.session.folder import GameKey
from runner.session.recorded_game import GameResult
from runner.terminal.verdict_lines import dollars


class CostProjection:
    """Each player's games are taken to cost the mean of those that it has finished in this command."""

    def __init__(self, fixtures: Iterable[Job], budget: Budget) -> None:
        self._budget = budget
        self._entrants = {slot: bench.entrant for bench, slot in fixtures}
        self._waiting = set(self._entrants)
        self._paid: dict[GameKey, float] = {}  # for a game that is not finished, by this command or an earlier one
        self._costs: defaultdict[str, list[float]] = defaultdict(list)  # of each player's games, where it is known

    def pay(self, slot: GameKey, cost: float, *, first: bool = False) -> None:
        self._paid[slot] = cost + (0 if first else self._paid[slot])

    def end(self, played: GameResult) -> None:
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
