"""`runner live`."""

import sys
from dataclasses import replace
from itertools import chain, count
from typing import Any

import click
import msgspec

from runner.bench.delivery import left_open, report
from runner.bench.jobs import play_slots
from runner.bench.matrix import paused_slots
from runner.bench.opening import open_bench
from runner.session.folder import GameKey
from runner.terminal.keep_open import linger
from runner.terminal.options import RESUMABLE, PlayOptions, plain_errors, play_options
from runner.terminal.tables import track_title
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
def command(ctx: click.Context, /, no_viewer: bool, **options: Any) -> None:
    """Play one game and watch it: on the first seed, resuming one that was left unfinished there.

    With --game hosted, the board at SUBMIT_URL deals it, unless you have one open there.

    PLAYER is a preset, `naive`, `greedy` or your own `module:function`; by default, the model in `.env`.
    Exits with 1 unless the game is finished.
    """
    with (
        plain_errors(RESUMABLE),
        open_bench(
            PlayOptions(**options),
            jobs=1,
            watch=not no_viewer,
            on_wait=_say_wait,
            on_notice=_say_notice,
            at_terminal=sys.stdout.isatty(),
        ) as (bench, seat),
    ):
        bench = replace(bench, on_begin=_say_begin, on_move=_say_move, on_warning=_say_warning)
        click.echo(printable(f"{bench.entrant.name}: {track_title(bench.track)}"))
        if bench.hosted:
            click.echo(bench.hosted.notice)
        if bench.viewer:
            click.echo(f"Watch at {bench.viewer.url}/live")
        finished, seed = False, bench.settings.seeds[0]
        paused = paused_slots(bench.entrant, bench.folder, bench.track, [seed])
        slots = chain(paused, (bench.slot(seed, repeat) for repeat in count()))
        for played in play_slots(bench, slots, seat, 1, limit=1):
            click.echo("\n".join(report(bench, played)))
            finished = played.ending.finished
        for line in left_open(bench):
            click.echo(line)
        if finished:
            linger(bench.viewer)
        else:
            click.echo("Run the same command to go on.", err=True)
    ctx.exit(0 if finished else 1)


def _say_begin(slot: GameKey, record: GameRecord) -> None:
    name, title = (slot.label, slot.label) if slot.track.game == "hosted" else (slot.seed, f"Seed {slot.seed}")
    click.echo(f"Resuming {name} after {counted(len(record.moves), 'move')}" if record.moves else title)


def _say_move(slot: GameKey, record: GameRecord, move: Move) -> None:
    state = record.state
    args = {name: value for name, value in move.args.items() if name != "notes"} if isinstance(move.args, dict) else {}
    request = f"{move.tool} {msgspec.json.encode(args).decode() if args else ''}"[:48]
    chips = f"  {state.score.chips:,.0f} of {move.state.score.target:,.0f}" if move.state.state == HAND else ""
    result = f"illegal: {move.illegal}" if move.illegal else f"${state.money}{chips}"
    click.echo(printable(f"{len(record.moves):>4}  ante {move.state.ante:<2} {request:<48} {result}"))


def _say_warning(slot: GameKey, warning: str) -> None:
    click.echo(f"Warning: {warning}", err=True)


def _say_notice(notice: str) -> None:
    click.echo(printable(notice), err=True)


def _say_wait(cause: str, seconds: float) -> None:
    click.echo(printable(f"{cause}; trying again in {seconds:.0f} s"), err=True)
