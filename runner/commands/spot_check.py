"""`runner spot-check`: tests whether a model really made an entry's moves."""

from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
import msgspec
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from runner.bench.player_config import find_player
from runner.board.entries import locate_entry
from runner.faults import Fault, RunnerFault
from runner.session.folder import RunsFolder
from runner.settings import runs_dir, submit_settings
from runner.spot_check.allowance import Allowance
from runner.spot_check.check import Check
from runner.spot_check.entry import BoardEntry
from runner.spot_check.journal import Published
from runner.spot_check.report import plan_lines, result_line
from runner.terminal.options import load_and_warn, plain_errors, runs_dir_option
from runner.terminal.tables import measures_table
from shared_scoring.spot_check import MAX_POSITIONS
from shared_scoring.spot_check.result import CAUSES
from shared_scoring.text.secrets import LOCAL
from shared_scoring.transcript.codec import printable

_FOLDER = "spot-checks"
_JOBS = 4
_RESUMABLE = "Every answer is in the journal: run the command again to go on."


@dataclass(frozen=True, kw_only=True)
class _Options:
    """The command line."""

    entry: str
    player: str | None
    positions: int
    max_cost: float | None
    dry_run: bool
    publish: bool
    fresh: bool
    jobs: int | None
    prompt_dir: Path | None
    runs_dir: Path | None


class _Output:
    """Prints lines for a person, and gathers the object that `--json` prints. With it, the lines go to stderr."""

    def __init__(self, *, as_json: bool) -> None:
        self.console = Console(stderr=as_json, markup=False, highlight=False, emoji=False)
        self.fields: dict[str, Any] = {"entryId": None, "result": None}

    def say(self, *lines: str) -> None:
        for line in lines:
            self.console.print(printable(line), soft_wrap=True)


@click.command("spot-check")
@click.argument("entry")
@click.argument("player", required=False)
@click.option(
    "--positions", type=click.IntRange(1, MAX_POSITIONS), default=200, show_default=True, help="Each is asked twice."
)
@click.option("--max-cost", type=click.FloatRange(0, min_open=True), help="Pause before this many dollars are spent.")
@click.option("--dry-run", is_flag=True, help="Show the setup and the estimated cost, and ask nothing.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.option("--publish", is_flag=True, help="Send the check to the board, which must trust your key.")
@click.option("--fresh", is_flag=True, help="Begin another check, though one has just finished.")
@click.option("--jobs", type=click.IntRange(1, 64), help=f"Requests at once.  [default: {_JOBS}; 1 for a local model]")
@click.option("--prompt-dir", type=click.Path(exists=True, file_okay=False, path_type=Path), help="Its prompts.")
@runs_dir_option
@click.pass_context
def command(ctx: click.Context, /, as_json: bool, **options: Any) -> None:
    """Ask your own copy of a model what it would do in an entry's positions, and compare that with the entry's moves.

    ENTRY is an entry's id on the board at SUBMIT_URL, or its page's address. PLAYER is a preset; by default, the model
    in `.env`. The endpoint and key are yours, and the mode, effort and sampling are the entry's.
    Run again, it asks nothing twice. Exits with 1 unless the check passes, or a dry run finds that it can be made.
    """
    output = _Output(as_json=as_json)
    try:
        with plain_errors(_RESUMABLE), ExitStack() as stack:
            is_good = _run(_Options(**options), output, stack)
    except click.ClickException as error:
        output.fields["error"] = error.message
        raise
    finally:
        if as_json:
            click.echo(msgspec.json.encode(output.fields))
    ctx.exit(0 if is_good else 1)


def _run(options: _Options, output: _Output, stack: ExitStack) -> bool:
    """Make the check, and return whether it passed."""
    check = _open(options, output, stack)
    expected = check.estimate()
    allowance = Allowance(expected, options.max_cost)
    output.say(*map(check.setup.scrubber.text, plan_lines(check, expected, allowance)))
    if options.publish and expected.requests and (refusal := check.entry.why_not_publish()):
        output.say(f"Warning: {refusal}", "The answers are kept, so the check can be published once that is mended.")
    if options.dry_run:
        output.fields |= {"positions": len(check.questions), "leftOut": len(check.left_out), "cause": check.futile}
        output.fields |= {"requests": expected.requests, "estimatedCostUsd": expected.cost_usd, "dryRun": True}
        output.fields["setup"] = check.entry.detail.entry.setup
        if check.futile:
            output.say(f"The check would be inconclusive: {CAUSES[check.futile]}.")
        return not check.futile
    if expected.requests:
        _ask(check, allowance, options.jobs or (1 if check.setup.model.base_url_host == LOCAL else _JOBS), output)
    result = check.result()
    output.fields |= msgspec.to_builtins(result)
    if result.positions:
        output.console.print("", measures_table(result))
    output.say(result_line(result, is_hosted=check.entry.detail.track.game == "hosted"))
    if not options.publish:
        return result.result == "passed"
    receipt = check.entry.publish(check.document())
    if check.journal.decisions():
        check.journal.add(Published())
    output.fields["url"] = receipt.url
    output.say(f"Published as {receipt.result}: {receipt.url}")
    return result.result == receipt.result == "passed"


def _open(options: _Options, output: _Output, stack: ExitStack) -> Check:
    """Read the settings and the entry, refuse a check that could not be published as asked, and begin it."""

    def on_wait(cause: str, seconds: float) -> None:
        output.say(f"{cause}; trying again in {seconds:.0f} s")

    sources = load_and_warn()
    board, entry_id = locate_entry(options.entry, submit_settings(sources), or_shown=True)
    output.fields["entryId"] = entry_id
    own = find_player(sources, options.player, options.prompt_dir, on_wait).setup
    if not own:
        raise RunnerFault(f"PLAYER must be a language model, and {options.player} is a program")
    if options.publish and not board.may_send_to(board.url):
        raise RunnerFault(f"--publish sends the check to the board, but that is turned off by {board.turned_off_by}")
    entry = stack.enter_context(closing(BoardEntry(board, entry_id)))
    output.fields["entryId"] = entry.id
    if options.publish and not entry.is_played_by(own.spec.model_id):
        raise RunnerFault(
            printable(f"--publish needs the entry's model, {entry.detail.entry.model_id}, and yours is ")
            + own.model.model_id
        )
    folder = RunsFolder((options.runs_dir or runs_dir(sources)) / _FOLDER)
    check = Check(entry, own, options.positions, folder.path)
    if not (options.dry_run or stack.enter_context(folder.claim(check.path.stem))):
        raise RunnerFault("another runner is making this very check")
    check.begin(fresh=options.fresh, to_publish=options.publish)
    return check


def _ask(check: Check, allowance: Allowance, jobs: int, output: _Output) -> None:
    console, columns = output.console, (*Progress.get_default_columns(), MofNCompleteColumn())
    try:
        with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
            task = bar.add_task("Answers", total=len(check.remaining()))
            check.ask(allowance, jobs, lambda: bar.advance(task))
    except Fault as fault:
        raise RunnerFault(f"{fault}. {_RESUMABLE}") from None
    finally:
        output.fields["costUsd"] = None if allowance.budget.partial else allowance.budget.spent
        output.say(f"Spent by this command: {allowance.budget}")
