"""The registry's actions as function tools."""

from collections.abc import Iterable

from runner.players.llm.values import Json
from shared_scoring.actions import ACTIONS, NOTES_LIMIT, ActionSpec

_SCHEMAS: dict[str, Json] = {
    "index": {"type": "integer"},
    "indices": {"type": "array", "items": {"type": "integer"}},
    "flag": {"type": "boolean"},
}
_NOTES = {"type": "string", "description": f"Replaces your notes for later turns. At most {NOTES_LIMIT} characters."}


def _tool(action: ActionSpec) -> Json:
    properties = {each.name: _SCHEMAS[each.kind] | {"description": each.text} for each in action.arguments}
    parameters: Json = {"type": "object", "properties": properties | {"notes": _NOTES}}
    if required := [each.name for each in action.arguments if each.required]:
        parameters["required"] = required
    return {"type": "function", "function": {"name": action.name, "description": action.text, "parameters": parameters}}


_TOOLS = {name: _tool(action) for name, action in ACTIONS.items()}


def tools_for(names: Iterable[str]) -> list[Json]:
    return [_TOOLS[name] for name in names if name in _TOOLS]
