"""`runner leaderboard`."""

from collections.abc import Sequence
from pathlib import Path

import click
from rich.console import Console

from runner.data.export.sources import parse_track
from runner.data.leaderboard import LocalEntry, answers_to, reranked
from runner.terminal.documents import DOCUMENTS
from runner.terminal.local_runs import all_runs_option, format_option, listing_error, no_runs, read_entries
from runner.terminal.options import runs_dir_option
from runner.terminal.tables import leaderboard_tables, track_title
from shared_scoring.verdict import Track


@click.command("leaderboard")
@runs_dir_option
@all_runs_option
@click.option(
    "--model", "models", metavar="NAME", multiple=True, help="Only this preset, or all of this model's. Repeatable."
)
@click.option(
    "--track",
    "tracks",
    metavar="TRACK",
    type=parse_track,
    multiple=True,
    help="Only this track, as in hosted or real,RED,WHITE,12. Repeatable.",
)
@format_option(DOCUMENTS)
def command(
    runs_dir: Path | None, all_runs: bool, models: tuple[str, ...], tracks: tuple[Track, ...], form: str
) -> None:
    """Print the local runs, judged and ranked as the board would. Each setup of a model is a row, named by its preset.

    Every format holds the same entries, ranked among those that are shown. A document goes to stdout in UTF-8, and
    warnings go to stderr.

    CSV and JSON use the field names of a board's API. JSON has a list of `tracks`, each with its `entries`. In CSV, an
    apostrophe goes before any text that a spreadsheet would read as a formula.

    Markdown and LaTeX have one table for each track. The LaTeX needs no package, and writes a character that the
    default fonts lack as its code point, such as [U+6DF1]. SVG is one figure of all the means and intervals.

    \b
    Examples:
      runner leaderboard --format latex > results.tex
      runner leaderboard --track hosted --model gpt-5 --format svg > results.svg
    """
    folder, entries = read_entries(runs_dir, all_runs=all_runs)
    if not entries:
        click.echo(no_runs(folder), err=form in DOCUMENTS)
    else:
        entries = _chosen(entries, models, tracks)
    if form in DOCUMENTS:
        click.echo(DOCUMENTS[form](entries, all_runs).encode(), nl=False)
        return
    for table in leaderboard_tables(entries):
        Console().print(table)


def _chosen(entries: Sequence[LocalEntry], models: Sequence[str], tracks: Sequence[Track]) -> list[LocalEntry]:
    """Apply the filters. One that fits nothing is an error, or a typo would leave a row out of a paper in silence."""
    for track in tracks:
        if not any(entry.standing.row.track == track for entry in entries):
            raise listing_error(f"No local entry is on the track {track_title(track)}. These are the entries:", entries)
    on_tracks = [entry for entry in entries if not tracks or entry.standing.row.track in tracks]
    for name in models:
        if not any(answers_to(name, entry) for entry in on_tracks):
            raise listing_error(f"None of these entries is called {name!r}:", on_tracks)
    return reranked([entry for entry in on_tracks if not models or any(answers_to(name, entry) for name in models)])
