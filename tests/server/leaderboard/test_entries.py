"""A result belongs to whoever sent it. The tests share one board, each with a model of its own."""

import csv
import io

import pytest

from server.leaderboard import rows
from shared_scoring.leaderboard.ranking import RANKED_SEEDS
from tests.boards import board_client, migrated_database, sql
from tests.games import honest_body
from tests.maintaining import act, submit


@pytest.fixture(scope="module")
def database():
    return migrated_database()


@pytest.fixture(scope="module")
def client(database):
    with board_client(database) as client:
        yield client


def send(client, key, model, seed="BENCH01", variant=0, cost=0.5, handle=None, **fields):
    body = honest_body(seed, model, variant=variant)
    body["model"] |= fields
    body["runRecord"]["costUsd"] = cost
    return submit(client, body | {"submitter": handle}, key)["runId"]


def matrix(client, key, model, seeds=RANKED_SEEDS, **options):
    return [send(client, key, model, seed, **options) for seed in seeds]


def listed(client, model, part="leaderboard", query=""):
    return [row for row in client.get(f"/api?{query}").json()[part] if row["modelId"] == model]


def figures(row):
    """Ranks depend on the other models."""
    return {name: value for name, value in row.items() if name not in ("rank", "rankRange")}


def test_a_later_key_cannot_sink_rename_or_reprice_a_row(client, monkeypatch):
    monkeypatch.setattr(rows, "MOST_ENTRIES", 3)
    unfinished = honest_body(model="lab/one")
    unfinished["model"]["name"] = "Worst model ever"
    del unfinished["moves"][1:], unfinished["finalState"]
    unfinished["runRecord"] |= {"outcome": "error", "finalState": None, "actions": 1}
    assert submit(client, unfinished, "s")["outcome"] == "error"

    matrix(client, "h", "lab/one", name="Lab One", handle="Ada")
    [before] = listed(client, "lab/one")
    assert (before["model"], before["handle"], before["avgCostUsd"], before["attempts"]) == ("Lab One", "Ada", 0.5, 8)

    matrix(client, "s", "lab/\u200bOne", variant=1, cost=900, name="Worst model ever")
    for variant, key in enumerate(["t", "u", None], 2):
        send(client, key, "lab/one", variant=variant)
    send(client, "s", "Lab One", name="Lab One")

    [after] = listed(client, "lab/one")
    assert figures(after) == figures(before) | {"entriesBegunByAnyone": 5}
    entries = listed(client, "lab/one", "entries")
    assert (len(entries), entries[0]) == (3, after)
    assert [entries[1][name] for name in ("standing", "leading", "avgCostUsd")] == ["ranked", True, 900]
    assert {game["modelId"] for game in client.get("/api/games?model=Lab One").json()["games"]} == {"lab/one"}

    rest = client.get("/api/entries?model=Lab One&offset=2").json()
    assert (rest["total"], rest["entries"][0], rest["entries"][-1]["submitter"]) == (5, entries[2], "anonymous")
    saved = csv.DictReader(io.StringIO(client.get("/api/entries.csv").content.decode("utf-8-sig")))
    ids = [row["entryId"] for row in (*entries[:2], *rest["entries"])]
    assert [row["entryId"] for row in saved if row["modelId"] == "lab/one"] == ids


def test_another_prompt_release_mode_or_temperature_is_another_entry(client):
    send(client, "h", "setups")
    submit(client, honest_body(model="setups", variant=1) | {"codeHash": "sha256:0ther"}, "h")
    for change in ({}, {"promptHash": "b"}, {"mode": "json"}, {"settings": {"temperature": 1.5}}):
        send(client, "h", "setups", **{"promptHash": "a"} | change)
    assert [(row["setup"], row["scored"]) for row in listed(client, "setups", "entries")[1:]] == [
        ("code 0ther, tools", 1),
        ("prompt a, tools", 1),
        ("prompt b, tools", 1),
        ("prompt a, json", 1),
        ("prompt a, tools, temperature 1.5", 1),
    ]


def test_a_run_that_comes_to_count_does_not_backdate_its_entry_and_the_trusted_lead_as_one(client, database):
    early = matrix(client, "e", "late", seeds=RANKED_SEEDS, name="Early")
    sql(database, "UPDATE runs SET held_back = true WHERE id = $1", early[0])
    matrix(client, "h", "late", variant=1, name="Honest")
    act(database, "vouch", early[0])
    assert [(row["model"], row["standing"]) for row in listed(client, "late", "entries")] == [
        ("Honest", "ranked"),
        ("Early", "ranked"),
    ]

    matrix(client, "p", "late", seeds=RANKED_SEEDS[:4], variant=2, name="Labs")
    matrix(client, "q", "late", seeds=RANKED_SEEDS[4:], variant=2, name="Labs")
    sql(
        database,
        "UPDATE submitters SET trusted = true FROM runs WHERE submitter_id = submitters.id AND model_name = 'Labs'",
    )
    [row] = listed(client, "late")
    assert (row["model"], row["submitter"], row["trusted"], row["scored"]) == ("Labs", "trusted", True, 8)


def test_hosted_games_count_once_they_no_longer_wait_and_from_then(client, database):
    for key, first in (("w", 0), ("h", 24)):
        for variant in range(first, first + 24):
            send(client, key, "dealt", variant=variant, name=key)
    sql(
        database,
        """UPDATE runs SET game = 'hosted', seed = id, score = number % 2 * 10, held_back = number % 3 = 0,
            waiting = model_name = 'w' WHERE model_id = 'dealt'""",
    )
    for query in ("game=hosted", "game=hosted&all=1"):
        ranked, waiting = listed(client, "dealt", "entries", query)
        assert [ranked[name] for name in ("rank", "scored", "avgScore", "seedMeans")] == [1, 24, 5, {}]
        assert ranked["interval"] == [2.84, 7.16]
        assert waiting["leftOutWhy"] == {"notReplayed": 0, "flagged": 0, "waiting": 24, "withdrawn": 0}

    sql(database, "UPDATE runs SET waiting = false")
    entries = listed(client, "dealt", "entries", "game=hosted")
    assert [(row["model"], row["standing"]) for row in entries] == [("h", "ranked"), ("w", "ranked")]
