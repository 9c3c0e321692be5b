"""`runner leaderboard`."""

from pathlib import Path

import click
from rich.console import Console

from runner.terminal.documents import DOCUMENTS
from runner.terminal.local_runs import all_runs_option, no_runs, read_entries
from runner.terminal.options import runs_dir_option
from runner.terminal.tables import leaderboard_tables


@click.command("leaderboard")
@runs_dir_option
@all_runs_option
@click.option(
    "--format",
    "form",
    type=click.Choice(["table", *DOCUMENTS]),
    default="table",
    show_default=True,
    help="A table for the terminal, or a document to save.",
)
def command(runs_dir: Path | None, all_runs: bool, form: str) -> None:
    """Print the local runs, judged and ranked as the board would. Each setup of a model is a row.

    Every format holds the same entries. A document goes to stdout in UTF-8, and warnings go to stderr.

    CSV and JSON use the field names of a board's API. JSON has a list of `tracks`, each with its `entries`. In CSV, an
    apostrophe goes before any text that a spreadsheet would read as a formula.

    Markdown and LaTeX have one table for each track. The LaTeX needs no package, and writes a character that the
    default fonts lack as its code point, such as [U+6DF1].

    \b
    Example:
      runner leaderboard --format latex > results.tex
    """
    folder, entries = read_entries(runs_dir, all_runs=all_runs)
    if not entries:
        click.echo(no_runs(folder), err=form in DOCUMENTS)
    if form in DOCUMENTS:
        click.echo(DOCUMENTS[form](entries, all_runs).encode(), nl=False)
        return
    for table in leaderboard_tables(entries):
        Console().print(table)
