"""A leaderboard that is kept in memory is never stale."""

import asyncio

from server.db.pool import PoolShare, open_database
from server.leaderboard import models, totals, track_sizes
from shared_scoring.leaderboard.ranking import RANKED_SEEDS
from tests.boards import board_client, sql
from tests.games import honest_body


def test_every_kind_of_change_shows_at_once_on_another_replica(client, database):
    def kept_and_fresh():
        with board_client(database) as fresh:
            expected = fresh.get("/api").json()
        assert client.get("/api").json() == expected
        return [(row["modelId"], row["attempts"], row["selfReported"]) for row in expected["leaderboard"]]

    assert kept_and_fresh() == []
    with board_client(database) as replica:
        for model, seed in [*(("a", seed) for seed in RANKED_SEEDS), ("b", "BENCH01")]:
            replica.post("/api/runs", json=honest_body(seed, model)).raise_for_status()
    assert kept_and_fresh() == [("a", 8, True), ("b", 1, True)]

    sql(database, "INSERT INTO submitters (id, pseudonym) VALUES (77, 'lab')")
    for change, rows in (
        ("UPDATE runs SET submitter_id = 77 WHERE model_id = 'a'", [("a", 8, True), ("b", 1, True)]),
        ("UPDATE submitters SET trusted = true WHERE id = 77", [("a", 8, False), ("b", 1, True)]),
        ("UPDATE runs SET own_model_id = 'a' WHERE model_id = 'b'", [("a", 8, False)]),
        ("UPDATE runs SET hidden = true WHERE seed = 'BENCH08'", [("a", 7, False)]),
        ("UPDATE submitters SET blocked = true WHERE id = 77", [("a", 1, True)]),
        ("DELETE FROM runs", []),
    ):
        sql(database, change)
        assert kept_and_fresh() == rows, change
    assert "runner submit" in client.get("/").text


def test_empty_tracks_do_not_push_out_a_view_with_runs(client, monkeypatch):
    client.post("/api/runs", json=honest_body()).raise_for_status()
    board = client.get("/api").json()
    monkeypatch.delattr(totals, "totals")
    for ante in range(100, 170):
        client.get(f"/api?targetAnte={ante}").raise_for_status()
    assert client.get("/api").json() == board


def test_tiny_tracks_push_out_neither_the_main_board_nor_a_models_figures(client, database, monkeypatch):
    client.post("/api/runs", json=honest_body(model="a")).raise_for_status()
    copies = """
        INSERT INTO runs OVERRIDING SYSTEM VALUE
        SELECT copy.* FROM (SELECT runs AS run FROM runs) AS first, generate_series(100, 170) AS n,
        jsonb_populate_record(run, jsonb_build_object('number', n, 'id', n, 'run_hash', n, 'target_ante', n)) AS copy
    """
    sql(database, copies)
    board = client.get("/api").json()
    client.get("/model/a").raise_for_status()
    for ante in range(100, 170):
        assert client.get(f"/api?targetAnte={ante}").json()["leaderboard"]
    monkeypatch.delattr(totals, "totals")
    monkeypatch.delattr(models, "history")
    monkeypatch.delattr(models, "latest_counted")
    monkeypatch.delattr(track_sizes, "_COUNTS")
    assert client.get("/api").json() == board
    client.get("/model/a").raise_for_status()


def test_stuck_readers_leave_connections_for_others(client, database):
    async def others_are_served():
        async with open_database(database) as pool, pool.transaction() as holder:
            await holder.fetch("SELECT pg_advisory_xact_lock(7)")
            share = PoolShare(pool)
            readers = [asyncio.create_task(share.fetch("SELECT pg_advisory_xact_lock(7)")) for _ in range(20)]
            await asyncio.sleep(0)
            assert (await pool.fetch("SELECT 1"))[0][0] == 1
            for reader in readers:
                reader.cancel()
            await asyncio.gather(*readers, return_exceptions=True)

    asyncio.run(others_are_served())
