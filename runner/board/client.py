"""Sends runs to a board, and reads it. A board stores a run once however often it arrives, so any retry is safe."""

import itertools
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, TypeVar

import httpx
import msgspec

from runner.board.keys import NoKey, key_for, key_header
from runner.extras import missing_server_note
from runner.faults import RunnerFault
from runner.network import LONGEST_WAIT, client_for, is_loopback, is_same_board, retry_wait, runs_url, shown_url
from runner.settings import SubmitSettings
from shared_scoring.protocol.replies import TEMPORARY_HEADER
from shared_scoring.transcript.codec import printable, readable_json
from shared_scoring.transcript.compression import COMPRESSIONS, Compression, compress
from shared_scoring.version import VERSION

HEADERS = {"Content-Type": "application/json", "Accept": "application/json", "User-Agent": f"anteproof/{VERSION}"}
RETRIES = 4
TEMPORARY = "a temporary board (a runner's demo or viewer)"

_FIRST_WAIT = 0.5
_TIMEOUT = httpx.Timeout(60, connect=10)
_WORTH_ASKING = 256 * 2**10  # below this, asking whether to compress would cost more than it saves
_MAX_REDIRECTS = 5
_REDIRECTS = (301, 302, 307, 308)
_BUSY = (429, 502, 503, 504)
_REFUSALS = (400, 413, 422)  # The board has judged the body itself, so the same bytes would fail again.

Reply = TypeVar("Reply")


class Receipt(msgspec.Struct, frozen=True, rename="camel"):
    """A board's reply that it holds the run. Only what Evalatro's replies share with ours is required."""

    ok: bool
    run_id: str | int
    deduped: bool = False
    score: float | None = None
    evalatro_score: float | None = None
    outcome: str | None = None
    evidence: str | None = None
    official: bool | None = None
    flags: Any = None
    flag_details: Any = None
    url: str | None = None
    submitter: Any = None
    difference: Any = None
    log: Any = None


class Rejection(msgspec.Struct, frozen=True):
    """A board's reply that it will not take the run."""

    status: int
    error: str
    code: str | None


class _ErrorBody(msgspec.Struct):
    error: str = ""
    code: str | int | None = None


class NotDelivered(Exception):
    """The board gave no verdict on this run."""


class BoardUnavailable(NotDelivered):
    """The board cannot be used. The cause has nothing to do with this run, so the next would fare no better."""


