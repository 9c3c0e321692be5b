from itertools import combinations

import httpx
import pytest
from playwright.sync_api import expect

from shared_scoring.review.results import BOUNDS, CAVEAT, ILLEGAL_CAUSES
from shared_scoring.text.formatting import product
from tests.server.web.filling import HOSTILE

WEAK = "weak BENCH01"  # four single cards, lost to the first blind


def review_of(site, name):
    reply = httpx.get(f"{site.url}/api/review", params={"game": site.runs[name]["runId"]}, timeout=60)
    return reply.raise_for_status().json()


def visit(page, site, name, query=""):
    page.goto(f"{site.url}/game/{site.runs[name]['runId']}{query}")


@pytest.fixture
def odd_review(site):
    """With one play of each mark, which no short game has."""
    review = review_of(site, WEAK)
    weaker, missed, thrown, hidden = review["plays"]
    weaker |= {"judgement": "weaker", "bounded": ["selections"], "chance": True, "bestSteps": []}
    missed |= {"judgement": "missed_finish"}
    thrown |= {"judgement": "thrown_game", "bestHand": HOSTILE}
    hidden |= {"judgement": "not_judged", "mistake": False}
    hidden |= dict.fromkeys(["bestCards", "bestHand", "bestChips", "expectedChips"])
    return review


def test_a_mistake_shows_the_better_cards_and_the_arithmetic_of_both(page, site):
    first, second, *_ = (play for play in review_of(site, WEAK)["plays"] if play["mistake"])
    visit(page, site, WEAK)
    page.click("#mistake")
    expect(page.locator("#place")).to_contain_text(f"Move {first['move'] + 1} of")
    expect(page.locator(".better-play")).to_contain_text(f"was worth {first['bestChips']}.")
    starred = page.locator(".hand .playing").evaluate_all(
        "cards => cards.flatMap((card, place) => (card.querySelector('.star') ? [place] : []))"
    )
    assert starred == first["bestCards"]
    expect(page.get_by_role("img", name="in the better play")).to_have_count(len(starred))

    expect(page.locator("#sums")).to_be_hidden()
    page.click("#open-arithmetic")
    expect(page.locator(".total b")).to_have_text([str(first["chips"]), str(first["bestChips"])])
    steps = [step["name"] for step in first["steps"] + first["bestSteps"]]
    expect(page.locator("#sums td:first-child")).to_have_text(steps)
    page.keyboard.press("m")
    expect(page.locator("#place")).to_contain_text(f"Move {second['move'] + 1} of")
    expect(page.locator(".total b").last).to_have_text(str(second["bestChips"]))
    page.click("#end")
    expect(page.locator("#judgement")).to_be_hidden()
    expect(page.locator(".star")).to_have_count(0)


def test_the_summary_gives_the_reviews_figures_and_fits_a_phone(page, site):
    review = review_of(site, "hostile")
    summary = review["summary"]
    page.set_viewport_size({"width": 390, "height": 800})
    visit(page, site, "hostile")
    expect(page.locator("#review")).to_contain_text(CAVEAT)
    expect(page.locator("#review-figures")).to_contain_text(f"of {summary['judged']} judged")
    shown = page.locator("#review-figures dd").first.inner_text().partition("%")[0]
    assert float(shown) == pytest.approx(100 * review["accuracy"], abs=0.06)
    expect(page.locator("#review-hands li")).to_have_text([f"{name}{n}" for name, n in summary["hands"].items()])
    [illegal] = summary["illegal"]
    expect(page.locator("#review-illegal td")).to_have_text(
        [ILLEGAL_CAUSES[illegal["cause"]].capitalize(), "2", "Move 4"]
    )
    expect(page.locator("#review-money td:last-child")).to_have_text([f"${ante['end']}" for ante in review["money"]])
    for kind in summary["spent"]:
        expect(page.locator("#review-money")).to_contain_text(f"{kind} $")
    expect(page.locator("#review-jokers td:first-child")).to_have_text([each["name"] for each in review["jokers"]])
    expect(page.locator("#review-unused dd").first).to_have_text(f"${summary['unused']['money']}")
    expect(page.locator("#review-pace td:nth-child(3)")).to_have_text([f"{ante['chips']:,}" for ante in review["pace"]])
    expect(page.locator("#review-facts")).to_have_text(" ".join(summary["facts"]))
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    leading = summary["causes"][0]
    expect(page.locator("#review-causes li").first).to_contain_text(leading["message"])
    page.locator("#review-causes a").first.click()
    expect(page.locator("#place")).to_contain_text(f"Move {leading['move'] + 1} of")
    expect(page.locator("#place")).to_be_in_viewport()


def test_each_mark_has_its_own_shape_and_the_reviews_limits_are_said(page, site, odd_review):
    page.route("**/api/review?*", lambda route: route.fulfill(json=odd_review))
    visit(page, site, WEAK, "?move=1")
    expect(page.locator("#marks a")).to_have_count(4)
    shapes = page.locator("#marks i").evaluate_all("marks => marks.map((mark) => getComputedStyle(mark).clipPath)")
    assert len(set(shapes)) == 4
    expect(page.locator("#judgement")).to_contain_text(f"The search was bounded: {BOUNDS['selections']}.")
    expect(page.locator("#judgement")).to_contain_text("expected value")
    expect(page.locator("#review-limits a")).to_have_text(["5", "2"])
    for place, said in enumerate(["Missed a finish", "Threw the game", "Not judged"], 1):
        page.locator("#marks a").nth(place).click()
        expect(page.locator("#judgement .verdict")).to_contain_text(said)
    expect(page.locator(".star")).to_have_count(0)


