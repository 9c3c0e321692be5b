"""`server snapshot`: freeze the leaderboards under a name that a paper can cite."""

from pathlib import Path

import click

from server.commands.common import data_dir_option, on_board, reason_option, say, table
from shared_scoring.text.formatting import counted

_REPORT_EVERY = 5_000  # runs


@click.group()
def snapshot() -> None:
    """Freeze the leaderboards under a name that a paper can cite."""


@snapshot.command()
@click.argument("name")
@reason_option
@data_dir_option
def create(name: str, reason: str, data_dir: Path) -> None:
    """Freeze every track's entries, and the runs behind them, as NAME.

    The board may go on serving. A snapshot is public and cannot be deleted, and only a purge changes it.
    """
    from server.snapshots.create import check_name, create_snapshot

    check_name(name)
    reported = 0

    def progress(done: int, total: int) -> None:
        nonlocal reported
        if done - reported >= _REPORT_EVERY:
            reported = done
            say(f"{done:,} of {total:,} runs", err=True)

    made, outdated, altered = on_board(data_dir, lambda database: create_snapshot(database, name, reason, progress))
    say(f"Made snapshot {name} of {counted(made.manifest.runs, 'run')}. Its page is /snapshots/{name}")
    say(f"SHA-256: {made.sha256}")
    if outdated:
        advice = "so an audit may judge them differently; `server reverify` brings them up to date for the next one"
        say(f"An earlier verifier judged {outdated:,} of its runs, {advice}.", err=True)
    for run_id in altered:
        say(f"Run {run_id} has another verdict once it is redacted, which an audit will report.", err=True)


@snapshot.command("list")
@data_dir_option
def list_snapshots(data_dir: Path) -> None:
    """Show the snapshots, newest first."""
    from server.snapshots import store

    if not (found := on_board(data_dir, store.every)):
        say("This board has no snapshots.")
        return
    table(
        ("NAME", "MADE (UTC)", "RUNS", "PURGED", "VERIFIER", "SHA-256", "REASON"),
        (
            (its.name, its.created_at, its.runs, its.purged, its.verifier_version, sha256, its.reason)
            for _, its, sha256, *_ in found
        ),
    )
