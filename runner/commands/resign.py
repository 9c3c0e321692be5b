"""`runner resign`: lists or ends the hosted games that are still open."""

from pathlib import Path

import click

from runner.bench.hosted_plan import first_slot
from runner.faults import RunnerFault
from runner.privacy import scrubber
from runner.session.folder import RunsFolder
from runner.session.hosted import HostedBoard
from runner.session.taking_up import HostedFiles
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
    """Resign your key's hosted games that are open on the board at SUBMIT_URL. Each counts as it stands.

    With no NAME, it only lists them. Exits with 1 if any could not be resigned.
    """
    with plain_errors():
        sources = load_sources()
        board, folder = HostedBoard(submit_settings(sources)), RunsFolder(runs_dir or configured_runs_dir(sources))
        files, games = HostedFiles(board, folder), {game.game_id: game for game in board.open_games()}
        ids = {key.name: game_id for game_id, (key, _) in files.journals().items()}  # a file's name does as well
        chosen = [ids.get(name, name) for name in names]
        if unknown := [name for name, game_id in zip(names, chosen, strict=True) if game_id not in games]:
            raise RunnerFault(printable(f"no open hosted game is called {unknown[0]}; `runner resign` lists them"))
        if not games:
            click.echo(f"Your key has no game open on {board.address}.")
        all_ended = True
        for game_id, game in games.items():
            first = first_slot(board, game)
            if not (every or names):
                about = f"{game.model.name}, {counted(game.move, 'move')}, {track_title(first.track)}"
                click.echo(printable(f"{game_id}: {about}"))
            elif every or game_id in chosen:
                files.forget_unanswered_deals(first)
                key = files.take_up(game_id, first)
                ending = board.resign(key, folder, scrubber(sources)).ending if key else None
                all_ended &= bool(ending and ending.finished)
                click.echo(printable(f"{game_id}: {ending.reason or ending.outcome if ending else 'no longer open'}"))
    ctx.exit(0 if all_ended else 1)
