"""`runner live`: plays one game, and prints each move."""

import sys
from typing import Any

import click
import msgspec

from runner.bench.bench import Job, Reporter
from runner.bench.delivery import deliver
from runner.bench.hosted_plan import entry_of
from runner.bench.opening import open_benches
from runner.bench.plan import OneGame
from runner.bench.report import audience_lines, open_games_lines, result_lines, title_line, warn_if_confirmed
from runner.bench.run import run_jobs
from runner.terminal.keep_open import linger
from runner.terminal.options import RESUMABLE, PlayOptions, plain_errors, play_options
from shared_scoring.phases import HAND
from shared_scoring.referee.record import GameRecord
from shared_scoring.text.formatting import counted
from shared_scoring.transcript.codec import printable
from shared_scoring.transcript.schema import Move


@click.command("live")
@click.argument("player", required=False)
@play_options
@click.option("--no-viewer", is_flag=True, help="Do not open the local viewer.")
@click.pass_context
def command(ctx: click.Context, /, player: str | None, no_viewer: bool, **options: Any) -> None:
    """Play one game and watch it: on the first seed, resuming one that was left unfinished there.

    With --game hosted, the board at SUBMIT_URL deals it, unless you have one open there.

    PLAYER is a preset, `naive`, `greedy` or your own `module:function`; by default, the model in `.env`.
    Exits with 1 unless the game is finished.
    """
    with (
        plain_errors(RESUMABLE),
        open_benches(
            PlayOptions(**options), [player], _MovePrinter(), watch=not no_viewer, at_terminal=sys.stdout.isatty()
        ) as ([bench], seats),
    ):
        click.echo("\n".join([title_line(bench), *audience_lines(bench)]))
        if bench.hosted:
            warn_if_confirmed(bench, entry_of(bench))
        finished = False
        for job, result in run_jobs(OneGame(bench), seats):
            click.echo("\n".join(result_lines(job, result, deliver(bench, result))))
            finished = result.ending.finished
        for line in open_games_lines(len(bench.hosted.open_games()) if bench.hosted else 0):
            click.echo(line)
        if finished:
            linger(bench.viewer, bench.track)
        else:
            click.echo("Run the same command to go on.", err=True)
    ctx.exit(0 if finished else 1)


class _MovePrinter(Reporter):
    """Prints a line for each move. Notices and warnings go to stderr."""

    def notice(self, *lines: str) -> None:
        for line in lines:
            click.echo(printable(line), err=True)

    def opened(self, job: Job, record: GameRecord) -> None:
        key = job.key
        name, title = (key.label, key.label) if key.track.game == "hosted" else (key.seed, f"Seed {key.seed}")
        click.echo(f"Resuming {name} after {counted(len(record.moves), 'move')}" if record.moves else title)

    def moved(self, job: Job, record: GameRecord, move: Move) -> None:
        state, given = record.state, move.args if isinstance(move.args, dict) else {}
        args = {name: value for name, value in given.items() if name != "notes"}
        request = f"{move.tool} {msgspec.json.encode(args).decode() if args else ''}"[:48]
        chips = f"  {state.score.chips:,.0f} of {move.state.score.target:,.0f}" if move.state.state == HAND else ""
        result = f"illegal: {move.illegal}" if move.illegal else f"${state.money}{chips}"
        click.echo(printable(f"{len(record.moves):>4}  ante {move.state.ante:<2} {request:<48} {result}"))

    def warning(self, job: Job, text: str) -> None:
        click.echo(f"Warning: {text}", err=True)
