"""A board that release 0.6.0 wrote, with entries, ended and open hosted games, a review and a snapshot."""

from pathlib import Path

import pytest

from shared_scoring.review import REVIEW_VERSION
from tests.archives import download, figures, opened, sha256
from tests.boards import board_client, fresh_database, sql
from tests.hosted_player import KeyHolder
from tests.maintaining import act, command, counted, logged
from tests.runner.data.audit.forging import audited
from tests.server.db.make_second import KEY
from tests.server.db.test_first_release import rows
from tests.server.db.unmigrated import load_unmigrated

BACKUP = Path(__file__).with_name("second_release.backup")
SNAPSHOT = "36777ed4eef0513d2e453f19c23b6ecf1c3a4a6e0baf765ec2d8edbbbdf56e56"
ROWS = {"runs": 12, "transcripts": 12, "submitters": 4, "handles": 1, "log": 2, "reviews": 12}
ROWS |= {"hosted_games": 3, "hosted_moves": 2, "snapshots": 1, "snapshot_members": 15, "snapshot_files": 15}


def opened_whole(backup, counts, way):
    """Return the migrated database and its one open game's id, having checked that every row is as it was."""
    database = fresh_database()
    load_unmigrated(database, backup)
    before = {table: rows(database, table) for table in counts}
    assert {table: len(held) for table, held in before.items()} == counts
    if way == "from its backup":
        command(database := fresh_database(), "restore", str(backup))
        # A restore changes two things: it logs the open game, and gives it seven days.
        [game] = [row for row in before["hosted_games"] if row["status"] == "open"]
        assert [row[0] for row in sql(database, "DELETE FROM log WHERE act = 'reopen' RETURNING subject")] == [
            game["id"]
        ]
        renewed = "SELECT expires_at > now() + interval '167 hours' FROM hosted_games WHERE status = 'open'"
        assert sql(database, renewed)[0][0]
        game["expires_at"] = next(
            row["expires_at"] for row in rows(database, "hosted_games") if row["id"] == game["id"]
        )
    assert "kept" in command(database, "snapshot", "list")  # Any command migrates, and this one changes nothing.
    for table, held in before.items():
        assert [{column: row[column] for column in held[0]} for row in rows(database, table)] == held

    renew = "UPDATE hosted_games SET expires_at = now() + interval '1 day' WHERE status = 'open' RETURNING id"
    [(still_open,)] = sql(database, renew)
    return database, still_open


@pytest.mark.parametrize("way", ["in place", "from its backup"])
def test_it_opens_whole_and_its_open_game_goes_on(way, tmp_path):
    database, still_open = opened_whole(BACKUP, ROWS, way)
    [(reviewed,)] = sql(database, "SELECT id FROM runs JOIN reviews ON run = number WHERE model_id = 'beta'")
    with board_client(database) as client:
        entries = client.get("/api").json()["entries"]
        assert [(entry["trusted"], entry["rank"], entry["scored"]) for entry in entries] == [
            (True, 1, 8),
            (False, None, 1),
        ]
        acts = [action for action, _ in logged(client)]
        assert acts[:2] == ["trust", "snapshot"]
        assert set(acts[2:]) <= {"add release"}  # of those that this board did not know yet
        assert "still to review" in client.get("/model/beta?all=1").text
        remade = client.get(f"/api/review?game={reviewed}").json()
        assert remade["version"] == REVIEW_VERSION and remade["plays"] and remade["pace"]

        assert counted(client, "game=hosted") == {"test/model": 1}
        player = KeyHolder(client, KEY)
        position = player.look({"gameId": still_open}).json()
        assert (position["move"], player.lose(position)["outcome"]) == (2, "lost")
        assert counted(client, "game=hosted") == {"test/model": 3}

        made = download(client, "kept")
        assert sha256(made) == SNAPSHOT
        # A purge makes the tables anew. It must keep to the ranking that made them.
        act(database, "purge", opened(made).runs[0].id, "--yes")
        purged = download(client, "kept")
        assert figures(opened(purged).tables) == figures(opened(made).tables)
        assert ">Trusted</h3>" in client.get("/snapshots/kept").text
        for archive in (made, purged):
            (path := tmp_path / "kept.zip").write_bytes(archive)
            assert (opened(archive).manifest.format_version, audited(path).exit_code) == (1, 0)
