"""Players of hosted games, over HTTP."""

import secrets

import msgspec

from runner.players.baselines import BASELINES
from server.api.context import submitter_of
from shared_scoring.referee.turn import Turn
from shared_scoring.transcript.schema import State
from shared_scoring.version import VERSION
from tests.boards import sql

MODEL = {"name": "Test", "baseURLHost": "local", "modelId": "test/model", "mode": "tools"}
CONFIG = {"deck": "RED", "stake": "WHITE", "targetAnte": 12}


def deal_body(**changes):
    """Return a request for a new game."""
    build = {"evalVersion": VERSION, "codeHash": "sha256:0"}
    return build | {"clientGameId": secrets.token_hex(8), "model": MODEL, "config": CONFIG} | changes


def new_key():
    """Return the headers of a submitter whom no board has seen."""
    return {"Authorization": f"Bearer {secrets.token_hex(16)}"}


def next_move(position, baseline="naive"):
    """Return the move that a baseline makes in this position."""
    turn = Turn(state=msgspec.convert(position["state"], State), target_ante=12, last_error=position["illegal"])
    decision = BASELINES[baseline]().decide(turn)
    return {"move": position["move"], "tool": decision.tool, "args": decision.args}


def plain_move(position):
    """Return a move that plays one card a hand, which loses the first blind in five moves."""
    if position["state"]["state"] == "BLIND_SELECT":
        return {"move": position["move"], "tool": "select_blind", "args": {}}
    return {"move": position["move"], "tool": "play_hand", "args": {"cards": [0]}}


def make_overdue(database, position):
    """Make a game's time run out now."""
    sql(database, "UPDATE hosted_games SET expires_at = now() WHERE id = $1", position["gameId"])


class KeyHolder:
    """One key on one board, with any number of games."""

    def __init__(self, client, headers=None):
        self.client, self.headers = client, headers or new_key()

    @property
    def pseudonym(self):
        return submitter_of({"authorization": self.headers["Authorization"]}).pseudonym

    def ask_for_deal(self, **changes):
        return self.client.post("/api/hosted", json=deal_body(**changes), headers=self.headers)

    def deal(self, **changes):
        return self.ask_for_deal(**changes).raise_for_status().json()

    def send(self, position, **changes):
        path = f"/api/hosted/{position['gameId']}/moves"
        return self.client.post(path, json=plain_move(position) | changes, headers=self.headers)

    def move(self, position, **changes):
        return self.send(position, **changes).raise_for_status().json()

    def lose(self, position, **changes):
        while not position["outcome"]:
            position = self.move(position, **changes)
        return position

    def look(self, position):
        return self.client.get(f"/api/hosted/{position['gameId']}", headers=self.headers)

    def resign(self, position):
        return self.client.post(f"/api/hosted/{position['gameId']}/resign", headers=self.headers)

    def transcript(self, position):
        return self.client.get("/api/transcript", params={"game": position["runId"]}).raise_for_status()


class HostedPlayer:
    """One game, under a key of its own. Each request is given the client of the board that it goes to."""

    def __init__(self, board, **changes):
        self.key = new_key()
        self.position = KeyHolder(board, self.key).deal(**changes)
        self.id = self.position["gameId"]
        self.path = f"/api/hosted/{self.id}"

    def send(self, board, move):
        return board.post(f"{self.path}/moves", json=move, headers=self.key)

    def step(self, board):
        self.position = self.send(board, next_move(self.position)).raise_for_status().json()

    def read(self, board):
        return KeyHolder(board, self.key).look(self.position).raise_for_status().json()

    def resign(self, board):
        return KeyHolder(board, self.key).resign(self.position).raise_for_status().json()
