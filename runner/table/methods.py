"""Declares the table's methods, validates calls to them, and describes them as OpenRPC.

The methods that are moves are derived from the registry of actions.
"""

from typing import Any, Literal

import msgspec
from msgspec import Struct

from runner.rpc import RpcError
from shared_scoring.actions import ACTIONS, Act, ActionSpec, parse_act
from shared_scoring.builds import SWITCHES, Rules
from shared_scoring.phases import BLIND_SELECT, HAND, MENU, RESTING, ROUND_EVAL, SHOP

_BALATROBOT_VERSION = "1.5.2"

Json = dict[str, Any]

Kind = Literal["integer", "integers", "string", "strings", "boolean", "rules"]


class Param(Struct, frozen=True):
    """A method's parameter."""

    name: str
    kind: Kind
    text: str
    required: bool = False


class Method(Struct, frozen=True):
    """A method's description, the phases that it is allowed in, and its parameters."""

    text: str
    phases: tuple[str, ...]
    params: tuple[Param, ...] = ()


# Where several actions share a method, the parameter that is given tells them apart.
ACTIONS_OF = {
    method: [action for action in ACTIONS.values() if action.method == method]
    for method in dict.fromkeys(action.method for action in ACTIONS.values())
}

_KINDS: dict[str, Kind] = {"index": "integer", "indices": "integers", "flag": "boolean"}
_IN_A_RUN = tuple(sorted(RESTING))
_ANY = (MENU, *_IN_A_RUN)
_PATH = (Param("path", "string", "A file on the table's machine.", required=True),)


_EXACT_BELOW = 10**14  # balatrobot keeps 14 digits
_WANTED: dict[Kind, str] = {
    "integer": "a whole number of at most 14 digits",
    "integers": "a list of whole numbers",
    "string": "a string",
    "strings": "a list of strings",
    "boolean": "true or false",
}
_ITEMS: dict[Kind, Kind] = {"integers": "integer", "strings": "string"}


def _move(actions: list[ActionSpec]) -> Method:
    """Describe the method that these actions share."""
    alone = len(actions) == 1
    return Method(
        " ".join(action.full_text for action in actions),
        tuple(dict.fromkeys(phase for action in actions for phase in (*action.phases, *action.also_in))),
        tuple(
            Param(argument.param or argument.name, _KINDS[argument.kind], argument.text, argument.required and alone)
            for action in actions
            for argument in action.arguments
        ),
    )


METHODS = {
    "health": Method("Say that the table is up, and that it is not the real game.", _ANY),
    "rpc.discover": Method("Describe these methods.", _ANY),
    "gamestate": Method("Report the state.", _ANY),
    "menu": Method("Abandon the run.", _ANY),
    "start": Method(
        "Start a run.",
        (MENU,),
        (
            Param("deck", "string", "Such as RED.", required=True),
            Param("stake", "string", "Such as WHITE.", required=True),
            Param("seed", "string", "Random if absent."),
            Param("hand_order", "strings", "The order that the game keeps poker hands in. Strongest first if absent."),
            Param("rules", "rules", "The switches of a Steamodded build. The pinned build's where absent."),
            Param("engine", "integer", "The version of the engine to play as. The latest if absent."),
        ),
    ),
    **{method: _move(actions) for method, actions in ACTIONS_OF.items()},
    "buy_and_use": Method(
        "Buy a consumable and use it at once. Needs no free slot.",
        (SHOP,),
        (Param("card", "integer", "Index among the shop's cards.", required=True),),
    ),
    "reroll_boss": Method("Pay to replace the boss. Needs Director's Cut or Retcon.", (BLIND_SELECT,)),
    "set": Method(
        "Overwrite counters, or restock the shop.",
        _IN_A_RUN,
        (
            Param("money", "integer", "Dollars held."),
            Param("chips", "integer", "Chips scored this round."),
            Param("ante", "integer", "The ante."),
            Param("round", "integer", "The number of blinds entered."),
            Param("hands", "integer", "Hands left."),
            Param("discards", "integer", "Discards left."),
            Param("shop", "boolean", "True to restock the shop."),
        ),
    ),
    "add": Method(
        "Gain a joker, consumable or playing card, or put a voucher or pack on sale.",
        (HAND, SHOP, ROUND_EVAL),
        (
            Param("key", "string", "Such as j_joker, c_fool, H_A, v_blank or p_arcana_normal_1.", required=True),
            Param("seal", "string", "For a playing card."),
            Param("edition", "string", "For a joker or playing card. A consumable can only be NEGATIVE."),
            Param("enhancement", "string", "For a playing card."),
            Param("eternal", "boolean", "For a joker."),
            Param("perishable", "integer", "For a joker: the rounds that it has left."),
            Param("rental", "boolean", "For a joker."),
        ),
    ),
    "save": Method("Write the run to a file.", _IN_A_RUN, _PATH),
    "load": Method("Restore a run that `save` wrote.", _ANY, _PATH),
    "screenshot": Method("Always fails: the table has no screen.", _ANY, _PATH),
}


def validate_call(name: str, params: object, phase: str) -> Json:
    """Check a call as balatrobot does, and return a copy of its parameters without the null or unknown ones.

    The name is checked first, then the parameters' types, then the phase. Raises RpcError.
    """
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
    """Check the parameter `rules`, and return it with every switch named."""
    try:
        return msgspec.structs.asdict(msgspec.convert({} if value == [] else value, Rules))
    except msgspec.ValidationError as error:
        choices = "; ".join(f"`{name}` is {' or '.join(values)}" for name, values in SWITCHES.items())
        raise RpcError.named("BAD_REQUEST", f"`rules` is wrong: {str(error)[:120]}. In it, {choices}") from None


def whole_number(value: object) -> int | None:
    """Return the value as an int, or None if it is not whole. Lua has one type of number, so 2.0 will do."""
    return int(value) if type(value) is int or (type(value) is float and value.is_integer()) else None


def act_of(method: str, params: Json) -> Act:
    """Translate a call of balatrobot's into the engine's move."""
    actions = ACTIONS_OF[method]
    if len(actions) > 1:
        actions = [action for action in actions if any(argument.param in params for argument in action.arguments)]
    if len(actions) != 1:
        names = ", ".join(f"`{param.name}`" for param in METHODS[method].params)
        raise RpcError.named("BAD_REQUEST", f"{method} needs exactly one of {names}")
    arguments = {argument.name: params.get(argument.param or argument.name) for argument in actions[0].arguments}
    return parse_act(actions[0].name, arguments)


def openrpc_document() -> Json:
    """Build the document that `rpc.discover` returns."""
    return {
        "openrpc": "1.3.2",
        # Clients read this version to learn which contract is spoken. The table's own is in `health`.
        "info": {"title": "Anteproof practice table", "version": _BALATROBOT_VERSION},
        "methods": [
            {
                "name": name,
                "summary": method.text,
                "description": f"Phases: {', '.join(method.phases)}.",
                "paramStructure": "by-name",
                "params": [
                    {
                        "name": param.name,
                        "description": param.text,
                        "required": param.required,
                        "schema": _schema(param.kind),
                    }
                    for param in method.params
                ],
                "result": {"name": "result", "schema": {"type": "object"}},
            }
            for name, method in METHODS.items()
        ],
    }


def _schema(kind: Kind) -> Json:
    if kind == "rules":
        switches = {name: {"enum": list(values), "default": values[0]} for name, values in SWITCHES.items()}
        return {"type": "object", "properties": switches, "additionalProperties": False}
    item = kind.removesuffix("s")
    return {"type": kind} if item == kind else {"type": "array", "items": {"type": item}}
