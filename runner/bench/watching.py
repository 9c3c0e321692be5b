"""Shows games on boards as they are played, slowly enough to follow."""

import os
import time
from collections.abc import Callable
from contextlib import ExitStack

import httpx

from runner.bench.bench import Job, Reporter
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
from runner.network import board_address, is_loopback
from runner.session.hosted import HostedBoard
from runner.session.local import Diverged
from runner.session.seat import now_ms
from runner.settings import PlaySettings, SubmitSettings
from shared_scoring.protocol.live_events import LiveEvent, decision_event, pause_event, result_event, state_event
from shared_scoring.referee.record import Ending, GameRecord
from shared_scoring.transcript.schema import Move

MOVE_SECONDS = 0.6

_ASK_SECONDS = 0.1


def live_viewer(settings: PlaySettings, submit: SubmitSettings, stack: ExitStack, say: Callable[[str], None]) -> Viewer:
    """Return a board to show the games: the one on the viewer's port if it takes our events, or else a new one."""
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


def hosted_viewer(hosted: HostedBoard, port: int | None, stack: ExitStack, say: Callable[[str], None]) -> Viewer:
    """Return the board that deals, which shows its own games. If it should be on `port` and is not, start it there."""
    if port is not None and hosted.address == f"http://127.0.0.1:{port}":
        viewer = stack.enter_context(open_viewer(port))
        if viewer.url == hosted.address:
            if viewer.started:
                hosted.may_be_temporary = True
                say(
                    "SUBMIT_URL is not set, so the local viewer deals. It closes with this command, and its games "
                    "count on no other board; `server serve` shows them again. To play on another board, set "
                    "SUBMIT_URL."
                )
            return viewer
    return Viewer(hosted.address, None, started=False)


def event_targets(
    viewer: Viewer | None, settings: PlaySettings, submit: SubmitSettings, say: Callable[[str], None]
) -> list[tuple[str, str | None]]:
    """List the address and ingest key of each board that is sent live events, and warn of one that refuses them."""
    targets = [(viewer.url, viewer.ingest_key)] if viewer else []
    if url := settings.live_ingest_url:
        targets.append((url, settings.live_ingest_key))
        is_viewer = viewer and f"{url}/".startswith(f"{viewer.url}/")
        if not is_viewer and (cause := why_no_events(url, settings.live_ingest_key, submit)):
            say(
                f"Warning: {board_address(httpx.URL(url))} will not show this live: {cause}. "
                "Check LIVE_INGEST_URL, and that LIVE_INGEST_KEY is that board's INGEST_KEY."
            )
    return targets


def _is_at(address: str, port: int) -> bool:
    url = httpx.URL(address)
    return url.host in ("127.0.0.1", "localhost") and url.port == port


class Pacer:
    """Waits after a move if a person is at the terminal, or has the Live page of a local viewer open."""

    def __init__(self, viewer: Viewer | None, *, at_terminal: bool) -> None:
        self._viewer = viewer if viewer and is_loopback(viewer.url) and not at_terminal else None
        self._is_watched, self._ask_at = at_terminal, 0.0

    def wait(self) -> None:
        if self._viewer and time.monotonic() >= self._ask_at:
            self._is_watched = watchers(self._viewer.url) > 0
            self._ask_at = time.monotonic() + _ASK_SECONDS
        if self._is_watched:
            time.sleep(MOVE_SECONDS)


class LiveReporter(Reporter):
    """Sends play as live events, passes it on to another reporter, and paces a baseline for whoever is watching."""

    def __init__(self, reporter: Reporter, send: Callable[[LiveEvent], object], pacer: Pacer | None = None) -> None:
        self._reporter, self._send, self._pacer = reporter, send, pacer

    def notice(self, *lines: str) -> None:
        self._reporter.notice(*lines)

    def opened(self, job: Job, record: GameRecord) -> None:
        self._reporter.opened(job, record)

    def ready(self, job: Job, record: GameRecord) -> None:
        self._send(state_event(record, now_ms()))
        self._reporter.ready(job, record)

    def moved(self, job: Job, record: GameRecord, move: Move) -> None:
        self._send(decision_event(record, now_ms()))
        self._send(state_event(record, now_ms()))
        self._reporter.moved(job, record, move)
        if self._pacer and job.bench.player.is_baseline and job.key.track.game != "real":
            self._pacer.wait()

    def warning(self, job: Job, text: str) -> None:
        self._reporter.warning(job, text)

    def stopped(self, job: Job, record: GameRecord, ending: Ending) -> None:
        is_over = ending.finished or isinstance(ending.fault, Diverged)
        self._send(result_event(record, ending.outcome, now_ms()) if is_over else pause_event(record, now_ms()))
        self._reporter.stopped(job, record, ending)
