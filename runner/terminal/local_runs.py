"""Reads the runs folder for a command. What is wrong with a file goes to stderr."""

from collections.abc import Callable, Iterable
from itertools import groupby
from pathlib import Path

import click

from runner.board.keys import pseudonym_on
from runner.data.leaderboard import LocalEntry, judge_with_names, local_entries
from runner.session.folder import RunsFolder
from runner.settings import runs_dir as configured_runs_dir
from runner.settings import submit_settings
from runner.terminal.options import Command, load_and_warn, plain_errors
from runner.terminal.tables import track_title
from shared_scoring.leaderboard.names import row_name
from shared_scoring.text.formatting import counted, model_label
from shared_scoring.transcript.codec import printable

all_runs_option = click.option(
    "--all", "all_runs", is_flag=True, help="Count runs that were not replayed, or that a flag holds back."
)


def format_option(documents: Iterable[str]) -> Callable[[Command], Command]:
    """Return the option that chooses between a table and these documents."""
    return click.option(
        "--format",
        "form",
        type=click.Choice(["table", *documents]),
        default="table",
        show_default=True,
        help="A table for the terminal, or a document to save.",
    )


def read_entries(runs_dir: Path | None, *, all_runs: bool) -> tuple[Path, list[LocalEntry]]:
    """Judge the runs folder, and return its path and its entries in the leaderboard's order."""
    with plain_errors():
        sources = load_and_warn()
        folder = RunsFolder(runs_dir or configured_runs_dir(sources))
        submitter = pseudonym_on(submit_settings(sources).url)
        judged = judge_with_names(folder.transcripts())
    for path, verdict in judged.verdicts.items():
        if isinstance(verdict, str):
            click.echo(printable(f"{path}: {verdict}"), err=True)
    return folder.path, local_entries(judged, all_runs=all_runs, submitter=submitter)


def no_runs(folder: Path) -> str:
    """Say that a folder holds no runs, and how to get some."""
    return f"There are no runs in {folder}. Try: runner bench greedy --game practice"


def listing_error(problem: str, entries: Iterable[LocalEntry]) -> click.ClickException:
    """Return an error that lists the entries that the user can choose from, by track."""
    lines = [printable(problem)]
    for track, own in groupby(entries, lambda entry: entry.standing.row.track):
        lines += [track_title(track), *(f"  {entry_line(entry)}" for entry in own)]
    return click.ClickException("\n".join(lines))


def entry_line(entry: LocalEntry) -> str:
    """Describe an entry in one line: its id, its label, its model, its games and its setup."""
    standing, row = entry.standing, entry.standing.row
    games = counted(standing.games, "counted game") + (" on other seeds" if row.other_seeds else "")
    model = [] if row_name(entry.name) == (said := model_label(row.model_id, row.effort)) else [said]
    return printable(f"{standing.entry.id}  {'; '.join([entry.label, *model, games, entry.row.setup])}")
