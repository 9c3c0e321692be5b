"""Keeps a viewer open after the games."""

import select
import sys
import time
from contextlib import suppress
from urllib.parse import urlencode

import click
import msgspec

from runner.board.viewer import Viewer
from shared_scoring.verdict import Track


def linger(viewer: Viewer | None, track: Track) -> None:
    """Keep a viewer that was started for a person at a terminal, who is probably still looking at it."""
    if viewer and viewer.started and sys.stdout.isatty():
        wait_at(viewer, f"/?{urlencode(msgspec.to_builtins(track))}")


def wait_at(viewer: Viewer, path: str) -> None:
    """Print a page's address, and wait until Ctrl-C, the viewer's end or the loss of the terminal."""
    click.echo(f"The board is open at {viewer.url}{path} (Ctrl-C closes it).")
    with suppress(KeyboardInterrupt):
        while viewer.process and viewer.process.poll() is None and not _is_output_closed():
            time.sleep(0.2)


def _is_output_closed() -> bool:
    """Return whether the terminal or the pipe's reader has gone. Nothing more is written, so no write would show it."""
    if sys.platform != "linux":  # Windows has no `poll`, and that of macOS fails on a terminal.
        return False
    output = select.poll()
    output.register(1, select.POLLERR | select.POLLHUP)
    return bool(output.poll(0))
