import pytest
from click.testing import CliRunner

from server.cli import main
from shared_scoring.system.code_hash import code_hash, load_releases
from shared_scoring.system.releases import is_live
from shared_scoring.version import VERSION

OTHER = "sha256:" + "a" * 64


@pytest.fixture(autouse=True)
def known(tmp_path, monkeypatch):
    monkeypatch.setenv("KNOWN_HASHES", str(tmp_path / "known.toml"))
    return tmp_path / "known.toml"


def run(command, *arguments):
    """Not on the default board, which an earlier test's viewer may have made."""
    return CliRunner().invoke(main, ["release", command, "--data-dir", "no-board", *arguments], catch_exceptions=False)


def test_add_list_revoke():
    run("add", "--version", "0.1.0", "--hash", OTHER)
    run("add", "--version", VERSION, "--hash", OTHER)
    assert f"replaces {OTHER}" in run("add").stdout
    assert "already" in run("add").stdout
    assert run("revoke", "0.1.0").exit_code == 0

    old, new = run("list").stdout.splitlines()
    assert old.startswith("0.1.0") and old.endswith("revoked")
    assert new.endswith("live  (this build)")
    assert is_live(load_releases(), VERSION, code_hash())


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["add", "--version", "1.0"], "both --version and --hash"),
        (["add", "--version", "1.0", "--hash", "abc"], "sha256:"),
        (["add", "--file", "no/such/folder.toml"], "cannot write"),
        (["revoke", "9.9"], "no release has version"),
    ],
)
def test_a_bad_request_changes_nothing(known, arguments, cause):
    run("add")
    before = known.read_bytes()
    result = run(*arguments)
    assert result.exit_code != 0
    assert cause in result.stderr
    assert known.read_bytes() == before


def test_a_damaged_list_is_not_overwritten(known):
    known.write_text("[[release")
    assert "not TOML" in run("add").stderr
    assert known.read_text() == "[[release"
