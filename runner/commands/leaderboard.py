"""`runner leaderboard`."""

from pathlib import Path

import click
from rich.console import Console

from runner.runs.folder import RunsFolder
from runner.runs.ranking import judge_files, rank
from runner.settings import runs_dir as configured_runs_dir
from runner.terminal.options import plain_errors, runs_dir_option
from runner.terminal.settings import load_and_warn
from runner.terminal.tables import leaderboard_tables
from shared_scoring.codec import printable
from shared_scoring.verdict import Accepted


@click.command("leaderboard")
@runs_dir_option
@click.option("--all", "all_runs", is_flag=True, help="Count runs that were not replayed, or that a flag holds back.")
def command(runs_dir: Path | None, all_runs: bool) -> None:
    """Print the local runs, judged and ranked as the board would. Each setup of a model is a row."""
    with plain_errors():
        folder = RunsFolder(runs_dir or configured_runs_dir(load_and_warn()))
        verdicts = []
        for path, verdict in judge_files(folder.transcripts()):
            if isinstance(verdict, Accepted):
                verdicts.append(verdict)
            else:
                click.echo(printable(f"{path}: {verdict}"), err=True)
    if not verdicts:
        click.echo(f"There are no runs in {folder.path}. Try: runner bench greedy --game practice")
    for table in leaderboard_tables(rank(verdicts, all_runs=all_runs)):
        Console().print(table)
