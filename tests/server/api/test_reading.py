import json
import re
from statistics import fmean, stdev

import pytest

from shared_scoring.leaderboard.ranking import RANKED_SEEDS
from tests.boards import sql
from tests.games import honest_body

EVALATRO_ROW = """model attempts scored completed incomplete won avgScore stdevScore winRate avgAnte stdevAnte maxAnte
    avgMoney illegalRate avgTokensOut avgCostUsd avgDurationMs"""
EVALATRO_GAME = """gameId model seed outcome won score official maxAnte finalMoney actions illegalActions durationMs
    tokensOut costUsd ts moveCount"""


def submit(client, **game):
    return client.post("/api/runs", json=honest_body(**game)).raise_for_status().json()


def rows(client, query=""):
    return client.get(f"/api?{query}").json()["leaderboard"]


def test_models_are_ranked_provisional_or_unranked(client):
    assert "runner submit" in client.get("/").text
    scores = [submit(client, model="full", seed=seed)["score"] for seed in RANKED_SEEDS]
    repeat = submit(client, model=" FULL ", variant=1)["score"]
    submit(client, model="full", seed="ELSE")
    submit(client, model="partial")
    submit(client, model="elsewhere", seed="ELSE")

    board = client.get("/api").json()
    assert [(row["model"], row["standing"], row["rank"], row["seeds"]) for row in board["leaderboard"]] == [
        ("full", "ranked", 1, 8),
        ("partial", "provisional", None, 1),
        ("elsewhere", "unranked", None, 1),
    ]
    assert {row["model"] for row in board["unranked"]} == {"full", "elsewhere"}
    full, partial, _ = board["leaderboard"]
    assert full.keys() >= set(EVALATRO_ROW.split())
    assert full["avgScore"] == pytest.approx(fmean([(scores[0] + repeat) / 2, *scores[1:]]), abs=0.006)
    assert full["stdevScore"] == pytest.approx(stdev([*scores, repeat]), abs=0.006)
    assert partial["stdevScore"] is None
    assert re.findall(r'<tr class="(\w+)">', client.get("/").text) == ["ranked", "provisional", "unranked", "unranked"]


def test_tracks_are_never_pooled(client):
    submit(client, model="main")
    submit(client, model="short", target_ante=8)
    assert [row["model"] for row in rows(client)] == ["main"]
    assert [row["model"] for row in rows(client, "targetAnte=8&deck=red")] == ["short"]
    assert rows(client, "game=practice") == rows(client, "stake=GOLD") == []
    assert "targetAnte=8" in client.get("/").text


def test_only_a_models_own_outcomes_count_and_held_back_runs_only_on_request(client, database):
    runs = [("won", 100, False), ("stuck", 20, False), ("lost", 30, False), ("lost", 90, True), ("cap", 5, False)]
    for place, values in enumerate(runs):
        run_id = submit(client, seed=RANKED_SEEDS[place])["runId"]
        sql(database, "UPDATE runs SET outcome = $2, score = $3, held_back = $4 WHERE id = $1", run_id, *values)
    names = ("attempts", "scored", "incomplete", "leftOut", "won", "avgScore", "winRate")
    assert [rows(client)[0][name] for name in names] == [5, 3, 1, 1, 1, 50, 33.33]
    assert [rows(client, "all=1")[0][name] for name in names] == [5, 4, 1, 0, 1, 60, 25]

    sql(database, "UPDATE runs SET outcome = 'error'")
    assert [rows(client)[0][name] for name in names] == [5, 0, 5, 0, 0, None, None]
    assert "test-model" in client.get("/").text


def test_games_are_listed_newest_first_by_id_or_name(client):
    ids = {}
    for variant, ts in enumerate((20, 30, 10)):
        body = honest_body(model="vendor/m", variant=variant)
        body["model"]["name"] = "Nice Name"
        body["runRecord"]["ts"] = ts
        ids[ts] = client.post("/api/runs", json=body).json()["runId"]
    for model in ("Vendor/M", "Nice Name"):
        games = client.get("/api/games", params={"model": model}).json()["games"]
        assert [game["gameId"] for game in games] == [ids[30], ids[20], ids[10]]
    assert games[0].keys() >= set(EVALATRO_GAME.split())
    assert client.get("/api/games?model=vendor/m&limit=1&offset=1").json()["games"] == games[1:2]
    assert client.get("/api/games?model=nobody").json() == {"model": "nobody", "games": []}

    game = client.get(f"/api/game?game={ids[10]}").json()
    assert game["run"] == games[2]
    assert [move["tool"] for move in game["moves"]] == [move["tool"] for move in body["moves"]]
    assert game["finalState"]["state"] == "GAME_OVER"


def test_every_error_is_json_and_odd_addresses_break_nothing(client):
    expected = {
        200: ["/api?deck=%00&stake=%ff%fe", "/api?&&=&%", "/?deck=%00", "/api/games?model=%00", "/static/site.css"],
        400: ["/api/games", "/api/game?game=", "/api?official=maybe", "/api?game=x", "/?all=%00", "/api?targetAnte=²"],
        404: ["/nowhere", "/%00", "/game/%00", "/game/%ed%a0%80", "/api/game?game=%00", "/static/%00"],
        405: ["/api/runs"],
    }
    expected[400] += ["/api?targetAnte=" + "9" * 5_000, "/api/games?model=a&offset=-1", "/api/games?model=a&limit=0"]
    for status, addresses in expected.items():
        for address in addresses:
            reply = client.get(address)
            assert reply.status_code == status, address
            assert status == 200 or reply.json()["error"], address


def test_the_openapi_document_describes_the_real_replies(client):
    document = client.get("/openapi.json").json()
    assert document == client.get("/schema/openapi.json").json()
    assert "://" not in json.dumps(document)
    schemas = document["components"]["schemas"]
    assert set(re.findall(r'"#/components/schemas/(\w+)"', json.dumps(document))) == schemas.keys()
    assert {"LoggedAct", "GameSummary", "Games", "Moves", "Row"} <= schemas.keys()
    served = {
        route.path_format
        for route in client.app.routes
        if route.path.startswith(("/api", "/healthz", "/ingest", "/events", "/figures"))
    }
    assert document["paths"].keys() == served

    stored = submit(client)
    replies = {
        "Transcript": honest_body(),
        "Stored": stored,
        "Deduped": submit(client),
        "Failure": client.post("/api/runs").json(),
        "Row": rows(client)[0],
        "GameSummary": client.get(f"/api/game?game={stored['runId']}").json()["run"],
    }
    for name, reply in replies.items():
        assert set(schemas[name]["required"]) <= reply.keys() <= schemas[name]["properties"].keys(), name


def test_a_model_with_neither_id_nor_name_has_a_page(client):
    body = honest_body()
    body["model"] |= {"name": " ", "modelId": ""}
    assert client.post("/api/runs", json=body).status_code == 200
    assert [row["modelId"] for row in client.get("/api").json()["leaderboard"]] == ["unnamed"]
    assert client.get("/model/unnamed").status_code == 200
