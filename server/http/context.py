"""What a handler takes from its request."""

import re
from typing import Any

from litestar import Request

from server.board import Board
from server.http.query import Query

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
