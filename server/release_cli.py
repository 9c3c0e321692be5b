"""`server release`: keep the list of builds whose runs are official."""

import datetime
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from shared_scoring.codehash import code_hash, known_hashes_path, load_releases
from shared_scoring.releases import Release, ReleaseError, add_release, format_releases, is_live, revoke_release
from shared_scoring.version import VERSION

_file_option = click.option(
    "--file",
    "path",
    type=click.Path(dir_okay=False, path_type=Path),
    default=known_hashes_path,
    help="The list of releases.  [default: KNOWN_HASHES, else this build's known_hashes.toml]",
)


@click.group()
def release() -> None:
    """Keep the list of builds whose runs are official."""


@release.command()
@click.option("--version", help="Another build's version; needs --hash.")
@click.option("--hash", "digest", help="That build's hash, as its `runner codehash` prints it.")
@_file_option
def add(version: str | None, digest: str | None, path: Path) -> None:
    """Register this build, replacing the entry of its version."""
    if version is None and digest is None:
        version, digest = VERSION, code_hash()
    elif version is None or digest is None:
        raise click.UsageError("give both --version and --hash for another build, or neither for this one")
    with _reported():
        releases = load_releases(path) if path.exists() else ()
        if is_live(releases, version, digest):
            click.echo(f"{version} {digest} is already in {path}")
            return
        _save(path, add_release(releases, version, digest, datetime.datetime.now(datetime.UTC).date()))
    click.echo(f"Added {version} {digest} to {path}")
    for old in releases:
        if old.version == version:
            click.echo(f"It replaces {old.hash} ({_status(old)})")


@release.command("list")
@_file_option
def list_releases(path: Path) -> None:
    """Show every release."""
    with _reported():
        releases = load_releases(path)
    this_build = (VERSION, code_hash())
    for entry in releases:
        mark = "  (this build)" if (entry.version, entry.hash) == this_build else ""
        click.echo(f"{entry.version}  {entry.hash}  {entry.date}  {_status(entry)}{mark}")
    if not releases:
        click.echo(f"{path} lists no releases", err=True)


@release.command()
@click.argument("version")
@_file_option
def revoke(version: str, path: Path) -> None:
    """Make the runs of VERSION community runs. Its entry stays in the list."""
    with _reported():
        _save(path, revoke_release(load_releases(path), version))
    click.echo(f"Revoked {version} in {path}")


def _status(entry: Release) -> str:
    return "revoked" if entry.revoked else "live"


@contextmanager
def _reported() -> Iterator[None]:
    try:
        yield
    except ReleaseError as error:
        raise click.ClickException(str(error)) from None


def _save(path: Path, releases: tuple[Release, ...]) -> None:
    """Replace the file in one step, so that a running board never reads half of it."""
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        draft.write_text(format_releases(releases), encoding="utf-8", newline="\n")
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        if draft.exists():
            draft.unlink()
        raise ReleaseError(f"{path}: cannot write the list of releases: {error.strerror}") from None
