"""Which of two runs with the same moves counts, through the board's routes and the maintainers' commands."""

from concurrent.futures import ThreadPoolExecutor
from itertools import permutations

import pytest
from msgspec.structs import replace

from server.runs import intake
from shared_scoring.verdict import Refusal
from shared_scoring.verify import verify
from tests.boards import board_client, migrated_database, sql
from tests.copies import cut, game, other_ending, trail
from tests.games import honest_body
from tests.maintaining import act, command, counted, submit

TRACK = "targetAnte=3"


@pytest.fixture(scope="module")
def board():
    with board_client(url := migrated_database()) as client:
        yield client, url


@pytest.fixture
def client(board):
    return board[0]


@pytest.fixture(autouse=True)
def database(board):
    sql(board[1], "WITH gone AS (DELETE FROM runs) UPDATE submitters SET trusted = false, blocked = false")
    return board[1]


def repeats(database):
    """For each run in the order of arrival, the place of the run that it repeats."""
    found = sql(database, "SELECT id, repeats FROM runs ORDER BY number")
    return [original and [row["id"] for row in found].index(original) for _, original in found]


def counting(database):
    """The submitters of the runs that count."""
    return [row[0] for row in sql(database, "SELECT submitter FROM shown_runs WHERE by_default ORDER BY number")]


def trust(client, database, key):
    name = submit(client, honest_body(model=key), key)["submitter"]
    sql(database, "DELETE FROM runs WHERE model_id = $1", key)
    act(database, "trust", name)
    return name


def one_chip_changed():
    body = game("copy")
    body["finalState"]["score"]["chips"] += 1
    return body


def at_target_1000():
    body = game("copy")
    for part in ("config", "runRecord"):
        body[part]["targetAnte"] = 1000
    body["runRecord"] |= {"outcome": "stuck", "won": False}
    return body


def as_error():
    body = cut(game("copy"), 1)
    body["moves"] = game()["moves"]
    del body["finalState"]
    body["runRecord"]["outcome"] = "error"
    return body


@pytest.mark.parametrize(
    "copy", [one_chip_changed, at_target_1000, as_error, lambda: cut(game("copy"), 2), lambda: cut(game("copy"), 40)]
)
def test_a_spoiled_copy_sent_first_costs_the_honest_run_nothing(client, copy):
    assert submit(client, copy(), "b")["deduped"] is False
    assert submit(client, game("honest"), "a")["flags"] == []
    assert counted(client, TRACK)["honest"] == 1


def test_an_owner_may_play_the_same_moves_to_another_target(client, database):
    for target in (8, 12):
        assert submit(client, game(target_ante=target), "a")["flags"] == []
    assert len(counting(database)) == 2


def test_a_downloaded_matrix_renamed_and_less_its_last_moves_is_flagged(client):
    for seed in ("BENCH01", "BENCH02"):
        run = submit(client, game("honest", seed), "a")["runId"]
        body = client.get("/api/transcript", params={"game": run}).json()
        body["model"] |= {"name": "copy", "modelId": "copy"}
        assert "repeated_moves" in submit(client, cut(body, 3), "b")["flags"]
    assert counted(client, TRACK) == {"honest": 2, "copy": 0}


def test_the_board_and_the_local_rule_agree(client, database):
    bodies = [game("a"), cut(game("b"), 3), other_ending(game("c"), 4), other_ending(game("d"), 30)]
    answers = []
    for first, second in permutations(bodies, 2):
        sql(database, "DELETE FROM runs")
        submit(client, first)
        answers.append("repeated_moves" in submit(client, second)["flags"])
        assert answers[-1] == trail(second).repeats(trail(first))
    assert answers[:4] == [True, True, False, False]


@pytest.mark.parametrize(("off", "on", "subject"), [("hide", "unhide", "runId"), ("block", "unblock", "submitter")])
def test_taking_the_original_off_the_board_frees_the_next_until_it_is_back(client, database, off, on, subject):
    first, _, _ = (submit(client, game(key), key) for key in "abc")
    assert repeats(database) == [None, 0, 0]
    act(database, off, first[subject])
    assert (repeats(database), counted(client, TRACK)) == ([None, None, 1], {"b": 1, "c": 0})
    act(database, on, first[subject])
    assert (repeats(database), counted(client, TRACK)) == ([None, 0, 0], {"a": 1, "b": 0, "c": 0})


