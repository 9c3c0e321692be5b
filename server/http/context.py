"""What a handler takes from its request."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from ipaddress import IPv4Address, IPv6Address, ip_address
from typing import Any

from litestar import Request
from litestar.exceptions import NotAuthorizedException

from server.board import Board
from server.http.query import Query
from server.runs.submitters import Submitter
from server.settings import Network
from shared_scoring.protocol.replies import KEY_HEADER, KEY_PATTERN

AnyRequest = Request[Any, Any, Any]

STREAM_PATHS = "/events", "/events/demo"

_HOST = re.compile(r"[\w.\-:\[\]]{1,260}", re.ASCII)


def board_of(request: AnyRequest) -> Board:
    board: Board = request.app.state.board
    return board


def query_of(request: AnyRequest) -> Query:
    return Query(request.scope["query_string"])


def run_url(request: AnyRequest, run_id: str) -> str:
    return site_url(request, f"/game/{run_id}")


def site_url(request: AnyRequest, path: str) -> str:
    """A page, at the board's public address or else the one that this client used."""
    host = request.headers.get("host", "")
    used = f"{request.scope['scheme']}://{host}" if _HOST.fullmatch(host) else ""
    return f"{(board_of(request).settings.public_url or used).rstrip('/')}{path}"


# MERGED
# Who sent a request, by the key in its headers.


def submitter_of(headers: Mapping[str, str]) -> Submitter:
    """Or raise a 401. Credentials of any other scheme are a proxy's business."""
    scheme, _, token = headers.get("authorization", "").strip().partition(" ")
    key = token.strip() if scheme.lower() == "bearer" else headers.get(KEY_HEADER.lower())
    if key is None:
        return Submitter()
    if not re.fullmatch(KEY_PATTERN, key):
        raise NotAuthorizedException(
            "the bearer token is malformed: expected 32 to 256 characters of base64, base64url or hex; "
            "send none to submit anonymously",
            headers={"WWW-Authenticate": 'Bearer error="invalid_token"'},
        )
    return Submitter(hashlib.sha256(key.encode()).digest())


# MERGED
# The address that a request is counted under.

_WITH_PORT = re.compile(r"\[(.+)\](?::[0-9]+)?|([0-9.]+):[0-9]+")


def counted_address(peer: str, forwarded_for: Sequence[str], proxies: Sequence[Network]) -> bytes:
    """The nearest address that is not a trusted proxy's. Of IPv6, the /64, since one subscriber has all of it."""
    address = _parsed(peer)
    if address is None:
        return b""
    # Each proxy appends its own peer. What lies to the left of the first stranger is that stranger's word.
    hops = ",".join(forwarded_for).split(",")
    while hops and any(address in network for network in proxies) and (hop := _parsed(hops.pop())):
        address = hop
    return address.packed[:8]


def _parsed(text: str) -> IPv4Address | IPv6Address | None:
    with_port = _WITH_PORT.fullmatch(text := text.strip())
    try:
        address = ip_address(with_port[1] or with_port[2] if with_port else text)
    except ValueError:
        return None
    return address.ipv4_mapped or address if isinstance(address, IPv6Address) else address
