"""A stranger's hosted entry and a maintainer's spot checks of it, through the API and the `server` command."""

from typing import NamedTuple

import msgspec
import pytest

from shared_scoring.spot_check import CHECK_VERSION, SpotCheck, work_out
from shared_scoring.transcript.codec import parse_transcript
from tests.boards import board_client, fresh_database, migrated_database, sql
from tests.hosted_player import MODEL, KeyHolder, new_key
from tests.maintaining import act, command, logged

STRANGER, CHECKER = new_key(), new_key()
SETTINGS = {"temperature": 0.5, "reasoningEffort": "low"}
PLAYER = MODEL | {"baseURLHost": "10.1.2.3:8080", "settings": SETTINGS}


class Played(NamedTuple):
    template: str
    entry_id: str
    games: list[str]


@pytest.fixture(scope="module")
def played():
    """A database in which a stranger has a ranked entry, and another key is trusted."""
    database = migrated_database()
    with board_client(database) as client:
        stranger, checker = KeyHolder(client, STRANGER), KeyHolder(client, CHECKER)
        games = [stranger.lose(stranger.deal(model=PLAYER))["runId"] for _ in range(24)]
        checker.resign(checker.deal(model=MODEL | {"modelId": "test/other"}))
        act(database, "trust", checker.pseudonym)
        entry_id = client.get("/api/entries?game=hosted&model=test/model").json()["entries"][0]["entryId"]
    return Played(sql(database, "SELECT current_database()")[0][0], entry_id, games)


@pytest.fixture
def database(played):
    return fresh_database(f"TEMPLATE {played.template} STRATEGY FILE_COPY")


@pytest.fixture
def entry(client, played):
    return Entry(client, played.entry_id)


class Entry:
    """The stranger's entry, whose player selects the blind and then always plays its first card."""

    def __init__(self, client, entry_id):
        self.client, self.id, self.path = client, entry_id, f"/api/entries/{entry_id}"

    def read(self):
        return self.client.get(self.path).raise_for_status().json()

    def state(self):
        row = self.read()["entry"]
        return row["tier"], row["standing"], row["spotCheck"]

    def checks(self):
        return self.client.get(f"{self.path}/spot-checks").raise_for_status().json()["checks"]

    def document(self, *, matching=True, positions=50):
        """Return a check in which the model makes the recorded move, or else always plays two cards."""
        games, plays = self.read()["games"], {"tool": "play_hand", "args": {"cards": [0] if matching else [1, 2]}}
        drawn = [(run_id, move) for move in range(3) for run_id in games][:positions]
        asked = [
            {"runId": run_id, "move": move, "answers": [plays if move else {"tool": "select_blind"}] * 2}
            for run_id, move in drawn
        ]
        return {"version": CHECK_VERSION, "entryId": self.id, "games": games, "positions": asked}

    def send(self, document, key=CHECKER):
        return self.client.post(f"{self.path}/spot-checks", json=document, headers=key)

    def publish(self, **options):
        return self.send(self.document(**options)).raise_for_status().json()

    def play(self):
        stranger = KeyHolder(self.client, STRANGER)
        stranger.lose(stranger.deal(model=PLAYER))


UNCHECKED = "self_reported", "ranked", None
CONFIRMED = "confirmed", "ranked", "passed"
OUTDATED = "self_reported", "ranked", "outdated"
FAILED = "self_reported", "unranked", "failed"


def awaiting(database, entry):
    return f"runner spot-check {entry.id} PLAYER --publish" in command(database, "list")


def test_a_pass_confirms_until_another_game_and_a_failure_unranks(database, client, entry):
    assert entry.state() == UNCHECKED and awaiting(database, entry)

    passed = entry.publish()
    assert (passed["result"], passed["covers"], passed["deduped"]) == ("passed", True, False)
    assert entry.state() == CONFIRMED and "No entry awaits a spot check" in command(database, "list")
    assert not awaiting(database, entry)
    assert logged(client)[-1] == ("spot check", entry.id)
    checked, trusted = client.get("/api/log").json()["entries"]
    assert checked["submitter"] == trusted["subject"]
    assert client.get(passed["url"]).status_code == 200

    entry.play()
    assert entry.state() == OUTDATED and awaiting(database, entry)

    failed = entry.publish(matching=False)
    assert entry.state() == FAILED and entry.read()["entry"]["rank"] is None and not awaiting(database, entry)
    assert [(each["id"], each["covers"]) for each in entry.checks()] == [(failed["id"], True), (passed["id"], False)]
    moves = failed["report"]["differingMoves"]
    assert len(moves) == 10 and {str(move["recorded"]["args"]) for move in moves} == {"{'cards': [0]}"}

    entry.play()
    assert entry.publish(positions=3)["result"] == "inconclusive"
    assert entry.state() == FAILED

    act(database, "retract", failed["id"])
    assert entry.state() == OUTDATED and logged(client)[-1] == ("retract", entry.id)


def test_a_checker_reads_the_entry_and_gets_the_boards_result_from_public_games(client, played, entry):
    detail = entry.read()
    assert detail["games"] == played.games
    assert detail["track"] == {"game": "hosted", "deck": "RED", "stake": "WHITE", "targetAnte": 12}
    assert (detail["model"]["mode"], detail["model"]["settings"]) == ("tools", SETTINGS)
    assert "10.1.2.3" not in str(detail)

    def load(run_id):
        return parse_transcript(client.get("/api/transcript", params={"game": run_id}).content)

    document = entry.document(matching=False, positions=30)
    own = work_out(msgspec.convert(document, SpotCheck), load)
    assert entry.send(document).json()["report"] == msgspec.json.decode(msgspec.json.encode(own))


