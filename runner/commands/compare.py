"""`runner compare`: local entries set against each other, in the words of the site's comparison."""

from collections.abc import Sequence
from pathlib import Path
from typing import get_args

import click
from rich.console import Console

from runner.data.export.sources import parse_track
from runner.data.leaderboard import (
    LocalEntry,
    answers_to,
    by_player,
    entries_called,
    on_common_tracks,
    on_shared_seeds,
    told_apart,
)
from runner.terminal.comparisons import DOCUMENTS, terminal_parts
from runner.terminal.local_runs import all_runs_option, format_option, listing_error, no_runs, read_entries
from runner.terminal.options import runs_dir_option
from shared_scoring.transcript.schema import GameKind
from shared_scoring.verdict import Track


@click.command("compare")
@click.argument("names", metavar="[ENTRY]...", nargs=-1)
@runs_dir_option
@all_runs_option
@click.option("--game", type=click.Choice(get_args(GameKind)), help="Use only this kind of game.")
@click.option("--track", metavar="TRACK", type=parse_track, help="Use only this track, as in real,RED,WHITE,12.")
@click.option(
    "--seeds",
    type=click.Choice(["ranked", "other"]),
    help="Use only the ranked seeds, or only the others. By default, the others are used if no ranked seed is shared.",
)
@format_option(DOCUMENTS)
def command(
    names: tuple[str, ...],
    runs_dir: Path | None,
    all_runs: bool,
    game: GameKind | None,
    track: Track | None,
    seeds: str | None,
    form: str,
) -> None:
    """Say which entries differ by more than luck in the local runs, and how many more games would settle the rest.

    An ENTRY is a preset's name, a model's id, the part of the id after the last slash, or an entry's id. For one effort
    of a model, write "NAME (EFFORT)". If a name fits several entries, they are listed with their ids. One name alone
    compares all the entries that it fits, and no name compares all that there are.

    They must have played the same track. Each pair is compared on the seeds that both have played or, for hosted games,
    over all their games. The p-values are corrected for the number of pairs by Holm's method. The exit status is 0
    whatever the comparison finds.

    \b
    Examples:
      runner compare greedy naive
      runner compare "gpt-5 (high)" "gpt-5 (low)" --game hosted
      runner compare cold warm hot --format latex > pairs.tex
    """
    folder, entries = read_entries(runs_dir, all_runs=all_runs)
    if not entries:
        raise click.ClickException(no_runs(folder))
    wanted = [
        entry
        for entry in entries
        if game in (None, (row := entry.standing.row).track.game)
        and track in (None, row.track)
        and (row.hosted or seeds in (None, "other" if row.other_seeds else "ranked"))
    ]
    sides = [_side(name, entries, wanted) for name in names]
    if len(sides) > 1:
        chosen = _named(names, sides, entries)
    else:
        fitting = [entry for entry in wanted if entry.standing.games and all(answers_to(one, entry) for one in names)]
        chosen = _all_of(fitting, entries)
    if form in DOCUMENTS:
        click.echo(DOCUMENTS[form](chosen, all_runs).encode(), nl=False)
        return
    for part in terminal_parts(chosen, all_runs):
        if isinstance(part, str):
            click.echo(part)
        else:
            Console().print(part)


def _side(name: str, entries: Sequence[LocalEntry], wanted: Sequence[LocalEntry]) -> list[LocalEntry]:
    """Return the entries that a name may mean, of those that the options let through and that have counted games."""
    if not (called := entries_called(name, entries)):
        raise listing_error(f"No local entry is called {name!r}. These are the entries:", entries)
    if not (fitting := entries_called(name, wanted)):
        raise listing_error(f"No entry of {name!r} fits --game, --track and --seeds. It has these:", called)
    if played := [entry for entry in fitting if entry.standing.games]:
        return played
    advice = " Add --all to count those that are left out." if any(entry.row.left_out for entry in fitting) else ""
    raise click.ClickException(f"{name!r} has no counted games.{advice}")


def _named(names: Sequence[str], sides: Sequence[list[LocalEntry]], entries: Sequence[LocalEntry]) -> list[LocalEntry]:
    """Return one entry for each name, or say why the names do not settle which are meant."""

    def listing(problem: str, shown: Sequence[Sequence[LocalEntry]]) -> click.ClickException:
        return listing_error(problem, (entry for entry in entries if any(entry in own for own in shown)))

    if not (tracks := on_common_tracks(sides)):
        raise listing("These have no track in common:", sides)
    if not (possible := [own for own in map(told_apart, tracks) if all(own)]):
        raise click.ClickException("Two of the names are the same entry. Choose another for one of them.")
    fits = [[entry for own in possible for entry in own[place]] for place in range(len(names))]
    if unclear := {name: own for name, own in zip(names, fits, strict=True) if len(by_player(own)) > 1}:
        advice = "Choose a track with --game or --track" if possible[1:] else "Give a preset's name or an entry's id"
        raise listing(f"More than one entry fits {' and '.join(map(repr, unclear))}. {advice}:", [*unclear.values()])
    return _alike(fits)


def _all_of(fitting: Sequence[LocalEntry], entries: Sequence[LocalEntry]) -> list[LocalEntry]:
    """Return one entry for each player among these, which must be two or more on one track."""
    if len({entry.standing.row.track for entry in fitting}) > 1:
        raise listing_error("These are on several tracks. Choose one with --game or --track:", fitting)
    if len(players := by_player(fitting)) < 2:
        raise listing_error("A comparison needs two entries with counted games. These are the entries:", entries)
    return _alike(players)


def _alike(players: Sequence[list[LocalEntry]]) -> list[LocalEntry]:
    chosen = on_shared_seeds(players)
    if chosen[2:] and len({entry.standing.row.other_seeds for entry in chosen}) > 1:
        problem = "Some of these played only the ranked seeds, and some only others. Name those of one kind:"
        raise listing_error(problem, chosen)
    return chosen
