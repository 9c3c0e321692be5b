"""Sends boards a game's live events. Events wait for a board that is away, but a game never waits for them."""

import threading
import time
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple, Self

import httpx
import msgspec

from runner.board.client import HEADERS, status_line
from runner.board.keys import NoKey, key_for
from runner.faults import RunnerFault
from runner.network import client_for, runs_url
from runner.settings import SubmitSettings
from shared_scoring.protocol.live_events import LiveEvent, ResultEvent, StateEvent
from shared_scoring.protocol.replies import KEY_HEADER

QUEUE_LENGTH = 1_000

_PATH = "/ingest"
_BATCH = 50
_FLUSH_SECONDS = 1.0
_RESTART_SECONDS = 8.0  # in place of that, for a board that took events and is still owed a game's last
_GATHER_SECONDS = 0.05
_REST_SECONDS = 0.5  # after a failure
_TRY_AGAIN = (408, 429, 502, 503, 504)
_TIMEOUT = 5.0


class LiveEvents:
    """Sends events in the background to `targets`: pairs of a board's address and its ingest key. Thread-safe."""

    def __init__(self, targets: Iterable[tuple[str | httpx.URL, str | None]], submit_settings: SubmitSettings) -> None:
        keys: dict[httpx.URL, str | None] = {}
        for address, key in targets:
            with suppress(httpx.InvalidURL, ValueError):
                if submit_settings.may_send_to(url := _ingest_url(httpx.URL(address))):
                    keys[url] = keys.get(url) or key
        self._senders = [_Sender(url, _headers(key) | _key_header(url, submit_settings)) for url, key in keys.items()]

    def __enter__(self) -> Self:
        for sender in self._senders:
            sender.start()
        return self

    def __exit__(self, *_: object) -> None:
        started = time.monotonic()
        for sender in self._senders:
            sender.closing.set()
        for sender in self._senders:
            patience = max(_FLUSH_SECONDS, _RESTART_SECONDS if sender.owes_an_ending() else 0)
            sender.join(max(0, started + patience - time.monotonic()))
            sender.abandoned.set()

    def send(self, event: LiveEvent) -> None:
        """Queue an event, which the caller has scrubbed, for every board."""
        if not self._senders:
            return
        try:
            encoded = msgspec.json.encode(event)
        except (TypeError, ValueError, OverflowError, RecursionError, msgspec.EncodeError):
            return
        is_last = isinstance(event, ResultEvent) or (isinstance(event, StateEvent) and event.paused)
        for sender in self._senders:
            sender.add(_QueuedEvent(encoded, is_last))


class _QueuedEvent(NamedTuple):
    encoded: bytes
    is_last: bool  # of its game: a result or a pause


class _Sender(threading.Thread):
    """Posts to one board, so that a slow one delays no other. A full queue loses its oldest, but no game's last."""

    def __init__(self, url: httpx.URL, headers: dict[str, str]) -> None:
        super().__init__(name="live-events", daemon=True)
        self.closing, self.abandoned = threading.Event(), threading.Event()
        self._waiting: deque[_QueuedEvent] = deque()
        self._overtaken: deque[_QueuedEvent] = deque(maxlen=QUEUE_LENGTH)  # last events that the queue had no room for
        self._batch: list[_QueuedEvent] = []
        self._lock = threading.Lock()
        self._was_heard = False
        self._url = url
        self._headers = headers

    def add(self, event: _QueuedEvent) -> None:
        with self._lock:
            self._waiting.append(event)
            if len(self._waiting) > QUEUE_LENGTH and (oldest := self._waiting.popleft()).is_last:
                self._overtaken.append(oldest)

    def owes_an_ending(self) -> bool:
        with self._lock:
            return self._was_heard and any(event.is_last for event in (*self._batch, *self._overtaken, *self._waiting))

    def run(self) -> None:
        # A thread's exception would be printed over the game's progress.
        with suppress(Exception), client_for(self._url, headers=self._headers, timeout=_TIMEOUT) as client:
            while not self.abandoned.is_set() and (self._waiting or self._overtaken or not self.closing.is_set()):
                if len(self._waiting) < _BATCH:
                    self.closing.wait(_GATHER_SECONDS)
                self._take_batch()
                while self._batch and not self._post(client):
                    if (self.closing.is_set() and not self._was_heard) or self.abandoned.wait(_REST_SECONDS):
                        return

    def _take_batch(self) -> None:
        with self._lock:
            queue = self._overtaken or self._waiting
            self._batch = [queue.popleft() for _ in range(min(_BATCH, len(queue)))]

    def _post(self, client: httpx.Client) -> bool:
        """Whether the board has settled the batch. One that it refuses would be refused again."""
        try:
            response = client.post(self._url, content=b"[%b]" % b",".join(event.encoded for event in self._batch))
        except httpx.HTTPError:
            return False
        self._was_heard |= response.is_success
        return response.status_code not in _TRY_AGAIN


def why_no_events(board: str, key: str | None, submit_settings: SubmitSettings) -> str | None:
    """Ask a board before play whether it takes live events, and return the reason if it does not."""
    url = _ingest_url(httpx.URL(board))
    if not submit_settings.may_send_to(url):
        return f"submission is turned off by {submit_settings.turned_off_by}"
    try:
        with client_for(url, headers=_headers(key), timeout=_TIMEOUT) as client:
            response = client.post(url, content=b"[]")
    except RunnerFault as fault:
        return str(fault)
    except (httpx.HTTPError, UnicodeError) as error:
        return f"it gave no answer ({type(error).__name__})"
    causes = {401: "the ingest key is wrong" if key else "it needs an ingest key", 403: "it takes no live events"}
    return None if response.is_success else causes.get(response.status_code, f"it answered {status_line(response)}")


def _headers(key: str | None) -> dict[str, str]:
    return HEADERS | ({"X-Ingest-Key": key} if key else {})


def _key_header(url: httpx.URL, settings: SubmitSettings) -> dict[str, str]:
    """Name the user to the board that will get the run, so that no stranger's run can pass for this game."""
    board = runs_url(settings.url)
    ingest = board.copy_with(path=board.path.removesuffix("/api/runs") + _PATH)
    if settings.keyed and (url.scheme, url.netloc, url.path) == (ingest.scheme, ingest.netloc, ingest.path):
        with suppress(NoKey):  # The run's delivery says why.
            return {KEY_HEADER: key_for(board)}
    return {}


def _ingest_url(board: httpx.URL) -> httpx.URL:
    path, mark, query = board.raw_path.decode().partition("?")
    path = path.rstrip("/").removesuffix(_PATH) + _PATH
    return board.copy_with(raw_path=f"{path}{mark}{query}".encode(), fragment=None)
