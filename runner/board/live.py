"""Telling boards of a game as it is played. Events wait for a board that is away, but a game never waits for them."""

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
    """`targets` are pairs of a board's address and its ingest key. Safe to share between threads."""

    def __init__(self, targets: Iterable[tuple[str | httpx.URL, str | None]], submit_settings: SubmitSettings) -> None:
        keys: dict[httpx.URL, str | None] = {}
        for address, key in targets:
            with suppress(httpx.InvalidURL, ValueError):
                if submit_settings.may_send_to(url := _ingest_url(httpx.URL(address))):
                    keys[url] = keys.get(url) or key
        self._couriers = [_Courier(url, _headers(key) | _signature(url, submit_settings)) for url, key in keys.items()]

    def __enter__(self) -> Self:
        for courier in self._couriers:
            courier.start()
        return self

    def __exit__(self, *_: object) -> None:
        started = time.monotonic()
        for courier in self._couriers:
            courier.closing.set()
        for courier in self._couriers:
            patience = max(_FLUSH_SECONDS, _RESTART_SECONDS if courier.owes_an_ending() else 0)
            courier.join(max(0, started + patience - time.monotonic()))
            courier.abandoned.set()

    def send(self, event: LiveEvent) -> None:
        """The caller has scrubbed it."""
        if not self._couriers:
            return
        try:
            encoded = msgspec.json.encode(event)
        except (TypeError, ValueError, OverflowError, RecursionError, msgspec.EncodeError):
            return
        is_last = isinstance(event, ResultEvent) or (isinstance(event, StateEvent) and event.paused)
        for courier in self._couriers:
            courier.add(_Waiting(encoded, is_last))


class _Waiting(NamedTuple):
    encoded: bytes
    is_last: bool  # of its game: a result or a pause


class _Courier(threading.Thread):
    """One for each board, so that a slow board delays no other. A full queue loses its oldest, but no game's last."""

    def __init__(self, url: httpx.URL, headers: dict[str, str]) -> None:
        super().__init__(name="live-events", daemon=True)
        self.closing, self.abandoned = threading.Event(), threading.Event()
        self._waiting: deque[_Waiting] = deque()
        self._overtaken: deque[_Waiting] = deque(maxlen=QUEUE_LENGTH)  # last events that the queue had no room for
        self._batch: list[_Waiting] = []
        self._lock = threading.Lock()
        self._was_heard = False
        self._url = url
        self._headers = headers

    def add(self, event: _Waiting) -> None:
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
    """Asked before play, with an empty list of events. None if the board takes them."""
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


def _signature(url: httpx.URL, settings: SubmitSettings) -> dict[str, str]:
    """The board that will get the run is told whose game it is, so that no stranger's run can pass for it."""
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
