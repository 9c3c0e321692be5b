import re

import httpx
import msgspec
from playwright.sync_api import expect

from shared_scoring.flags import FLAGS
from tests.boards import running_board
from tests.games import body_of, long_body
from tests.hosted_player import HostedPlayer
from tests.server.web.filling import HOSTILE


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


def test_a_long_game_loads_only_the_moves_in_view(page):
    body = long_body("LONG6")
    peek = {"state": body["moves"][1]["state"], "tool": "get_game_state"}
    moves = [body["moves"][0], *[peek] * (400 - len(body["moves"])), *body["moves"][1:]]
    body = body_of([move | {"reasoning": f"{n}: " + "x" * 32_000} for n, move in enumerate(moves)], body["finalState"])
    with running_board() as board:
        url = httpx.post(f"{board.url}/api/runs", content=msgspec.json.encode(body), timeout=60).json()["url"]
        asked = []
        page.on("request", lambda request: "/api/" in request.url and asked.append(request.url))
        assert len(page.goto(f"{url}?move=392").body()) < 50_000
        expect(page.locator("#reasoning")).to_contain_text("392: xxx")
        expect(page.locator("#flags")).to_contain_text(FLAGS["idle_moves"])
        assert [each.partition("&")[2] for each in asked] == ["from=392&count=8"]
        assert fits(page)


def test_a_game_resigned_before_its_first_move_shows_its_one_state(page):
    with running_board() as board, httpx.Client(base_url=board.url, timeout=60) as client:
        page.goto(HostedPlayer(client).resign(client)["url"])
        expect(page.locator("#place")).to_have_text("Final state")
        expect(page.locator("main")).not_to_contain_text("÷ 0 ")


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
