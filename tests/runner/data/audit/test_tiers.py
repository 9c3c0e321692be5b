"""Audits of a snapshot with spot checks, a lead, a withdrawal and open games, and of forgeries of it."""

import re
from types import SimpleNamespace

import msgspec
import pytest

from shared_scoring.leaderboard.snapshot import CHECKS, OPEN
from shared_scoring.spot_check import CHECK_VERSION
from tests.archives import download, figures, opened
from tests.boards import board_client, migrated_database
from tests.hosted_player import MODEL, KeyHolder
from tests.maintaining import act
from tests.runner.data.audit.forging import Forgery, audited

GAMES = 10  # of five moves, which give a check its fifty positions
SECRET = "secret-model"


def named(name, model_id="test/model"):
    return {"model": MODEL | {"name": name, "modelId": model_id}}


def entries(client):
    return {entry["model"]: entry for entry in client.get("/api?game=hosted").json()["entries"]}


def publish(client, checker, name, games, cards):
    """Publish a check in which the model plays these cards. The recorded move plays the first."""
    entry_id, plays = entries(client)[name]["entryId"], {"tool": "play_hand", "args": {"cards": cards}}
    positions = [
        {"runId": run_id, "move": move, "answers": [plays if move else {"tool": "select_blind"}] * 2}
        for run_id in games
        for move in range(5)
    ]
    document = {"version": CHECK_VERSION, "entryId": entry_id, "games": games, "positions": positions}
    reply = client.post(f"/api/entries/{entry_id}/spot-checks", json=document, headers=checker.headers)
    return reply.raise_for_status().json()["id"]


@pytest.fixture(scope="module")
def board():
    database = migrated_database()
    with board_client(database) as client:
        checker, honest, impostor, regretful, slow = (KeyHolder(client) for _ in range(5))
        checker.lose(checker.deal(**named("trusted")))
        act(database, "trust", checker.pseudonym)
        games = {
            name: [key.lose(key.deal(**named(name)))["runId"] for _ in range(GAMES)]
            for name, key in (("honest", honest), ("impostor", impostor))
        }
        private = [regretful.lose(regretful.deal(**named(SECRET, SECRET)))["runId"]]
        regretful.lose(regretful.deal(**named("withdrawn")))
        withdraw = f"/api/entries/{entries(client)['withdrawn']['entryId']}/withdraw"
        client.post(withdraw, json={"reason": "a broken prompt"}, headers=regretful.headers).raise_for_status()
        for model_id in ("test/model", SECRET, "never-ended"):
            slow.deal(**named("open", model_id))
        publish(client, checker, "honest", games["honest"], [0])
        act(database, "retract", publish(client, checker, "honest", games["honest"], [1]))
        publish(client, checker, "impostor", games["impostor"], [1, 2])
        publish(client, checker, SECRET, private, [1, 2])
        act(database, "lead", entries(client)["honest"]["entryId"])

        live = entries(client)
        act(database, "snapshot", "create", "paper")
        whole, page = download(client, "paper"), client.get("/snapshots/paper").text
        act(database, "hide", games["impostor"][0])
        act(database, "snapshot", "create", "after-hiding")
        for run_id in (games["honest"][0], *private):
            act(database, "purge", run_id, "--yes")
        yield SimpleNamespace(client=client, live=live, whole=whole, page=page)


@pytest.fixture
def audit_of(tmp_path):
    def output(archive, conclusion):
        (path := tmp_path / "snapshot.zip").write_bytes(archive)
        result = audited(path)
        assert re.findall(r"^(OK|FAILED|NOT CONFIRMED):", result.stdout, re.M) == [conclusion], result.output
        assert result.exit_code == (conclusion != "OK")
        return result.stdout

    return output


