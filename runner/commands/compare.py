"""`runner compare`."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import get_args

import click
from rich.console import Console

from runner.data.leaderboard import LocalEntry, comparable_pairs, entries_called
from runner.terminal.comparison_lines import comparison_lines, entry_line
from runner.terminal.local_runs import all_runs_option, no_runs, read_entries
from runner.terminal.options import runs_dir_option
from runner.terminal.tables import track_title
from shared_scoring.transcript.schema import GameKind


@click.command("compare")
@click.argument("a")
@click.argument("b")
@runs_dir_option
@all_runs_option
@click.option("--game", type=click.Choice(get_args(GameKind)), help="Use only this kind of game.")
@click.option(
    "--seeds",
    type=click.Choice(["ranked", "other"]),
    help="Use only the ranked seeds, or only the others. By default, the others are used if no ranked seed is shared.",
)
def command(a: str, b: str, runs_dir: Path | None, all_runs: bool, game: GameKind | None, seeds: str | None) -> None:
    """Say whether A and B differ by more than luck in the local runs, as a board's site does.

    A and B are each a model's name, its id, the part of the id after the last slash, or an entry's id. For one effort
    of a model, write "NAME (EFFORT)". If a name fits several entries, they are listed with their ids.

    The two must have played the same track. They are compared on the seeds that both have played or, for hosted games,
    over all their games. The exit status is 0 whatever the comparison finds.

    \b
    Examples:
      runner compare greedy naive
      runner compare "gpt-5 (high)" "gpt-5 (low)" --game hosted
    """
    folder, entries = read_entries(runs_dir, all_runs=all_runs)
    if not entries:
        raise click.ClickException(no_runs(folder))
    firsts, seconds = (_side(name, entries, game, seeds) for name in (a, b))
    pairs = comparable_pairs(firsts, seconds)
    if not pairs:
        if any(entry in seconds for entry in firsts):
            raise click.ClickException("Both sides are the same entry. Choose another for one of them.")
        raise _choices("These two have no track in common:", entries, [*firsts, *seconds])
    if pairs[1:]:
        sides = {name: [pair[place] for pair in pairs] for place, name in enumerate((a, b))}
        unclear = {name: own for name, own in sides.items() if any(entry is not own[0] for entry in own)}
        problem = f"More than one entry fits {' and '.join(map(repr, unclear))}. Give an entry's id instead:"
        raise _choices(problem, entries, [entry for own in unclear.values() for entry in own])
    for part in comparison_lines(*pairs[0]):
        if isinstance(part, str):
            click.echo(part)
        else:
            Console().print(part)


def _side(name: str, entries: Sequence[LocalEntry], game: GameKind | None, seeds: str | None) -> list[LocalEntry]:
    called = entries_called(name, entries)
    if not called:
        raise _choices(f"No local entry is called {name!r}. These are the entries:", entries, entries)
    fitting = [
        entry
        for entry in called
        if game in (None, (row := entry.standing.row).track.game)
        and (row.hosted or seeds in (None, "other" if row.other_seeds else "ranked"))
    ]
    if not fitting:
        raise _choices(f"No entry of {name!r} fits --game and --seeds. It has these:", entries, called)
    if counted := [entry for entry in fitting if entry.standing.games]:
        return counted
    advice = " Add --all to count those that are left out." if any(entry.runs.left_out for entry in fitting) else ""
    raise click.ClickException(f"{name!r} has no counted games.{advice}")


def _choices(problem: str, entries: Sequence[LocalEntry], chosen: Sequence[LocalEntry]) -> click.ClickException:
    """Lists each chosen entry once, in the leaderboard's order."""
    lines = [problem]
    for track, own in groupby((entry for entry in entries if entry in chosen), lambda entry: entry.standing.row.track):
        lines += [track_title(track), *(f"  {entry_line(entry)}" for entry in own)]
    return click.ClickException("\n".join(lines))
