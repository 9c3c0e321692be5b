"""What providers served, from a transcript or a hosted move to the API, the pages and the terminal."""

import csv
import io

import msgspec

from runner.data.leaderboard import rank
from runner.terminal.tables import leaderboard_tables
from shared_scoring.transcript.codec import decode_transcript
from shared_scoring.verify import verify
from tests.games import honest_body


def served_body(seed, model, **more):
    body = honest_body(seed)
    said = {"served": {"model": model, "provider": "at 10.0.0.7\0"}, "tokensCached": 0, "tokensReasoning": 5} | more
    return body | {"moves": [move | said for move in body["moves"]]}


def verdict_of(body):
    return verify(decode_transcript(msgspec.json.encode(body)))


def test_it_is_outside_the_run_hash_and_odd_counts_are_unknown():
    plain, odd = verdict_of(honest_body()), verdict_of(served_body("BENCH01", "x" * 9_999, tokensCached=-1))
    assert odd.run_hash == plain.run_hash
    assert (plain.tally.tokens_reasoning, plain.tally.served_models) == (None, ())
    assert (odd.tally.tokens_cached, odd.tally.served_models) == (None, ("x" * 200,))


def test_the_terminal_says_when_models_differ():
    [table] = leaderboard_tables(rank([verdict_of(served_body(f"BENCH0{n}", f"snap-{n}")) for n in (1, 2)]))
    assert "served by different models: snap-1 (1 game), snap-2 (1 game)" in table.caption.plain


def test_the_board_shows_it(client):
    def row():
        [only] = client.get("/api").json()["leaderboard"]
        return only["servedModel"], only["servedBySeveral"], "different models" in client.get("/").text

    body = served_body("BENCH01", "snap-1")
    client.post("/api/runs", json=body).raise_for_status()
    [game] = client.get("/api/games?model=test-model").json()["games"]
    assert (game["servedModels"], game["tokensCached"]) == (["snap-1"], 0)
    assert game["tokensReasoning"] == 5 * len(body["moves"])
    assert game["servedProviders"][0].startswith("at [hidden]")
    assert "snap-1" in client.get(f"/game/{game['gameId']}").text
    assert "10.0.0.7" not in client.get(f"/api/game?game={game['gameId']}").text
    client.post("/api/runs", json=honest_body("BENCH02")).raise_for_status()
    assert row() == ("snap-1", False, False)

    client.post("/api/runs", json=served_body("BENCH03", "<b>snap-2")).raise_for_status()
    assert row() == (None, True, True)
    page = client.get("/model/test-model").text
    assert "served by different models" in page
    assert "&lt;b&gt;snap-2</bdi></code> (1 game)" in page
    lines = csv.DictReader(io.StringIO(client.get("/api/games.csv?model=test-model").text))
    assert {line["servedModels"] for line in lines} == {"", "snap-1", "<b>snap-2"}


def test_a_hosted_game_keeps_it(client):
    def post(path, body=None):
        return client.post(path, json=body, headers={"Authorization": f"Bearer {'a' * 32}"}).raise_for_status().json()

    deal = {name: honest_body()[name] for name in ("evalVersion", "codeHash", "model")}
    game = post("/api/hosted", deal | {"clientGameId": "one", "config": {"deck": "RED", "stake": "WHITE"}})["gameId"]
    said = {"served": {"model": "m" * 999}, "tokensCached": -4, "tokensReasoning": 9}
    post(f"/api/hosted/{game}/moves", {"move": 0, "tool": "select_blind"} | said)
    run = client.get(f"/api/game?game={post(f'/api/hosted/{game}/resign')['runId']}").json()["run"]
    assert (run["servedModels"], run["tokensCached"], run["tokensReasoning"]) == (["m" * 200], None, 9)
