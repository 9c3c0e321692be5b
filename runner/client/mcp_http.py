"""The MCP server over Streamable HTTP, on loopback."""

import hmac
import os
import socket
from typing import Any

import uvicorn
from mcp.server import Server
from mcp.server.auth.provider import AccessToken
from mcp.server.auth.settings import AuthSettings

from runner.faults import RunnerFault

DEFAULT_PORT = 8765

_HOST, _PATH = "127.0.0.1", "/mcp"
_GRACE_SECONDS = 2  # for replies to leave. A move in hand is finished however long it takes.


class _OneToken:
    def __init__(self, token: str) -> None:
        self._token = token.encode()

    async def verify_token(self, token: str) -> AccessToken | None:
        is_right = hmac.compare_digest(token.encode(), self._token)
        return AccessToken(token=token, client_id="player", scopes=[]) if is_right else None


def listen(port: int) -> socket.socket:
    """Listen on that port of loopback, or on a free one for 0."""
    try:
        listener = socket.create_server((_HOST, port))
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise RunnerFault(f"cannot listen on {_HOST}:{port}: {cause}. Choose another port with --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or a reply's body waits for its headers' receipt
    return listener


def address_of(listener: socket.socket) -> str:
    """Return the URL that an MCP client is given."""
    return f"http://{_HOST}:{listener.getsockname()[1]}{_PATH}"


def serve_http(server: Server[Any], listener: socket.socket, token: str | None) -> None:
    """Serve until a signal comes. The game belongs to the server, so there are no sessions to lose or run out of."""
    auth = AuthSettings.model_validate({"issuer_url": address_of(listener), "resource_server_url": None})
    app = server.streamable_http_app(
        streamable_http_path=_PATH,
        host=_HOST,  # which turns on the SDK's checks of Host and Origin
        stateless_http=True,
        json_response=True,
        auth=auth if token else None,
        token_verifier=_OneToken(token) if token else None,
    )
    config = uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=_GRACE_SECONDS)
    uvicorn.Server(config).run([listener])
