"""The table of other seeds: its order, its costs and its links."""

import pytest
from playwright.sync_api import expect

from tests.boards import migrated_database, threaded_board
from tests.games import honest_body
from tests.maintaining import act, submit

# The last is trusted. Only the first and the last share a seed.
GAMES = [("a", "SHARED", "local", 0), ("b", "ALONE", "openrouter.ai", 0), ("c", "SHARED", "openrouter.ai", 2)]


@pytest.fixture(scope="module")
def board():
    database = migrated_database()
    with threaded_board(database) as client:
        for variant, (model, seed, host, cost) in enumerate(GAMES):
            body = honest_body(seed, model, variant=variant)
            body["model"]["baseURLHost"], body["runRecord"]["costUsd"] = host, cost
            sent = submit(client, body, model)
        act(database, "trust", sent["submitter"])
        yield client


def test_the_order_is_the_headings_whoever_sent_a_line_and_an_unknown_cost_is_last(board, page):
    page.goto(board.url)
    for heading, order in [("Model", "abc"), ("Model", "cba"), ("Cost / game", "acb")]:
        page.locator("#unranked thead").get_by_role("link", name=heading).click()
        expect(page.locator("#unranked tbody th a")).to_have_text(list(order))
    expect(page.locator("#unranked td.by-cost")).to_have_text(["Free", "$2.00", "\N{EN DASH}"])


def test_every_compare_link_opens_a_comparison(board, page):
    for model in "ac":
        page.goto(board.url)
        expect(page.locator("#unranked td.by-compare a")).to_have_count(2)
        page.get_by_role("link", name=f"Compare {model}").click()
        expect(page.locator("#seeds tbody th")).to_have_text(["SHARED"])
