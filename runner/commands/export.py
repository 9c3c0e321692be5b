"""`runner export`: writes runs as training data, or as a table of games."""

import errno
import os
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

import click

from runner.board.client import BoardClient, NotDelivered
from runner.board.keys import pseudonym_on
from runner.data.export.chat import VARYING_IN_CHAT, Chat
from runner.data.export.export import UNUSABLE, Export, OutputClosed, write_to_file
from runner.data.export.games import csv_lines, game_rows
from runner.data.export.loadable import Line, json_lines
from runner.data.export.sources import (
    USUAL_TRACKS,
    Problem,
    Selection,
    from_board,
    from_files,
    local_listings,
    parse_track,
)
from runner.data.export.transitions import VARYING_IN_TRANSITIONS, transitions
from runner.faults import RunnerFault
from runner.players.llm.prompt import load_prompt
from runner.privacy import scrubber
from runner.session.folder import RunsFolder
from runner.session.transcript_files import expand_wildcards
from runner.settings import Setting, SubmitSettings, load_sources, submit_settings
from runner.settings import runs_dir as configured_runs_dir
from runner.terminal.options import INTERRUPTED, plain_errors, runs_dir_option
from shared_scoring.text.formatting import counted
from shared_scoring.transcript.codec import printable
from shared_scoring.transcript.schema import Transcript
from shared_scoring.verdict import Accepted, Evidence, Track

_SCORE = click.FloatRange(0, 100)

# Windows reports a closed pipe as an invalid argument.
_CLOSED_PIPE = (errno.EPIPE, errno.EINVAL) if sys.platform == "win32" else (errno.EPIPE,)


def _tracks(ctx: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> tuple[Track, ...]:
    try:
        return tuple(map(parse_track, texts))
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


@click.command("export")
@click.argument("files", metavar="[FILE]...", nargs=-1)
@runs_dir_option
@click.option("--board", metavar="URL", help="Export the runs of this board.")
@click.option(
    "--format", "form", type=click.Choice(["transitions", "chat", "games"]), default="transitions", show_default=True
)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, readable=False, path_type=Path),
    help="Write here and not to stdout. A name that ends in .gz is compressed.",
)
@click.option("--model", "models", metavar="MODEL", multiple=True, help="Only this model, by id or name. Repeatable.")
@click.option("--min-score", type=_SCORE, default=0, help="Only runs that score at least this.")
@click.option("--max-score", type=_SCORE, default=100, help="Only runs that score at most this.")
@click.option("--evidence", type=click.Choice(get_args(Evidence)), help="Only runs with this evidence.")
@click.option(
    "--track",
    "tracks",
    metavar="TRACK",
    multiple=True,
    callback=_tracks,
    help="Only this track, as in real,RED,WHITE,12 or practice. Repeatable.",
)
@click.option(
    "--prompt-dir",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Chat: the prompts that runs were played with.",
)
@click.option("--mode", type=click.Choice(["tools", "json"]), help="Chat: how moves are given.  [default: as played]")
@click.option(
    "--arguments",
    type=click.Choice(["object", "string"]),
    help="Chat: a call's arguments, as chat templates or as OpenAI want them.  [default: object]",
)
@click.option("--rebuilt-prompts", is_flag=True, help="Chat: where the prompt is not known, make one and mark it so.")
@click.option("--no-metadata", is_flag=True, help="Chat: write only `messages` and `tools`.")
def command(
    files: tuple[str, ...],
    runs_dir: Path | None,
    board: str | None,
    form: str,
    output: Path | None,
    prompt_dir: Path | None,
    mode: str | None,
    arguments: str | None,
    rebuilt_prompts: bool,
    no_metadata: bool,
    **filters: Any,
) -> None:
    """Write runs as transitions or chat examples in JSON Lines, or as CSV with one row a game.

    It reads the FILEs, which are transcripts or snapshots' zips, or the board, or else the finished games in the runs
    folder. Exits with 1 if a run could not be used, or if there was nothing to write.
    """
    selection = Selection(**filters)
    if bool(files) + (board is not None) + bool(runs_dir) > 1:
        raise click.UsageError("name one source: files, --board or --runs-dir")
    if not selection.min_score <= selection.max_score:
        raise click.UsageError("--min-score must be a number no higher than --max-score")
    if form != "chat" and (mode or arguments or prompt_dir or rebuilt_prompts or no_metadata):
        raise click.UsageError(
            "--mode, --arguments, --prompt-dir, --rebuilt-prompts and --no-metadata go with --format chat"
        )
    if rebuilt_prompts and no_metadata:
        raise click.UsageError("--no-metadata would drop the mark that --rebuilt-prompts puts on its examples")
    output = None if output == Path("-") else output

    with plain_errors(), ExitStack() as stack:
        sources, unfinished = load_sources(), 0
        submitter = pseudonym_on(submit_settings(sources).url) if form == "games" else ""
        if board is not None:
            place = "on the board"
            if not (selection.models or selection.tracks):
                selection, place = replace(selection, tracks=USUAL_TRACKS), "on the board's usual tracks (see --track)"
            source = from_board(stack.enter_context(closing(_client(board))), selection)
        else:
            folder = RunsFolder(runs_dir or configured_runs_dir(sources))
            paths = expand_wildcards(files) if files else folder.transcripts(finished_only=True)
            unfinished = 0 if files else len(folder.transcripts()) - len(paths)
            _check_apart(output, paths)
            place = "in those files" if files else f"in the folder {folder.path}"
            source = from_files(paths, selection, local_listings(paths, submitter) if form == "games" else {})

        are_ours, hide = board is None and not files, scrubber(sources)
        chat = None
        if form == "chat":
            prompt, as_string = load_prompt(prompt_dir), arguments == "string"
            chat = Chat(prompt, rebuilt_prompts, not no_metadata, mode=mode, string_arguments=as_string)

        def lines_of(transcript: Transcript, verdict: Accepted) -> Iterator[Line]:
            shown = hide.transcript(transcript)
            if chat:
                return chat.examples(shown, verdict, as_written=are_ours and shown.moves == transcript.moves)
            return transitions(shown, verdict)

        export = Export(selection=selection, on_problem=_report)
        if unfinished > 0:
            export.left_out["unfinished (name such files to export them)"] = unfinished
        if form == "games":
            _write(csv_lines(game_rows(export, source, hide.transcript, submitter)), output)
        else:
            varying = VARYING_IN_CHAT if chat else VARYING_IN_TRANSITIONS
            _write(json_lines(export.lines(source, lines_of), varying), output)
    _sum_up(export, chat.left_out if chat else Counter(), place, output)


