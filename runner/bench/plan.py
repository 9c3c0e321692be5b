"""Decides which games are played, and in what order."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain, count
from typing import NamedTuple, Protocol

from runner.bench.bench import Bench, Job
from runner.bench.hosted_plan import take_up_games
from runner.bench.matrix import paused_games
from runner.session.folder import GameKey
from runner.session.seat import GameResult
from runner.session.taking_up import HostedFiles


class Planner(Protocol):
    """Chooses each game as a worker becomes free. It is called by one thread at a time."""

    def next_job(self, can_play: Callable[[Bench], bool]) -> Job | None:
        """Return a job of a bench that can play, or None. After None, it is asked again whenever a game ends."""

    def record(self, job: Job, result: GameResult | None) -> None:
        """Take note of a job's result, which is None if the game was passed over."""


class InOrder:
    """Plans a fixed list of jobs, whatever their results."""

    def __init__(self, jobs: Iterable[Job]) -> None:
        self._jobs = iter(jobs)

    def next_job(self, can_play: Callable[[Bench], bool]) -> Job | None:
        return next((job for job in self._jobs if can_play(job.bench)), None)

    def record(self, job: Job, result: GameResult | None) -> None:
        pass


class OneGame:
    """Plans a single game on the first seed, for one worker: a paused one if there is any, or else a new one."""

    def __init__(self, bench: Bench) -> None:
        seed = bench.settings.seeds[0]
        if board := bench.hosted:
            files = HostedFiles(board, bench.folder)
            paused = [job.key for job in take_up_games([bench], files, board.open_games())]
        else:
            paused = paused_games(bench.player, bench.folder, bench.track, [seed])
        self._bench, self._keys = bench, chain(paused, (bench.game_key(seed, repeat) for repeat in count()))
        self._is_played = False

    def next_job(self, can_play: Callable[[Bench], bool]) -> Job | None:
        return Job(self._bench, next(self._keys)) if can_play(self._bench) and not self._is_played else None

    def record(self, job: Job, result: GameResult | None) -> None:
        self._is_played = result is not None


class PlayerPlan(NamedTuple):
    """The games that one player is to have finished."""

    bench: Bench
    matrix: list[GameKey]
    others: list[GameKey]  # its model's paused games of a setup that is not playing

    def missing(self) -> list[GameKey]:
        """Return the games of the matrix that are not finished."""
        return [key for key in self.matrix if not self.bench.folder.is_finished(key.name)]


def player_plans(benches: Sequence[Bench]) -> list[PlayerPlan]:
    """Return each player's plan. No game is in two of them, though two players may be one model."""
    plans = [PlayerPlan(bench, _matrix(bench), []) for bench in benches]
    taken = {key.name for plan in plans for key in plan.matrix}
    for bench, _, others in plans:
        paused = paused_games(bench.player, bench.folder, bench.track, bench.settings.seeds)
        others += [key for key in paused if key.kept_as and key.name not in taken]
        taken.update(key.name for key in others)
    return plans


def in_turns(plans: Sequence[PlayerPlan]) -> list[Job]:
    """Order the missing games: those that were begun come first, and then the players take turns."""
    cells = [
        (not bench.folder.is_begun(key.name), place, Job(bench, key))
        for bench, matrix, _ in plans
        for place, key in enumerate(matrix)
        if not bench.folder.is_finished(key.name)
    ]
    paused = [Job(plan.bench, key) for plan in plans for key in plan.others]
    return paused + [job for *_, job in sorted(cells, key=lambda cell: cell[:2])]


def _matrix(bench: Bench) -> list[GameKey]:
    """List a player's games seed by seed within each repeat, so that a bench cut short still covers the most seeds."""
    settings = bench.settings
    return [bench.game_key(seed, repeat) for repeat in range(settings.runs_per_seed) for seed in settings.seeds]
