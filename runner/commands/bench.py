"""`runner bench`: plays each player's missing games."""

from typing import Any

import click

from runner.bench.bench import Bench
from runner.bench.hosted_plan import HostedPlanner
from runner.bench.opening import open_benches
from runner.bench.plan import InOrder, in_turns, player_plans
from runner.bench.report import BenchReporter
from runner.bench.run import run_jobs
from runner.bench.study.goals import goal_of
from runner.faults import BoardFault
from runner.session.seat import Seats
from runner.terminal.keep_open import linger
from runner.terminal.options import RESUMABLE, PlayOptions, Positive, plain_errors, play_options
from shared_scoring.leaderboard.ranking import RANKED_GAMES


@click.command("bench")
@click.argument("players", metavar="[PLAYER]...", nargs=-1)
@play_options
@click.option("--watch", is_flag=True, help="Open the local viewer.")
@click.option("--jobs", "workers", type=click.IntRange(1, 64), default=1, show_default=True, help="Games at once.")
@click.option("--games", type=click.IntRange(1, 10_000), help=f"Hosted games for each.  [default: {RANKED_GAMES}]")
@click.option("--precision", type=Positive(100), metavar="P", help="Play until each 95% interval is within ±P points.")
@click.option(
    "--until-clear", type=Positive(100), metavar="GAP", help="Play until the order is clear, or the gap under GAP."
)
@click.option("--budget", type=Positive(), metavar="D", help="Dollars that these players may cost, across commands.")
@click.option("--all", "all_presets", is_flag=True, help="Play every enabled preset.")
@click.option("--dry-run", is_flag=True, help="Estimate the games, requests and dollars, and play nothing.")
@click.pass_context
def command(
    ctx: click.Context, /, players: tuple[str, ...], watch: bool, workers: int, dry_run: bool, **options: Any
) -> None:
    """Play the seed matrix, or hosted games. Run again, it resumes unfinished games and plays only what is missing.

    PLAYER is a preset, `naive`, `greedy` or your own `module:function`; by default, the model in `.env`.
    Several take turns, under one --max-cost and one --budget.
    Exits with 1 while any game is missing, or a study has no answer. Hosted games are counted on the board.
    """
    reporter, names = BenchReporter(), players or [None]
    if dry_run:
        from runner.bench.dry_run.report import show_estimate  # slow to import

        with plain_errors():
            show_estimate(PlayOptions(**options), names, workers, reporter)
        ctx.exit(1 if reporter.absences else 0)
    with (
        plain_errors(RESUMABLE),
        open_benches(PlayOptions(**options), names, reporter, watch=watch, workers=workers) as (benches, seats),
    ):
        if benches[0].hosted:
            planner = HostedPlanner(benches, goal_of(PlayOptions(**options), workers))
            is_complete = _play_hosted(planner, seats, workers, reporter)
        else:
            is_complete = _play_matrix(benches, seats, workers, reporter)
        reporter.notice(*reporter.absences)
        linger(benches[0].viewer, benches[0].track)
    ctx.exit(0 if is_complete and not reporter.absences else 1)


def _play_matrix(benches: list[Bench], seats: Seats, workers: int, reporter: BenchReporter) -> bool:
    """Play the games that the folder lacks, and return whether it now holds all."""
    plans = player_plans(benches)
    jobs = in_turns(plans)
    with reporter.following(plans, jobs):
        for job, result in run_jobs(InOrder(jobs), seats, workers):
            reporter.deliver(job, result)
    reporter.summarise(plans)
    return not any(plan.missing() for plan in plans)


def _play_hosted(planner: HostedPlanner, seats: Seats, workers: int, reporter: BenchReporter) -> bool:
    """Play the games that the board lacks, and return whether it now counts all."""
    with reporter.following_board(planner):
        for job, result in run_jobs(planner, seats, workers):
            reporter.deliver(job, result)
    try:
        planner.refresh()
    except BoardFault:
        reporter.notice(f"Spent by this command: {planner.benches[0].budget.whole}")
        raise
    reporter.summarise_board(planner)
    return planner.is_complete