def test_a_repeat_adds_nothing_and_cannot_undo_a_retraction(database, client, entry):
    document = entry.document()
    first = entry.send(document).json()
    reordered = document | {"games": document["games"][::-1], "positions": document["positions"][::-1]}
    assert entry.send(reordered).json() == first | {"deduped": True}
    assert entry.publish(positions=3)["result"] == "inconclusive" and entry.state() == CONFIRMED

    act(database, "retract", first["id"])
    act(database, "retract", first["id"])
    assert entry.send(document).status_code == 409
    assert entry.state() == ("self_reported", "ranked", "inconclusive") and len(entry.checks()) == 1
    assert "retracted" in next(line for line in command(database, "list", "checks").splitlines() if first["id"] in line)

    act(database, "unretract", first["id"])
    assert entry.state() == CONFIRMED
    assert [name for name, _ in logged(client)] == ["trust", "spot check", "spot check", "retract", "unretract"]
    assert "server list checks" in act(database, "retract", entry.id, ok=False)


def test_refused_checks_store_nothing(client, entry):
    good = entry.document(positions=2)
    other = client.get("/api/entries?game=hosted&model=test/other").json()["entries"][0]["entryId"]
    first, foreign = good["positions"][0], Entry(client, other).read()["games"]
    assert [entry.send(good, key).status_code for key in ({}, STRANGER, new_key())] == [401, 403, 403]
    for status, change in (
        (400, {"result": "passed"}),
        (400, {"entryId": other}),
        (400, {"games": []}),
        (400, {"positions": [first, first]}),
        (400, {"positions": [first | {"answers": [{"tool": "select_blind", "args": {"notes": 1}}] * 2}]}),
        (409, {"games": good["games"] + foreign}),
        (413, {"entryId": "x" * 5 * 2**20}),
        (422, {"positions": [first | {"move": 99}]}),
        (422, {"version": CHECK_VERSION + 1}),
    ):
        reply = entry.send(good | change)
        assert reply.status_code == status and reply.json()["error"], list(change)
    for body in (b"", b"{", b"\xff\xfe\0", b"[" * 100_000, b'{"entryId": "\xff"}'):
        assert client.post(f"{entry.path}/spot-checks", content=body, headers=CHECKER).status_code == 400
    for unknown in ("0" * 20, "%00", "x" * 5_000):
        path = f"/api/entries/{unknown}"
        replies = client.get(path), client.get(f"{path}/spot-checks"), Entry(client, unknown).send(good)
        assert [reply.status_code for reply in replies] == [404] * 3
    assert entry.checks() == [] and len(logged(client)) == 1


def test_a_checker_who_has_never_played_can_be_trusted_after_a_refusal(database, client, entry):
    checker, document = KeyHolder(client), entry.document(positions=2)
    refusal = entry.send(document, checker.headers)
    assert refusal.status_code == 403 and f"server trust {checker.pseudonym}" in refusal.json()["error"]
    act(database, "trust", checker.pseudonym)
    assert entry.send(document, checker.headers).json()["checker"] == checker.pseudonym


def test_a_pass_follows_its_checkers_trust_and_its_games(database, client, played, entry):
    document, checker = entry.document(), KeyHolder(client, CHECKER).pseudonym
    entry.send(document).raise_for_status()
    for lose, regain in (("untrust", "trust"), ("block", "unblock")):
        act(database, lose, checker)
        assert entry.state() == UNCHECKED and entry.checks() == [] and entry.send(document).status_code == 403
        act(database, regain, checker)
        assert entry.state() == CONFIRMED

    act(database, "hide", played.games[0])
    assert entry.state() == ("self_reported", "provisional", "outdated")
    act(database, "unhide", played.games[0])

    act(database, "merge", "test/model", "test/other")
    assert entry.state() == CONFIRMED and entry.read()["entry"]["modelId"] == "test/other"
    assert entry.send(document).json()["deduped"]


def test_a_failure_outlives_a_purge_and_a_restore_but_not_a_withdrawal(database, client, entry, tmp_path):
    document = entry.document(matching=False)
    entry.play()  # A check that was overtaken by a game is still taken.
    failed = entry.send(document).raise_for_status().json()
    assert not failed["covers"] and entry.state() == FAILED

    gone = failed["report"]["differingMoves"][0]["runId"]
    act(database, "purge", gone, "--yes")
    checks = entry.checks()
    assert entry.state() == FAILED and gone not in str(checks) and checks[0]["report"]["differingMoves"]

    restored = fresh_database()
    command(database, "backup", str(tmp_path / "board.zip"))
    command(restored, "restore", str(tmp_path / "board.zip"))
    with board_client(restored) as again:
        assert Entry(again, entry.id).checks() == checks and Entry(again, entry.id).state() == FAILED

    client.post(f"{entry.path}/withdraw", json={"reason": "a wrong host"}, headers=STRANGER).raise_for_status()
    entry.play()
    assert entry.state() == ("self_reported", "provisional", None) and not entry.checks()[0]["covers"]
