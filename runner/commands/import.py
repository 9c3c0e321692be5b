"""`runner import`: turns Evalatro's store into transcripts."""

from collections import Counter
from contextlib import suppress
from pathlib import Path

import click

from runner.data.evalatro.convert import Imported, import_game
from runner.data.evalatro.store import Skipped, Store, open_store
from runner.faults import RunnerFault
from runner.privacy import Scrubber, scrubber
from runner.session.folder import RunsFolder
from runner.session.transcript_files import UnreadableFile, read_transcript
from runner.settings import load_sources
from runner.settings import runs_dir as configured_runs_dir
from runner.settings.models import configured_ids
from runner.terminal.options import plain_errors, runs_dir_option
from runner.terminal.verdict_lines import difference_lines, figures, flag_line, totals
from shared_scoring.transcript.codec import printable
from shared_scoring.transcript.schema import LONGEST_ID


def _named_ids(ctx: click.Context, option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    ids = {}
    for pair in pairs:
        name, _, model_id = map(str.strip, pair.partition("="))
        if not (name and 0 < len(model_id) <= LONGEST_ID and model_id.isprintable()):
            raise click.BadParameter(f"expected NAME=ID, as in sonnet=anthropic/claude-sonnet-4; seen {pair[:60]!r}")
        ids[name.casefold()] = model_id
    return ids


@click.command("import")
@click.argument("path", metavar="BENCH.DB", type=click.Path(path_type=Path))
@runs_dir_option
@click.option(
    "--model-id",
    "named_ids",
    metavar="NAME=ID",
    multiple=True,
    callback=_named_ids,
    help="The id of the model that the store calls NAME. By default it is taken from your settings, or is NAME.",
)
@click.pass_context
def command(ctx: click.Context, path: Path, runs_dir: Path | None, named_ids: dict[str, str]) -> None:
    """Turn Evalatro's SQLite store into transcripts in the runs folder.

    The store is only read, nothing is sent, and it is safe to repeat. Run it in the folder with your .env, so that
    the secrets in it are removed from the games. Exits with 1 if any game is skipped.

    A game is skipped if it has no moves, is unfinished or damaged, fails the checks or is too large for a board.

    An older store needs only gameId and model in `runs`, and gameId, state, tool, args and illegal in `moves`. Missing
    figures then come from the moves, missing usage stays unknown and the target ante is taken as 12.
    """
    with plain_errors():
        sources = load_sources()
        folder = RunsFolder(runs_dir or configured_runs_dir(sources))
        with open_store(path) as store:
            statuses, models = _import_all(store, folder, configured_ids(sources) | named_ids, scrubber(sources))
    for name, model_id in models.items():
        click.echo(printable(f"The model {name} has the id {model_id}."))
    for name in sorted(named_ids.keys() - map(str.casefold, models)):
        click.echo(printable(f"--model-id names {name}, but no imported game is by that model."), err=True)
    click.echo(totals(statuses) or f"There are no games in {path}.")
    if models:
        click.echo(f"The runs are in {folder.path}. `runner leaderboard` ranks them, and `runner submit` sends them.")
    ctx.exit(1 if statuses["skipped"] else 0)


def _import_all(
    store: Store, folder: RunsFolder, model_ids: dict[str, str], hide: Scrubber
) -> tuple[Counter[str], dict[str, str]]:
    """Import and report every game. Return how many had each status, and the id given to each model's name."""
    statuses: Counter[str] = Counter()
    models: dict[str, str] = {}
    if store.missing_columns:
        click.echo(f"An older store, without {', '.join(store.missing_columns)}.", err=True)
    for game_id in store.game_ids:
        try:
            game = import_game(store.game(game_id), model_ids, hide)
        except Skipped as error:
            status, detail, notes = "skipped", str(error), []
        else:
            status, detail, notes = _keep(folder, game), figures(game.verdict), _notes(game)
            models[game.model.name] = game.model.model_id
        statuses[status] += 1
        for line in (f"{'(no id)' if game_id is None else game_id}: {status}: {detail}", *notes):
            click.echo(printable(hide.text(line)))
    return statuses, models


def _keep(folder: RunsFolder, game: Imported) -> str:
    """Save the game in the runs folder unless it is there already, and return its status."""
    path = folder.transcript(game.name)
    with suppress(UnreadableFile):
        if read_transcript(path).body == game.body:
            return "already imported"
    with folder.claim(game.name) as claimed:
        if not claimed:
            raise RunnerFault(f"another import is writing to {folder.path}")
        status = "updated" if path.exists() else "imported"
        folder.save(game.name, game.body, finished=True)
    return status


def _notes(game: Imported) -> list[str]:
    lines = [flag_line(flag.code, flag.move, flag.message) for flag in game.verdict.flags]
    lines += difference_lines(game.verdict.difference)
    lines += [f"  {game.shortened}"] * bool(game.shortened)
    return lines + [f"  no final state, so its last move earns nothing: {game.unknown_end}"] * bool(game.unknown_end)
