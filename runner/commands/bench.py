"""`runner bench`."""

from dataclasses import replace
from typing import Any

import click
from rich.console import Console

from runner.bench.delivery import left_open, report
from runner.bench.jobs import play_slots
from runner.bench.matrix import paused_slots
from runner.bench.opening import open_bench
from runner.runs.folder import RunsFolder, Slot
from runner.runs.ranking import judge_files, rank
from runner.terminal.lingering import linger
from runner.terminal.options import RESUMABLE, Choices, plain_errors, play_options
from runner.terminal.progress import BenchProgress
from runner.terminal.tables import games_table, leaderboard_tables, track_title
from shared_scoring.codec import printable
from shared_scoring.ranking import RANKED_GAMES
from shared_scoring.verdict import Accepted
from shared_scoring.words import counted


@click.command("bench")
@play_options
@click.option("--watch", is_flag=True, help="Open the local viewer.")
@click.option("--jobs", type=click.IntRange(1, 64), default=1, show_default=True, help="Games at once.")
@click.option("--games", type=click.IntRange(1, 10_000), help=f"Hosted games to play.  [default: {RANKED_GAMES}]")
@click.pass_context
def command(ctx: click.Context, /, watch: bool, jobs: int, **options: Any) -> None:
    """Play the seed matrix, or hosted games. Run again, it resumes unfinished games and plays only what is missing.

    PLAYER is a preset, `naive`, `greedy` or your own `module:function`; by default, the model in `.env`.
    Exits with 1 while any game is missing.
    """
    console = Console(markup=False, highlight=False, emoji=False)

    def say(line: str) -> None:
        console.print(printable(line), soft_wrap=True)

    def say_wait(cause: str, seconds: float) -> None:
        say(f"{cause}; trying again in {seconds:.0f} s")

    def say_warning(slot: Slot, warning: str) -> None:
        say(f"Warning: {slot.label}: {warning}")

    with (
        plain_errors(RESUMABLE),
        open_bench(Choices(**options), jobs=jobs, watch=watch, on_wait=say_wait) as (bench, seat),
    ):
        folder, settings = bench.folder, bench.settings
        # Seed by seed within each repeat, so that a bench that is cut short still covers the most seeds.
        matrix = [bench.slot(seed, repeat) for repeat in range(settings.runs_per_seed) for seed in settings.seeds]
        if bench.hosted:  # an open game would hold back later ones, even from beyond --games
            matrix += [slot for slot in folder.unfinished_repeats(matrix[0]) if slot not in matrix]
        missing = _missing(folder, matrix)
        say(f"{bench.entrant.name}: {track_title(bench.track)}")
        if bench.entrant.setup:
            say(f"Setup: {bench.entrant.setup.label}")
        say(f"{len(matrix) - len(missing)} of {len(matrix)} games are already played; {len(missing)} to play")
        if bench.hosted:
            say(bench.hosted.notice)
        others = [slot for slot in paused_slots(bench.entrant, folder, bench.track, settings.seeds) if slot.kept_as]
        if others:
            say(f"First it finishes {counted(len(others), 'paused game')} of another setup")
        if bench.viewer:
            say(f"Watch at {bench.viewer.url}/live")

        games = len(matrix) + len(others)
        with BenchProgress(console, games, len(matrix) - len(missing), lambda: str(bench.budget)) as progress:
            bench = replace(bench, on_begin=progress.begin, on_move=progress.move, on_warning=say_warning)
            for played in play_slots(bench, [*others, *missing], seat, jobs):
                progress.end(played)
                for line in report(bench, played):
                    say(line)

        paths = [folder.transcript(slot.name) for slot in sorted(matrix, key=lambda slot: slot.seed)]
        verdicts = []
        for path, verdict in judge_files(path for path in paths if path.exists()):
            if isinstance(verdict, Accepted):
                verdicts.append(verdict)
            else:
                say(f"{path}: {verdict}")
        if verdicts:
            console.print("", games_table("Games", verdicts), *leaderboard_tables(rank(verdicts)))
        say(f"Spent by this command: {bench.budget}")
        if missing := _missing(folder, matrix):
            say(f"{len(missing)} of {len(matrix)} games are still missing. Run the same command to go on.")
        for line in left_open(bench):
            say(line)
        linger(bench.viewer)
    ctx.exit(1 if missing else 0)


def _missing(folder: RunsFolder, matrix: list[Slot]) -> list[Slot]:
    """Those that were begun come first."""
    missing = [slot for slot in matrix if not folder.is_finished(slot.name)]
    return sorted(missing, key=lambda slot: not folder.is_begun(slot.name))
