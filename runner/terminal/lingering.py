"""Keeping a viewer open after the games."""

import sys
from contextlib import suppress

import click

from runner.board.viewer import Viewer


def linger(viewer: Viewer | None) -> None:
    """Keep a viewer that was started for a person at a terminal, who is probably still looking at it."""
    if viewer and viewer.started and sys.stdout.isatty():
        wait_at(viewer)


def wait_at(viewer: Viewer) -> None:
    click.echo(f"The board is open at {viewer.url} (Ctrl-C closes it).")
    with suppress(KeyboardInterrupt):
        viewer.wait()