class BoardClient:
    """A connection to one board, which retries what may pass and follows redirects only within that board."""

    def __init__(
        self,
        settings: SubmitSettings,
        *,
        retries: int = RETRIES,
        on_wait: Callable[[str, float], None] = lambda cause, seconds: None,
        transport: httpx.BaseTransport | None = None,
        named_by: str = "SUBMIT_URL",
        key: str | None = None,
    ) -> None:
        """Open the client. With a `key`, every request carries it; otherwise runs alone are sent with the user's."""
        self.url = runs_url(settings.url)
        self._settings = settings
        self._named_by = named_by  # where the user gave the address, for messages
        self.retries = retries
        self._on_wait = on_wait
        self._wants_key = settings.keyed and not key
        self.key_problem: str | None = None  # why runs go anonymously
        self.is_temporary = False  # by its last reply: the board closes with the runner that started it
        self._compression: Compression | None = None
        self._knows_compression = False
        try:
            self._http = client_for(self.url, transport, may_turn_https=True, headers=HEADERS, timeout=_TIMEOUT)
        except RunnerFault as fault:
            raise BoardUnavailable(str(fault)) from None
        if key:
            self._http.headers.update(key_header(self.url, key))

    def close(self) -> None:
        self._http.close()

    def submit(self, body: bytes) -> Receipt | Rejection:
        """Send a transcript and return the board's verdict, or raise NotDelivered."""
        self._take_key()
        return self._ask(self.url, lambda: self._deliver(body), _read_verdict, "verdict")

    def read(self, route: str, **query: str | int) -> httpx.Response:
        """Send `GET /api{route}` with no key, and return its success or 404, or raise NotDelivered."""
        return self._at(route, query, "GET", b"", _found_or_missing)

    def call(self, method: str, route: str, body: bytes, **query: str) -> httpx.Response:
        """Send a request to `/api{route}`, perhaps twice, and return its success or refusal, or raise NotDelivered."""
        return self._at(route, query, method, body, _answered)

    def page(self, address: httpx.URL) -> httpx.Response:
        """Get the page at this address's path and query, and return its success or 404, or raise NotDelivered."""
        url = self.url.copy_with(raw_path=address.raw_path)
        return self._ask(url, lambda: self._send("GET", b"", {}, url), _found_or_missing, "page")

    def _at(
        self,
        route: str,
        query: Mapping[str, str | int],
        method: str,
        body: bytes,
        read: Callable[[httpx.Response], httpx.Response | None],
    ) -> httpx.Response:
        path = self.url.raw_path.partition(b"?")[0].removesuffix(b"/runs") + route.encode()
        place = self.url.copy_with(raw_path=path)
        url = place.copy_with(params=self.url.params.merge(query))
        return self._ask(place, lambda: self._send(method, body, {}, url), read, "board's reply")

    def _ask(
        self,
        url: httpx.URL,
        request: Callable[[], httpx.Response],
        read: Callable[[httpx.Response], Reply | None],
        wanted: str,
    ) -> Reply:
        failure: NotDelivered
        for retries in itertools.count():
            headers = httpx.Headers()
            try:
                response = request()
            except httpx.RequestError as error:
                failure = BoardUnavailable(self._unreachable(url, error))
            else:
                if (reply := read(response)) is not None:
                    return reply
                failure, headers = self._retryable_failure(url, response, wanted), response.headers
            if (wait := retry_wait(retries, headers, _FIRST_WAIT)) > LONGEST_WAIT:
                raise BoardUnavailable(f"{failure}; it asks for a wait of {wait:.0f} s")
            if retries >= self.retries:
                break
            self._on_wait(str(failure), wait)
            time.sleep(wait)
        raise failure

    def _take_key(self) -> None:
        if self._wants_key and self._settings.may_send_to(self.url):
            self._wants_key = False
            try:
                self._http.headers.update(key_header(self.url, key_for(self.url)))
            except NoKey as error:
                self.key_problem = printable(f"sent anonymously: {error}")

    def _deliver(self, body: bytes) -> httpx.Response:
        """Post a body, compressed if the board allows. If something on the way objects, it goes plain from then on."""
        if not self._knows_compression and len(body) >= _WORTH_ASKING:
            with suppress(httpx.RequestError):
                self._learn_compression(self._send("OPTIONS", b"", {}))
        if self._compression:
            response = self._send("POST", compress(body, self._compression), {"Content-Encoding": self._compression})
            if response.status_code != httpx.codes.UNSUPPORTED_MEDIA_TYPE and (
                response.status_code != httpx.codes.BAD_REQUEST or _offered_compression(response)
            ):
                return response
            self._compression = None
        response = self._send("POST", body, {})
        self._learn_compression(response)
        return response

    def _learn_compression(self, response: httpx.Response) -> None:
        if not self._knows_compression and response.status_code not in _BUSY:
            self._compression, self._knows_compression = _offered_compression(response), True

    def _send(
        self, method: str, body: bytes, headers: dict[str, str], start: httpx.URL | None = None
    ) -> httpx.Response:
        """Send one request, following redirects here since httpx would go to any host and turn POSTs into GETs."""
        url = start = start or self.url
        for _ in range(_MAX_REDIRECTS + 1):
            if not self._settings.may_send_to(url):
                raise BoardUnavailable(f"submission is turned off by {self._settings.turned_off_by}")
            response = self._http.request(method, url, content=body, headers=headers)
            self.is_temporary = TEMPORARY_HEADER in response.headers
            if response.status_code not in _REDIRECTS or response.next_request is None:
                return response
            target = response.next_request.url
            if not is_same_board(url, target):
                raise BoardUnavailable(
                    f"{shown_url(url)} redirects elsewhere, to {shown_url(target)}; "
                    f"if you trust that, set {self._named_by} to it"
                )
            url = target.copy_with(userinfo=url.userinfo)
        raise BoardUnavailable(f"{shown_url(start)} redirects too many times")

    def _retryable_failure(self, url: httpx.URL, response: httpx.Response, wanted: str) -> NotDelivered:
        """Return the failure behind a response that is worth another try. Any other is raised."""
        status, said = status_line(response), explanation(response)
        message = f"{shown_url(url)} answered {status}" + ("" if said == status else f": {said}")
        if response.status_code in _BUSY:
            return BoardUnavailable(message)
        if response.is_server_error or response.status_code == httpx.codes.REQUEST_TIMEOUT:
            return NotDelivered(message)
        if response.status_code == httpx.codes.FORBIDDEN and said != status:
            raise BoardUnavailable(message)
        raise BoardUnavailable(f"{message}, which is no {wanted}; check {self._named_by}")

    def _unreachable(self, url: httpx.URL, error: httpx.RequestError) -> str:
        message = f"no answer from {shown_url(url)}: {printable(str(error)) or type(error).__name__}"
        if isinstance(error, httpx.ConnectError) and is_loopback(self.url):
            return f"{message} (is `server serve` running?{missing_server_note()})"
        return message


def _read_verdict(response: httpx.Response) -> Receipt | Rejection | None:
    """Read the board's verdict, or return None if the response is not one."""
    if response.is_success:
        try:
            receipt = msgspec.json.decode(readable_json(response.content), type=Receipt)
        except (msgspec.DecodeError, RecursionError):
            return None
        return receipt if receipt.ok else None
    if response.status_code in _REFUSALS:
        code = _failure(response).code
        return Rejection(response.status_code, explanation(response), None if code is None else str(code))
    return None


def explanation(response: httpx.Response) -> str:
    """Return the board's own error text, or else the HTTP status. A proxy's error page is never shown."""
    return printable(_failure(response).error[:1_000]) or status_line(response)


def status_line(response: httpx.Response) -> str:
    """Return a response's status in words, as in `HTTP 404 Not Found`."""
    return f"HTTP {response.status_code} {httpx.codes.get_reason_phrase(response.status_code)}".strip()


def _failure(response: httpx.Response) -> _ErrorBody:
    try:
        return msgspec.json.decode(readable_json(response.content), type=_ErrorBody)
    except (msgspec.DecodeError, RecursionError):
        return _ErrorBody()


def _offered_compression(response: httpx.Response) -> Compression | None:
    """Find a compression that the board offers in `Accept-Encoding` (RFC 7694). Evalatro's offers none."""
    offered = set()
    for item in response.headers.get_list("accept-encoding", split_commas=True):
        name, _, weight = item.lower().replace(" ", "").partition(";q=")
        if not weight or weight.strip("0."):
            offered.add(name)
    return next((compression for compression in COMPRESSIONS if compression in offered), None)


def _found_or_missing(response: httpx.Response) -> httpx.Response | None:
    return response if response.is_success or response.status_code == httpx.codes.NOT_FOUND else None


def _answered(response: httpx.Response) -> httpx.Response | None:
    retryable = response.status_code in (*_BUSY, httpx.codes.REQUEST_TIMEOUT)
    return response if response.is_success or (response.is_client_error and not retryable) else None
