"""Tells the user of a bench: what it will play, its progress and cost, and its results."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from runner.bench.bench import Bench, Job, Reporter
from runner.bench.budget import CostProjection
from runner.bench.delivery import deliver
from runner.bench.plan import PlayerPlan
from runner.data.leaderboard import judge_files, rank
from runner.session.seat import GameResult
from runner.terminal.progress import BenchProgress, Screen
from runner.terminal.tables import games_summary, games_table, leaderboard_tables, track_title
from runner.terminal.verdict_lines import dollars
from shared_scoring.referee.record import GameRecord
from shared_scoring.text.formatting import counted, figure
from shared_scoring.transcript.codec import printable
from shared_scoring.transcript.schema import Move
from shared_scoring.verdict import Accepted


class BenchReporter(Reporter):
    """Prints `runner bench`: progress bars and the running cost during play, and tables after it."""

    _progress: BenchProgress  # These two are set by `following`.
    _projection: CostProjection

    def __init__(self) -> None:
        self._screen = Screen()

    def notice(self, *lines: str) -> None:
        self._screen.say(*lines)

    @contextmanager
    def following(self, plans: Sequence[PlayerPlan], jobs: Sequence[Job]) -> Iterator[None]:
        """Say what will be played, and show the progress of the jobs until the block ends."""
        self.notice(*_opening_lines(plans))
        games = sum(len(plan.matrix) + len(plan.others) for plan in plans)
        self._projection = CostProjection({key: bench.player for bench, key in jobs}, plans[0].bench.budget.whole)
        with BenchProgress(
            self._screen.console, games, games - len(jobs), self._projection.with_spending
        ) as self._progress:
            yield

    def opened(self, job: Job, record: GameRecord) -> None:
        self._projection.begin(job.key, sum(move.cost_usd or 0 for move in record.moves))
        self._progress.begin(job.key, job.label, record)

    def moved(self, job: Job, record: GameRecord, move: Move) -> None:
        self._projection.pay(job.key, move.cost_usd or 0)
        self._progress.move(job.key, record)

    def warning(self, job: Job, text: str) -> None:
        self.notice(f"Warning: {job.label}: {text}")

    def deliver(self, job: Job, result: GameResult) -> None:
        """Deliver a game that has ended or paused, and say what became of it."""
        self._projection.end(job.key, result)
        self._progress.end(job.key, finished=result.ending.finished)
        self.notice(*result_lines(job, result, deliver(job.bench, result)))
        if result.ending.finished and not self._screen.console.is_terminal and self._projection.text():
            self.notice(f"Cost so far {self._projection.with_spending()}")

    def summarise(self, plans: Sequence[PlayerPlan]) -> None:
        """Print the plans' games and their leaderboard, what was spent, and what is still missing."""
        keys = sorted((key for plan in plans for key in plan.matrix), key=lambda key: key.seed)
        paths = [plans[0].bench.folder.transcript(key.name) for key in keys]
        verdicts = []
        for path, verdict in judge_files(path for path in paths if path.exists()):
            if isinstance(verdict, Accepted):
                verdicts.append(verdict)
            else:
                self.notice(f"{path}: {verdict}")
        if verdicts:
            games = f"\n{games_summary(verdicts)}\n" if len(plans) > 1 else games_table("Games", verdicts)
            self._screen.show(games, *leaderboard_tables(rank(verdicts)))
        self.notice(*_closing_lines(plans), *open_games_lines(plans[0].bench))


def title_line(bench: Bench) -> str:
    """Say who plays, and on which track."""
    return printable(f"{bench.player.name}: {track_title(bench.track)}")


def audience_lines(bench: Bench) -> Iterator[str]:
    """Say where the games can be seen: in public if they are hosted, and in the viewer."""
    if bench.hosted:
        yield bench.hosted.notice
    if bench.viewer:
        yield f"Watch at {bench.viewer.url}/live"


def result_lines(job: Job, result: GameResult, delivery: Sequence[str]) -> list[str]:
    """Say how a game ended and where it is saved, followed by the lines of its delivery."""
    ending = result.ending
    line = f"{job.label}: {ending.outcome if ending.finished else f'unfinished ({ending.outcome})'}"
    if result.transcript:
        record = result.transcript.run_record
        cost = dollars(record.cost_usd, partial=record.cost_partial)
        line += f", score {figure(record.score)}, {counted(record.actions, 'move')}, cost {cost}"
    details = [ending.reason, result.path and job.bench.player.scrubber.text(f"saved: {result.path}"), *delivery]
    return [printable(line), *(printable(f"  {detail}") for detail in details if detail)]


def open_games_lines(bench: Bench) -> Iterator[str]:
    """Remind the user of the folder's open hosted games, which may be another player's or another setup's."""
    if bench.hosted and (games := sum(1 for _ in bench.hosted.open_games(bench.folder))):
        yield f"Still open on the board: {counted(games, 'game')} of this runs folder. `runner resign` lists them."


def _opening_lines(plans: Sequence[PlayerPlan]) -> Iterator[str]:
    for plan in plans:
        games, missing = len(plan.matrix), len(plan.missing())
        yield title_line(plan.bench)
        if setup := plan.bench.player.setup:
            yield f"Setup: {setup.label}"
        yield f"{games - missing} of {games} games are already played; {missing} to play"
        if plan.others:
            yield f"First it finishes {counted(len(plan.others), 'paused game')} of another setup"
    yield from audience_lines(plans[0].bench)


def _closing_lines(plans: Sequence[PlayerPlan]) -> Iterator[str]:
    yield f"Spent by this command: {plans[0].bench.budget.whole}"
    missing = [plan.missing() for plan in plans]
    if len(plans) > 1:
        for (bench, matrix, _), its in zip(plans, missing, strict=True):
            yield f"  {bench.player.name}: {bench.budget}; {len(matrix) - len(its)} of {len(matrix)} games are played"
        if len({tuple((key.seed, key.repeat) for key in its) for its in missing}) > 1:
            yield "The players have not finished the same games, so their means are not yet like for like."
    if count := sum(map(len, missing)):
        games = sum(len(plan.matrix) for plan in plans)
        yield f"{count} of {games} games are still missing. Run the same command to go on."
