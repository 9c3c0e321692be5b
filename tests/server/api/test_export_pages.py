import csv

import msgspec

from server.runs import store as exports
from tests.boards import board_client
from tests.games import honest_body
from tests.maintaining import act, submit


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


def test_without_a_model_the_csv_has_every_public_game_once(client, database, monkeypatch):
    def listed(query=""):
        return list(csv.DictReader(client.get(f"/api/games.csv{query}").content.decode("utf-8-sig").splitlines()))

    monkeypatch.setattr(exports, "PAGE", 2)
    assert listed() == []
    ids = [submit(client, honest_body(f"SEED{number}", f"model-{number % 2}"))["runId"] for number in range(1, 7)]
    act(database, "hide", ids.pop(2))
    assert [row["id"] for row in listed()] == ids[::-1]
    assert {row["id"]: row for row in listed()} == {
        row["id"]: row for model in ("model-0", "model-1") for row in listed(f"?model={model}")
    }
    assert listed("?model=mistyped") == []
    assert 'filename="anteproof-games.csv"' in client.get("/api/games.csv").headers["content-disposition"]
