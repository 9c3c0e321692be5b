"""The runner's HTTP plumbing: addresses, clients, bounded downloads and the wait before a retry.

An address is judged from its text alone, with the parser that will send to it.
"""

import ipaddress
import math
import os
import random
import socket
import ssl
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from functools import cache
from typing import Any

import httpx

from runner.faults import RunnerFault
from shared_scoring.transcript.codec import printable
from shared_scoring.version import VERSION

MOST_BYTES = 64 * 2**20  # of a reply to `get`
LONGEST_WAIT = 300.0  # seconds before a retry

_RUNS_PATH = "/api/runs"
_MOST_REDIRECTS = 5
_SILENCE_SECONDS = 30
# A probe after each 30 s of silence, since a gateway may forget a connection in 60. The second name is macOS's.
_KEEPALIVE = {"TCP_KEEPIDLE": 30, "TCP_KEEPALIVE": 30, "TCP_KEEPINTVL": 30}


def is_loopback(url: httpx.URL | str) -> bool:
    """Whether the URL surely names this machine. No name is looked up, so any but `localhost` counts as remote."""
    try:
        host = httpx.URL(url).host
        if host == "localhost":
            return True
        address = ipaddress.ip_address(host)
    except (httpx.InvalidURL, ValueError):
        return False
    if isinstance(address, ipaddress.IPv6Address) and address.ipv4_mapped:
        address = address.ipv4_mapped
    # A server that listens everywhere prints 0.0.0.0 as its address, and people paste that.
    return address.is_loopback or address.is_unspecified


def runs_url(board: httpx.URL) -> httpx.URL:
    """Return where a board takes runs. As in Evalatro, `/api/runs` is added unless the address already ends so."""
    path, mark, query = board.raw_path.decode().partition("?")
    path = path.rstrip("/").removesuffix(_RUNS_PATH) + _RUNS_PATH
    return board.copy_with(raw_path=f"{path}{mark}{query}".encode(), fragment=None)


def shown_url(url: httpx.URL) -> str:
    """Return a URL for printing, without its user, password or query, any of which may be a secret."""
    return str(url.copy_with(userinfo=b"", query=None, fragment=None)) + ("?..." if url.query else "")


def board_address(board: httpx.URL) -> str:
    """Return the board's front page, fit for printing."""
    return shown_url(runs_url(board).copy_with(query=None)).removesuffix(_RUNS_PATH)


def is_same_board(url: httpx.URL, target: httpx.URL) -> bool:
    """Whether `target` is on the same host and port, or is the usual step from http to https."""
    if (target.host, target.port) != (url.host, url.port):
        return False
    return target.scheme in (url.scheme, "https")


def client_for(
    url: httpx.URL, transport: httpx.BaseTransport | None = None, *, may_turn_https: bool = False, **options: Any
) -> httpx.Client:
    """Open a client that follows no redirect. The environment's proxies apply, except to this machine."""
    try:
        if transport is None and is_loopback(url):
            # With a transport of its own, a client ignores the proxies. Certificates are slow to load.
            places = os.getenv("SSL_CERT_FILE"), os.getenv("SSL_CERT_DIR")
            transport = httpx.HTTPTransport(verify=(may_turn_https or url.scheme == "https") and _certificates(*places))
        return httpx.Client(transport=transport, follow_redirects=False, **options)
    except (ImportError, ValueError, httpx.InvalidURL):
        raise RunnerFault("HTTP_PROXY, HTTPS_PROXY or ALL_PROXY is not an http(s) proxy's address") from None
    except OSError:
        raise RunnerFault("the certificates in SSL_CERT_FILE or SSL_CERT_DIR cannot be read") from None


def keep_alive(request: httpx.Request) -> None:
    """Turn TCP keepalive on for a request's connection: https://github.com/encode/httpx/issues/2975

    It is a request hook, since a transport with socket options would make the client ignore the proxies.
    """

    def on_event(name: str, details: dict[str, Any]) -> None:
        if name == "connection.connect_tcp.complete":
            connection = details["return_value"].get_extra_info("socket")
            with suppress(OSError):  # the request may well succeed without
                connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
                for option in _KEEPALIVE.keys() & vars(socket):
                    connection.setsockopt(socket.IPPROTO_TCP, getattr(socket, option), _KEEPALIVE[option])

    request.extensions["trace"] = on_event


@cache
def _certificates(*places: str | None) -> ssl.SSLContext:
    """Load the certificates once for each setting of their places, as a hosted bench opens several clients a game."""
    return httpx.create_ssl_context()


class NoReply(Exception):
    """A download failed. The message gives the cause, and not the address."""


@dataclass(frozen=True)
class Reply:
    """A response to `get`, read whole."""

    status: int
    body: bytes

    @property
    def status_line(self) -> str:
        return f"{self.status} {httpx.codes.get_reason_phrase(self.status)}".strip()


def get(url: httpx.URL, seconds: float, headers: Mapping[str, str] | None = None, *, roam: bool = False) -> Reply:
    """Fetch a URL within that many seconds and MOST_BYTES, or raise NoReply."""
    deadline = time.monotonic() + seconds
    with opened(url, seconds, headers, roam=roam) as response:
        return Reply(response.status_code, b"".join(chunks(response, MOST_BYTES, deadline)))


@contextmanager
def opened(
    url: httpx.URL, seconds: float, headers: Mapping[str, str] | None = None, *, roam: bool = False
) -> Iterator[httpx.Response]:
    """Open a streamed GET, or raise NoReply.

    Only with `roam` does a redirect lead to another host, which is not given the address's password.
    """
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
    """Yield a body up to a size and a deadline. It is raw, since a server that compresses unasked could send a bomb."""
    size = 0
    for chunk in response.iter_raw():
        size += len(chunk)
        if size > most:
            raise NoReply(f"the reply is larger than {most // 2**20} MiB")
        if time.monotonic() > deadline:
            raise NoReply("the reply comes too slowly")
        yield chunk


def retry_wait(retries: int, headers: Mapping[str, str], first: float = 1.0) -> float:
    """Return the seconds to wait after that many retries: over LONGEST_WAIT only if the headers ask for that."""
    doubled = first * 2.0**retries * random.uniform(1, 1.25)  # the jitter keeps runners from returning together
    return max(min(doubled, LONGEST_WAIT), _asked_for(headers))


def _asked_for(headers: Mapping[str, str]) -> float:
    value = headers.get("retry-after", "")
    try:
        seconds = float(value) if value else float(headers.get("retry-after-ms", 0)) / 1_000
    except ValueError:
        # The server's clock set that date, and ours may be wrong.
        seconds = _moment(value) - (_moment(headers.get("date", "")) or time.time())
    return seconds if math.isfinite(seconds) else 0.0


def _moment(text: str) -> float:
    """Read an HTTP date as seconds since 1970, or 0 if it is no date."""
    try:
        return mktime_tz(date) if (date := parsedate_tz(text)) else 0
    except (ValueError, OverflowError):
        return 0
