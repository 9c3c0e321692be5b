"""The About page."""

from typing import get_args

from playwright.sync_api import expect

from server.web.wording import OUTCOMES
from shared_scoring.checks.flags import FLAGS
from shared_scoring.verdict import Outcome


def test_it_explains_the_score_every_flag_and_the_limits(site, page):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(f"{site.url}/about")
    text = page.locator("article").inner_text()
    wanted = [*FLAGS.values(), *(OUTCOMES[outcome] for outcome in get_args(Outcome))]
    wanted += ["scores 28.6", "most of the moves", f"SUBMIT_URL={site.url}", "LocalThunk"]
    wanted += ["runner setup install", "runner bench --game hosted", "no look-ahead", "scores 5.8", "part of the way"]
    assert [words for words in wanted if words not in text] == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_its_contents_lead_to_its_sections(site, page):
    page.goto(f"{site.url}/about")
    contents = page.get_by_role("navigation", name="On this page").get_by_role("link")
    assert [link.get_attribute("href") for link in contents.all()] == [
        f"#{heading.get_attribute('id')}" for heading in page.locator("h2").all()
    ]
    contents.last.press("Enter")
    expect(page.locator("#credit")).to_be_in_viewport()
