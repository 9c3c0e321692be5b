import json
import os
import stat
from pathlib import Path
from zipfile import ZipFile

import pytest
from click.testing import CliRunner

from server.cli import main
from server.db import backup_tables, migrations
from server.db.embedded import embedded_postgres
from server.runs.transcripts import decompress
from tests.boards import board_client, fresh_database, sql
from tests.games import honest_body, impossible_body

MANIFEST = "anteproof-backup.json"


def server(*words, url=None, status=0):
    done = CliRunner().invoke(main, list(map(str, words)), env={"DATABASE_URL": url}, catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done.output


def everything(url):
    tables = sql(url, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
    tables = [row for row in tables if row[0] != "address_secret"]  # Each board makes its own.
    rows = {name: sorted(row[0] for row in sql(url, f"SELECT t::text FROM {name} t")) for (name,) in tables}
    keys = "SELECT conname || pg_get_constraintdef(oid) FROM pg_constraint WHERE contype = 'f' ORDER BY 1"
    triggers = "SELECT tgname, tgenabled FROM pg_trigger WHERE NOT tgisinternal ORDER BY 1"
    return rows, sql(url, keys), sql(url, triggers)


def rewritten(source, target, change):
    with ZipFile(source) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    change(entries)
    with ZipFile(target, "w") as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return target


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """A backup of an embedded board that is serving, what it held, and its leaderboard."""
    folder = tmp_path_factory.mktemp("saved")
    with embedded_postgres(folder / "data") as url, board_client(url) as client:
        for variant in range(3):
            body = honest_body(model="模型", variant=variant)
            client.post("/api/runs", json=body, headers={"Authorization": "Bearer " + "k" * 43}).raise_for_status()
        client.post("/api/runs", json=impossible_body())
        assert "runs: 3" in server("backup", folder / "backup", "--data-dir", folder / "data")
        held = everything(url), client.get("/api").json()
    return folder / "backup", *held


def test_every_table_goes_from_the_embedded_database_to_an_external_one(saved, database):
    file, held, leaderboard = saved
    assert os.name == "nt" or stat.S_IMODE(file.stat().st_mode) == 0o600
    sql(database, "CREATE TABLE someone_elses AS SELECT 1")
    server("restore", file, url=database)
    sql(database, "DROP TABLE someone_elses")
    assert everything(database) == held
    with board_client(database) as client:
        assert client.get("/api").json() == leaderboard
        reply = client.post("/api/runs", json=honest_body(), headers={"Authorization": "Bearer " + "n" * 43})
        assert reply.json()["deduped"] is False
    assert "already has runs (4)" in server("restore", file, url=database, status=1)


def test_a_backup_holds_nothing_of_addresses(database, client):
    sql(database, "INSERT INTO rate_buckets VALUES ('hash of an address', 1e12)")
    secret = sql(database, "SELECT secret FROM address_secret")[0][0]
    server("backup", "file", url=database)
    with ZipFile("file") as archive:
        held = b"".join(map(archive.read, archive.namelist()))
    assert (secret in held, b"hash of an address" in held) == (False, False)


@pytest.mark.parametrize("name", ["first_release.backup", "second_release.backup"])
def test_an_older_backup_does_not_bring_its_secret_back(database, name):
    file = Path(__file__).parents[1] / "db" / name
    server("restore", file, url=database)
    [(secret,)] = sql(database, "SELECT secret FROM address_secret")
    with ZipFile(file) as archive:
        assert secret not in archive.read("tables/address_secret")
    assert not sql(database, "SELECT FROM rate_buckets")


def test_a_stopped_board_is_backed_up_and_a_missing_one_is_named(saved):
    assert "runs: 3" in server("backup", "again", "--data-dir", saved[0].with_name("data"))
    assert "there is no board in" in server("backup", "none", "--data-dir", "typo", status=1)
    assert list(Path().iterdir()) == [Path("again")]


def test_a_backup_is_of_one_moment_and_a_failed_one_keeps_the_last(database, client, monkeypatch):
    client.post("/api/runs", json=honest_body())
    columns = backup_tables._columns

    async def interrupted(connection, table):
        if table == "transcripts":
            sql(database, "DELETE FROM runs")
        return await columns(connection, table)

    monkeypatch.setattr(backup_tables, "_columns", interrupted)
    server("backup", "file", url=database)
    with ZipFile("file") as archive:
        tables = json.loads(archive.read(MANIFEST))["contents"]["tables"]
    assert tables["runs"]["rows"] == tables["transcripts"]["rows"] == 1

    last = Path("file").read_bytes()
    assert "holds no board" in server("backup", "file", url=fresh_database(), status=1)
    assert "cannot write" in server("backup", "missing/file", url=database, status=1)
    assert [path.read_bytes() for path in Path().iterdir()] == [last]


def test_a_bad_file_is_named_before_a_database_is_made(saved):
    whole = saved[0].read_bytes()
    inside = whole.index(b"tables/transcripts") + 200
    for content, cause in (
        (whole[:-100], "truncated"),
        (whole[:inside] + bytes([whole[inside] ^ 1]) + whole[inside + 1 :], "damaged: 'tables/transcripts'"),
        (b"", "not a board's backup"),
    ):
        Path("bad").write_bytes(content)
        assert cause in server("restore", "bad", "--data-dir", "data", status=1)
    for old, new in ((b'"format":', b'"format":9'), (b'"migration":', b'"migration":9')):
        rewritten(saved[0], "bad", lambda e, old=old, new=new: e.update({MANIFEST: e[MANIFEST].replace(old, new)}))
        assert "a newer release" in server("restore", "bad", "--data-dir", "data", status=1)
    assert "cannot read" in server("restore", "absent", "--data-dir", "data", status=1)
    assert not Path("data").exists()


def test_a_restore_that_fails_late_changes_nothing(saved, database, client):
    before = everything(database)
    rewritten(saved[0], "bad", lambda e: e.update({"tables/transcripts": e["tables/transcripts"][:-50]}))
    assert "could not finish" in server("restore", "bad", url=database, status=1)
    assert everything(database) == before


def test_a_later_release_migrates_what_it_restores(saved, database, monkeypatch):
    later = migrations.migrations() | {999: "ALTER TABLE runs ADD later text; UPDATE runs SET later = model_id"}
    monkeypatch.setattr(migrations, "migrations", lambda: later)
    server("restore", saved[0], url=database)
    assert [row[0] for row in sql(database, "SELECT later FROM runs")] == ["模型"] * 3


def test_a_store_written_by_the_first_release_is_served(database):
    server("restore", Path(__file__).parents[1] / "db" / "first_release.backup", url=database)
    with board_client(database) as client:
        for model, count in (("alpha", 2), ("beta", 1)):
            assert f'"{model}"' in client.get("/api").text
            assert len(client.get("/api/games", params={"model": model}).json()["games"]) == count
        assert [entry["act"] for entry in client.get("/api/log").json()["entries"]].count("hide") == 1
        assert len(sql(database, "SELECT FROM quarantine")) == 1
        for run_id, body in sql(database, "SELECT id, body FROM shown_runs JOIN transcripts ON run = number"):
            assert client.get("/api/game", params={"game": run_id}).json()["moves"]
            assert client.get(f"/game/{run_id}").status_code == 200
            assert client.post("/api/runs", content=decompress(body)).json()["runId"] == run_id
        assert client.post("/api/runs", json=honest_body()).json()["deduped"] is False
