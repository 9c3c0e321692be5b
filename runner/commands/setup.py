"""`runner setup`: installs, checks, verifies and removes the real game's mods."""

from collections.abc import Iterable
from pathlib import Path
from typing import get_args

import click

from runner.games.spawn.install import file_errors
from runner.games.spec import GameMode
from runner.setup.check import PIECES, check, finding_text
from runner.setup.install import install, uninstall
from runner.setup.parts import PARTS, SetupOptions
from runner.setup.verify import verify_setup
from runner.terminal.options import game_option, game_port_option, load_and_warn, plain_errors

_parts = click.argument("names", nargs=-1, type=click.Choice(list(PARTS), case_sensitive=False))
_dry_run = click.option("--dry-run", is_flag=True, help="Say what would be done; download and change nothing.")
_game_path = click.option(
    "--game-path", type=click.Path(path_type=Path), help="Balatro's folder, executable or app, if it is not found."
)


@click.group("setup")
def command() -> None:
    """Install, check or remove what the real game needs. Balatro itself is yours to install, from Steam."""


@command.command("install")
@_parts
@_game_path
@_dry_run
def install_command(names: tuple[str, ...], game_path: Path | None, dry_run: bool) -> None:
    """Install the mods, or only those named.

    A copy that you already have is used, and never overwritten. Close the game first.
    """
    with plain_errors(), file_errors("install the mods"):
        options = SetupOptions(sources=load_and_warn(), game_path=game_path)
        parts = [PARTS[name] for name in _chosen(PARTS, names)]
        for line in install(parts, options.places(), options.sources, dry_run=dry_run):
            click.echo(line)
        if game_path and not options.spec().balatro_path:
            click.echo("To play this copy, set `balatroPath` in balatro.config.json to the same path.")


@command.command("check")
@click.argument("names", metavar="[PIECE]...", nargs=-1, type=click.Choice(list(PIECES), case_sensitive=False))
@_game_path
@click.option("--game", type=click.Choice(get_args(GameMode)), help="How you mean to play.")
@click.option("--game-port", type=click.IntRange(1, 65535), help="balatrobot's port.")
@click.option("--model", help="The preset to check, if not the model that would play unnamed.")
@click.option("--dry-run", is_flag=True, help="Spend no tokens: only look the model up in its endpoint's list.")
def check_command(
    names: tuple[str, ...],
    game_path: Path | None,
    game: GameMode | None,
    game_port: int | None,
    model: str | None,
    dry_run: bool,
) -> None:
    """List each piece as present or missing, with the fix.

    A PIECE is game, profile, lovely, steamodded, balatrobot, companion, mods (any others), port, model or board; the
    default is all. Exits with 1 if any is missing.

    The model gets a few trivial requests, of about 4,000 tokens in all, which try its context and its tools or JSON.
    """
    statuses = set()
    with plain_errors(), file_errors("check the set-up"):
        options = SetupOptions(
            sources=load_and_warn(), game_path=game_path, mode=game, port=game_port, model=model, may_spend=not dry_run
        )
        for piece in _chosen(PIECES, names):
            finding = check(piece, options)
            statuses.add(finding.status)
            click.echo(finding_text(piece, finding))
    if "missing" in statuses:
        raise click.exceptions.Exit(1)


@command.command("verify")
@game_option
@game_port_option
@click.option("--seed", help="The seed to play, if not the first of your seeds.")
def verify_command(game: GameMode | None, game_port: int | None, seed: str | None) -> None:
    """Play one free baseline game on the real game, and say whether it replays.

    Nothing is kept or submitted. Exits with 1 unless it replays.
    """
    with plain_errors(), file_errors("verify the set-up"):
        if not verify_setup(SetupOptions(sources=load_and_warn(), mode=game, port=game_port), seed, click.echo):
            raise click.exceptions.Exit(1)


@command.command("uninstall")
@_parts
@_game_path
@_dry_run
def uninstall_command(names: tuple[str, ...], game_path: Path | None, dry_run: bool) -> None:
    """Remove what `install` put there, or only the parts named.

    Your own mods, saves and runs stay, and so does any file that you added or changed. Close the game first.
    """
    with plain_errors(), file_errors("remove the mods"):
        places = SetupOptions(sources=load_and_warn(), game_path=game_path).places()
        for line in uninstall([PARTS[name] for name in _chosen(PARTS, names)], places, dry_run=dry_run):
            click.echo(line)


def _chosen(known: Iterable[str], names: tuple[str, ...]) -> list[str]:
    """Return the names that were given, in `known`'s order, or all of `known` if none was."""
    return [name for name in known if name in names or not names]
