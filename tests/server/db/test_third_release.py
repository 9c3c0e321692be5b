"""A board that release 0.7.0 wrote, with hosted games, a withdrawal, a lead, a spot check, a review and a snapshot."""

from pathlib import Path

import pytest

from tests.archives import download, figures, opened, sha256
from tests.boards import board_client, sql
from tests.hosted_player import KeyHolder
from tests.maintaining import act, counted, logged
from tests.runner.data.audit.forging import audited
from tests.server.db.make_third import KEY
from tests.server.db.test_second_release import opened_whole

BACKUP = Path(__file__).with_name("third_release.backup")
SNAPSHOT = "b1e06a35ffa0b0daba76e47797739c38194dd95888ac0bb57eab1abdd5f5fae3"
ROWS = {"runs": 37, "transcripts": 37, "submitters": 5, "handles": 1, "log": 5, "reviews": 37, "spot_checks": 1}
ROWS |= {"hosted_games": 27, "hosted_moves": 2, "snapshots": 1, "snapshot_members": 42, "snapshot_files": 42}


def standings(client, query=""):
    rows = client.get(f"/api/entries?{query}").json()["entries"]
    return [(row["modelId"], row["tier"], row["rank"], row["scored"], row["spotCheck"]) for row in rows]


@pytest.mark.parametrize("way", ["in place", "from its backup"])
def test_it_opens_whole_and_its_open_game_goes_on(way, tmp_path):
    database, still_open = opened_whole(BACKUP, ROWS, way)
    [(reviewed,)] = sql(database, "SELECT id FROM runs JOIN reviews ON run = number WHERE model_id = 'beta'")
    with board_client(database) as client:
        assert standings(client) == [
            ("alpha", "confirmed", 1, 8, None),
            ("alpha", "self_reported", None, 1, None),
            ("gamma", "self_reported", None, 0, None),
        ]
        assert standings(client, "game=hosted") == [
            ("test/model", "confirmed", 1, 24, "passed"),
            ("test/open", "self_reported", None, 1, None),
        ]
        acts = [action for action, _ in logged(client)]
        assert acts[:5] == ["trust", "lead", "withdraw", "spot check", "snapshot"]
        assert set(acts[5:]) <= {"add release"}  # of those that this board did not know yet
        assert client.get(f"/api/review?game={reviewed}").json()["plays"]

        player = KeyHolder(client, KEY)
        position = player.look({"gameId": still_open}).json()
        assert (position["move"], player.lose(position)["outcome"]) == (2, "lost")
        assert counted(client, "game=hosted") == {"test/model": 24, "test/open": 3}

        made = download(client, "kept")
        assert sha256(made) == SNAPSHOT
        entries = [entry for table in opened(made).tables for entry in table.entries]
        assert [(entry.model_id, entry.led, entry.withdrawn) for entry in entries if entry.led or entry.withdrawn] == [
            ("alpha", True, 0),
            ("gamma", False, 1),
        ]
        act(database, "purge", opened(made).runs[0].id, "--yes")
        purged = download(client, "kept")
        assert figures(opened(purged).tables) == figures(opened(made).tables)
        assert ">Confirmed</h3>" in client.get("/snapshots/kept").text
        for archive in (made, purged):
            (path := tmp_path / "kept.zip").write_bytes(archive)
            assert (opened(archive).manifest.format_version, audited(path).exit_code) == (2, 0)
