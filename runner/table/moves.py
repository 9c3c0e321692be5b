"""From balatrobot's calls to the engine's moves."""

from runner.rpc import RpcError
from runner.table.methods import ACTIONS_OF, METHODS
from runner.table.validation import Json
from shared_scoring.actions import Act, parse_act


def act_of(method: str, params: Json) -> Act:
    actions = ACTIONS_OF[method]
    if len(actions) > 1:
        actions = [action for action in actions if any(argument.param in params for argument in action.arguments)]
    if len(actions) != 1:
        names = ", ".join(f"`{param.name}`" for param in METHODS[method].params)
        raise RpcError.named("BAD_REQUEST", f"{method} needs exactly one of {names}")
    arguments = {argument.name: params.get(argument.param or argument.name) for argument in actions[0].arguments}
    return parse_act(actions[0].name, arguments)
