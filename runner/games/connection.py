"""Makes JSON-RPC calls to balatrobot, each on a connection of its own."""

import itertools
from contextlib import closing
from http.client import HTTPConnection, HTTPException, IncompleteRead

import msgspec

from runner.faults import GameFault
from runner.games.link import Json
from runner.rpc import ERROR_CODES, RpcError
from shared_scoring.actions import ACTIONS
from shared_scoring.transcript.schema import LARGEST_INT

HOST = "127.0.0.1"
# balatrobot also has `set`, `add` and `load`, which leave no trace in the state.
ALLOWED_METHODS = frozenset({"start", "menu", "health", "gamestate", *(action.method for action in ACTIONS.values())})

_ERROR_NAMES: dict[int, str] = {code: name for name, code in ERROR_CODES.items()}


class ReplyLost(Exception):
    """The request may have arrived, but no reply to it did."""


class NotListening(GameFault):
    """Nothing listens on the game's port, so the request was never sent."""


class _Error(msgspec.Struct):
    code: int
    message: str = ""


class _RpcReply(msgspec.Struct):
    id: int | str | None = None
    result: Json | None = None
    error: _Error | None = None


def _number(text: str) -> int | float:
    """Read a number, as an int if it is whole. Lua writes whole ones with an exponent from 10^14 on."""
    number = float(text)
    return int(number) if number.is_integer() and abs(number) <= LARGEST_INT else number


_DECODER = msgspec.json.Decoder(_RpcReply, float_hook=_number)


class Connection:
    """The balatrobot on a port of this machine."""

    def __init__(self, port: int) -> None:
        self.port = port
        self._ids = itertools.count(1)

    def call(self, method: str, params: Json, timeout: float) -> Json:
        """Call a method and return its result, or raise RpcError, ReplyLost or GameFault.

        The socket is always closed, since balatrobot serves one at a time.
        """
        if method not in ALLOWED_METHODS:
            raise ValueError(f"the runner never sends `{method}` to a game")
        id_ = next(self._ids)
        body = self._post(
            msgspec.json.encode({"jsonrpc": "2.0", "method": method, "params": params, "id": id_}), timeout
        )
        try:
            # Lua cuts text by bytes, so a description need not be valid UTF-8.
            reply = _DECODER.decode(body.decode(errors="replace"))
        except (msgspec.DecodeError, RecursionError) as error:
            raise self._unusable(f"the reply to `{method}` is not JSON-RPC ({error})") from None
        if reply.id not in (id_, None):
            raise ReplyLost("a reply to another request came")
        if reply.error:
            code = reply.error.code
            raise RpcError(code, _ERROR_NAMES.get(code, f"error {code}"), reply.error.message)
        if reply.result is None:
            raise self._unusable(f"the reply to `{method}` has no result")
        return reply.result

    def _post(self, body: bytes, timeout: float) -> bytes:
        # Windows takes about two seconds to report a closed port.
        with closing(HTTPConnection(HOST, self.port, timeout=max(timeout, 5.0))) as http:
            try:
                http.connect()
            except OSError as error:
                cause = error.strerror or error
                raise NotListening(f"The game is no longer listening on port {self.port} ({cause}).") from None
            try:
                http.sock.settimeout(timeout)
                http.request("POST", "/", body, {"Content-Type": "application/json"})
                with http.getresponse() as response:
                    return response.read()
            except TimeoutError:
                raise ReplyLost(f"no reply came in {timeout:g} s") from None
            except (OSError, IncompleteRead):
                raise ReplyLost("the connection broke before the reply") from None
            except HTTPException:
                raise self._unusable("the reply is not HTTP") from None

    def _unusable(self, cause: str) -> GameFault:
        return GameFault(f"The game on port {self.port} cannot be understood: {cause}.")
