"""Tells the user of a bench: what it will play, its progress and cost, and its results."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from runner.bench.bench import Bench, Job, Reporter
from runner.bench.budget import CostProjection
from runner.bench.delivery import deliver
from runner.bench.hosted_plan import HostedPlanner
from runner.bench.plan import PlayerPlan
from runner.board.keys import pseudonym_on
from runner.data.leaderboard import JudgedFiles, judge_with_names, local_entries
from runner.session.seat import GameResult
from runner.terminal.options import confirm_at_terminal
from runner.terminal.progress import BenchProgress, Screen
from runner.terminal.tables import (
    abandoned_lines,
    add_row,
    games_summary,
    games_table,
    leaderboard_tables,
    plain_table,
    track_title,
)
from runner.terminal.verdict_lines import dollars
from shared_scoring.protocol.hosted import EXPIRY_DAYS, HostedEntry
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
        self.absences: list[str] = []  # why each player that was asked for takes no part

    def notice(self, *lines: str) -> None:
        self._screen.say(*lines)

    def left_out(self, line: str) -> None:
        self.absences.append(line)
        self.notice(line)

    def following(self, plans: Sequence[PlayerPlan], jobs: Sequence[Job]) -> AbstractContextManager[None]:
        """Say what will be played, and show the progress of the jobs until the block ends."""
        for bench, matrix, others in plans:
            played = sum(bench.folder.is_finished(key.name) for key in matrix)
            self.notice(*_opening_lines(bench, played, len(matrix), len(others)))
        return self._showing(plans[0].bench, jobs, sum(len(plan.matrix) + len(plan.others) for plan in plans))

    def following_board(self, planner: HostedPlanner) -> AbstractContextManager[None]:
        """Do as `following` does, for hosted games."""
        jobs, played = list(planner.jobs), 0
        for bench in planner.benches:
            entry = planner.entry(bench)
            ended = entry.counted + entry.waiting if entry else 0
            others = sum(job.bench is bench and bool(job.key.kept_as) for job in jobs)
            self.notice(*_opening_lines(bench, ended, planner.target(bench), others, is_study=bool(planner.goal)))
            if any(job.bench is bench and not job.key.kept_as for job in jobs):
                warn_if_confirmed(bench, entry)
            played += ended
        return self._showing(planner.benches[0], jobs, played + len(jobs), is_study=bool(planner.goal))

    @contextmanager
    def _showing(self, first: Bench, jobs: Sequence[Job], games: int, *, is_study: bool = False) -> Iterator[None]:
        self.notice(*audience_lines(first))
        foreseen = {} if is_study else {key: bench.player for bench, key in jobs}
        self._projection = CostProjection(foreseen, first.budget.whole)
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
        judged = self._show_games([path for path in paths if path.exists()], several=len(plans) > 1)
        if entries := local_entries(judged, all_runs=False):
            self._screen.show(*leaderboard_tables(entries))
        self.notice(*_closing_lines(plans))

    def summarise_board(self, planner: HostedPlanner) -> None:
        """Print the benches' hosted games, the board's figures for them, what was spent and what is still missing."""
        benches = planner.benches
        self._show_games(planner.save_transcripts(), several=len(benches) > 1)
        table = plain_table("On the board", "Rank", "Model", "Mean", "95%", "Counted", "Waiting")
        entries = [(bench.player.name, entry) for bench in benches if (entry := planner.entry(bench))]
        for name, entry in entries:
            row = entry.row
            rank_or_standing = (row.rank or row.standing) if row else "-"
            mean = figure(row.avg_score) if row and row.avg_score is not None else "-"
            interval = "-".join(map(figure, row.interval)) if row and row.interval else "-"
            add_row(table, rank_or_standing, name, mean, interval, entry.counted, entry.waiting)
        if entries:
            self._screen.show(table)
        self.notice(*(line for name, entry in entries if entry.row for line in abandoned_lines(name, entry.row)))
        self.notice(*(printable(f"{name}: {entry.url}") for name, entry in entries))
        if entries:
            self.notice(f"Your pseudonym on this board: {pseudonym_on(benches[0].submit.url)}")
        self.notice(f"Spent by this command: {benches[0].budget.whole}")
        if len(benches) > 1:
            self.notice(*(f"  {bench.player.name}: {bench.budget}" for bench in benches))
        self.notice(*benches[0].budget.standing(), *open_games_lines(len(planner.open_games)))
        if planner.goal:
            self.notice(*planner.goal.findings([bench.player.name for bench in benches], planner.scores))
        if not planner.is_complete:
            self.notice(*_stopped_lines(planner.reasons_to_stop()))
        if planner.goal and planner.is_answered:
            self.notice(f"Answer: {planner.goal.answer(planner.scores)}.")
        if planner.goal and not planner.is_complete:
            lacking = "Its last games are not finished" if planner.is_answered else "The study has no answer yet"
            self.notice(f"{lacking}. Run the same command to go on.")
        elif missing := sum(map(planner.missing, benches)):
            self.notice(_missing_line(missing, sum(map(planner.target, benches))))

    def _show_games(self, paths: Sequence[Path], *, several: bool) -> JudgedFiles:
        verdicts, judged = [], judge_with_names(paths)
        for path, verdict in judged.verdicts.items():
            if isinstance(verdict, Accepted):
                verdicts.append(verdict)
            else:
                self.notice(f"{path}: {verdict}")
        if verdicts:
            self._screen.show(f"\n{games_summary(verdicts)}\n" if several else games_table("Games", verdicts))
        return judged


def title_line(bench: Bench) -> str:
    """Say who plays, and on which track."""
    return printable(f"{bench.player.name}: {track_title(bench.track)}")


def audience_lines(bench: Bench) -> Iterator[str]:
    """Say where the games can be seen: in public if they are hosted, and in the viewer."""
    if bench.hosted:
        yield bench.hosted.notice
    if bench.viewer:
        yield f"Watch at {bench.viewer.url}/live"


def warn_if_confirmed(bench: Bench, entry: HostedEntry | None) -> None:
    """Warn before a game is added to an entry that a spot check has confirmed. At a terminal, the user may decline."""
    if entry and entry.row and entry.row.tier == "confirmed" and not entry.row.trusted:
        bench.reporter.notice(
            f"Warning: a spot check has confirmed {bench.player.name}'s entry {entry.entry_id}. "
            "With another game it is self-reported, until it is checked again."
        )
        confirm_at_terminal("Play on?")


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


def open_games_lines(games: int) -> Iterator[str]:
    """Remind the user of the key's open hosted games, which may be another player's or another setup's."""
    if games:
        yield f"Still open on the board: {counted(games, 'game')} of your key. `runner resign` lists them."
        yield f"After {EXPIRY_DAYS} days without a move, an open game ends and counts where it stands."


