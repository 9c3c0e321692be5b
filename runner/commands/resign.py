"""`runner resign`: lists or ends the hosted games that are still open."""

from pathlib import Path

import click

from runner.faults import RunnerFault
from runner.privacy import scrubber
from runner.session.folder import RunsFolder
from runner.session.hosted import HostedBoard
from runner.settings import load_sources, submit_settings
from runner.settings import runs_dir as configured_runs_dir
from runner.terminal.options import plain_errors, runs_dir_option
from runner.terminal.tables import track_title
from shared_scoring.text.formatting import counted
from shared_scoring.transcript.codec import printable


@click.command("resign")
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option("--all", "every", is_flag=True, help="Resign every game that would be listed.")
@runs_dir_option
@click.pass_context
def command(ctx: click.Context, names: tuple[str, ...], every: bool, runs_dir: Path | None) -> None:
    """Resign hosted games that are open on the board at SUBMIT_URL. Each counts as it stands.

    With no NAME, it only lists those that the runs folder holds. Exits with 1 if any could not be resigned.
    """
    with plain_errors():
        sources = load_sources()
        board, folder = HostedBoard(submit_settings(sources)), RunsFolder(runs_dir or configured_runs_dir(sources))
        games = {key.name: (key, record) for key, record in board.open_games(folder)}
        if unknown := [name for name in names if name not in games]:
            raise RunnerFault(printable(f"no open hosted game is called {unknown[0]}; `runner resign` lists them"))
        if not games:
            click.echo(f"{folder.path} holds no game that is open on {board.address}.")
        all_ended = True
        for name, (key, record) in games.items():
            if every or name in names:
                ending = board.resign(key, folder, record, scrubber(sources)).ending
                all_ended &= ending.finished
                click.echo(printable(f"{name}: {ending.reason or ending.outcome}"))
            elif not names:
                moves = counted(len(record.moves), "move")
                click.echo(printable(f"{name}: {record.model.name}, {moves}, {track_title(key.track)}"))
    ctx.exit(0 if all_ended else 1)
