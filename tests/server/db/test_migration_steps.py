"""Migrations 7 and 8 call today's rules, but must give for ever what they gave in release 0.6.0."""

import json
from pathlib import Path

from server.db.migrations import migrate
from server.db.pool import connect
from server.runs.transcripts import compress, decompress
from tests.boards import fresh_database, run_async, sql
from tests.server.db.unmigrated import load_unmigrated

SETTINGS = {"temperature": 0.5, "maxTokens": 4096, "reasoningEffort": "high", "topP": 0.9, "extraBody": "abc"}
MODELS = {
    "other-target": {"settings": SETTINGS | {"toolChoice": "required"}, "promptHash": "f" * 16},
    "hidden": {"modelId": "agent/mine"},
    "honest": {"modelId": "baseline/naive", "mode": "json"},
}
SETUPS = [
    ("dd2ea4344bbd12e3", "prompt ffffffff, tools, temperature 0.5, max tokens 4096, top p 0.9, extra body abc"),
    ("530104a735e45481", "code 00000000, tools"),
    ("0a16c5afa7734fc7", "code 00000000, json"),
    ("530104a735e45481", "code 00000000, tools"),
    ("530104a735e45481", "code 00000000, tools"),
]
FINGERPRINTS = [
    ("60febbc38806", 72, False, None),
    ("7700da5fd665", 36, False, None),
    ("7700da5fd665", 36, False, None),
    ("e946c55573a6", 30, True, "fdc8d172"),
    ("7700da5fd665", 36, False, "fdc8d172"),
]


def test_setups_and_fingerprints_are_those_of_the_release_that_added_them():
    database = fresh_database()
    load_unmigrated(database, Path(__file__).with_name("first_release_copies.backup"))
    for run, model, body in sql(database, "SELECT run, model_id, body FROM runs JOIN transcripts ON run = number"):
        transcript = json.loads(decompress(body))
        transcript["model"] |= MODELS.get(model, {})
        sql(database, "UPDATE transcripts SET body = $2 WHERE run = $1", run, compress(json.dumps(transcript).encode()))

    async def migrate_to_eight():
        connection = await connect(database)
        await migrate(connection, up_to=8)
        await connection.close()

    def rows(columns):
        return [tuple(row) for row in sql(database, f"SELECT {columns} FROM runs ORDER BY number")]

    run_async(migrate_to_eight())
    assert rows("setup, setup_label") == SETUPS
    assert rows("left(md5(trail), 12), stem, cut_short, left(repeats, 8)") == FINGERPRINTS
