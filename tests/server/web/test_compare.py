import re
from statistics import fmean

import httpx
import pytest
from playwright.sync_api import expect

from shared_scoring.leaderboard.ranking import RANKED_SEEDS, Comparison
from shared_scoring.text.comparison_text import finding
from shared_scoring.text.formatting import signed
from tests.boards import board_client
from tests.games import honest_body, long_body
from tests.server.web.filling import AWKWARD, FORMULA, HOSTILE, STRONG, WEAK


def pick(page, side, name):
    page.locator(f"#side-{side} summary").press("Enter")
    page.locator(f"#side-{side} nav a", has_text=name).first.press("Enter")
    expect(page.locator(f"#side-{side} summary")).to_contain_text(name.casefold())


def test_two_models_are_picked_and_compared_seed_by_seed(site, page):
    rows = httpx.get(f"{site.url}/api").json()["leaderboard"]
    means = {row["modelId"]: row["seedMeans"] for row in rows if not row["effort"]}
    gap = fmean(means[STRONG].values()) - fmean(means[WEAK.lower()].values())
    page.goto(site.url)
    page.locator("#self-reported").get_by_role("link", name=f"Compare {STRONG}").click()
    pick(page, "b", WEAK)
    expect(page.locator("#finding")).to_contain_text("The gap is real")
    expect(page.locator("#finding")).to_contain_text(f"A scores {gap:.1f} points more than B")
    expect(page.locator("#seeds tbody td:nth-child(2)")).to_have_text([f"{m:.1f}" for m in means[STRONG].values()])

    page.get_by_role("link", name="Swap").click()
    expect(page.locator(".stats dd").first).to_have_text(signed(-gap))


def test_any_name_can_be_picked_on_a_phone(site, page):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(f"{site.url}/compare")
    pick(page, "a", AWKWARD)
    pick(page, "b", HOSTILE)
    expect(page.locator("#finding h2")).to_have_text("Too few seeds to tell")
    expect(page.locator("#seeds tbody th")).to_have_text(["BENCH01", "BENCH02"])
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ({"a": HOSTILE, "b": FORMULA}, "Nothing to compare"),
        ({"a": WEAK, "b": WEAK, "bEffort": "high"}, "on the one seed they share"),
        ({"a": WEAK, "b": WEAK}, "the same model"),
        ({"a": "nobody\0"}, "No model or entry on this board is called"),
        ({"a": STRONG, "game": "practice"}, "has no counted games"),
        ({"game": "practice"}, "A comparison needs two models"),
        ({"deck": "none"}, "A comparison needs two models"),
    ],
)
def test_what_cannot_be_compared_is_explained(site, query, words):
    assert words in httpx.get(f"{site.url}/compare", params=query).raise_for_status().text


def test_an_interval_that_holds_zero_is_no_gap_and_no_proof_of_equality():
    said = finding(Comparison(differences={"X": 1, "Y": -5}, mean=-2, interval=(-40, 36)))
    assert said.headline == "No clear gap"
    assert "B scores 2.0 points more than A" in said.detail
    assert "does not prove them equal" in said.detail


def test_an_open_gap_says_what_would_settle_it_and_a_clear_one_does_not(site):
    with board_client() as board:
        for place, seed in enumerate(RANKED_SEEDS[:3]):
            far, near = (WEAK, STRONG) if place else (STRONG, WEAK)
            for body in long_body(seed, far), honest_body(seed, near):
                board.post("/api/runs", json=body).raise_for_status()
        shown = board.get("/compare").text
    assert re.search(r'id="settling">.* at least [\d,]+ more games .* about \$', shown)
    assert 'id="settling"' not in httpx.get(f"{site.url}/compare", params={"a": STRONG, "b": WEAK}).text


def test_a_mistyped_model_is_offered_its_near_names(site, page):
    page.goto(f"{site.url}/compare?a=acme/strnog")
    page.locator(".unknown a").first.click()
    expect(page.locator("#side-a summary")).to_contain_text(STRONG)
    expect(page.locator("#finding")).to_be_visible()
    missing = httpx.get(f"{site.url}/model/acme/strnog")
    assert (missing.status_code, STRONG in missing.text) == (404, True)
