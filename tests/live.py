"""Live events for tests, and both ends of their way through a board."""

import json
from contextlib import contextmanager

import httpx

from shared_scoring.game import Game
from tests.games import seen

KEY = "a-key-for-live-events"
STATE = seen(Game("LIVE"))


def event(kind="decision", game="game-1", **changes):
    own = {
        "state": {"state": STATE},
        "decision": {"step": 0, "state": STATE, "action": {"tool": "select_blind", "args": {}}, "reasoning": "Why not"},
        "result": {"outcome": "lost", "won": False, "finalAnte": 2, "finalRound": 5, "dollars": 7},
    }
    return {"type": kind, "gameId": game, "model": "a-model", "seed": "LIVE", "ts": 1} | own[kind] | changes


def send(url, *events, key=None):
    headers = {"X-Ingest-Key": KEY} | ({"Submitter-Key": key * 43} if key else {})
    with httpx.Client(trust_env=False, verify=False, timeout=30) as client:
        reply = client.post(f"{url}/ingest", content=json.dumps(events), headers=headers)
    assert reply.json() == {"ok": True, "count": len(events)}


class Viewer:
    def __init__(self, response):
        self.response = response
        self.last_id = None
        self._lines = response.iter_lines()

    def __iter__(self):
        for line in self._lines:
            name, _, value = line.partition(": ")
            assert name != "event"
            if name == "id":
                self.last_id = value
            elif name == "data":
                yield json.loads(value)

    def take(self, count):
        return [event for _, event in zip(range(count), self, strict=False)]


@contextmanager
def viewing(url, last_id=None, path="/events"):
    headers = {"Last-Event-ID": last_id} if last_id else {}
    with httpx.stream("GET", url + path, headers=headers, trust_env=False, verify=False, timeout=10) as response:
        yield Viewer(response)
