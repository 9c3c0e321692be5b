import re
from random import Random

import httpx
import msgspec
import pytest
from playwright.sync_api import expect

from shared_scoring.actions import Act
from shared_scoring.checks.flags import FLAGS
from shared_scoring.game import Game
from tests.boards import threaded_board
from tests.games import body_of, honest_body, long_body, play
from tests.hosted_player import HostedPlayer
from tests.player import sensible_moves
from tests.server.web.filling import HOSTILE


@pytest.fixture(scope="module")
def board():
    """For the tests that bring their own game."""
    with threaded_board() as client:
        yield client


def submit(board, body):
    return board.post("/api/runs", content=msgspec.json.encode(body)).raise_for_status().json()["url"]


def visit(page, site, name, query=""):
    run_id = site.runs[name]["runId"]
    page.goto(f"{site.url}/game/{run_id}{query}")
    return httpx.get(f"{site.url}/api/game?game={run_id}").json()


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_keys_and_the_slider_step_through_to_the_final_state(page, site):
    game = visit(page, site, "weak BENCH01", "?move=1")
    expect(page.locator("#reasoning")).to_contain_text("Thought 1:")
    expect(page.locator(".hand .playing")).to_have_count(8)
    expect(page.locator(".hand .playing").first).to_have_class(re.compile("chosen"))
    expect(page.locator(".chosen")).to_have_count(1)
    expect(page.locator("#result")).to_have_text(f"Scored {game['moves'][2]['state']['score']['chips']:.0f} chips.")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#reasoning")).to_contain_text("Thought 2:")
    page.locator("#slider").press("ArrowLeft")
    expect(page.locator("#reasoning")).to_contain_text("Thought 1:")
    page.locator("#slider").press("End")
    expect(page.locator(".tally")).to_have_text(f"{game['finalState']['score']['chips']:.0f} / 300")
    expect(page.locator("#result")).to_have_text("Lost to Small Blind.")
    expect(page).to_have_url(re.compile(rf"\?move={len(game['moves'])}$"))
    expect(page.locator("#score")).to_contain_text(f"100 = {game['run']['score']}")
    expect(page.locator("#score .sum").last).to_have_text(str(game["run"]["evalatroScore"]))

    page.select_option("#speed", "250")
    page.click("#play")
    expect(page.locator("#play")).to_have_text("Pause")
    expect(page.locator("#play")).to_have_text("Play")
    expect(page.locator("#place")).to_have_text("Final state")


def test_jumps_to_an_ante_and_from_the_chart(page, site):
    game = visit(page, site, "other seed")
    page.select_option("#ante", label="Ante 3")
    first = next(place for place, move in enumerate(game["moves"]) if move["state"]["ante"] == 3)
    expect(page.locator("#reasoning")).to_contain_text(f"Thought {first}:")
    expect(page.locator(".column")).to_have_count(game["finalState"]["round"])
    page.locator(".column.lost").click()
    expect(page.locator("#place")).to_have_text("Final state")
    expect(page.locator(".column.current")).to_have_class(re.compile("lost"))


def test_illegal_moves_stay_text_and_fit_a_phone(page, site):
    page.set_viewport_size({"width": 390, "height": 800})
    visit(page, site, "hostile")
    for place in (3, 13, 3):
        page.click("#illegal")
        expect(page.locator("#place")).to_contain_text(f"Move {place + 1} ")
    expect(page.locator("#action")).to_contain_text("Refused")
    expect(page.locator("#reasoning")).to_have_text(HOSTILE)
    expect(page.locator("#result")).to_have_text(HOSTILE)
    expect(page.locator("#labels")).to_contain_text(f"{HOSTILE[:40]}, which is unverified")
    assert fits(page)


def test_the_first_difference_is_linked_and_a_failed_load_can_be_retried(page, site):
    page.route("**/api/moves?*", lambda route: route.fulfill(body="cut short"), times=1)
    game = visit(page, site, "differing")
    page.click("#retry")
    expect(page.locator("#failure")).to_be_hidden()
    expect(page.locator("#difference")).to_contain_text(game["run"]["difference"]["message"])
    page.locator("#difference a").first.click()
    expect(page.locator("#place")).to_contain_text(f"Move {game['run']['difference']['move'] + 1} ")


def test_a_long_game_loads_only_the_moves_in_view(page, board):
    body = long_body("LONG6")
    peek = {"state": body["moves"][1]["state"], "tool": "get_game_state"}
    moves = [body["moves"][0], *[peek] * (400 - len(body["moves"])), *body["moves"][1:]]
    body = body_of([move | {"reasoning": f"{n}: " + "x" * 32_000} for n, move in enumerate(moves)], body["finalState"])
    url = submit(board, body)
    asked = []
    page.on("request", lambda request: "/api/moves" in request.url and asked.append(request.url))
    assert len(page.goto(f"{url}?move=392").body()) < 50_000
    expect(page.locator("#reasoning")).to_contain_text("392: xxx")
    expect(page.locator("#flags")).to_contain_text(FLAGS["idle_moves"])
    assert [each.partition("&")[2] for each in asked] == ["from=392&count=8"]
    assert fits(page)


def test_a_game_resigned_before_its_first_move_shows_its_one_state(page, board):
    page.goto(HostedPlayer(board).resign(board)["url"])
    expect(page.locator("#place")).to_have_text("Final state")
    expect(page.locator("main")).not_to_contain_text("÷ 0 ")
    expect(page.locator("#review-causes")).to_contain_text("resigned", timeout=30_000)
    expect(page.locator("#review-mistakes")).to_have_text("No play was judged.")


