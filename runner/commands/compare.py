"""`runner compare`: two local entries side by side, in the words of the site's comparison."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import get_args

import click
from rich.console import Console
from rich.table import Table

from runner.data.leaderboard import LocalEntry, comparable_pairs, entries_called
from runner.terminal.local_runs import all_runs_option, no_runs, read_entries
from runner.terminal.options import runs_dir_option
from runner.terminal.tables import add_row, plain_table, track_title
from shared_scoring.leaderboard.ranking import Comparison, Standing, compare
from shared_scoring.text.comparison_text import finding_between
from shared_scoring.text.formatting import counted, figure, model_label, signed
from shared_scoring.transcript.codec import printable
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
    for part in _comparison_lines(*pairs[0]):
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
    if played := [entry for entry in fitting if entry.standing.games]:
        return played
    advice = " Add --all to count those that are left out." if any(entry.row.left_out for entry in fitting) else ""
    raise click.ClickException(f"{name!r} has no counted games.{advice}")


def _choices(problem: str, entries: Sequence[LocalEntry], chosen: Sequence[LocalEntry]) -> click.ClickException:
    """Return an error that lists each chosen entry once, in the leaderboard's order."""
    lines = [problem]
    for track, own in groupby((entry for entry in entries if entry in chosen), lambda entry: entry.standing.row.track):
        lines += [track_title(track), *(f"  {_entry_line(entry)}" for entry in own)]
    return click.ClickException("\n".join(lines))


def _entry_line(entry: LocalEntry) -> str:
    standing, row = entry.standing, entry.standing.row
    games = counted(standing.games, "counted game") + (" on other seeds" if row.other_seeds else "")
    about = f"{model_label(row.model_id, row.effort)}; {games}; {entry.row.setup}"
    return printable(f"{standing.entry.id}  {about}")


def _comparison_lines(first: LocalEntry, second: LocalEntry) -> Iterator[str | Table]:
    one, two = first.standing, second.standing
    comparison, hosted = compare(one, two), one.row.hosted
    said = finding_between(one, two, comparison)
    yield from (track_title(one.row.track), f"A: {_entry_line(first)}", f"B: {_entry_line(second)}", "")
    yield f"{said.headline}. {said.detail}"
    if one.row.other_seeds and comparison.differences:
        yield "This uses their games on other seeds, which are never ranked."
    yield ""
    if comparison.mean is not None:
        lacking = "needs more games" if hosted else "needs more seeds"
        yield f"Mean of A - B: {_gap(comparison.mean)}"
        yield f"95% interval: {' to '.join(map(_gap, comparison.interval)) if comparison.interval else lacking}"
    if gaps := comparison.differences.values():
        yield f"Seeds where A leads: {sum(gap > 0 for gap in gaps)} of {len(gaps)}"
        yield f"Seeds where B leads: {sum(gap < 0 for gap in gaps)} of {len(gaps)}"
    if hosted:
        yield _means(one, two)
        yield "The interval of the gap is Welch's. Only the games in this folder count; the board may hold more."
    else:
        yield _seeds(one, two, comparison)
        yield "The interval is Student's t over the differences; a seed that only one has played is left out of it."


def _means(first: Standing, second: Standing) -> Table:
    table = plain_table("", "Side", "Games", "Mean", "95% interval")
    for letter, side in (("A", first), ("B", second)):
        add_row(table, letter, side.games, _score(side.mean), " to ".join(map(figure, side.interval or ())) or "-")
    return table


def _seeds(first: Standing, second: Standing, comparison: Comparison) -> Table:
    table = plain_table("", "Seed", "A", "B", "A - B")
    table.columns[1].justify = "right"
    for seed in sorted(first.seed_means | second.seed_means):
        scores = (_score(side.seed_means.get(seed)) for side in (first, second))
        add_row(table, seed, *scores, _gap(comparison.differences[seed]) if seed in comparison.differences else "-")
    return table


def _score(value: float | None) -> str:
    return "-" if value is None else figure(value)


def _gap(value: float) -> str:
    """Write a signed figure in ASCII, since not every terminal's encoding has a minus sign."""
    return signed(value).replace("\N{MINUS SIGN}", "-")
