"""A player of hosted games, for tests of the routes."""

import secrets

from server.http.submitter_key import submitter_of

MODEL = {"name": "Test", "baseURLHost": "local", "modelId": "test/model", "mode": "tools"}
CONFIG = {"deck": "RED", "stake": "WHITE", "targetAnte": 12}


def plain_move(position):
    """One card a hand, which loses the first blind in five moves."""
    if position["state"]["state"] == "BLIND_SELECT":
        return {"move": position["move"], "tool": "select_blind", "args": {}}
    return {"move": position["move"], "tool": "play_hand", "args": {"cards": [0]}}


class KeyHolder:
    def __init__(self, client):
        self.client, self.headers = client, {"Authorization": f"Bearer {secrets.token_hex(16)}"}

    @property
    def pseudonym(self):
        return submitter_of({"authorization": self.headers["Authorization"]}).pseudonym

    def ask_for_deal(self, **changes):
        body = {"clientGameId": secrets.token_hex(4), "evalVersion": "0.6.0", "codeHash": "sha256:0", "model": MODEL}
        return self.client.post("/api/hosted", json=body | {"config": CONFIG} | changes, headers=self.headers)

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