def test_it_holds_the_boards_tiers_and_audits(board, audit_of):
    archive = opened(board.whole)
    assert (archive.manifest.format_version, archive.manifest.ranking) == (2, 2)
    [table] = msgspec.to_builtins(archive.tables)
    kept = {entry["model"]: entry for entry in table["entries"]}
    names = ("tier", "spotCheck", "led", "leading", "withdrawn", "entriesBegunByAnyone")
    assert {model: [entry[name] for name in names] for model, entry in kept.items()} == {
        "honest": ["confirmed", "passed", True, True, 0, 5],
        "trusted": ["confirmed", None, False, False, 0, 5],
        "impostor": ["self_reported", "failed", False, True, 0, 5],
        "withdrawn": ["self_reported", None, False, True, 1, 5],
        SECRET: ["self_reported", "inconclusive", False, True, 0, 2],
    }
    names += ("entryId", "spotCheckId", "standing", "scored", "entriesBegun")
    assert [[entry[name] for name in names] for entry in kept.values()] == [
        [entry[name] for name in names] for entry in board.live.values()
    ]
    assert b"never-ended" not in archive.files[OPEN]
    assert all(text in board.page for text in ("spot check passed", "does not match", "1 withdrawn"))

    said = audit_of(board.whole, "OK")
    for part in ("worked out 3 spot checks", "withdrew (1)", "lead their rows (1)", "an open game (2)"):
        assert part in said


def test_a_purge_moves_no_tier_and_the_audit_names_the_checks_that_it_cannot_work_out(board, audit_of):
    purged = download(board.client, "paper")
    assert figures(opened(purged).tables) == figures(opened(board.whole).tables)
    assert SECRET not in b"".join(opened(purged).files.values()).decode() + board.client.get("/snapshots/paper").text
    assert b'recorded":{' not in opened(purged).files[CHECKS]
    said = audit_of(purged, "OK")
    assert "worked out 1 spot check " in said and "the results of 2 spot checks" in said
    assert f"{board.live['honest']['spotCheckId']}: passed" in said


def test_a_check_of_a_hidden_game_still_marks_its_entry(board, audit_of):
    archive = download(board.client, "after-hiding")
    assert Forgery(archive).entry("impostor")["spotCheck"] == "failed"
    assert f"{board.live['impostor']['spotCheckId']}: failed" in audit_of(archive, "OK")


def _other_answers(its):
    for position in its.checks[0]["document"]["positions"]:
        position["answers"] = [{"tool": "play_hand", "args": {"cards": [3]}}] * 2


@pytest.mark.parametrize(
    ("forge", "named"),
    [
        (lambda its: its.entry("impostor").update(tier="confirmed"), 'tier is "confirmed"'),
        (lambda its: its.entry("withdrawn").update(withdrawn=0), "withdrawn is 0"),
        (lambda its: its.run("withdrawn").update(withdrawnBySubmitter=False), "withdrawn is 1"),
        (lambda its: its.run("trusted").update(led=10**6), "led is true"),
        (lambda its: its.checks.pop(1), 'spotCheck is "failed"'),
        (lambda its: its.checks[0]["document"]["games"].append("another"), 'the audit finds "self_reported"'),
        (lambda its: its.files.update({OPEN: b""}), "entriesBegunByAnyone is 5"),
    ],
)
def test_mended_hashes_hide_nothing(board, audit_of, forge, named):
    forge(forgery := Forgery(board.whole))
    assert named in audit_of(forgery.mended(), "FAILED")


@pytest.mark.parametrize(
    ("forge", "named"),
    [
        (lambda its: its.checks[1]["report"].update(result="passed"), 'the audit finds "failed"'),
        (_other_answers, 'result is "passed"'),
        (lambda its: its.checks[0]["document"]["positions"][0].update(move=99), "spot check"),
        (lambda its: its.checks[0].update(checker=its.run("honest")["submitter"]), "is not trusted"),
    ],
)
def test_mended_tables_hide_no_change_to_a_check(board, audit_of, forge, named):
    forge(forgery := Forgery(board.whole))
    forgery.remake_tables()
    assert named in audit_of(forgery.mended(), "FAILED")


def test_a_check_of_another_version_is_not_confirmed(board, audit_of):
    forgery = Forgery(board.whole)
    forgery.checks[1]["document"]["version"] += 1
    audit_of(forgery.mended(), "NOT CONFIRMED")
