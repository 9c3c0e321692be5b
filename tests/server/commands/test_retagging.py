from shared_scoring.system.code_hash import load_releases
from tests.boards import board_client
from tests.games import honest_body
from tests.maintaining import act, counted, logged, submit

HASH = "sha256:" + "a" * 64
ADD = ("release", "add", "--version", "9.9", "--hash", HASH)


def test_running_replicas_follow_the_list_and_an_older_file_undoes_nothing(database, tmp_path, monkeypatch):
    monkeypatch.setenv("KNOWN_HASHES", str(tmp_path / "known.toml"))

    def official(client, variant):
        return submit(client, honest_body(variant=variant) | {"evalVersion": "9.9", "codeHash": HASH})["official"]

    with board_client(database, releases=[]) as client:
        assert not official(client, 0)
        assert "retagged 1 run" in act(database, *ADD)
        assert "nothing changed" in act(database, *ADD)
        assert official(client, 1)
        assert counted(client, "official=1") == {"test-model": 2}
        live = load_releases()
        assert "retagged 2 runs" in act(database, "release", "revoke", "9.9")
        revoked = load_releases()
        with board_client(database, releases=live) as stale:
            assert (official(stale, 2), official(client, 3), counted(client, "official=1")) == (False, False, {})
        act(database, *ADD)
        with board_client(database, releases=revoked) as stale:
            assert counted(stale, "official=1") == {"test-model": 4}
        assert [name for name, _ in logged(client)] == ["add release", "revoke release", "add release"]


def test_a_release_on_the_board_is_revoked_with_a_file_that_is_not_there_yet(database, tmp_path):
    act(database, *ADD, "--file", str(tmp_path / "shipped.toml"))
    own = ("--file", str(tmp_path / "own.toml"))
    assert "cannot read" in act(database, "release", "revoke", "1.0", *own, ok=False)
    assert "now has it revoked" in act(database, "release", "revoke", "9.9", *own)


def test_no_database_is_made_for_a_release(tmp_path):
    said = act("", *ADD, "--file", str(tmp_path / "known.toml"), "--data-dir", str(tmp_path / "board"))
    assert "No run was retagged" in said
    assert not (tmp_path / "board").exists()
