"""Runs that release 0.5.0 stored are sorted into entries."""

import asyncio
from pathlib import Path

import pytest

from server.db import backups
from server.db.migrations import steps
from server.db.migrations.steps import refolded
from server.db.pool import prepare_database
from server.runs.transcripts import decompress
from shared_scoring.leaderboard.setups import setup_of
from shared_scoring.transcript.codec import decode_transcript
from tests.boards import fresh_database, run_async, sql
from tests.server.db.unmigrated import load_unmigrated

BACKUP = Path(__file__).parents[1] / "db" / "first_release_reverified.backup"


def assert_setups_are_the_transcripts(database):
    found = sql(database, "SELECT setup, setup_label, body FROM runs JOIN transcripts ON run = number WHERE body <> ''")
    assert len(found) >= 5
    for *stored, body in found:
        transcript = decode_transcript(decompress(body))
        setup = setup_of(transcript.model, transcript.code_hash)
        assert stored == [setup.id, setup.label]


def test_after_a_restore(database):
    with backups.open_backup(BACKUP) as backup:
        run_async(backups.restore(database, backup))
    assert_setups_are_the_transcripts(database)


def test_by_replicas_that_start_together_with_look_alikes_and_a_damaged_transcript(monkeypatch):
    database = fresh_database()
    load_unmigrated(database, BACKUP)
    first, second, third, *_ = [row[0] for row in sql(database, "SELECT number FROM runs ORDER BY 1")]
    sql(database, "INSERT INTO model_aliases VALUES ($1, 'm')", "o\u200bld")
    for number, model in ((first, "\u200bm"), (second, "o\u200bld"), (third, "old")):
        sql(database, "UPDATE runs SET own_model_id = $2, effort = $3 WHERE number = $1", number, model, "lo\u200bw")
    sql(database, "UPDATE transcripts SET body = '' WHERE run = $1", second)
    monkeypatch.setattr(steps, "BATCH", 2)

    async def start_three():
        await asyncio.gather(*(prepare_database(database) for _ in range(3)))

    run_async(start_three())
    assert_setups_are_the_transcripts(database)
    found = sql(database, "SELECT own_model_id, model_id, effort FROM runs ORDER BY number LIMIT 3")
    assert list(map(tuple, found)) == [("m", "m", "low"), ("old", "m", "low"), ("old", "m", "low")]


@pytest.mark.parametrize(
    ("merges", "expected"),
    [
        ([("a\u200b", "a")], {}),
        ([("a", "b\u200b"), ("b", "c")], {"a": "c", "b": "c"}),
        ([("a", "b\u200b"), ("b", "a\u200b")], {"a": "b"}),
    ],
)
def test_merges_stay_free_of_loops_and_chains(merges, expected):
    assert refolded(merges) == expected
