"""What a handler takes from its request."""

import hashlib
import re
from collections.abc import Mapping
from typing import Any

from litestar import Request
from litestar.exceptions import NotAuthorizedException

from server.board import Board
from server.runs.records import Submitter
from shared_scoring.protocol.replies import KEY_HEADER, KEY_PATTERN

AnyRequest = Request[Any, Any, Any]

STREAM_PATHS = "/events", "/events/demo"

_HOST = re.compile(r"[\w.\-:\[\]]{1,260}", re.ASCII)


def board_of(request: AnyRequest) -> Board:
    """Return the board that is answering a request."""
    board: Board = request.app.state.board
    return board


def run_url(request: AnyRequest, run_id: str) -> str:
    """Return the full address of a run's page."""
    return site_url(request, f"/game/{run_id}")


def site_url(request: AnyRequest, path: str) -> str:
    """Return a page's full address, at the board's public address or else the one that this client used."""
    host = request.headers.get("host", "")
    used = f"{request.scope['scheme']}://{host}" if _HOST.fullmatch(host) else ""
    return f"{(board_of(request).settings.public_url or used).rstrip('/')}{path}"


def submitter_of(headers: Mapping[str, str]) -> Submitter:
    """Identify the submitter by the key in the headers, or raise a 401.

    Credentials of any other scheme are a proxy's business.
    """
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