def test_a_payout_that_had_not_settled_is_not_given_as_nothing(page, board):
    random = Random(1)

    def choose(run):
        return [Act("next_round")] if run.phase == "SHOP" else sensible_moves(run, random)

    body = body_of(*play(Game("LONG6"), choose))
    moves = body["moves"]
    first, second = [place for place, move in enumerate(moves) if move["tool"] == "cash_out"][:2]
    moves[second + 1]["state"] |= {"money": moves[second]["state"]["money"], "shop": None}
    url = submit(board, body)
    page.goto(f"{url}?move={second}")
    expect(page.locator("#result")).to_contain_text("its result is not known")
    page.goto(f"{url}?move={first}")
    paid = moves[first + 1]["state"]["money"] - moves[first]["state"]["money"]
    expect(page.locator("#result")).to_have_text(f"Paid ${paid}.")


def test_a_game_lost_with_no_final_state_is_not_also_unfinished(page, board):
    body = honest_body("BENCH02")
    del body["finalState"]
    page.goto(submit(board, body))
    expect(page.locator("#ending")).to_contain_text("Lost to")
    expect(page.locator(".column")).to_have_class(re.compile("lost"))
    expect(page.locator("#chips tbody")).to_contain_text("at least")
    expect(page.locator("main")).not_to_contain_text("unfinished")


def test_face_down_cards_are_counted(page, site):
    visit(page, site, "weak BENCH01")
    said = page.evaluate(
        """async () => {
            const { describeAction } = await import("/static/table.js");
            const hand_cards = [{ suit: "S", rank: "A" }, ...Array(5).fill({ hidden: true })];
            const plays = [[1, 2, 3, 4, 5], [0, 1, 2], [0, 1]];
            return plays.map((cards) => describeAction({ hand_cards }, { tool: "play_hand", args: { cards } }));
        }"""
    )
    assert said == ["Play 5 face-down cards", "Play A♠ and 2 face-down cards", "Play A♠ and a face-down card"]


def test_the_address_names_the_move_shown_after_back_and_in_fast_play(page, site):
    visit(page, site, "other seed", "?move=2")
    page.click("#setup")
    page.keyboard.press("ArrowRight")
    assert page.evaluate("location.search") == "?move=3"
    page.go_back()
    expect(page.locator("#place")).to_contain_text("Move 3 of")
    expect(page).to_have_url(re.compile(r"\?move=2$"))
    page.select_option("#speed", "250")
    page.click("#play")
    page.wait_for_function("() => location.search === '?move=5' && document.getElementById('slider').value === '5'")


def test_a_mangled_address_opens_the_nearest_move(page, site):
    url = f"{site.url}/game/{site.runs['weak BENCH01']['runId']}"
    page.goto(f"{url}/?move=2.")
    expect(page.locator("#place")).to_have_text("Move 3 of 5")
    expect(page).to_have_url(f"{url}?move=2")
    with httpx.Client() as client:
        for move, place in {"6": 5, "9" * 5_000: 5, "1/": 1, "003)": 3, "-4": 0, "x": 0}.items():
            assert f'data-start="{place}"' in client.get(f"{url}?move={move}").text


def test_a_phone_has_the_controls_in_view_with_the_reasoning_and_the_table(page, site):
    page.set_viewport_size({"width": 390, "height": 664})
    visit(page, site, "other seed", "?move=40")
    expect(page.locator("#reasoning")).to_contain_text("Thought 40:")
    for part, seen in (("#replay", "#thoughts"), ("#table", ".counters")):
        page.locator(part).evaluate("part => part.scrollIntoView()")
        expect(page.locator(".controls")).to_be_in_viewport(ratio=0.99)
        expect(page.locator(seen)).to_be_in_viewport(ratio=0.99)


def test_the_table_survives_any_json(page, site):
    state = visit(page, site, "weak BENCH01")["moves"][1]["state"]
    drawn = page.evaluate(
        """async ([state, hostile]) => {
            const { renderTable, describeAction } = await import("/static/table.js");
            const element = document.body.appendChild(document.createElement("div"));
            const odds = [null, undefined, 1e308, "constructor", hostile, true, [null, [1]], { toString: 1 }];
            const all = (shape, odd) => Object.fromEntries(Object.keys(shape).map((key) => [key, odd]));
            const said = [];
            for (const odd of odds) {
                const card = all(state.hand_cards[0], odd), cards = [odd, card, { ...card, suit: "S" }];
                const blinds = { boss: all(state.blind, odd) };
                const inner = { ...all(state, odd), hand_cards: cards, jokers: cards, shop: { cards }, blinds };
                const phases = ["SHOP", "BLIND_SELECT", "GAME_OVER"].map((each) => ({ ...inner, state: each }));
                for (const each of [odd, all(state, odd), ...phases])
                    for (const action of [odd, { tool: odd, args: odd }, { tool: "shop_buy", args: { card: 1 } }]) {
                        renderTable(element, each, action);
                        said.push(describeAction(each, action), element.textContent);
                    }
            }
            return said;
        }""",
        [state, HOSTILE],
    )
    assert all(drawn)
    assert not re.search(r"undefined|NaN|\[object|null", " ".join(drawn))
