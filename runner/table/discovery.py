"""The OpenRPC document that `rpc.discover` returns."""

from runner.table.methods import METHODS, Kind
from runner.table.validation import Json
from shared_scoring.catalog.builds import SWITCHES

BALATROBOT_VERSION = "1.5.2"


def openrpc_document() -> Json:
    return {
        "openrpc": "1.3.2",
        # Clients read this version to learn which contract is spoken. The table's own is in `health`.
        "info": {"title": "Anteproof practice table", "version": BALATROBOT_VERSION},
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
