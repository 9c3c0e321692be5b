"""A baseline that plays hosted games over HTTP."""

import uuid

import msgspec

from runner.players.baselines import BASELINES
from shared_scoring.referee.turn import Turn
from shared_scoring.transcript import State
from shared_scoring.version import VERSION


def deal_body(client_game_id=None, model="test-model", target=12):
    return {
        "clientGameId": client_game_id or uuid.uuid4().hex,
        "evalVersion": VERSION,
        "codeHash": "sha256:" + "0" * 64,
        "model": {"name": model, "baseURLHost": "local", "modelId": model, "mode": "tools"},
        "config": {"deck": "RED", "stake": "WHITE", "targetAnte": target},
    }


def new_key():
    return {"Authorization": f"Bearer {(uuid.uuid4().hex * 2)[:43]}"}


def next_move(position, baseline="naive"):
    turn = Turn(state=msgspec.convert(position["state"], State), target_ante=12, last_error=position["illegal"])
    decision = BASELINES[baseline]().decide(turn)
    return {"move": position["move"], "tool": decision.tool, "args": decision.args}


class HostedPlayer:
    """One game, under a key of its own. Each request is given the client of the board that it goes to."""

    def __init__(self, board, **deal):
        self.key = new_key()
        self.position = board.post("/api/hosted", json=deal_body(**deal), headers=self.key).raise_for_status().json()
        self.id = self.position["gameId"]
        self.path = f"/api/hosted/{self.id}"

    def send(self, board, move):
        return board.post(f"{self.path}/moves", json=move, headers=self.key)

    def step(self, board):
        self.position = self.send(board, next_move(self.position)).raise_for_status().json()

    def read(self, board):
        return board.get(self.path, headers=self.key).raise_for_status().json()

    def resign(self, board):
        return board.post(f"{self.path}/resign", headers=self.key).raise_for_status().json()
