import os
import stat

import pytest

from server.support.atomic_write import atomic_write


def test_a_failure_leaves_the_old_file_and_no_draft(tmp_path):
    (path := tmp_path / "file").write_bytes(b"old")
    with pytest.raises(ZeroDivisionError), atomic_write(path) as file:
        file.write(b"new" * (1 // 0))
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]


@pytest.mark.parametrize(("private", "mode"), [(False, 0o640), (True, 0o600)])
def test_the_content_is_synced_before_it_takes_the_name_and_the_folder_after(tmp_path, monkeypatch, private, mode):
    (path := tmp_path / "file").write_bytes(b"old")
    path.chmod(0o640)
    synced = []
    monkeypatch.setattr(os, "fsync", lambda _: synced.append(path.read_bytes()))
    with atomic_write(path, private=private) as file:
        file.write(b"new")
    assert (synced, stat.S_IMODE(path.stat().st_mode)) == ([b"old", b"new"], mode)
