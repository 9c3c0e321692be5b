import csv

import msgspec

from server.runs import store as exports
from tests.boards import board_client
from tests.games import honest_body


def test_pages_neither_skip_nor_repeat_runs_of_the_same_instant(monkeypatch):
    monkeypatch.setattr(exports, "PAGE", 2)
    with board_client() as client:
        for number in range(5):
            body = honest_body(f"SEED{number + 1}")
            body["runRecord"]["ts"] = 1_000
            client.post("/api/runs", content=msgspec.json.encode(body)).raise_for_status()
        seeds = [game["seed"] for game in client.get("/api/games.json?model=test-model").json()["games"]]
        assert seeds == ["SEED5", "SEED4", "SEED3", "SEED2", "SEED1"]
        lines = client.get("/api/games.csv?model=test-model").text.splitlines()
        assert [row["seed"] for row in csv.DictReader(lines)] == seeds
