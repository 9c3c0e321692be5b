"""The names that an earlier release's purge left in the log are taken out."""

from pathlib import Path

from server.db.pool import prepare_database
from tests.boards import fresh_database, run_async, sql
from tests.server.db.unmigrated import load_unmigrated


def test_only_the_names_of_models_without_runs_go():
    database = fresh_database()
    load_unmigrated(database, Path(__file__).with_name("second_release.backup"))
    [(kept,)] = sql(database, "SELECT min(own_model_id) FROM runs")
    add = "INSERT INTO log (act, subject, detail, reason) VALUES ($1, $2, $3, 'planted')"
    sql(database, add, "merge", "private", f"into {kept}")
    sql(database, add, "unmerge", kept, "from private")
    others = "SELECT * FROM log WHERE reason <> 'planted' ORDER BY id"
    before = sql(database, others)

    run_async(prepare_database(database))
    planted = sql(database, "SELECT subject, detail FROM log WHERE reason = 'planted' ORDER BY id")
    assert list(map(tuple, planted)) == [("[purged]", f"into {kept}"), (kept, "from [purged]")]
    assert sql(database, others) == before
