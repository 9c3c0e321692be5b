"""Confirmed and self-reported results, on the front page, an entry's page, the log and the downloads."""

from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from server.web import links
from server.web.pages import leaderboard
from shared_scoring.leaderboard.ranking import RANKED_GAMES
from shared_scoring.spot_check import CHECK_VERSION
from tests.boards import migrated_database, threaded_board
from tests.hosted_player import MODEL, KeyHolder
from tests.maintaining import act
from tests.server.web.filling import HOSTILE
from tests.server.web.test_downloads import records

CHECKED, SHARED, CLAIMED = "acme/checked", "acme/shared", "acme/claimed"


def fill(client, database):
    """Ann and Bob are trusted. Eve's entry passes its check, and Max's for the same model fails."""
    keys = {name: KeyHolder(client) for name in ("ann", "bob", "eve", "max")}

    def play(who, model, games):
        key, player = keys[who], MODEL | {"name": model, "modelId": model}
        runs = [key.lose(key.deal(model=player, submitter=who), costUsd=0.01)["runId"] for _ in range(games)]
        entries = client.get("/api?game=hosted").json()["entries"]
        return next(one["entryId"] for one in entries if (one["modelId"], one["handle"]) == (model, who)), runs

    def check(entry, runs, cards):
        answers = [{"tool": "play_hand", "args": {"cards": cards}}] * 2
        asked = [{"runId": run, "move": move, "answers": answers} for run in runs for move in (1, 2, 3, 4)]
        document = {"version": CHECK_VERSION, "entryId": entry, "games": runs, "positions": asked}
        client.post(f"/api/entries/{entry}/spot-checks", json=document, headers=keys["ann"].headers).raise_for_status()

    (anns, _), _ = play("ann", SHARED, 1), play("bob", SHARED, 1)
    for name in ("ann", "bob"):
        act(database, "trust", keys[name].pseudonym)
    passed, failed = play("eve", CHECKED, RANKED_GAMES), play("max", CHECKED, 13)
    check(*passed, cards=[0])
    check(*failed, cards=[1, 2])
    (withdrawn, _), _ = play("max", CLAIMED, 2), play("eve", CLAIMED, 1)
    reason = {"reason": f"See https://spam.example {HOSTILE}"}
    client.post(f"/api/entries/{withdrawn}/withdraw", json=reason, headers=keys["max"].headers).raise_for_status()
    play("max", CLAIMED, 1)
    return SimpleNamespace(client=client, url=client.url, anns=anns, failed=failed[0], withdrawn=withdrawn)


@pytest.fixture(scope="module")
def board():
    database = migrated_database()
    with threaded_board(database) as client:
        yield fill(client, database)


@pytest.fixture
def phone(page):
    page.set_viewport_size({"width": 390, "height": 800})
    yield page
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_confirmed_rows_come_first_and_say_why_and_every_submitter_keeps_a_line(board, phone):
    phone.goto(board.url)
    confirmed, claimed = (phone.locator(f"#{tier} tbody th") for tier in ("confirmed", "self-reported"))
    expect(confirmed.locator("a")).to_have_text([CHECKED, SHARED])
    expect(confirmed.locator(".badge.good")).to_have_text(["spot check passed", "trusted submitters"])
    expect(confirmed.locator("small")).to_contain_text(["by eve · 1 entry begun, 2 by anyone", "by ann, bob"])
    expect(phone.locator("#confirmed .fold summary .badge")).to_have_text(["1 does not match"])
    expect(claimed.locator("a")).to_have_text([CLAIMED] * 2)
    for who in ("eve", "max"):
        claimed.filter(has_text=f"by {who}").locator("a").click()
        expect(phone.locator("#entry")).to_contain_text(f"self-reported by {who}")
        phone.go_back()
    expect(claimed.filter(has_text="by max").locator(".withdrawn")).to_contain_text("2 withdrawn")


