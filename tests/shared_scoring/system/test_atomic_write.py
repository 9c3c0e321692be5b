import errno
import os
import stat
import sys

import pytest

from runner.faults import RunnerFault
from runner.session.folder import RunsFolder
from shared_scoring.system.atomic_write import atomic_file, atomic_write

posix = pytest.mark.skipif(sys.platform == "win32", reason="Windows has neither modes nor a folder's fsync")


def test_a_write_that_fails_changes_nothing(tmp_path):
    atomic_write(path := tmp_path / "file", b"old")
    before = set(tmp_path.iterdir())
    with pytest.raises(ZeroDivisionError), atomic_file(path) as file:
        file.writelines(b"new" * (1 // n) for n in (1, 0))
    assert (path.read_bytes(), set(tmp_path.iterdir())) == (b"old", before)


@posix
def test_a_private_file_stays_private(tmp_path):
    atomic_write(path := tmp_path / "file", b"old", private=True)
    atomic_write(path, b"new")
    assert (path.read_bytes(), stat.S_IMODE(path.stat().st_mode)) == (b"new", 0o600)


@posix
def test_a_journal_outlasts_the_sync_of_its_transcript_and_folder(tmp_path, monkeypatch):
    folder, synced = RunsFolder(tmp_path), []
    journal, transcript = folder.journal("game"), folder.transcript("game")
    journal.touch()
    monkeypatch.setattr(os, "fsync", lambda it: synced.append((is_folder(it), transcript.exists(), journal.exists())))
    folder.save("game", b"{}", finished=True)
    assert (synced, journal.exists()) == ([(False, False, True), (True, True, True)], False)


@posix
def test_a_journal_is_kept_if_the_disk_fails_but_not_if_it_cannot_sync_folders(tmp_path, monkeypatch):
    def fsync(descriptor):
        if is_folder(descriptor):
            raise OSError(code, os.strerror(code))

    folder, code = RunsFolder(tmp_path), errno.EIO
    folder.journal("game").touch()
    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(RunnerFault, match=os.strerror(code)):
        folder.save("game", b"{}", finished=True)
    assert folder.journal("game").exists()
    code = errno.EINVAL
    folder.save("game", b"{}", finished=True)
    assert folder.is_finished("game")


@posix
def test_a_symbolic_link_stays_and_its_target_is_replaced(tmp_path):
    (target := tmp_path / "target").write_bytes(b"old")
    (link := tmp_path / "link").symlink_to(target)
    atomic_write(link, b"new")
    assert (link.is_symlink(), target.read_bytes()) == (True, b"new")


def is_folder(descriptor):
    return stat.S_ISDIR(os.fstat(descriptor).st_mode)


@pytest.mark.parametrize(("private", "mode"), [(False, 0o640), (True, 0o600)])
def test_the_content_is_synced_before_it_takes_the_name_and_the_folder_after(tmp_path, monkeypatch, private, mode):
    (path := tmp_path / "file").write_bytes(b"old")
    path.chmod(0o640)
    synced = []
    monkeypatch.setattr(os, "fsync", lambda _: synced.append(path.read_bytes()))
    with atomic_file(path, private=private) as file:
        file.write(b"new")
    assert (synced, stat.S_IMODE(path.stat().st_mode)) == ([b"old", b"new"], mode)
