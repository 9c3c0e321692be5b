"""Telling boards of a game as it is played. Events are a courtesy: they are dropped before a game is slowed."""

import threading
import time
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from typing import Self

import httpx
import msgspec

from runner.board.client import HEADERS
from runner.board.replies import status_line
from runner.faults import RunnerFault
from runner.settings import SubmitSettings
from runner.support.connections import client_for
from shared_scoring.live_events import LiveEvent

QUEUE_LENGTH = 1_000

_PATH = "/ingest"
_BATCH = 50
_FLUSH_SECONDS = 1.0
_GATHER_SECONDS = 0.05
_REST_SECONDS = 2.0  # after a failure
_TIMEOUT = 5.0


class LiveEvents:
    """`targets` are pairs of a board's address and its ingest key. Safe to share between threads."""

    def __init__(self, targets: Iterable[tuple[str | httpx.URL, str | None]], submit_settings: SubmitSettings) -> None:
        keys: dict[httpx.URL, str | None] = {}
        for address, key in targets:
            with suppress(httpx.InvalidURL, ValueError):
                if submit_settings.may_send_to(url := _ingest_url(httpx.URL(address))):
                    keys[url] = keys.get(url) or key
        self._couriers = [_Courier(url, key) for url, key in keys.items()]

    def __enter__(self) -> Self:
        for courier in self._couriers:
            courier.start()
        return self

    def __exit__(self, *_: object) -> None:
        deadline = time.monotonic() + _FLUSH_SECONDS
        for courier in self._couriers:
            courier.closing.set()
        for courier in self._couriers:
            courier.join(max(0, deadline - time.monotonic()))
            courier.waiting.clear()

    def send(self, event: LiveEvent) -> None:
        """The caller has scrubbed it."""
        if not self._couriers:
            return
        try:
            encoded = msgspec.json.encode(event)
        except (TypeError, ValueError, OverflowError, RecursionError, msgspec.EncodeError):
            return
        for courier in self._couriers:
            courier.waiting.append(encoded)


class _Courier(threading.Thread):
    """One for each board, so that a slow board delays no other. A full queue loses its oldest event."""

    def __init__(self, url: httpx.URL, key: str | None) -> None:
        super().__init__(name="live-events", daemon=True)
        self.waiting: deque[bytes] = deque(maxlen=QUEUE_LENGTH)
        self.closing = threading.Event()
        self._url = url
        self._headers = HEADERS | ({"X-Ingest-Key": key} if key else {})

    def run(self) -> None:
        # A thread's exception would be printed over the game's progress.
        with suppress(Exception), client_for(self._url, headers=self._headers, timeout=_TIMEOUT) as client:
            while self.waiting or not self.closing.is_set():
                if len(self.waiting) < _BATCH:
                    self.closing.wait(_GATHER_SECONDS)
                batch = [self.waiting.popleft() for _ in range(min(_BATCH, len(self.waiting)))]
                if batch and not self._post(client, batch) and self.closing.wait(_REST_SECONDS):
                    return

    def _post(self, client: httpx.Client, batch: list[bytes]) -> bool:
        try:
            return client.post(self._url, content=b"[%b]" % b",".join(batch)).is_success
        except httpx.HTTPError:
            return False


def why_no_events(board: str, key: str | None, submit_settings: SubmitSettings) -> str | None:
    """Asked before play, with an empty list of events. None if the board takes them."""
    url = _ingest_url(httpx.URL(board))
    if not submit_settings.may_send_to(url):
        return f"submission is turned off by {submit_settings.turned_off_by}"
    try:
        with client_for(url, headers=HEADERS | ({"X-Ingest-Key": key} if key else {}), timeout=_TIMEOUT) as client:
            response = client.post(url, content=b"[]")
    except RunnerFault as fault:
        return str(fault)
    except (httpx.HTTPError, UnicodeError) as error:
        return f"it gave no answer ({type(error).__name__})"
    causes = {401: "the ingest key is wrong" if key else "it needs an ingest key", 403: "it takes no live events"}
    return None if response.is_success else causes.get(response.status_code, f"it answered {status_line(response)}")


def _ingest_url(board: httpx.URL) -> httpx.URL:
    path, mark, query = board.raw_path.decode().partition("?")
    path = path.rstrip("/").removesuffix(_PATH) + _PATH
    return board.copy_with(raw_path=f"{path}{mark}{query}".encode(), fragment=None)
