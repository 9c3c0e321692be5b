"""`runner submit`: sends transcripts to a board."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import click

from runner.bench.player_config import is_for_the_board
from runner.board.client import (
    HEADERS,
    RETRIES,
    TEMPORARY,
    BoardClient,
    BoardUnavailable,
    NotDelivered,
    Receipt,
    Rejection,
)
from runner.board.keys import key_header
from runner.network import board_address, runs_url, shown_url
from runner.privacy import Scrubber, scrubber
from runner.session.folder import RunsFolder
from runner.session.transcript_files import TranscriptFile, UnreadableFile, expand_wildcards, read_fitted
from runner.settings import SettingsError, SubmitSettings, submit_settings
from runner.settings import runs_dir as configured_runs_dir
from runner.terminal.options import load_and_warn, runs_dir_option
from runner.terminal.verdict_lines import figures, file_line, receipt_lines, refusal_detail, sent_as, totals
from shared_scoring.transcript.truncation import fitted, truncation_notice


@click.command("submit")
@click.argument("files", metavar="[FILE]...", nargs=-1)
@runs_dir_option
@click.option("--dry-run", is_flag=True, help="Send nothing. Print each body to stdout, and its address to stderr.")
@click.option("--retries", type=click.IntRange(0, 20), default=RETRIES, show_default=True, help="Extra tries a file.")
@click.pass_context
def command(ctx: click.Context, files: tuple[str, ...], runs_dir: Path | None, dry_run: bool, retries: int) -> None:
    """Send transcripts (plain, gzip, zstd or xz) to the board at SUBMIT_URL, by default the local one.

    With no FILE, it sends the finished real games of real models that this board has not had yet.
    It is safe to repeat: a board stores each run once. Exits with 1 unless the board then holds every run.
    """
    try:
        sources = load_and_warn()
        settings, folder = submit_settings(sources), RunsFolder(runs_dir or configured_runs_dir(sources))
        paths = expand_wildcards(files) if files else list(_waiting(folder, settings))
        hide = scrubber(sources)
        succeeded = _show_all(paths, settings, hide) if dry_run else _send_all(paths, settings, retries, folder, hide)
        if not paths:
            click.echo(f"No run in {folder.path} is waiting to be sent. To send any other, name its file.", err=True)
    except (SettingsError, BoardUnavailable) as error:
        raise click.ClickException(str(error)) from None
    ctx.exit(0 if succeeded else 1)


def _waiting(folder: RunsFolder, settings: SubmitSettings) -> Iterator[Path]:
    """Yield the folder's finished transcripts that are meant for the board and have not been sent to it."""
    for path in folder.transcripts(finished_only=True):
        try:
            file = read_fitted(path)
        except UnreadableFile:
            yield path  # to be reported with the rest
        else:
            if is_for_the_board(file.transcript) and not folder.was_sent(settings.url, file.body):
                yield path


def _show_all(paths: list[Path], settings: SubmitSettings, hide: Scrubber) -> bool:
    """Print each request instead of sending it, and return whether every file was readable."""
    url = runs_url(settings.url)
    if not settings.enabled:
        click.echo(f"Submission is turned off by {settings.turned_off_by}. If it were on:", err=True)
    all_readable = True
    for path in paths:
        try:
            body = _body_of(path, read_fitted(path), hide)
        except UnreadableFile as error:
            click.echo(file_line(path, "unreadable", str(error)), err=True)
            all_readable = False
            continue
        click.echo(file_line(path, "would send", f"POST {shown_url(url)}"), err=True)
        credentials = {"Authorization": "(from SUBMIT_URL, not shown)"} if url.userinfo else {}
        credentials |= key_header(url, "(your key for this board, not shown)")
        for name, value in (HEADERS | credentials | {"Content-Length": str(len(body))}).items():
            click.echo(f"  {name}: {value}", err=True)
        click.echo(body, nl=len(paths) > 1 and not body.endswith(b"\n"))
    return all_readable


def _send_all(paths: list[Path], settings: SubmitSettings, retries: int, folder: RunsFolder, hide: Scrubber) -> bool:
    """Send the files, print what became of each, and return whether the board holds them all."""
    if not settings.enabled:
        raise click.ClickException(
            f"nothing was sent: submission is turned off by {settings.turned_off_by}. Set SUBMIT=true to send."
        )
    statuses: Counter[str] = Counter()
    with closing(BoardClient(settings, retries=retries, on_wait=_report_wait)) as board:
        if paths:
            click.echo(f"Sending to {shown_url(board.url)}", err=True)
        for path, status, detail, flags in _deliveries(paths, board, folder, hide):
            statuses[status] += 1
            click.echo("\n".join([file_line(path, status, detail), *flags]))
    if board.key_problem:
        click.echo(board.key_problem, err=True)
    if len(paths) > 1:
        click.echo(totals(statuses))
    return set(statuses) <= {"accepted", "already stored"}


def _deliveries(
    paths: list[Path], board: BoardClient, folder: RunsFolder, hide: Scrubber
) -> Iterator[tuple[Path, str, str, list[str]]]:
    """Send each file, and yield its status, detail and flags. What is no transcript may be private, and is not sent."""
    available = True
    for path in paths:
        if not available:
            yield path, "not sent", "the board is unavailable", []
            continue
        try:
            reply = board.submit(_body_of(path, file := read_fitted(path), hide))
        except UnreadableFile as error:
            yield path, "unreadable", str(error), []
        except NotDelivered as error:
            available = not isinstance(error, BoardUnavailable)
            yield path, "not sent", str(error), []
        else:
            if isinstance(reply, Rejection):
                yield path, "refused", refusal_detail(reply.code, reply.error), []
            elif board.is_temporary:
                advice = "Close it and start `server serve`, or set SUBMIT_URL, and submit again."
                yield path, "still waiting", f"{board_address(board.url)} took it, but is {TEMPORARY}. {advice}", []
            else:
                if folder.path.is_dir():
                    folder.mark_sent(board.url, file.body)
                yield path, "already stored" if reply.deduped else "accepted", _detail(reply), receipt_lines(reply)


def _body_of(path: Path, file: TranscriptFile, hide: Scrubber) -> bytes:
    """Return the bytes to send, scrubbed again, since an older release or another client may have left a secret."""
    if notice := truncation_notice(file.transcript):
        click.echo(file_line(path, "note", notice), err=True)
    if (scrubbed := hide.transcript(file.transcript)) == file.transcript:
        return file.body
    click.echo(file_line(path, "note", "private text is left out of what is sent; the file still has it"), err=True)
    return fitted(scrubbed)[1]


def _detail(receipt: Receipt) -> str:
    return ", ".join(filter(None, [figures(receipt), sent_as(receipt), receipt.url or f"run {receipt.run_id}"]))


def _report_wait(cause: str, seconds: float) -> None:
    click.echo(f"{cause}; trying again in {seconds:.1f} s", err=True)
