"""A board that release 0.5.0 wrote, with a hidden run, a quarantined body, and a refused run and a copy set aside."""

import json
from pathlib import Path

import pytest

from tests.boards import board_client, fresh_database, sql
from tests.copies import game
from tests.maintaining import act, command, counted, logged, submit
from tests.server.db.unmigrated import load_unmigrated

BACKUP = Path(__file__).with_name("first_release_reverified.backup")
ORIGINAL, COPY = "0" * 24, "6f5481a67788fdaa9cbca765"
ROWS = {"runs": 6, "transcripts": 6, "quarantine": 1, "submitters": 3, "handles": 1, "log": 3}


def rows(url, table):
    found = sql(url, f"SELECT to_json(row)::text FROM {table} AS row ORDER BY row::text")
    return [json.loads(row[0]) for row in found]


@pytest.mark.parametrize("way", ["in place", "from its backup"])
def test_it_opens_whole_and_a_purge_finds_its_copy(way):
    database = fresh_database()
    load_unmigrated(database, BACKUP)
    before = {table: rows(database, table) for table in ROWS}
    assert {table: len(held) for table, held in before.items()} == ROWS
    assert "same_game_as" not in before["runs"][0]
    if way == "from its backup":
        command(database := fresh_database(), "restore", str(BACKUP))

    with board_client(database) as client:
        for table, held in before.items():
            assert [{column: row[column] for column in held[0]} for row in rows(database, table)] == held
        assert counted(client) == {"alpha": 2, "beta": 1}
        queued = sql(database, "SELECT id FROM shown_runs JOIN reviews ON run = number")
        assert [client.get(f"/api/review?game={run}").status_code for (run,) in queued] == [200] * len(queued) != []
        copies = sql(database, "SELECT id, same_game_as FROM runs WHERE same_game_as IS NOT NULL")
        assert list(map(tuple, copies)) == [(COPY, ORIGINAL)]
        sql(database, "UPDATE runs SET set_aside = 'in other words' WHERE id = $1", COPY)
        assert COPY in act(database, "purge", ORIGINAL, "--yes")
        assert logged(client)[-2:] == [("purge", ORIGINAL), ("hide", COPY)]


def test_its_repeats_are_settled_by_the_present_rule(database):
    """It took "honest" and "renamed" for repeats of a hidden run, and missed "cut"."""
    command(database, "restore", str(BACKUP.with_name("first_release_copies.backup")))
    with board_client(database) as client:
        assert counted(client, "targetAnte=2") == {"honest": 1, "cut": 0, "renamed": 0}
        assert counted(client, "targetAnte=3") == {"other-target": 1}
        [(honest,)] = sql(database, "SELECT id FROM runs WHERE model_id = 'honest'")
        assert honest in submit(client, game("later", target_ante=2))["flagDetails"][0]["message"]
