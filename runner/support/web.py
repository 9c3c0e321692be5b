"""One GET, bounded in size and in time."""

import math
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

import httpx

from runner.faults import RunnerFault
from runner.support.addresses import is_same_board
from runner.support.connections import client_for
from shared_scoring.transcript.codec import printable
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
    deadline = time.monotonic() + seconds
    with opened(url, seconds, headers, roam=roam) as response:
        return Reply(response.status_code, b"".join(chunks(response, MOST_BYTES, deadline)))


@contextmanager
def opened(
    url: httpx.URL, seconds: float, headers: Mapping[str, str] | None = None, *, roam: bool = False
) -> Iterator[httpx.Response]:
    """Only with `roam` does a redirect lead to another host, which is not given the address's password."""
    for _ in range(_MOST_REDIRECTS + 1):
        try:
            with _client(url, seconds) as client, client.stream("GET", url, headers=headers) as response:
                target = response.next_request.url if response.next_request else None
                if target is None or not (roam or is_same_board(url, target)):
                    yield response
                    return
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


def chunks(response: httpx.Response, most: int, deadline: float = math.inf) -> Iterator[bytes]:
    """Raw, since a server that compresses unasked could send a bomb."""
    size = 0
    for chunk in response.iter_raw():
        size += len(chunk)
        if size > most:
            raise NoReply(f"the reply is larger than {most // 2**20} MiB")
        if time.monotonic() > deadline:
            raise NoReply("the reply comes too slowly")
        yield chunk
