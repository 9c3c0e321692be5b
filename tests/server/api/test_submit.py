import datetime
import gzip
import json
from concurrent.futures import ThreadPoolExecutor
from statistics import fmean

import httpx
import pytest

from server.runs.transcripts import decompress
from shared_scoring.system.releases import Release, revoke_release
from shared_scoring.transcript.codec import MAX_BODY_BYTES
from shared_scoring.version import VERIFIER_VERSION
from tests.boards import board_client, running_board, sql
from tests.games import honest_body, impossible_body
from tests.shared_data import needs_shared, read_bytes, shared_files


def stored(database):
    return tuple(sql(database, "SELECT (SELECT count(*) FROM runs), (SELECT count(*) FROM transcripts)")[0])


def test_an_honest_game_is_stored_once_with_its_exact_bytes(client, database):
    body = json.dumps(honest_body(), indent=1).encode()
    first = client.post("/api/runs", content=body, headers={"Content-Type": "application/x-www-form-urlencoded"}).json()
    assert (first["ok"], first["deduped"], first["outcome"]) == (True, False, "lost")
    assert first.keys() >= {"runId", "score", "official", "flags", "evidence", "evalatroScore", "url"}
    assert "test-model" in client.get(first["url"]).text

    again = client.post("/api/runs", json=honest_body() | {"submittedAt": 1}).json()
    assert (again["ok"], again["deduped"], again["runId"]) == (True, True, first["runId"])
    [row] = sql(database, "SELECT body, verifier_version FROM runs JOIN transcripts ON run = number")
    assert (decompress(row["body"]), row["verifier_version"]) == (body, VERIFIER_VERSION)


def test_an_impossible_game_is_refused_with_its_code_and_move(client, database):
    reply = client.post("/api/runs", json=impossible_body())
    assert reply.status_code == 422
    assert reply.json().keys() >= {"error", "code", "move"}
    assert stored(database) == (0, 0)


def test_bodies_that_are_not_transcripts_get_400(client, database):
    whole = json.dumps(honest_body()).encode()
    nested = b'{"unknown":' + b"[" * 100_000
    no_moves = json.dumps(honest_body() | {"moves": []}).encode()
    for body in (b"", b"null", b"[]", b"{}", b"\0", b"\xff\xfe\xfd", whole[:-9], nested, no_moves):
        reply = client.post("/api/runs", content=body)
        assert (reply.status_code, reply.json()["error"][:4]) == (400, "not "), body[:40]
    reply = client.post("/api/runs", content=gzip.compress(whole)[1:], headers={"Content-Encoding": "gzip"})
    assert reply.status_code == 400
    assert "Content-Encoding" in reply.json()["error"]
    assert stored(database) == (0, 0)


def test_odd_text_and_huge_usage_cost_neither_the_run_nor_the_board(client):
    odd = "<script>\0\ud83d/%模型"
    for variant in range(2):
        body = honest_body(model=odd, variant=variant) | {"submitter": odd, "evalVersion": odd, "codeHash": odd}
        body["runRecord"] |= {"gameId": odd, "costUsd": 1e15, "durationMs": 1e15, "tokensOut": 10**15, "ts": -1.7e308}
        for move in body["moves"]:
            move |= {"reasoning": odd, "tokensOut": 10**15, "costUsd": 1e15}
        reply = client.post("/api/runs", content=json.dumps(body)).json()
        assert "error" not in reply
    [row] = client.get("/api").json()["leaderboard"]
    assert (row["scored"], row["avgDurationMs"]) == (2, 1e15)
    assert len(client.get("/api/games", params={"model": row["model"]}).json()["games"]) == 2
    assert client.get("/api/game", params={"game": reply["runId"]}).json()["moves"][0]["reasoning"][:9] == odd[:9]
    for page in (client.get("/"), client.get(reply["url"]), client.get("/model", params={"name": row["modelId"]})):
        assert "&lt;script&gt;" in page.text
        assert "<script>" not in page.text


