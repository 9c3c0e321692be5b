"""`runner audit`."""

import hashlib
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import click
import httpx
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

from runner.data.audit.archive import downloaded, open_zip
from runner.data.audit.audit import audit
from runner.data.audit.findings import report
from runner.data.audit.reverify import default_jobs
from runner.settings import Setting
from runner.terminal.options import plain_errors

_SECONDS_BETWEEN_LINES = 5


@click.command("audit")
@click.argument("source", metavar="FILE|URL")
@click.option("--jobs", type=click.IntRange(1, 60), help="Transcripts at once.  [default: one a core, up to 8]")
@click.pass_context
def command(ctx: click.Context, source: str, jobs: int | None) -> None:
    """Check a board's snapshot: verify every transcript offline, and recompute every figure of its tables.

    A URL may be the snapshot's page or its download. Exits with 1 unless everything agrees.

    It follows the verifier and the ranking that the snapshot names. FAILED means that a run, a figure or a file was
    changed, added or dropped. NOT CONFIRMED means that the archive names another version for what differs, so audit
    it again with the release that made it.

    An archive is refused if it has a newer format, or over 500,000 files, 512 MiB of run lines, or 128 MiB of tables
    or spot checks. If memory is short, add --jobs 1.
    """
    with plain_errors(), ExitStack() as stack:
        path = _fetch(source, stack) if source.lower().startswith(("http://", "https://")) else Path(source)
        click.echo(f"SHA-256 {_sha256(path)}")
        with open_zip(path) as archive, _progress() as show:
            findings = audit(
                archive,
                jobs or default_jobs(),
                lambda done, total: show(f"Verified {done:,} of {total:,} runs", done / max(done, total)),
            )
    click.echo("\n".join(report(findings)))
    ctx.exit(0 if findings.agrees else 1)


def _fetch(address: str, stack: ExitStack) -> Path:
    url = httpx.URL(Setting("URL", address.partition("#")[0], "the command line").as_url())
    with _progress() as show:
        return stack.enter_context(downloaded(url, lambda size: show(f"Downloaded {size / 2**20:,.1f} MiB", None)))


def _sha256(path: Path) -> str:
    try:
        if path.exists() and not path.is_file():
            raise click.ClickException(f"{path} is not a file; name the snapshot's zip")
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise click.ClickException(f"{path} cannot be read: {error.strerror}") from None


@contextmanager
def _progress() -> Iterator[Callable[[str, float | None], None]]:
    """Show a text and the share that is done: as a bar on a terminal, and otherwise as a line now and then."""
    console, told_at, told, latest = Console(stderr=True), time.monotonic(), "", ""
    columns = TextColumn("{task.description}"), BarColumn(), TimeRemainingColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=None)

        def show(text: str, share: float | None) -> None:
            nonlocal told_at, told, latest
            latest = text
            bar.update(task, description=text, completed=share, total=share and 1)
            if not console.is_terminal and time.monotonic() - told_at > _SECONDS_BETWEEN_LINES:
                told_at, told = time.monotonic(), text
                click.echo(text, err=True)

        yield show
    if told and told != latest:  # or a log would end on a count that looks like work left undone
        click.echo(latest, err=True)
