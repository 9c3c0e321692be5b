"""Keys, handles and repeated games, through the board's routes."""

import hashlib
from concurrent.futures import ThreadPoolExecutor

import msgspec
import pytest

from server.api.context import submitter_of
from server.db.pool import open_database
from server.runs import intake
from server.runs import store as runs
from tests.boards import board_client, run_async, sql
from tests.games import honest_body, impossible_body, long_body

ANN, BOB = "a" * 43, "b" * 43


def send(client, body, key=None, handle=None, **headers):
    content = body if isinstance(body, bytes) else msgspec.json.encode(body | {"submitter": handle})
    return client.post("/api/runs", content=content, headers={"Authorization": f"Bearer {key}"} if key else headers)


def run_of(client, reply):
    return client.get("/api/game", params={"game": reply["runId"]}).json()["run"]


def keys(database):
    return [row[0] for row in sql(database, "SELECT key_hash FROM submitters WHERE id <> 0 ORDER BY id")]


def test_a_key_is_one_submitter_and_only_its_hash_is_kept(client, database):
    anonymous = send(client, honest_body(), Authorization="Basic bWU6cHc=").json()
    copy = send(client, honest_body(), ANN).json()
    assert [send(client, body, ANN).status_code for body in (impossible_body(), b"{")] == [422, 400]
    assert (anonymous["submitter"], copy["deduped"], keys(database)) == ("anonymous", True, [])

    first = send(client, honest_body(variant=1), ANN).json()
    second = send(client, honest_body(variant=2), **{"Submitter-Key": ANN}).json()
    assert copy["submitter"] == first["submitter"] == second["submitter"] == run_of(client, first)["submitter"]
    assert keys(database) == [hashlib.sha256(ANN.encode()).digest()]

    for value in ("Bearer", "Bearer short", f"bearer {ANN} {ANN}", f"Bearer {ANN * 9}"):
        refused = send(client, honest_body(variant=3), Authorization=value)
        assert (refused.status_code, "token is malformed" in refused.text, ANN in refused.text) == (401, True, False)


def test_a_handle_belongs_to_the_first_key_and_pages_show_it(client, database):
    uses = [(None, "Zoë"), (ANN, "Zoë"), (BOB, "ZOE\u0308"), (None, " \uff3ao\u200bë"), (ANN, "zoë"), (BOB, "Bob")]
    replies = [send(client, honest_body(variant=n), key, handle).json() for n, (key, handle) in enumerate(uses)]
    assert [reply["flags"] for reply in replies] == [[], [], ["handle_taken"], ["handle_taken"], [], []]
    assert [run_of(client, reply)["handle"] for reply in replies] == ["Zoë", "Zoë", None, None, "zoë", "Bob"]

    ann = replies[1]
    sql(database, "UPDATE submitters SET trusted = true WHERE pseudonym = $1", ann["submitter"])
    sql(database, "UPDATE runs SET vouched = true WHERE id = $1", ann["runId"])
    for path in (f"/game/{ann['runId']}", "/model/test-model"):
        page = client.get(path).text
        assert [word for word in (ann["submitter"], "Zoë", "trusted", "vouched") if f">{word}<" not in page] == []
    assert ">trusted<" not in client.get(f"/game/{replies[5]['runId']}").text


def test_a_blocked_submitter_is_turned_away_and_every_refused_body_is_kept(client, database, monkeypatch):
    kept = []

    async def keep(database, bounds, body, submitter, reason, processes):
        kept.append((submitter, reason.code))

    monkeypatch.setattr("server.runs.quarantine.keep", keep)
    ann = send(client, honest_body(), ANN).json()["submitter"]
    code = send(client, impossible_body(), ANN).json()["code"]
    send(client, b"{", BOB)
    [(number,)] = sql(database, "UPDATE submitters SET blocked = true WHERE pseudonym = $1 RETURNING id", ann)
    for body in (honest_body(variant=1), honest_body(), b"{"):
        refused = send(client, body, ANN)
        assert (refused.status_code, f"blocked the submitter {ann}" in refused.text) == (403, True)
    assert kept == [
        (number, code),
        (submitter_of({"authorization": f"Bearer {BOB}"}), "malformed"),
        *[(number, "blocked")] * 3,
    ]
    assert len(sql(database, "SELECT FROM runs")) == 1

    async def admit_twice(admitted):
        async with open_database(database) as pool:
            return [(await runs.add(pool, admitted, number)).earlier for _ in range(2)]

    admitted = intake.judge(msgspec.json.encode(honest_body(variant=1)), ())
    assert run_async(admit_twice(admitted)) == [None, admitted.run.id]


def test_a_long_game_under_another_name_is_flagged_and_left_out(client, database):
    first, copy = (send(client, long_body("LONG6", model, target_ante=3)).json() for model in ("first", "copy"))
    short = [send(client, honest_body(model=model)).json()["flags"] for model in ("first", "copy")]
    assert (first["flags"], copy["flags"], short) == ([], ["repeated_moves"], [[], []])
    run = run_of(client, copy)
    assert (run["repeats"], [flag["code"] for flag in run["flags"]]) == (first["runId"], ["repeated_moves"])
    assert f'href="/game/{first["runId"]}"' in client.get(f"/game/{copy['runId']}").text
    stored = sql(database, "SELECT flags::text, by_default FROM shown_runs ORDER BY number LIMIT 2")
    assert list(map(tuple, stored)) == [("[]", True), ("[]", False)]


@pytest.mark.parametrize("one_key", [True, False])
def test_racing_submissions_have_one_original_and_one_owner_of_a_handle(client, database, one_key):
    bodies = [long_body("LONG6", f"model-{n // 2}", target_ante=3) for n in range(8)]
    with board_client(database) as other, ThreadPoolExecutor(8) as threads:

        def race(n):
            return send((client, other)[n % 2], bodies[n], ANN if one_key else str(n) * 43, "Ann").json()

        replies = list(threads.map(race, range(8)))
    assert sum(reply["deduped"] for reply in replies) == 4
    [counts] = sql(database, "SELECT count(*), count(repeats), count(handle) FROM runs")
    assert (*counts, len(keys(database))) == ((4, 3, 4, 1) if one_key else (4, 3, 1, 4))