def test_the_mistakes_tell_expected_from_scored_and_add_up(page, site):
    review = review_of(site, WEAK)
    luck = {"chips": 90, "expectedChips": 40.25, "bestChips": 500.5, "bestSteps": [], "chipsLeft": 259.75}
    review["plays"][0] |= luck | {"chance": True}
    review["summary"] |= {"judged": 16, "mistakes": 15}
    page.route("**/api/review?*", lambda route: route.fulfill(json=review))
    visit(page, site, WEAK)
    first = page.locator("#review-mistakes tbody tr").first.locator("td")
    expect(first).to_contain_text(["40.25 expected, scored 90", "500.5 expected", "300", "259.75 capped"])
    total = 0
    for row in page.locator("#review-mistakes tbody tr").all():
        played, better, needed, left = map(float, row.locator(".chips, td:nth-child(4), b").all_inner_texts())
        assert left == min(better, needed) - played
        total += left
    expect(page.locator("#review-mistakes tfoot b")).to_have_text(f"{total:,}")
    expect(page.locator("#review-figures dd").last).to_have_text(f"{total:,}")
    expect(page.locator("#review-figures dd").first).to_contain_text("6.3%")


def test_being_outscored_links_to_no_move(page, site):
    review = review_of(site, "strong BENCH07")
    assert review["leadingCause"] == "outscored" and review["summary"]["mistakes"]
    visit(page, site, "strong BENCH07")
    expect(page.locator("#review-causes li")).to_have_count(1)
    expect(page.locator("#review-causes a")).to_have_count(0)


def test_a_product_is_printed_with_every_decimal_of_its_mult(page, site):
    review, said = review_of(site, WEAK), product(274, 86.625, 23_735)
    review["plays"][0] |= {"chips": 23_735, "product": said}
    review["plays"][0]["steps"][-1] |= {"chips": 274, "mult": 86.625}
    page.route("**/api/review?*", lambda route: route.fulfill(json=review))
    visit(page, site, WEAK, "?move=1")
    expect(page.locator(".total").first).to_have_text(f"{said} chips")
    expect(page.locator(".steps-of").first.locator("td").last).to_have_text("86.625")


def test_marks_on_neighbouring_moves_never_overlap(page, site):
    review, play = review_of(site, "other seed"), review_of(site, WEAK)["plays"][0]
    page.route("**/api/review?*", lambda route: route.fulfill(json=review))
    visit(page, site, "other seed")
    last = int(page.locator("#slider").get_attribute("max"))
    moves = [*range(12), *range(30, 40), *range(last - 4, last)]
    review["plays"] = [play | {"move": move, "bestCards": []} for move in moves]
    page.reload()
    marks = page.locator("#marks a")
    expect(marks).to_have_count(len(moves))
    for width in (1280, 390):
        page.set_viewport_size({"width": width, "height": 800})
        page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        boxes = marks.evaluate_all("marks => marks.map((mark) => mark.getBoundingClientRect().toJSON())")
        for one, other in combinations(boxes, 2):
            assert abs(one["x"] - other["x"]) >= one["width"] or abs(one["y"] - other["y"]) >= one["height"]
        track = page.locator(".track").bounding_box()
        assert all(track["x"] <= box["left"] and box["right"] <= track["x"] + track["width"] for box in boxes)
        for place in (0, 13, -2):
            marks.nth(place).click()
            expect(page.locator("#place")).to_contain_text(f"Move {moves[place] + 1} of")


@pytest.mark.parametrize("way", ["#mistake", "#marks a", "#review-mistakes a", "address"])
def test_on_a_phone_a_jump_to_a_mistake_shows_its_cards(page, site, way):
    page.set_viewport_size({"width": 390, "height": 664})
    visit(page, site, WEAK, "?move=1" if way == "address" else "")
    if way != "address":
        page.locator(way).first.click()
    expect(page.locator("#table .hand")).to_be_in_viewport(ratio=0.99)
    expect(page.locator(".better-play")).to_be_in_viewport(ratio=0.99)


def test_the_replay_works_while_the_review_is_late_or_fails(page, site):
    held = []
    page.route("**/api/review?*", lambda route: held.append(route), times=1)
    visit(page, site, WEAK)
    page.keyboard.press("ArrowRight")
    expect(page.locator("#reasoning")).to_contain_text("Thought 1:")
    expect(page.locator("#review-status")).to_contain_text("Loading the review")
    held[0].fulfill(body="cut short")
    expect(page.locator("#review-status")).to_contain_text("could not be loaded")

    page.route(
        "**/api/review?*", lambda route: route.fulfill(status=503, headers={"Retry-After": "0.1"}, json={}), times=1
    )
    page.click("#review-retry")
    expect(page.locator("#judgement")).to_be_visible(timeout=30_000)
    expect(page.locator("#review-status")).to_be_hidden()
    page.problems[:] = [problem for problem in page.problems if "503" not in problem]


def test_a_game_with_no_review_says_why(page, site):
    visit(page, site, "differing")
    expect(page.locator("#review-status")).to_contain_text("the engine did not reproduce this game")
    expect(page.locator("#mistake")).to_be_disabled()

    page.route("**/api/review?*", lambda route: route.fulfill(status=422, json={"error": "reviewing it failed"}))
    visit(page, site, WEAK)
    expect(page.locator("#review-message")).to_have_text("Reviewing it failed.")
    page.problems[:] = [problem for problem in page.problems if "422" not in problem]