@pytest.mark.parametrize("field", ["args", "diagnostic"])
def test_the_deepest_nesting_that_is_accepted_can_be_read_back(client, field):
    body = honest_body()
    body["moves"][0][field] = {"deep": "HERE"}
    for depth in (100_000, 5_000, *range(1_000, 900, -1), 10):
        reply = client.post("/api/runs", content=json.dumps(body).replace('"HERE"', "[" * depth + "]" * depth))
        if reply.status_code != 400:
            break
    assert reply.status_code == 200
    assert client.get("/api/game", params={"game": reply.json()["runId"]}).status_code == 200


def test_a_clients_game_id_never_shadows_another_run(client):
    def submit(variant, game_id):
        body = honest_body(variant=variant)
        body["runRecord"]["gameId"] = game_id
        return client.post("/api/runs", json=body).json()["runId"]

    def found(game_id):
        return client.get("/api/game", params={"game": game_id}).json()["run"]["gameId"]

    first, second = submit(0, "mine"), submit(1, "mine")
    third = submit(2, second)
    assert len({first, second, third}) == 3
    assert [found(game_id) for game_id in ("mine", first, second, third)] == [first, first, second, third]


def test_official_follows_the_releases_that_the_board_starts_with(database):
    release = Release("9.9", "sha256:" + "a" * 64, datetime.date(2026, 1, 1))
    with board_client(database, releases=[], public_url="https://board.example/") as client:
        for model, score in (("agrees", {}), ("boasts", {"score": 99.9})):
            body = honest_body(model=model) | {"evalVersion": release.version, "codeHash": release.hash}
            body["runRecord"] |= score
            reply = client.post("/api/runs", json=body).json()
            assert (reply["official"], reply["url"]) == (False, f"https://board.example/game/{reply['runId']}")
    for releases, official in (([release], ["agrees"]), (revoke_release([release], "9.9"), [])):
        with board_client(database, releases=releases) as client:
            assert [row["model"] for row in client.get("/api?official=1").json()["leaderboard"]] == official


def test_over_real_sockets_eight_copies_store_one_and_a_huge_body_gets_413(database):
    body = json.dumps(honest_body())
    with running_board(DATABASE_URL=database) as board, httpx.Client(trust_env=False, timeout=60) as http:
        with ThreadPoolExecutor(8) as pool:
            replies = list(pool.map(lambda _: http.post(f"{board.url}/api/runs", content=body).json(), range(8)))
        assert sorted(reply["deduped"] for reply in replies) == [False] + [True] * 7
        assert len({reply["runId"] for reply in replies}) == 1

        for huge in (b" " * (MAX_BODY_BYTES + 1), (b" " * 2**20 for _ in range(MAX_BODY_BYTES // 2**20 + 1))):
            reply = http.post(f"{board.url}/api/runs", content=huge)
            assert (reply.status_code, reply.json()["error"]) == (413, "the body is larger than 64 MiB")
    assert stored(database) == (1, 1)


@needs_shared
def test_every_real_game_is_accepted_once_and_shown_as_unranked(client, database):
    bodies = [read_bytes(path) for path in shared_files("submissions")]
    replies = [client.post("/api/runs", content=body).json() for body in bodies]
    assert [reply for reply in replies if "error" in reply] == []
    assert [reply["evalatroScore"] for reply in replies] == [json.loads(body)["runRecord"]["score"] for body in bodies]
    assert all(client.post("/api/runs", content=body).json()["deduped"] for body in bodies)
    assert stored(database) == (len(bodies), len(bodies))

    [row] = client.get("/api").json()["leaderboard"]
    lost = [reply for reply in replies if reply["outcome"] == "lost"]
    mean = fmean(reply["score"] for reply in lost if reply["evidence"] == "replayed")
    assert (row["standing"], row["attempts"], row["leftOut"]) == ("unranked", len(bodies), 1)
    [with_all] = client.get("/api?all=1").json()["leaderboard"]
    assert with_all["avgScore"] == pytest.approx(fmean(reply["score"] for reply in lost), abs=0.01)
    assert row["avgScore"] == pytest.approx(mean, abs=0.01)
    assert all(text in client.get("/").text for text in (row["model"], "Other seeds", f"{row['avgScore']:.1f}"))
