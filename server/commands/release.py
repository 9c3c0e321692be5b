"""`server release`: keep the list of builds whose runs are official."""

import datetime
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

import click

from server.commands import common
from server.commands.common import data_dir_option, database_for_command
from server.settings import external_url
from shared_scoring.system.atomic_write import atomic_file
from shared_scoring.system.code_hash import code_hash, known_hashes_path, load_releases
from shared_scoring.system.releases import Release, ReleaseError, add_release, format_releases, is_live, revoke_release
from shared_scoring.text.formatting import counted
from shared_scoring.version import VERSION

_file_option = click.option(
    "--file",
    "path",
    type=click.Path(dir_okay=False, path_type=Path),
    default=known_hashes_path,
    help="The list of releases.  [default: KNOWN_HASHES, else this build's known_hashes.toml]",
)
_reason_option = click.option(
    "--reason", type=common.reason, metavar="TEXT", default="No reason was given.", help="Why, for the public log."
)


@click.group()
def release() -> None:
    """Keep the list of builds whose runs are official."""


@release.command()
@click.option("--version", help="Another build's version; needs --hash.")
@click.option("--hash", "digest", help="That build's hash, as its `runner codehash` prints it.")
@_file_option
@_reason_option
@data_dir_option
def add(version: str | None, digest: str | None, path: Path, reason: str, data_dir: Path) -> None:
    """Register this build, replacing the entry of its version, and retag the board's runs."""
    if version is None and digest is None:
        version, digest = VERSION, code_hash()
    elif version is None or digest is None:
        raise click.UsageError("give both --version and --hash for another build, or neither for this one")
    with _board(data_dir) as url:
        releases = load_releases(path) if path.exists() else ()
        if is_live(releases, version, digest):
            click.echo(f"{version} {digest} is already in {path}")
        else:
            old = _entry(releases, version)
            releases = add_release(releases, version, digest, datetime.datetime.now(datetime.UTC).date())
            _save(path, releases)
            click.echo(f"Added {version} {digest} to {path}")
            if old:
                click.echo(f"It replaces {old.hash} ({_status(old)})")
        _retag(url, data_dir, _entry(releases, version), reason)


@release.command("list")
@_file_option
@data_dir_option
def list_releases(path: Path, data_dir: Path) -> None:
    """Show every release in the file, and where the board's own list differs."""
    with _board(data_dir) as url:
        releases, on_board = load_releases(path), _on_board(url)
    this_build = (VERSION, code_hash())
    for entry in releases:
        mark = "  (this build)" if (entry.version, entry.hash) == this_build else ""
        click.echo(f"{entry.version}  {entry.hash}  {entry.date}  {_status(entry)}{mark}")
    listed = {(entry.version, entry.hash, entry.revoked) for entry in releases}
    for entry in on_board:
        if (entry.version, entry.hash, entry.revoked) not in listed:
            click.echo(
                f"{entry.version}  {entry.hash}  {entry.date}  {_status(entry)}  (on the board, unlike the file)"
            )
    if not releases:
        click.echo(f"{path} lists no releases", err=True)


@release.command()
@click.argument("version")
@_file_option
@_reason_option
@data_dir_option
def revoke(version: str, path: Path, reason: str, data_dir: Path) -> None:
    """Make the runs of VERSION community runs. Its entry stays in the list."""
    with _board(data_dir) as url:
        known = _entry(_on_board(url), version)
        releases = listed = () if known and not path.exists() else load_releases(path)
        if known and not _entry(releases, version):
            releases += (known,)
        revoked = revoke_release(releases, version)
        if revoked == listed:
            click.echo(f"{version} is already revoked in {path}")
        else:
            _save(path, revoked)
            click.echo(f"Revoked {version} in {path}")
        _retag(url, data_dir, _entry(revoke_release([known], version) if known else revoked, version), reason)


def _entry(releases: tuple[Release, ...], version: str) -> Release | None:
    return next((entry for entry in releases if entry.version == version), None)


def _board(data_dir: Path) -> AbstractContextManager[str | None]:
    """Give the database's URL, if there is one. It is opened first, so that a failure to reach it changes nothing."""
    if external_url() or (data_dir.expanduser() / "postgres").exists():
        return database_for_command(data_dir)
    return nullcontext()


def _on_board(url: str | None) -> tuple[Release, ...]:
    if url is None:
        return ()
    from server.runs.releases import current

    return common.on_database(url, current)


def _retag(url: str | None, data_dir: Path, entry: Release | None, reason: str) -> None:
    if url is None or entry is None:
        click.echo(f"No run was retagged: there is no board in {data_dir}, and DATABASE_URL is not set")
        return
    from server.runs.releases import decide

    retagged = common.on_database(url, lambda database: decide(database, entry, reason))
    board = "The board at DATABASE_URL" if external_url() else f"The board in {data_dir}"
    if retagged is None:
        click.echo(f"{board} has it {_status(entry)} already, so nothing changed there")
    else:
        click.echo(f"{board} now has it {_status(entry)}, and has retagged {counted(retagged, 'run')}")


def _status(entry: Release) -> str:
    return "revoked" if entry.revoked else "live"


def _save(path: Path, releases: tuple[Release, ...]) -> None:
    try:
        with atomic_file(path) as file:
            file.write(format_releases(releases).encode())
    except OSError as error:
        raise ReleaseError(f"{path}: cannot write the list of releases: {error.strerror}") from None