def _client(address: str) -> BoardClient:
    def report_wait(cause: str, seconds: float) -> None:
        click.echo(f"{cause}; trying again in {seconds:.1f} s", err=True)

    settings = SubmitSettings(Setting("--board", address, "the command line").as_url(), keyed=False)
    try:
        return BoardClient(settings, on_wait=report_wait, named_by="--board")
    except NotDelivered as error:
        raise click.ClickException(str(error)) from None


def _check_apart(output: Path | None, paths: list[Path]) -> None:
    """Refuse an output file that is also an input."""
    if output and os.path.realpath(output) in map(os.path.realpath, paths):
        raise click.UsageError(f"{output} is one of the files to read; name another for --output")


def _write(lines: Iterator[bytes], output: Path | None) -> None:
    try:
        if output:
            write_to_file(lines, output)
        else:
            _write_to_stdout(lines)
    except OutputClosed:
        raise click.exceptions.Exit(0) from None
    except KeyboardInterrupt:
        click.echo(f"\nInterrupted{f': {output} is as it was' if output else ''}.", err=True)
        raise click.exceptions.Exit(INTERRUPTED) from None
    except NotDelivered as error:
        raise click.ClickException(printable(f"the export failed: {error}")) from None


def _report(problem: Problem) -> None:
    click.echo(printable(str(problem)), err=True)


def _sum_up(export: Export, moves_left_out: Counter[str], place: str, output: Path | None) -> None:
    """Report what was written and left out, and exit with 1 if a run was unusable or nothing was written."""
    for noun, causes in (("run", export.left_out), ("move", moves_left_out)):
        for cause, count in causes.items():
            click.echo(f"Left out {counted(count, noun)}: {cause}", err=True)
    if not export.line_count:
        raise click.ClickException(f"nothing was written: no run {place} is both wanted and usable")
    written = f"{counted(export.line_count, 'line')} from {counted(len(export.exported), 'run')}"
    click.echo(f"Wrote {written}{f' to {output}' if output else ''}.", err=True)
    if export.left_out[UNUSABLE]:
        raise click.exceptions.Exit(1)


def _write_to_stdout(lines: Iterable[bytes]) -> None:
    try:
        sys.stdout.buffer.writelines(lines)
        sys.stdout.buffer.flush()
    except OSError as error:
        # Python flushes again as it exits, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if error.errno in _CLOSED_PIPE:
            raise OutputClosed from None
        raise RunnerFault(f"standard output cannot be written: {error.strerror}") from None