def test_self_reported_lines_are_paged_and_confirmed_rows_stay(board, page, monkeypatch):
    monkeypatch.setattr(leaderboard, "PAGE_SIZE", 1)
    page.goto(f"{board.url}/?sort=wins")
    names = page.locator("#self-reported tbody th small bdi")
    seen = names.all_text_contents()
    page.get_by_role("link", name="Next").click()
    expect(page.locator("#self-reported .pager")).to_contain_text("Page 2 of 2")
    assert (sorted(seen + names.all_text_contents()), "sort=wins" in page.url) == (["eve", "max"], True)
    expect(page.locator("#confirmed tbody th")).to_have_count(2)
    assert [board.client.get("/", params={"page": number}).status_code for number in (99, 0)] == [200, 400]


def test_a_board_with_no_confirmed_row_says_how_to_get_one(site, phone):
    phone.goto(site.url)
    phone.locator("#none-confirmed summary").click()
    for command in ("server trust", "runner spot-check"):
        expect(phone.locator("#none-confirmed code", has_text=command)).to_be_visible()


def test_a_failed_check_shows_its_measures_and_leads_to_the_moves(board, phone):
    phone.goto(board.url + links.entry_by_id(board.failed))
    expect(phone.locator("#mismatch")).to_be_visible()
    expect(phone.locator("#standing")).to_contain_text("Unranked")
    agreement = phone.locator(".measures tbody tr").first
    expect(agreement.locator("td")).to_contain_text(["0.0%", "50.0%", "\N{MINUS SIGN}50.0"])
    expect(agreement.locator(".badge")).to_have_text("too low")
    assert "cheat" not in phone.content()
    assert board.client.get(phone.locator(".differing a").first.get_attribute("href")).status_code == 200


def test_a_link_outlives_trust_and_its_page_names_both_submitters(board, phone):
    phone.goto(board.url + links.model(SHARED, entry_id=board.anns))
    expect(phone.locator("#tier")).to_have_text("confirmed")
    expect(phone.locator("#entry")).to_contain_text("by ann, bob")


def test_the_log_leads_to_a_withdrawal_and_makes_no_link_of_a_stranger_s_reason(board, phone):
    mean = board.client.get(f"/api/entries/{board.withdrawn}").json()["entry"]["withdrawnMean"]
    phone.goto(f"{board.url}/log")
    expect(phone.locator(".log a[href*='spam']")).to_have_count(0)
    phone.locator(".log li", has_text="spam.example").locator("div a").click()
    shown = phone.locator("#withdrawn strong").inner_text()
    assert shown.startswith("2 games")
    assert float(shown.split()[-1].rstrip(".")) == pytest.approx(mean, abs=0.055)
    phone.locator(".games tr", has_text="withdrawn").first.get_by_role("link").click()
    expect(phone.locator("#withdrawn")).to_be_visible()


def test_the_downloads_and_the_figure_keep_the_tiers_apart(board):
    lines = records(board.client.get("/api/leaderboard.csv?game=hosted"))
    assert [(line["modelId"], line["tier"], line["spotCheck"]) for line in lines] == [
        (CHECKED, "confirmed", "passed"),
        (SHARED, "confirmed", ""),
        *[(CLAIMED, "self_reported", "")] * 2,
        (CHECKED, "self_reported", "failed"),
    ]
    svg = board.client.get("/figures/ranking.svg?game=hosted").text
    places = [svg.index(f">{words}") for words in ("Confirmed<", CHECKED, SHARED, "Self-reported<", CLAIMED)]
    assert (places, svg.count(CHECKED)) == (sorted(places), 1)


def test_the_only_ranked_model_is_not_said_to_beat_others(board, page):
    page.goto(f"{board.url}/model/{CHECKED}")
    expect(page.locator("#standing")).to_contain_text("the only one ranked")


@pytest.mark.parametrize(("width", "tables"), [(320, "#entries"), (390, "#entries"), (1280, "#entries, .games")])
def test_a_model_s_tables_are_not_cut_off(board, site, page, width, tables):
    page.set_viewport_size({"width": width, "height": 800})
    pages = [f"{board.url}/model/{model}" for model in (CHECKED, CLAIMED)] + [f"{site.url}/model/acme/strong"]
    for address in [*pages, board.url + links.entry_by_id(board.withdrawn)]:
        page.goto(address)
        for table in page.locator(tables).all():
            assert table.evaluate("({ parentNode: box }) => box.scrollWidth <= box.clientWidth"), address
