"""Audits of a real board's snapshot, and of forgeries of it."""

import functools
import hashlib
import re
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest

from runner.commands import audit as audit_command
from runner.data.audit.archive import download_url
from runner.data.audit.reverify import rejudge
from shared_scoring.leaderboard.ranking import RANKED_SEEDS
from shared_scoring.leaderboard.snapshot import MANIFEST, RUNS, TABLES, transcript_path
from shared_scoring.version import VERIFIER_VERSION
from tests import copies
from tests.boards import board_client, migrated_database
from tests.games import honest_body
from tests.hosted_player import MODEL, KeyHolder
from tests.maintaining import act, submit
from tests.runner.data.audit.forging import Forgery, audited, zipped

TAMPERED, OTHER_VERIFIER, AGREES = "FAILED", "NOT CONFIRMED", "OK"
OLDER = VERIFIER_VERSION - 1

_rejudge_once = functools.cache(rejudge)  # Most forgeries share their transcripts.


def _fill(client, database):
    """Gives the id of a run that another repeats."""

    def send(body, key="a"):
        return submit(client, body, key)["runId"]

    for seed in RANKED_SEEDS:
        send(honest_body(seed, "ranked") | {"submitter": "alice"})
    act(database, "trust", "alice")
    send(honest_body("BENCH01", "ranked", variant=1), "b")
    send(honest_body(model="twin"), "b")
    send(honest_body(model="twin"))  # which makes the earlier run the repeat
    send(honest_body(model="alias"), None)
    act(database, "merge", "alias", "ranked")
    practice = honest_body(model="practice")
    practice["config"]["game"] = "practice"
    send(practice)

    original = send(copies.game("original"), "b")
    send(copies.cut(copies.game("copy"), 3), "c")
    act(database, "vouch", send(copies.cut(copies.game("vouched"), 5), "d"))

    for host in ("10.0.0.1", "10.0.0.2"):  # They are one game once they are redacted.
        private = honest_body(model=f"at {host}")
        private["moves"][0]["reasoning"] = "see http://192.168.1.7:8000/v1"
        send(private, "b")
    hidden = honest_body("10.0.0.3", "private seed")
    hidden["model"] |= {"baseURLHost": "gpu-box:8000", "modelId": "on gpu-box:8000", "promptHash": "/home/me/prompt"}
    send(hidden, "b")

    player, model = KeyHolder(client), {"model": MODEL | {"name": "dealt"}}
    player.lose(player.move(player.deal(**model), tool="call http://10.0.0.4/x", args={"cards": "10.0.0.5"}))
    player.resign(player.deal(**model))
    player.deal(**model)
    player.lose(player.deal(**model))
    return original


@pytest.fixture(scope="module")
def board():
    database = migrated_database()
    with board_client(database) as client:
        act(database, "snapshot", "create", "empty")
        original = _fill(client, database)
        act(database, "snapshot", "create", "paper")
        whole = client.get("/api/snapshot?name=paper").raise_for_status().content
        act(database, "purge", original, "--yes")
        yield SimpleNamespace(client=client, whole=whole)


@pytest.fixture(scope="module")
def address(board):
    class Relay(BaseHTTPRequestHandler):
        def do_GET(self):
            reply = board.client.get(self.path, headers={"Accept-Encoding": self.headers["Accept-Encoding"]})
            self.send_response(reply.status_code)
            self.end_headers()
            self.wfile.write(reply.content)

    with HTTPServer(("127.0.0.1", 0), Relay) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def forgery(board):
    return Forgery(board.whole)


@pytest.fixture
def audit_of(tmp_path, monkeypatch):
    def output(archive, conclusion, jobs=1):
        if jobs == 1:
            monkeypatch.setattr("runner.data.audit.reverify.rejudge", _rejudge_once)
        (path := tmp_path / "snapshot.zip").write_bytes(archive)
        result = audited(path, jobs)
        assert re.findall(r"^(OK|FAILED|NOT CONFIRMED):", result.stdout, re.M) == [conclusion], result.output
        assert result.exit_code == (conclusion != AGREES)
        return result.stdout

    return output