def test_setting_the_original_aside_frees_the_next_until_it_is_back(client, database, monkeypatch):
    def refusing(transcript, releases):
        return Refusal("rule", 0, "it", "1", "2") if transcript.model.name == "a" else verify(transcript, releases)

    for key in "ab":
        submit(client, game(key), key)
    with monkeypatch.context() as patch:
        patch.setattr(intake, "verify", refusing)
        command(database, "reverify", "--all", "--jobs", "1")
    assert counted(client, TRACK) == {"b": 1}
    command(database, "reverify", "--jobs", "1")
    assert counted(client, TRACK) == {"a": 1, "b": 0}


def test_a_run_that_is_vouched_for_counts_as_an_original(client, database):
    first = submit(client, one_chip_changed(), "a")["runId"]
    submit(client, game(), "b")
    for name, wanted in (("vouch", [None, 0]), ("unvouch", [None, None])):
        act(database, name, first)
        assert repeats(database) == wanted


def test_a_trusted_run_yields_only_to_a_trusted_one(client, database):
    first = submit(client, game("copy"), "b")["submitter"]
    owner = trust(client, database, "a")
    assert submit(client, game("honest"), "a")["flags"] == []
    for name, who, wanted in [
        ("untrust", owner, 0),
        ("trust", owner, None),
        ("trust", first, 0),
        ("untrust", first, None),
    ]:
        act(database, name, who)
        assert repeats(database) == [None, wanted]


@pytest.mark.parametrize("body", [game, honest_body])
def test_an_exact_copy_yields_to_a_trusted_submitter_for_as_long_as_the_trust_lasts(client, database, body):
    copy = submit(client, body(), "b")
    assert submit(client, body(), "a")["deduped"]
    owner = trust(client, database, "a")
    own = submit(client, body(), "a")
    assert (own["deduped"], own["flags"], counting(database)) == (False, [], [owner])
    assert client.get("/api/game", params={"game": own["runId"]}).json()["run"]["submitter"] == owner
    again = [submit(client, body(), key) for key in "abc"]
    assert [reply["runId"] for reply in again if reply["deduped"]] == [own["runId"], copy["runId"], own["runId"]]
    act(database, "untrust", owner)
    assert (counting(database), repeats(database)) == ([copy["submitter"]], [None, 0])


def test_a_new_run_hash_leaves_an_exact_copy_with_the_trusted_submitter(client, database, monkeypatch):
    submit(client, honest_body(), "b")
    owner = trust(client, database, "a")
    submit(client, honest_body(), "a")
    monkeypatch.setattr(intake, "verify", lambda *arguments: replace(verify(*arguments), run_hash="0" * 64))
    assert "2 changed, 0 set aside" in command(database, "reverify", "--all", "--jobs", "1")
    assert counting(database) == [owner]


@pytest.mark.parametrize(("off", "on", "subject"), [("hide", "unhide", "runId"), ("block", "unblock", "submitter")])
def test_an_exact_copy_off_the_board_turns_away_only_its_own_submitter(client, database, off, on, subject):
    copy = submit(client, honest_body(), "b")
    act(database, off, copy[subject])
    submit(client, honest_body(), "b")
    own = submit(client, honest_body(), "a")
    assert counting(database) == [own["submitter"]]
    act(database, on, copy[subject])
    assert counting(database) == [copy["submitter"]]
    assert "Repeats freed: 1." in act(database, "purge", copy["runId"], "--yes")
    assert submit(client, honest_body(), "b")["runId"] == own["runId"]


def test_racing_copies_get_the_answers_that_they_would_get_in_turn(client, database):
    owner = trust(client, database, "a")
    sent = [(cut(game(key), 2), key) for key in "bcd"] + [(cut(game("honest"), 2), key) for key in "efaa"]
    with board_client(database) as other, ThreadPoolExecutor(len(sent)) as threads:
        replies = list(threads.map(lambda n: submit((client, other)[n % 2], *sent[n]), range(len(sent))))
    assert sorted(reply["deduped"] for reply in replies[-2:]) == [False, True]
    assert counting(database)[-1] == owner
    assert len(counting(database)) <= 2
    raced = repeats(database)
    sql(database, "SELECT settle_repeats(array_agg(family_of(trail, run_hash))) FROM runs")
    assert repeats(database) == raced
