"""JSON-RPC 2.0 as balatrobot speaks it: one request a body, with no batches or notifications."""

from collections.abc import Callable

import msgspec

from runner.rpc import RpcError
from runner.table.validation import Json, whole_number

Call = Callable[[str, Json], Json]
Id = str | int | None


class RpcEndpoint:
    """Turns a request's body into a reply's."""

    def __init__(self, call: Call) -> None:
        self._call = call
        self._last_id: Id = None

    def answer(self, body: bytes) -> bytes:
        id_: Id = None
        try:
            request = _decode(body)
            id_ = self._last_id = _id(request)
            return msgspec.json.encode({"jsonrpc": "2.0", "result": self._call(*_invocation(request)), "id": id_})
        except RpcError as error:
            return _error_reply(error, id_)
        except Exception as error:
            return _error_reply(RpcError.internal(error), id_)

    def refuse(self, message: str) -> bytes:
        """For a request whose body was never read. balatrobot gives it the previous request's id."""
        return _error_reply(RpcError.named("BAD_REQUEST", message), self._last_id)


def _decode(body: bytes) -> Json:
    try:
        request = msgspec.json.decode(body)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise RpcError.named("BAD_REQUEST", f"the body is not valid JSON: {error}") from None
    if not isinstance(request, dict):
        raise RpcError.named("BAD_REQUEST", "the body must be one JSON object; batches are not supported")
    return request


def _id(request: Json) -> str | int:
    given = request.get("id")
    id_ = given if isinstance(given, str) else whole_number(given)
    if id_ is None:
        raise RpcError.named("BAD_REQUEST", "`id` must be a string or an integer; notifications are not supported")
    return id_


def _invocation(request: Json) -> tuple[str, Json]:
    method, params = request.get("method"), request.get("params")
    if request.get("jsonrpc") != "2.0":
        raise RpcError.named("BAD_REQUEST", '`jsonrpc` must be "2.0"')
    if not isinstance(method, str):
        raise RpcError.named("BAD_REQUEST", "`method` must be a string")
    if params not in (None, []) and not isinstance(params, dict):
        raise RpcError.named("BAD_REQUEST", "`params` must be an object of named parameters")
    return method, params or {}


def _error_reply(error: RpcError, id_: Id) -> bytes:
    reply = {"jsonrpc": "2.0", "error": {"code": error.code, "message": error.message, "data": {"name": error.name}}}
    return msgspec.json.encode(reply if id_ is None else reply | {"id": id_})
