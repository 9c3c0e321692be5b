"""Archives that are malformed or hostile."""

import json
import struct
import tracemalloc
import warnings
import zipfile

import pytest

from runner.data.audit import archive as zips
from shared_scoring.leaderboard.snapshot import FORMAT, MANIFEST, RUNS, TABLES
from tests.runner.data.audit.forging import audited, zipped

_MANIFEST = {"format": FORMAT, "formatVersion": 1, "name": "x", "reason": "", "createdAt": "2027-01-01T00:00:00Z"}
_MANIFEST |= {"version": "0.6.0", "verifierVersion": 2, "engineVersion": 2, "runs": 0, "files": {}}
_LISTED = b"PK\x01\x02"
# Offsets in a member's record in the directory.
_FLAGS, _PACKED_SIZE, _SIZE = 8, 20, 24
_BOMB = 2**24


def _snapshot(*more, manifest=None, tables=b"[]", runs=b""):
    with warnings.catch_warnings(action="ignore"):  # of a duplicate name
        return zipped([(MANIFEST, manifest or json.dumps(_MANIFEST)), (TABLES, tables), (RUNS, runs), *more])


def _patched(archive, fields):
    """With other values in the directory's record of its first member."""
    changed = bytearray(archive)
    for offset, value in fields.items():
        struct.pack_into("<H" if offset == _FLAGS else "<I", changed, archive.index(_LISTED) + offset, value)
    return bytes(changed)


ARCHIVES = {
    "empty": (lambda: b"", "not a zip"),
    "a page": (lambda: b"<!doctype html>" * 100, "not a zip"),
    "cut short": (lambda: _snapshot()[:-30], "not a zip"),
    "another zip": (lambda: zipped([("a.txt", "a")]), "not a snapshot"),
    "overlap": (lambda: _patched(_snapshot(), {_PACKED_SIZE: 250}), "overlaps"),
    "encrypted": (lambda: _patched(_snapshot(), {_FLAGS: 1}), "encrypted"),
    "bzip2": (lambda: zipped([(MANIFEST, "{}")], zipfile.ZIP_BZIP2), "other than deflate"),
    "bomb": (lambda: _snapshot(manifest=b" " * _BOMB), "unpacks to more than 1 MiB"),
    "bomb that says it is small": (
        lambda: _patched(_snapshot(manifest=b" " * _BOMB), {_SIZE: 9}),
        "size that it states",
    ),
    "bomb of a line": (lambda: _snapshot(runs=b" " * _BOMB), "longer than 32 KiB"),
    "bomb of lines": (lambda: _snapshot(runs=b"\n" * _BOMB), f"line 1 of {RUNS} is malformed"),
    "deep": (lambda: _snapshot(manifest=b'{"a":' + b"[" * 50_000), "nested too deeply"),
    "not JSON": (lambda: _snapshot(manifest=b"\xff\x1b"), "malformed"),
    "wrong tables": (lambda: _snapshot(tables=b"{}"), f"{TABLES} is malformed"),
    "later format": (lambda: _snapshot(manifest=json.dumps(_MANIFEST | {"formatVersion": 3})), "a newer release"),
    "later ranking": (lambda: _snapshot(manifest=json.dumps(_MANIFEST | {"ranking": 3})), "a newer release"),
    "no ranking": (lambda: _snapshot(manifest=json.dumps(_MANIFEST | {"formatVersion": 2})), "no release makes"),
}


def _refusal(folder, archive):
    (path := folder / "snapshot.zip").write_bytes(archive)
    result = audited(path)
    assert result.exit_code == 1
    assert result.stderr.startswith("Error: the archive is refused: "), result.output
    assert result.stderr.strip().isprintable()
    assert list(folder.iterdir()) == [path]
    return result.stderr


@pytest.mark.parametrize("kind", ARCHIVES)
def test_it_is_refused_by_its_cause_in_little_memory(kind, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make, cause = ARCHIVES[kind]
    archive = make()
    assert cause in _refusal(tmp_path, archive)
    tracemalloc.start()
    try:
        _refusal(tmp_path, archive)
        assert tracemalloc.get_traced_memory()[1] < _BOMB / 4
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("name", [TABLES, "../out", "/out", "C:\\out", "\x1b[2J\x9b", "runs/"])
def test_a_second_list_or_an_odd_name_fails_the_audit_and_is_never_extracted(name, tmp_path, monkeypatch):
    (folder := tmp_path / "here").mkdir()
    monkeypatch.chdir(folder)
    (path := folder / "snapshot.zip").write_bytes(_snapshot((name, "[]")))
    result = audited(path)
    assert (result.exit_code, result.stdout.count("no run accounts for this file")) == (1, 1)
    assert result.stdout.replace("\n", "").isprintable()
    assert set(tmp_path.rglob("*")) == {folder, path}


def test_too_many_files_are_refused_before_they_are_listed(tmp_path, monkeypatch):
    archive = _snapshot(*((f"runs/{number}.json", "") for number in range(100)))
    monkeypatch.setattr(zips, "MOST_MEMBERS", 100)
    assert "more than 100 files" in _refusal(tmp_path, archive)
    monkeypatch.setattr(zips, "MOST_DIRECTORY_BYTES", 1_000)
    assert "its list of files is larger" in _refusal(tmp_path, archive)


@pytest.mark.parametrize("name", [TABLES, RUNS])
def test_each_list_has_a_limit(name, tmp_path, monkeypatch):
    monkeypatch.setitem(zips.MOST_BYTES, name, 1)
    assert f"'{name}' unpacks to more than" in _refusal(tmp_path, _snapshot(runs=b"{}"))


def test_a_path_that_is_no_file_is_named(tmp_path):
    assert "is not a file" in audited(tmp_path).stderr
    assert "cannot be read: No such file" in audited(tmp_path / "none.zip").stderr
