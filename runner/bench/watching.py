"""Showing games as they are played: where, and slowly enough to follow."""

import os
import time
from collections.abc import Callable
from contextlib import ExitStack

import httpx

from runner.board.live import why_no_events
from runner.board.viewer import (
    BOARD,
    Viewer,
    default_data_dir,
    is_board,
    is_served,
    open_viewer,
    scratch_folder,
    sweep,
    watchers,
)
from runner.network import board_address
from runner.settings import PlaySettings, SubmitSettings

MOVE_SECONDS = 0.6

_ASK_SECONDS = 0.1


def live_viewer(settings: PlaySettings, submit: SubmitSettings, stack: ExitStack, say: Callable[[str], None]) -> Viewer:
    """A board that will show the games: the one on the viewer's port if it takes our events, or else our own."""
    sweep()
    port = settings.viewer_port
    if port and is_board(url := f"http://127.0.0.1:{port}"):
        key = os.environ.get("INGEST_KEY", "").strip() or None
        if not settings.live_ingest_url or _is_at(settings.live_ingest_url, port):
            key = settings.live_ingest_key or key
        if not (cause := why_no_events(url, key, submit)):
            return Viewer(url, key, started=False)
        say(
            f"The board at {url} will not show this: {cause}. A viewer is started on another port. "
            "To watch on that board, start it with INGEST_KEY and set LIVE_INGEST_KEY to the same."
        )
    if not is_served(default_data_dir()):
        return stack.enter_context(open_viewer(port, reuse=False))
    scratch = stack.enter_context(scratch_folder())
    return stack.enter_context(open_viewer(port, data_dir=scratch / BOARD, reuse=False, scratch=scratch))


def check_live_board(settings: PlaySettings, submit: SubmitSettings, say: Callable[[str], None]) -> None:
    if (url := settings.live_ingest_url) and (cause := why_no_events(url, settings.live_ingest_key, submit)):
        say(
            f"Warning: {board_address(httpx.URL(url))} will not show this live: {cause}. "
            "Check LIVE_INGEST_URL, and that LIVE_INGEST_KEY is that board's INGEST_KEY."
        )


def _is_at(address: str, port: int) -> bool:
    url = httpx.URL(address)
    return url.host in ("127.0.0.1", "localhost") and url.port == port


class Pacer:
    """Called after each move. It waits if a person is at the terminal, or has the viewer's Live page open."""

    def __init__(self, viewer: Viewer | None, *, at_terminal: bool) -> None:
        self._viewer = None if at_terminal else viewer
        self._is_watched, self._ask_at = at_terminal, 0.0

    def __call__(self) -> None:
        if self._viewer and time.monotonic() >= self._ask_at:
            self._is_watched = watchers(self._viewer.url) > 0
            self._ask_at = time.monotonic() + _ASK_SECONDS
        if self._is_watched:
            time.sleep(MOVE_SECONDS)