def _opening_lines(bench: Bench, played: int, games: int, others: int, *, is_study: bool = False) -> Iterator[str]:
    yield title_line(bench)
    if setup := bench.player.setup:
        yield f"Setup: {setup.label}"
    more = max(0, games - played)
    if is_study:
        yield f"{counted(played, 'game')} already played; {more} to play before the scores say whether more are needed"
    else:
        yield f"{played} of {games} games are already played; {more} to play"
    if others:
        yield f"First it finishes {counted(others, 'paused game')} of another setup"


def _stopped_lines(reasons: Mapping[str, Sequence[str]]) -> Iterator[str]:
    for reason, names in reasons.items():
        yield f"Stopped early: {', '.join(names)}: {reason}"


def _missing_line(missing: int, games: int) -> str:
    return f"{missing} of {games} games are still missing. Run the same command to go on."


def _closing_lines(plans: Sequence[PlayerPlan]) -> Iterator[str]:
    yield f"Spent by this command: {plans[0].bench.budget.whole}"
    missing = [plan.missing() for plan in plans]
    if len(plans) > 1:
        for (bench, matrix, _), its in zip(plans, missing, strict=True):
            yield f"  {bench.player.name}: {bench.budget}; {len(matrix) - len(its)} of {len(matrix)} games are played"
        if len({tuple((key.seed, key.repeat) for key in its) for its in missing}) > 1:
            yield "The players have not finished the same games, so their means are not yet like for like."
    yield from plans[0].bench.budget.standing()
    reasons: dict[str, list[str]] = {}
    for plan, its in zip(plans, missing, strict=True):
        if its and (reason := plan.bench.budget.reason_to_stop()):
            reasons.setdefault(reason, []).append(plan.bench.player.name)
    yield from _stopped_lines(reasons)
    if count := sum(map(len, missing)):
        games = sum(len(plan.matrix) for plan in plans)
        yield _missing_line(count, games)
