import pytest
from msgspec.structs import replace

from server.runs import intake
from server.runs.reverify import store as reverify_store
from server.runs.reverify import sweep
from shared_scoring.verdict import Refusal
from shared_scoring.verify import verify
from tests.boards import sql
from tests.games import honest_body
from tests.hosted_player import KeyHolder
from tests.maintaining import act, command, counted, logged, submit


def rows(database):
    return sql(database, "SELECT * FROM runs ORDER BY number")


def test_older_runs_are_put_right_in_parallel_and_keep_their_marks(client, database):
    first, second, _ = (
        submit(client, honest_body(model=model) | {"submitter": "Ann"}, "a")["runId"] for model in "abc"
    )
    act(database, "hide", first)
    act(database, "merge", "b", "c")
    sql(database, "UPDATE runs SET vouched = true, repeats = $1, handle = NULL WHERE id = $2", first, second)
    right = rows(database)
    assert "Give --all" in command(database, "reverify")
    sql(database, "UPDATE runs SET verifier_version = 0, score = 77 WHERE own_model_id <> 'c'")
    wrong = rows(database)
    assert f"{second}  changed: score 77.0 ->" in command(database, "reverify", "--dry-run", "--jobs", "1")
    assert rows(database) == wrong
    assert "0 unchanged, 2 changed" in command(database, "reverify", "--jobs", "2")
    assert rows(database) == right
    assert logged(client)[2:] == [("reverify", first), ("reverify", second)]


def test_refused_and_colliding_runs_are_set_aside_and_come_back(client, database, monkeypatch):
    ids = [submit(client, honest_body(model=model))["runId"] for model in "abcd"]
    right = rows(database)

    def wrong(transcript, releases):
        if transcript.model.name == "d":
            return Refusal("wrong", 1, "money", "4", "5")
        return replace(verify(transcript, releases), run_hash=right[1]["run_hash"])

    with monkeypatch.context() as patch:
        patch.setattr(intake, "verify", wrong)
        dry, real = (command(database, "reverify", "--all", "--jobs", "1", *extra) for extra in (["--dry-run"], []))
    assert dry.startswith(real)
    assert counted(client) == {"a": 1}
    listed = command(database, "list", "hidden")
    assert listed.count(f"the same game as run {ids[0]}") == 2 and "refused, wrong: move 2" in listed
    assert "3 brought back" in command(database, "reverify", "--all", "--jobs", "1")
    assert rows(database) == right


def test_a_handle_is_redacted_again_and_still_goes_with_a_purge(client, database, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(intake, "redact", str)
        run = submit(client, honest_body() | {"submitter": "ann@10.1.2.3"}, "a")["runId"]
    assert "new handle" in command(database, "reverify", "--all", "--jobs", "1")
    assert client.get(f"/api/game?game={run}").json()["run"]["handle"] == "ann@[hidden]"
    act(database, "purge", run, "--yes")
    assert not sql(database, "SELECT FROM handles")


def test_a_purged_game_does_not_come_back_through_a_copy_that_was_set_aside(client, database, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(intake, "verify", lambda *arguments: replace(verify(*arguments), run_hash="0" * 64))
        first = submit(client, honest_body())["runId"]
    copy = submit(client, honest_body())["runId"]
    command(database, "reverify", "--all", "--jobs", "1")
    assert copy in act(database, "purge", first, "--yes")
    command(database, "reverify", "--jobs", "1")
    assert client.get(f"/api/game?game={copy}").status_code == 404
    assert ("hide", copy) in logged(client)


def test_an_interrupted_pass_resumes(client, database, monkeypatch):
    for variant in range(6):
        submit(client, honest_body(variant=variant))
    sql(database, "UPDATE runs SET score = 77")
    monkeypatch.setattr(sweep, "BATCH", 4)
    remember = reverify_store.remember

    async def die_in_the_second_batch(transaction, place):
        if place.after > 4:
            raise RuntimeError("killed")
        await remember(transaction, place)

    with monkeypatch.context() as patch, pytest.raises(RuntimeError, match="killed"):
        patch.setattr(reverify_store, "remember", die_in_the_second_batch)
        command(database, "reverify", "--all", "--jobs", "1")
    assert [row["score"] == 77 for row in rows(database)] == [False] * 4 + [True] * 2
    resumed = command(database, "reverify", "--all", "--jobs", "1")
    assert "Resuming" in resumed and "0 unchanged, 2 changed" in resumed
    assert "6 unchanged" in command(database, "reverify", "--all", "--jobs", "1")


def test_the_public_log_gives_a_refusals_code_but_not_its_message(client, database, monkeypatch):
    submit(client, honest_body())
    with monkeypatch.context() as patch:
        patch.setattr(intake, "verify", lambda *_: Refusal("wrong", 1, "private", "this", "that"))
        for _ in range(2):
            command(database, "reverify", "--all", "--jobs", "1")
    command(database, "reverify", "--jobs", "1")
    told = [entry["detail"] for entry in client.get("/api/log").json()["entries"]]
    assert told == ["brought back", "set aside: refused, wrong"]


def test_runs_of_verifier_2_are_scored_anew_and_their_pages_show_the_sum(client, database):
    body, player = honest_body(target_ante=1), KeyHolder(client)
    body["moves"][2:2] = [{"state": body["moves"][2]["state"], "tool": "fly", "illegal": "no"}] * 12
    submit(client, body)
    position = player.move(player.move(player.deal()), tool="fly")
    for _ in range(4):
        position = player.move(position, tool="rearrange_hand", args={"order": list(range(8))[::-1]})
    player.lose(position)
    sql(database, "UPDATE runs SET verifier_version = 2, outcome = 'lost', legality = 0.9, actions = move_count")
    command(database, "reverify", "--jobs", "1")
    played_on, hosted = found = rows(database)
    assert [(row["outcome"], row["legality"]) for row in found] == [("stuck", 2 / 12), ("lost", 5 / 6)]
    assert "10 ÷ 12 =" in client.get(f"/game/{played_on['id']}").text
    assert "1 ÷ 6 =" in client.get(f"/game/{hosted['id']}").text


def test_a_stored_cost_of_zero_from_a_provider_becomes_unknown(client, database):
    body = honest_body()
    body["model"]["baseURLHost"], body["runRecord"]["costUsd"] = "openrouter.ai", 0
    submit(client, body)
    sql(database, "UPDATE runs SET verifier_version = 2, cost_usd = 0")
    assert client.get("/api").json()["leaderboard"][0]["avgCostUsd"] == 0
    command(database, "reverify", "--jobs", "1")
    assert client.get("/api").json()["leaderboard"][0]["avgCostUsd"] is None
