import re

import msgspec
from playwright.sync_api import expect

from server.web.pages import tracks
from tests.boards import board_client, migrated_database, sql
from tests.games import honest_body


def test_an_empty_board_says_how_to_send_a_run_then_opens_on_the_track_that_has_one():
    with board_client() as client:
        assert "runner submit FILE" in client.get("/").text
        body = honest_body()
        body["config"]["game"] = "practice"
        client.post("/api/runs", content=msgspec.json.encode(body)).raise_for_status()
        opened = client.get("/").text
        assert "The main track has no runs yet" in opened
        assert "test-model" in opened
        assert "No runs on this track yet" in client.get("/?game=real").text


def linked_antes(html):
    return [int(ante) for ante in re.findall(r'href="/\?[^"]*targetAnte=(\d+)', html)]


def menu_of(client, address):
    return client.get(address).text.partition('<nav aria-label="Track">')[2].partition("</nav>")[0]


def test_strangers_tracks_neither_open_the_site_nor_swell_its_menu_and_all_can_be_reached(monkeypatch):
    monkeypatch.setattr(tracks, "PAGE_SIZE", 10)
    database, junk = migrated_database(), list(range(13, 25))
    with board_client(database) as client:
        for ante in junk:
            client.post("/api/runs", json=honest_body(f"SEED{ante}", target_ante=ante)).raise_for_status()
        assert "test-model" not in client.get("/").text
        assert linked_antes(menu_of(client, "/")) == [12, 12, *junk[:8]]
        assert 'href="/tracks"' in menu_of(client, "/")
        assert linked_antes(client.get("/tracks").text + client.get("/tracks?page=2").text) == junk
        assert [client.get(f"/tracks?page={page}").status_code for page in (3, "x")] == [404, 400]

        sql(database, "INSERT INTO submitters (id, pseudonym) VALUES (7, '0123456789ab')")
        sql(database, "UPDATE runs SET submitter_id = 7 WHERE target_ante = 24")
        sql(database, "UPDATE submitters SET trusted = true WHERE id = 7")
        assert linked_antes(menu_of(client, "/?targetAnte=23")) == [12, 12, 24, *junk[:8], 23]

        body = honest_body()
        body["config"]["game"] = "practice"
        client.post("/api/runs", json=body).raise_for_status()
        assert linked_antes(menu_of(client, "/")) == [12, 12, 12, 24, *junk[:8]]
        assert "test-model" in client.get("/").text


def test_every_page_of_a_practice_track_says_what_that_is(site, page):
    page.goto(site.url)
    expect(page.locator(".practice-note")).to_have_count(0)
    page.get_by_role("navigation", name="Kind of game").get_by_role("link", name="Practice table").click()
    expect(page.locator(".practice-note")).to_be_visible()
    model = page.locator('main a[href^="/model"]').first.get_attribute("href")
    for address in (model, f"/game/{site.runs['practice']['runId']}", "/compare?game=practice", "/tracks"):
        page.goto(site.url + address)
        expect(page.locator(".practice-note")).to_be_visible()
