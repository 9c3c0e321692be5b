import tarfile
import zipfile
from contextlib import suppress

import pytest

from runner.setup.archives import BadArchive, extract, is_safe_name
from tests.runner.setup.downloads import steamodded, tarred, zip_link, zipped

both_kinds = pytest.mark.parametrize("pack", [zipped, tarred])


def extract_all(archive):
    return extract(archive, lambda name: True)


@both_kinds
def test_only_a_shared_top_folder_is_dropped(pack):
    assert extract_all(pack({"top/a": "1", "./top/b/c": "2"})) == {"a": b"1", "b/c": b"2"}
    assert extract_all(pack({"a": "1", "b/c": "2"})) == {"a": b"1", "b/c": b"2"}
    assert extract_all(pack({"a": "1"})) == {"a": b"1"}
    assert extract_all(pack({})) == {}


@both_kinds
@pytest.mark.parametrize("name", ["../a", "top/../../a", "/etc/a", "C:/a", "C:a", r"..\a", r"\\host\share\a"])
def test_a_name_that_leads_outside_spoils_the_archive_even_if_unwanted(pack, name):
    with pytest.raises(BadArchive, match="leads outside"):
        extract(pack({name: ""}), lambda name: False)


@pytest.mark.parametrize("name", ["file:stream", "NUL", "x/con.txt", "a.", ".. /a", r"a\b", "a\x1b[2J"])
def test_names_that_windows_would_misread(name):
    with pytest.raises(BadArchive, match="not a file name on every system"):
        extract_all(zipped({name: "", "other": ""}))


@pytest.mark.parametrize("other", ["A", "a/b"])
def test_two_names_for_one_place(other):
    with pytest.raises(BadArchive, match="twice"):
        extract_all(zipped({"a": "", other: ""}))


@pytest.mark.parametrize("kind", [None, tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.CHRTYPE, tarfile.FIFOTYPE])
def test_links_and_devices(kind):
    with pytest.raises(BadArchive, match="a link or a device"):
        extract_all(tarred({"a": ""}, kind) if kind else zipped({zip_link("a"): "../elsewhere"}))


@both_kinds
def test_bombs(pack, monkeypatch):
    monkeypatch.setattr("runner.setup.archives.MOST_BYTES", 2**20)
    monkeypatch.setattr("runner.setup.archives.MOST_MEMBERS", 5)
    with pytest.raises(BadArchive, match="more than 1 MiB"):
        extract_all(pack(dict.fromkeys("abc", "0" * 2**19)))
    with pytest.raises(BadArchive, match="more than 5 entries"):
        extract_all(pack(dict.fromkeys("abcdef", "")))


def test_a_zip_that_hides_its_size():
    size = 2**20
    with pytest.raises(BadArchive, match="damaged"):
        extract_all(zipped({"a": bytes(size)}).replace(size.to_bytes(4, "little"), (9).to_bytes(4, "little")))
    with pytest.raises(BadArchive, match="other than deflate"):
        extract_all(zipped({"a": ""}, method=zipfile.ZIP_BZIP2))


@both_kinds
def test_damage_at_any_byte_is_refused_or_harmless(pack):
    archive = pack(steamodded())
    for place in range(len(archive)):
        with pytest.raises(BadArchive):
            extract_all(archive[:place])
        with suppress(BadArchive):
            files = extract_all(archive[:place] + bytes([archive[place] ^ 0xFF]) + archive[place + 1 :])
            assert all(map(is_safe_name, files))
