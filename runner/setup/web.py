"""One GET, bounded in size and in time."""

import time
from collections.abc import Mapping
from dataclasses import dataclass

import httpx

from runner.faults import RunnerFault
from runner.support.addresses import is_same_board
from runner.support.connections import client_for
from shared_scoring.codec import printable
from shared_scoring.version import VERSION

MOST_BYTES = 64 * 2**20

_MOST_REDIRECTS = 5
_SILENCE_SECONDS = 30


class NoReply(Exception):
    """The message gives the cause, and not the address."""


@dataclass(frozen=True)
class Reply:
    status: int
    body: bytes

    @property
    def status_line(self) -> str:
        return f"{self.status} {httpx.codes.get_reason_phrase(self.status)}".strip()


def get(url: httpx.URL, seconds: float, headers: Mapping[str, str] | None = None, *, roam: bool = False) -> Reply:
    """Only with `roam` does a redirect lead to another host, which is not given the address's password."""
    deadline = time.monotonic() + seconds
    for _ in range(_MOST_REDIRECTS + 1):
        try:
            with _client(url, seconds) as client, client.stream("GET", url, headers=headers) as response:
                target = response.next_request.url if response.next_request else None
                if target is None or not (roam or is_same_board(url, target)):
                    return Reply(response.status_code, _body(response, deadline))
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            raise NoReply(printable(str(error)).rstrip(".") or type(error).__name__) from None
        if url.scheme == "https" and target.scheme != "https":
            raise NoReply("it redirects from https to an address that is not encrypted")
        url = target.copy_with(userinfo=url.userinfo) if is_same_board(url, target) else target
    raise NoReply("it redirects too many times")


def _client(url: httpx.URL, seconds: float) -> httpx.Client:
    headers = {"User-Agent": f"anteproof/{VERSION}", "Accept-Encoding": "identity"}
    try:
        return client_for(url, headers=headers, timeout=min(seconds, _SILENCE_SECONDS))
    except RunnerFault as fault:
        raise NoReply(str(fault)) from None


def _body(response: httpx.Response, deadline: float) -> bytes:
    """Raw, since a server that compresses unasked could send a bomb."""
    body = bytearray()
    for chunk in response.iter_raw():
        body += chunk
        if len(body) > MOST_BYTES:
            raise NoReply(f"the reply is larger than {MOST_BYTES // 2**20} MiB")
        if time.monotonic() > deadline:
            raise NoReply("the reply comes too slowly")
    return bytes(body)
