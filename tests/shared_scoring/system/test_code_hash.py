import re

import pytest

from shared_scoring.system.code_hash import COVERED, code_hash, covered_files, known_hashes_path, load_releases
from shared_scoring.system.releases import ReleaseError

SAMPLES = ["shared_scoring/catalog/a.py", "runner/session/loop.py", "runner/players/llm/a.py", "runner/prompts/shop.md"]


def write(root, name, content=b"one\ntwo\n"):
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    (root / name).write_bytes(content)


@pytest.fixture
def tree(tmp_path):
    root = tmp_path / ".hidden" / "tree"
    for name in COVERED:
        if name.endswith(".py"):
            write(root, name)
        else:
            (root / name).mkdir(parents=True)
    for name in SAMPLES:
        write(root, name)
    return root


def test_this_build_covers_its_own_source():
    assert re.fullmatch(r"sha256:[0-9a-f]{64}", code_hash())
    assert "shared_scoring/transcript/schema.py" in covered_files()


def test_a_covered_path_that_is_missing_is_an_error(tree):
    (tree / "shared_scoring/observe.py").unlink()
    with pytest.raises(FileNotFoundError, match=r"observe\.py"):
        code_hash(tree)


@pytest.mark.parametrize("name", SAMPLES)
def test_an_edit_or_a_rename_changes_the_hash(tree, name):
    before = code_hash(tree)
    write(tree, name, b"one\ntwo!\n")
    edited = code_hash(tree)
    (tree / name).rename((tree / name).with_stem("other"))
    assert len({before, edited, code_hash(tree)}) == 3


@pytest.mark.parametrize("ending", [b"\r\n", b"\r"])
def test_line_endings_do_not_count(tree, ending):
    before = code_hash(tree)
    for name in SAMPLES:
        write(tree, name, b"one" + ending + b"two" + ending)
    assert code_hash(tree) == before


def test_leftovers_and_other_code_do_not_count(tree):
    before = code_hash(tree)
    for name in ["__pycache__/a.pyc", ".a.py.swp", "a.py~", "#a.py#", "a.py.orig", "Thumbs.db", "known_hashes.toml"]:
        write(tree, f"shared_scoring/catalog/{name}")
    write(tree, "runner/cli.py")
    write(tree, "runner/games/spawn/install.py")
    write(tree, "server/app.py")
    assert code_hash(tree) == before


def test_swapped_prompts_and_a_users_player_count(tree, tmp_path):
    write(tmp_path, "copy/shop.md")
    write(tmp_path, "hints/shop.md", b"Buy the joker.")
    assert code_hash(tree, prompt_dir=tmp_path / "copy") == code_hash(tree)
    assert code_hash(tree, prompt_dir=tmp_path / "hints") != code_hash(tree)
    assert code_hash(tree, extra={"player.py": b"pass"}) != code_hash(tree)
    with pytest.raises(NotADirectoryError):
        code_hash(tree, prompt_dir=tmp_path / "missing")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_known_hashes_can_be_moved_and_resaved(tmp_path, monkeypatch, encoding):
    releases, text = load_releases(), known_hashes_path().read_text()
    (tmp_path / "mine.toml").write_text(text, encoding=encoding, newline="\r\n")
    monkeypatch.setenv("KNOWN_HASHES", str(tmp_path / "mine.toml"))
    assert known_hashes_path() == tmp_path / "mine.toml"
    assert load_releases() == releases


def test_a_missing_list_is_an_error_that_names_it(tmp_path):
    with pytest.raises(ReleaseError, match=r"gone\.toml: cannot read"):
        load_releases(tmp_path / "gone.toml")