def test_an_honest_snapshot_agrees_and_the_audit_says_what_it_cannot_check(board, forgery, audit_of):
    assert {table["track"]["game"] for table in forgery.tables} == {"real", "practice", "hosted"}
    assert [run["model"] for run in forgery.runs if run["repeats"]] == ["twin", "copy", "vouched"]
    said = audit_of(board.whole, AGREES, jobs=2)
    assert said.startswith(f"SHA-256 {hashlib.sha256(board.whole).hexdigest()}\n")
    for part in (
        "verified 22 transcripts",
        "who sent what, and when (6 submitters)",
        "who is trusted (10 runs)",
        "the board dealt (3), and which wait for an open one (1)",
        "vouched for (1), or merged into another model (1)",
        "redaction changed (1 run)",
    ):
        assert part in said


def test_progress_in_a_log_ends_on_the_last_count(monkeypatch, capsys):
    seconds = iter([0, 6, 6, 7, 8])
    monkeypatch.setattr(audit_command, "time", SimpleNamespace(monotonic=lambda: next(seconds)))
    with audit_command._progress() as show:
        for done in (1, 2, 3):
            show(f"{done} of 3", done / 3)
    assert capsys.readouterr().err == "1 of 3\n3 of 3\n"


def test_a_purged_snapshot_agrees_by_its_page(board, address, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    result = audited(f"{address}/snapshots/paper#real")
    assert result.exit_code == 0, result.output
    assert "1 purged run with no transcript (1 counted in the tables)" in result.stdout
    assert f"at first {hashlib.sha256(board.whole).hexdigest()}" in result.stdout
    assert not list(tmp_path.iterdir())


def test_an_empty_snapshot_agrees_by_its_download(address):
    result = audited(f"{address}/api/snapshot?name=empty")
    assert (result.exit_code, "verified 0 transcripts" in result.stdout) == (0, True)


def test_a_failed_download_names_its_cause_and_no_password(address):
    result = audited(f"{address.replace('//', '//me:hunter2@')}/snapshots/nothing")
    assert result.exit_code == 1
    assert "404 Not Found" in result.stderr
    assert "hunter2" not in result.output


@pytest.mark.parametrize(
    ("given", "fetched"),
    [
        ("/board/snapshots/v1.0/?sort=cost", "/board/api/snapshot?name=v1.0"),
        ("/snapshots/v1.zip", "/snapshots/v1.zip"),
        ("/snapshots/2026/v1", "/snapshots/2026/v1"),
    ],
)
def test_only_a_page_is_turned_into_a_download(given, fetched):
    assert download_url(httpx.URL(f"http://localhost{given}")) == f"http://localhost{fetched}"


def test_mending_alone_is_no_forgery(forgery, audit_of):
    audit_of(forgery.mended(), AGREES)


def test_files_that_were_changed_added_or_dropped_are_named(forgery, audit_of):
    changed, dropped = (transcript_path(forgery.run(model)["id"]) for model in ("practice", "alias"))
    for name in (changed, TABLES):
        forgery.files[name] += b" "
    forgery.files[RUNS] = forgery.files[RUNS].replace(b":", b": ", 1)
    forgery.files["notes.txt"] = forgery.files.pop(dropped)
    said = audit_of(zipped(forgery.files.items()), TAMPERED)
    assert "5 differences" in said
    for part in (f"{TABLES}: its hash", f"{RUNS}: its hash", "transcript's hash", f"{dropped} is missing", "notes.txt"):
        assert part in said


@pytest.mark.parametrize("name", [TABLES, RUNS])
def test_a_dropped_list_is_named(forgery, audit_of, name):
    del forgery.files[name]
    assert f"{name}: it is missing" in audit_of(zipped(forgery.files.items()), TAMPERED)


def test_every_figure_of_an_entry_is_recomputed(forgery, audit_of):
    figures = {"rank": 2, "rankRange": [1, 2], "mean": 0.001, "interval": [0, 1], "seedMeans": {}}
    figures |= {"attempts": 9, "scored": 9, "won": 1, "avgCostUsd": 0, "standing": "provisional"}
    forgery.entry("ranked").update(figures)
    assert set(re.findall(r"\): (\w+) is", audit_of(forgery.mended(), TAMPERED))) == set(figures)


def _richer(body):
    body["moves"][2]["state"]["money"] += 100


def _renamed(body):
    body["model"]["modelId"] = "another"


@pytest.mark.parametrize(
    ("forge", "named"),
    [
        (lambda its: its.drop("ranked"), "attempts is 8 in the archive, but the audit finds 7"),
        (lambda its: its.drop("practice"), "has no runs on this track"),
        (lambda its: its.clone("practice", submitter="someone", trusted=False), "its entry is not in tables.json"),
        (lambda its: its.tables.reverse(), "in that order"),
        (lambda its: its.run("dealt")["verdict"].update(score=1e308), "is not from 0 to 100"),
        (lambda its: its.manifest.update(withdrawn=1), f"{MANIFEST}: withdrawn is 1"),
    ],
)
def test_mended_hashes_hide_nothing(forgery, audit_of, forge, named):
    forge(forgery)
    assert named in audit_of(forgery.mended(), TAMPERED)


@pytest.mark.parametrize(
    ("forge", "named"),
    [
        (lambda its: its.run("ranked")["verdict"].update(score=90), "score is 90.0 in the archive"),
        (lambda its: its.run("private seed")["verdict"].update(score=90), "score is 90.0 in the archive"),
        (lambda its: its.run("ranked").update(model="famous"), 'model is "famous"'),
        (lambda its: its.run("ranked").update(handle="bob"), 'handle is "bob"'),
        (lambda its: its.run("ranked").update(modelId="famous"), "unlike an earlier run of ranked"),
        (lambda its: its.run("ranked").update(waiting=True), "only a hosted game"),
        (lambda its: its.run("original").update(trusted=True), "trusted in some runs"),
        (lambda its: its.edit_transcript("ranked", _richer), "its transcript is refused: move"),
        (lambda its: its.edit_transcript("ranked", _renamed), 'the audit finds "another"'),
        (lambda its: its.edit_transcript("ranked", dict.clear), "is not a transcript"),
        (lambda its: its.run("copy").update(repeats=None), "repeats is null"),
        (lambda its: its.run("twin").update(repeats=None), "repeats is null"),
        (lambda its: its.run("ranked").update(repeats=its.run("original")["id"]), "the audit finds null"),
        (lambda its: its.run("ranked").update(withdrawn=True), "it records no purge"),
        (lambda its: its.clone("ranked"), "the same game twice"),
        (lambda its: its.clone("dealt"), "its seed was dealt before"),
        (lambda its: its.runs.append(its.run("copy")), "it is listed twice"),
    ],
)
def test_mended_tables_hide_nothing(forgery, audit_of, forge, named):
    forge(forgery)
    forgery.remake_tables()
    assert named in audit_of(forgery.mended(), TAMPERED)


def _claim_an_older_verifier(forgery):
    forgery.manifest["verifierVersion"] = OLDER
    for run in forgery.runs:
        run["verdict"]["verifierVersion"] = OLDER


def test_another_verifier_with_the_same_results_agrees(forgery, audit_of):
    _claim_an_older_verifier(forgery)
    assert "Another verifier judged 22 runs" in audit_of(forgery.mended(), AGREES)


def test_another_verifiers_score_is_neither_tampering_nor_agreement(forgery, audit_of):
    _claim_an_older_verifier(forgery)
    forgery.run("ranked")["verdict"]["score"] = 90
    forgery.remake_tables()
    assert f"names verifier {OLDER}" in audit_of(forgery.mended(), OTHER_VERIFIER)


def test_no_verifier_explains_a_table_that_its_runs_do_not_give(forgery, audit_of):
    _claim_an_older_verifier(forgery)
    forgery.entry("ranked")["mean"] = 90
    audit_of(forgery.mended(), TAMPERED)


def test_an_archives_texts_cannot_steer_the_terminal(forgery, audit_of):
    escape = "\x1b]0;x\x07\x9b2J\u202e\nOK: all agree"
    forgery.manifest |= {"name": escape, "version": escape, "firstSha256": escape}
    forgery.entry("ranked")["model"] = escape
    assert audit_of(forgery.mended(), TAMPERED).replace("\n", "").isprintable()


def test_a_snapshot_of_release_0_6_0_agrees_though_its_games_now_score_less(audit_of):
    """That release made it, of a game that played on past ten illegal moves and a hosted one with rearrangements."""
    archive = Path(__file__).with_name("snapshot_0_6_0.zip").read_bytes()
    audit_of(archive, AGREES)
    forgery = Forgery(archive)
    assert [run["verdict"]["track"]["game"] for run in forgery.runs] == ["real", "hosted"]
    for run in forgery.runs:
        today = rejudge(forgery.files[transcript_path(run["id"])], VERIFIER_VERSION, ()).verdict
        assert (today.score < run["verdict"]["score"], today.run_hash) == (True, run["verdict"]["runHash"])
        run["verdict"]["verifierVersion"] = VERIFIER_VERSION
    audit_of(forgery.mended(), TAMPERED)
