import json
import re
import subprocess
import sys

import httpx
import pytest
from playwright.sync_api import expect

from tests.boards import ROOT, running_board, server_environment, sql, threaded_board
from tests.games import honest_body
from tests.live import KEY, event, send
from tests.maintaining import act, submit

HOSTILE = '<img data-hostile src=x onerror="alert(1)">模型/%\x00' + "w" * 120


@pytest.fixture
def board(database):
    with threaded_board(database, ingest_key=KEY) as board:
        yield board


@pytest.fixture
def killable(database):
    with running_board(DATABASE_URL=database, INGEST_KEY=KEY) as board:
        yield board


def open_live(page, url):
    page.goto(f"{url}/live")
    expect(page.locator("#connection")).to_have_text("Connected")


def test_a_real_runners_game_moves_on_the_page_and_so_does_the_demo(page, board, database, tmp_path):
    open_live(page, board.url)
    page.get_by_role("link", name="Watch a demo game").click()
    expect(page.get_by_text("This is a demo")).to_be_visible()
    expect(page.locator("#reasoning")).to_contain_text("Play the next blind", timeout=15_000)
    assert sql(database, "SELECT 1 FROM live_events UNION SELECT 1 FROM runs") == []

    open_live(page, board.url)
    expect(page.get_by_text("No game is in play")).to_be_visible()
    settings = {"LIVE_INGEST_URL": board.url, "LIVE_INGEST_KEY": KEY, "SUBMIT": "false", "PYTHONPATH": str(ROOT)}
    command = [sys.executable, "-m", "runner", "live", "naive", "--game", "practice", "--no-viewer"]
    subprocess.run(command, cwd=tmp_path, env=server_environment(**settings), check=True, timeout=60)
    expect(page.locator("#ending")).to_contain_text("The game is over: lost")
    expect(page.locator("#model")).to_contain_text("naive")
    [[moves]] = sql(database, "SELECT count(*) FROM live_events WHERE body::json->>'type' = 'decision'")
    expect(page.locator("#move-number")).to_have_text(f"Move {moves}")
    expect(page.locator("#moves")).to_contain_text(re.compile("play", re.IGNORECASE))
    expect(page.locator("#table")).to_contain_text(re.compile("ante", re.IGNORECASE))
    assert sql(database, "SELECT 1 FROM runs") == []


def test_several_games_are_marked_followed_and_chosen_by_keyboard(page, board, database):
    long_ago = "INSERT INTO live_events (received_at, game_id, body) VALUES (now() - interval '10 minutes', 'old', $1)"
    sql(database, long_ago, json.dumps(event("state", "old", model="sleeper")))
    page.set_viewport_size({"width": 390, "height": 800})
    open_live(page, board.url)
    expect(page.locator("#ending")).to_contain_text("No word for 10 minutes")

    invented = {"tool": HOSTILE, "args": {"cards": HOSTILE}}
    hostile = event(game="a", model=HOSTILE, seed=HOSTILE, reasoning=HOSTILE * 99, illegal=HOSTILE, action=invented)
    send(board.url, hostile, event(game="b", model="newest"))
    expect(page.locator("#model")).to_have_text("newest")
    expect(page.locator("#games .badge")).to_have_text(["in play", "in play", "silent"])

    page.locator("#games button").nth(1).press("Enter")
    send(board.url, event("result", "b"), event(game="c", model="newer still"))
    expect(page.locator("#games .badge")).to_have_text(["in play", "ended", "in play", "silent"])
    expect(page.locator("#games [aria-pressed=true]")).to_be_focused()
    for part in ("#model", "#reasoning", "#refusal"):
        expect(page.locator(part)).to_contain_text("<img data-hostile")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390

    page.get_by_label("Follow the newest game").press("Space")
    expect(page.locator("#model")).to_have_text("newer still")


def test_the_page_reconnects_after_a_restart_and_a_503_and_misses_nothing(page, killable, database):
    board = killable
    open_live(page, board.url)
    send(board.url, event(step=0))
    expect(page.locator("#move-number")).to_have_text("Move 1")
    page.route("**/events", lambda route: route.fulfill(status=503, headers={"Retry-After": "1"}))
    board.process.terminate()
    expect(page.locator("#connection")).to_have_text("Reconnecting")
    expect(page.locator("#connection")).to_contain_text("busy")
    board.process.wait(30)
    with threaded_board(database, port=httpx.URL(board.url).port, ingest_key=KEY) as again:
        send(again.url, event(step=1), event(step=2))
        page.unroute("**/events")
        expect(page.locator("#moves .muted")).to_have_text(["3", "2", "1"])
        expect(page.locator("#connection")).to_have_text("Connected")
        page.goto("about:blank")
    page.problems[:] = [problem for problem in page.problems if "503" not in problem]


def test_a_blocked_submitters_games_leave_an_open_page_and_return(page, board, database):
    name = submit(board, honest_body(), "a")["submitter"]
    open_live(page, board.url)
    send(board.url, event(game="before", model="before"), key="a")
    send(board.url, event(game="keyless", model="keyless"))
    expect(page.locator("#games bdi")).to_have_text(["keyless", "before"])
    act(database, "block", name)
    send(board.url, event(game="during", model="during"), key="a")
    send(board.url, event(game="later", model="later"))
    expect(page.locator("#games bdi")).to_have_text(["later", "keyless"])
    act(database, "unblock", name)
    expect(page.locator("#games bdi")).to_have_text(["during", "before", "later", "keyless"])


def test_a_baselines_second_game_leads_to_the_replay_of_its_first(page, board, database, tmp_path):
    settings = {"SUBMIT_URL": board.url, "LIVE_INGEST_URL": board.url, "LIVE_INGEST_KEY": KEY, "PYTHONPATH": str(ROOT)}
    command = [sys.executable, "-m", "runner", "live", "naive", "--game", "practice", "--no-viewer", "--submit"]
    open_live(page, board.url)
    for _ in range(2):
        subprocess.run(command, cwd=tmp_path, env=server_environment(**settings), check=True, timeout=60)
    [[run]] = sql(database, "SELECT id FROM runs")
    expect(page.locator("#games .badge")).to_have_text(["ended"] * 2)
    for button in page.locator("#games button").all():
        button.click()
        expect(page.get_by_role("link", name="Watch the replay")).to_have_attribute("href", f"/game/{run}")
