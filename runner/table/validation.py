"""What balatrobot tests before any method runs, in its order: the name, the parameters' types, the phase."""

from typing import Any

import msgspec

from runner.rpc import RpcError
from runner.table.methods import METHODS, Kind, Param
from shared_scoring.catalog.builds import SWITCHES, Rules

Json = dict[str, Any]

_EXACT_BELOW = 10**14  # balatrobot keeps 14 digits
_WANTED: dict[Kind, str] = {
    "integer": "a whole number of at most 14 digits",
    "integers": "a list of whole numbers",
    "string": "a string",
    "strings": "a list of strings",
    "boolean": "true or false",
}
_ITEMS: dict[Kind, Kind] = {"integers": "integer", "strings": "string"}


def admit(name: str, params: object, phase: str) -> Json:
    """A copy of the parameters, less those that are null or unknown."""
    method = METHODS.get(name)
    if method is None:
        raise RpcError.named("BAD_REQUEST", f"{name[:60]!r} is not a method; rpc.discover lists them")
    if params is None or params == []:  # Lua cannot tell an empty list from an empty object
        params = {}
    if not isinstance(params, dict):
        raise RpcError.named("BAD_REQUEST", "`params` must be an object of named parameters")
    given = {}
    for param in method.params:
        if (value := params.get(param.name)) is not None:
            given[param.name] = _read(param, param.kind, value)
        elif param.required:
            raise RpcError.named("BAD_REQUEST", f"{name} needs `{param.name}`")
    if phase not in method.phases:
        raise RpcError.named("INVALID_STATE", f"{name} needs {' or '.join(method.phases)}, not {phase}")
    return given


def _read(param: Param, kind: Kind, value: object) -> object:
    if kind == "rules":
        return _read_rules(value)
    if kind in _ITEMS and isinstance(value, list | tuple):
        return [_read(param, _ITEMS[kind], item) for item in value]
    if (kind == "string" and isinstance(value, str)) or (kind == "boolean" and isinstance(value, bool)):
        return value
    if kind == "integer" and (number := whole_number(value)) is not None and abs(number) < _EXACT_BELOW:
        return number
    raise RpcError.named("BAD_REQUEST", f"`{param.name}` must be {_WANTED[param.kind]}")


def _read_rules(value: object) -> Json:
    """With every switch named."""
    try:
        return msgspec.structs.asdict(msgspec.convert({} if value == [] else value, Rules))
    except msgspec.ValidationError as error:
        choices = "; ".join(f"`{name}` is {' or '.join(values)}" for name, values in SWITCHES.items())
        raise RpcError.named("BAD_REQUEST", f"`rules` is wrong: {str(error)[:120]}. In it, {choices}") from None


def whole_number(value: object) -> int | None:
    """Lua has one type of number, so 2.0 will do."""
    return int(value) if type(value) is int or (type(value) is float and value.is_integer()) else None
