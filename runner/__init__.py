"""Plays games and submits their transcripts.

The public names are imported on first use, which keeps `--help` quick.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from runner.client.actions import Action
    from runner.client.game_client import GameClient
    from runner.faults import BoardFault, Fault, GameFault, ModelFault, RunnerFault
    from shared_scoring.transcript.schema import State, Transcript

__all__ = [
    "Action",
    "BoardFault",
    "Fault",
    "GameClient",
    "GameFault",
    "ModelFault",
    "RunnerFault",
    "State",
    "Transcript",
]

_HOMES = {
    "Action": "runner.client.actions",
    "GameClient": "runner.client.game_client",
    **dict.fromkeys(("BoardFault", "Fault", "GameFault", "ModelFault", "RunnerFault"), "runner.faults"),
    **dict.fromkeys(("State", "Transcript"), "shared_scoring.transcript.schema"),
}

if not TYPE_CHECKING:  # so that a misspelt name is still a type error

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'runner' has no attribute {name!r}")
        return getattr(importlib.import_module(_HOMES[name]), name)
