"""A run's way on and off the board, as Live, Verify, the log and its own address show it."""

import json

import msgspec
import pytest
from playwright.sync_api import expect

from runner.board.client import Receipt
from runner.terminal.verdict_lines import receipt_lines
from tests.boards import migrated_database, sql, threaded_board
from tests.copies import game
from tests.games import honest_body
from tests.live import KEY, event, send, viewing
from tests.maintaining import act, command, submit

LINK = "https://example.org/reports/12?part=a&b=2#why"


@pytest.fixture(scope="module")
def board():
    database = migrated_database()
    with threaded_board(database, ingest_key=KEY) as client:
        yield client.url, database, client


def named(model):
    body = honest_body(model=model)
    body["runRecord"]["gameId"] = f"{model}:a/b"
    return body


def test_live_follows_games_from_a_pause_to_their_replays_and_off_the_board(page, board):
    url, database, client = board
    page.goto(f"{url}/live")
    send(url, event("state", "one:a/b", paused=True))
    expect(page.locator("#standing")).to_have_text("paused")
    expect(page.locator("#ending")).to_contain_text("The game is paused")
    send(url, event(game="one:a/b"), event(game="one:a/b"), event("result", "one:a/b"), key="n")
    expect(page.locator("#standing")).to_have_text("ended")
    expect(page.locator("#moves li")).to_have_count(1)
    expect(page.locator("#replay")).to_be_hidden()
    one, two, three = (submit(client, named(name), name[1]) for name in ("one", "two", "three"))
    expect(page.get_by_role("link", name="Watch the replay")).to_have_attribute("href", f"/game/{one['runId']}")

    no_result = """
        INSERT INTO live_events (received_at, game_id, body, submitter)
        VALUES (now() - interval '9 s', 'two:a/b', $1, $2)
    """
    sql(database, no_result, json.dumps(event("state", "two:a/b")), two["submitter"])
    send(url, event("result", "three:a/b"))
    expect(page.locator("#games .badge")).to_have_text(["ended"] * 3)

    acts = [("hide", one["runId"]), ("block", two["submitter"]), ("purge", three["runId"], "--yes")]
    with viewing(url) as reader:
        reader.take(6)
        for done, arguments in enumerate(acts, 1):
            act(database, *arguments)
            expect(page.locator("#games button")).to_have_count(3 - done)
        expect(page.get_by_text("No game is in play")).to_be_visible()
        send(url, *(event(game=f"{name}:a/b") for name in ("one", "two", "three", "four")))
        assert reader.take(1) == [event(game="four:a/b")]
    for run, (name, *_) in zip((one, two, three), acts, strict=True):
        page.goto(client.get("/api/game", params={"game": run["runId"]}).json()["log"])
        expect(page.locator(".log li:target .badge")).to_have_text(name)


def test_a_strangers_run_under_a_games_id_neither_ends_it_nor_takes_its_link_nor_hides_it(board):
    url, database, client = board

    def run_of(name):
        return [run["runId"] for run in client.get("/api/live/runs", params={"game": f"{name}:a/b"}).json()["runs"]]

    def stranger(name):
        body = honest_body("ELSE", model=f"not-{name}")
        body["runRecord"]["gameId"] = f"{name}:a/b"
        return submit(client, body, "s")["runId"]

    send(url, event(game="signed:a/b"), key="k")
    send(url, event(game="keyless:a/b"))
    taken, _ = stranger("signed"), stranger("keyless")
    assert run_of("signed") == run_of("keyless") == []
    act(database, "hide", taken)
    send(url, event("result", "signed:a/b"), key="k")
    assert len(sql(database, "SELECT FROM live_events WHERE game_id = 'signed:a/b' AND NOT withheld")) == 2
    act(database, "unhide", taken)

    keyless = named("keyless")
    send(url, event("result", "keyless:a/b", seed=keyless["config"]["seed"], outcome=keyless["runRecord"]["outcome"]))
    own = [submit(client, body, "k")["runId"] for body in (named("signed"), keyless)]
    assert run_of("signed") + run_of("keyless") == own
    for run in own:
        act(database, "hide", run)
    assert not sql(database, "SELECT FROM live_events WHERE game_id IN ('signed:a/b', 'keyless:a/b') AND NOT withheld")


def test_verify_a_resend_and_the_runs_address_all_lead_to_the_run_or_to_the_log(page, board):
    url, database, client = board

    def verify(body, words):
        page.goto(f"{url}/verify")
        page.set_input_files("#file", {"name": "a", "mimeType": "text/plain", "buffer": json.dumps(body).encode()})
        expect(page.get_by_text(words)).to_be_visible()
        expect(page.get_by_text("It would count")).to_be_hidden()
        assert client.post("/api/verify", json=body).json()["counts"] is False
        return page.get_by_text(words).get_by_role("link").get_attribute("href")

    run = submit(client, game("honest"), "a")["runId"]
    assert verify(game("honest"), "The board already has it, as run " + run + ".") == f"/game/{run}"
    assert verify(game("copy"), "It repeats") == f"/game/{run}"
    assert "log" not in submit(client, game("honest"), "a")

    command(database, "hide", run, "--reason", f"See {LINK}. Not javascript:alert(1)")
    resent = msgspec.convert(submit(client, game("honest"), "a"), Receipt)
    assert resent.log in receipt_lines(resent)[0]
    assert verify(game("honest"), "the maintainers have taken it off") == resent.log
    assert page.goto(f"{url}/game/{run}").status == 404
    page.problems[:] = [problem for problem in page.problems if "404" not in problem]
    page.get_by_role("link", name="Read the entry in the log").click()
    assert page.url == resent.log
    entry = page.locator(".log li:target")
    expect(entry.locator("p a")).to_have_attribute("href", LINK)
    expect(entry).not_to_contain_text("honest")

    act(database, "unhide", run)
    page.reload()
    expect(entry.get_by_role("link", name="honest on")).to_have_attribute("href", f"/game/{run}")

    sql(database, "UPDATE runs SET set_aside = 'refused: by a newer check' WHERE id = $1", run)
    page.goto(f"{url}/verify")
    page.set_input_files(
        "#file", {"name": "a", "mimeType": "text/plain", "buffer": json.dumps(game("honest")).encode()}
    )
    expect(page.get_by_text("but set it aside")).to_be_visible()
    expect(page.get_by_role("link", name=run)).to_have_count(0)
    assert "this run is set aside" in client.get(f"/game/{run}").text
