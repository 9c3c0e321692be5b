"""Entries of a baseline or an agent that release 0.6.0 split by build are joined, and its snapshots still audit."""

import pytest

from server.db.migrations import steps
from server.db.pool import connect
from shared_scoring.leaderboard import setups
from tests.archives import download
from tests.boards import board_client, run_async, sql
from tests.games import honest_body
from tests.hosted_player import MODEL, KeyHolder
from tests.maintaining import act, submit
from tests.runner.data.audit.forging import Forgery, audited

AGENT = {"model": MODEL | {"name": "mine", "modelId": "agent/mine"}}


@pytest.fixture
def client(database):
    with board_client(database) as client:
        yield client


def submit_from_two_builds(client, model_id):
    for seed, build in (("BENCH01", "sha256:1"), ("BENCH02", "sha256:2")):
        submit(client, honest_body(seed) | {"codeHash": build, "model": MODEL | {"modelId": model_id}}, "a")


def test_stored_runs_and_open_games_join_their_entry(database, client, monkeypatch):
    async def migrate():
        connection = await connect(database)
        await steps.join_program_entries(connection)
        await connection.close()

    player = KeyHolder(client)
    with monkeypatch.context() as earlier:
        earlier.setattr(setups, "setup_of", setups.setup_by_build)
        for model_id in ("agent/mine", "baseline/naive", "other"):
            submit_from_two_builds(client, model_id)
        still_open = player.deal(**AGENT)
        player.resign(player.deal(**AGENT))
    assert sql(database, "SELECT count(DISTINCT (model_id, setup)) FROM runs WHERE game <> 'hosted'")[0][0] == 6

    run_async(migrate())
    entries = client.get("/api").json()["entries"]
    scored = sorted((entry["modelId"], entry["scored"]) for entry in entries)
    assert scored == [("agent/mine", 2), ("baseline/naive", 2), ("other", 1), ("other", 1)]
    player.resign(player.deal(**AGENT, codeHash="sha256:new"))
    hosted = "SELECT count(*) FILTER (WHERE waiting), count(DISTINCT setup) FROM runs WHERE game = 'hosted'"
    assert tuple(sql(database, hosted)[0]) == (2, 1)
    player.resign(still_open)
    assert tuple(sql(database, hosted)[0]) == (0, 1)


def test_only_a_snapshot_of_that_release_may_list_them_by_build(database, client, monkeypatch, tmp_path):
    with monkeypatch.context() as earlier:
        earlier.setattr(setups, "setup_of", setups.setup_by_build)
        submit_from_two_builds(client, "agent/mine")
        act(database, "snapshot", "create", "kept")
    archive, path, passed = Forgery(download(client, "kept")), tmp_path / "kept.zip", {}
    for version in ("0.6.0", "0.7.0"):
        archive.manifest["version"] = version
        path.write_bytes(archive.mended())
        passed[version] = audited(path).exit_code == 0
    assert passed == {"0.6.0": True, "0.7.0": False}
