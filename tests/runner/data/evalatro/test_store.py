"""The store is only read, and importing it again changes nothing."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.games import honest_body
from tests.runner.data.evalatro.stores import fill, kept_runs, make_store, runner


def contents(folder):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in Path(folder).rglob("*") if path.is_file()}


def test_a_second_import_adds_only_what_is_new():
    runner("import", make_store([honest_body("A")]))
    first = {path: content for path, content in contents("runs").items() if path.suffix == ".gz"}
    shutil.copy(make_store([honest_body("B")]), "copy.db")
    assert "1 already imported, 1 imported" in runner("import", "copy.db").stdout
    assert first.items() < contents("runs").items()
    assert len(kept_runs()) == 2

    runner("import", "bench.db", "--runs-dir", "elsewhere")
    [(path, (data, _))] = first.items()
    assert Path("elsewhere", path.name).read_bytes() == data


@pytest.mark.parametrize("still_open", [True, False])
def test_games_in_the_write_ahead_log_are_read_and_the_folder_is_untouched(still_open):
    live, left = Path("live"), Path("50% ünï #1 &mode=rw")
    live.mkdir()
    with closing(sqlite3.connect(live / "bench.db")) as connection:
        connection.execute("PRAGMA journal_mode = WAL")
        fill(connection, [honest_body("A"), honest_body("B")])
        shutil.copytree(live, left, ignore=shutil.ignore_patterns("*-shm"))
        folder = live if still_open else left
        before = contents(folder)
        assert len(before[folder / "bench.db-wal"][0]) > len(before[folder / "bench.db"][0])
        folder.chmod(0o555)
        try:
            assert "2 imported" in runner("import", folder / "bench.db").stdout
        finally:
            folder.chmod(0o755)
        assert contents(folder) == before


def test_a_store_that_keeps_changing_is_not_read(monkeypatch):
    store, copy = make_store([honest_body()]), shutil.copyfile

    def copy_during_a_write(source, target):
        os.utime(store, ns=(0, store.stat().st_mtime_ns + 10**9))
        return copy(source, target)

    monkeypatch.setattr(shutil, "copyfile", copy_during_a_write)
    assert "it keeps changing" in runner("import", store).stderr


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "there is no such file"),
        (Path.mkdir, "it is a folder"),
        (Path.touch, "it is empty"),
        (lambda path: path.write_text("gameId,model\n"), "it is not an SQLite database"),
        (lambda path: path.write_bytes(make_store([honest_body()]).read_bytes()[:5_000]), "the database is damaged"),
        (lambda path: make_store([], then="DROP TABLE moves"), "it has no table `moves`"),
        (lambda path: make_store([], without=["moves.state"]), "its table `moves` lacks `state`"),
    ],
)
def test_what_is_no_store_is_named(make, cause):
    make(Path("bench.db"))
    result = runner("import", "bench.db")
    assert result.exit_code == 1
    assert result.stderr.startswith("Error: bench.db: ")
    assert cause in result.stderr
    assert not Path("runs").exists()


def test_an_empty_store_is_no_error():
    result = runner("import", make_store([]))
    assert (result.exit_code, result.stdout) == (0, "There are no games in bench.db.\n")
