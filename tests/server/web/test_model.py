"""A model's page."""

from urllib.parse import quote

import httpx
import pytest
from playwright.sync_api import expect

from server.leaderboard.models import Stretch
from server.web import links
from server.web.charts import model as model_charts
from server.web.pages.model import PAGE_SIZE
from tests.boards import sql
from tests.games import honest_body
from tests.server.web.filling import AWKWARD, HOSTILE, STRONG, WEAK


def row_of(site, model, query=""):
    rows = httpx.get(f"{site.url}/api?{query}").json()["leaderboard"]
    return next(row for row in rows if (row["modelId"], row["effort"]) == (model.casefold(), ""))


def test_its_figures_are_the_leaderboards(site, page):
    row = row_of(site, STRONG)
    page.goto(site.url + links.model(STRONG))
    expect(page.locator("#mean")).to_have_text(f"{row['avgScore']:.1f}")
    expect(page.locator("#figures")).to_contain_text("{:.1f} to {:.1f}".format(*row["interval"]))
    expect(page.locator("#standing")).to_contain_text(f"Rank {row['rank']}")
    expect(page.locator("#left-out")).to_contain_text("1 game left unfinished")
    expect(page.locator("#seeds strong")).to_have_text([f"{mean:.1f}" for mean in row["seedMeans"].values()])
    expect(page.locator("#entry")).to_contain_text(f"self-reported by anonymous · Setup: {row['setup']}")
    expect(page.locator("#history circle")).to_have_count(row["scored"])
    expect(page.locator(".games tbody tr")).to_have_count(row["attempts"])
    columns = page.locator("#distribution title").all_text_contents()
    assert sum(int(title.split()[-2]) for title in columns) == row["scored"]
    assert sum(int(text.split()[0]) for text in page.locator("#endings .number").all_inner_texts()) == row["scored"]
    expect(page.locator("#seeds a").first).to_have_attribute("href", links.game(site.runs["strong BENCH01"]["runId"]))

    page.get_by_role("link", name="Other seeds").press("Enter")
    expect(page.locator("#standing")).to_contain_text("Unranked")
    expect(page.locator("#seeds li")).to_contain_text(["LONG6"])
    page.get_by_role("link", name="to ante 3").click()
    expect(page.locator("#reach li").last).to_contain_text("100% A win")


def test_filters_and_efforts_change_what_counts(site, page):
    page.goto(site.url + links.model(WEAK))
    expect(page.locator("#left-out")).to_contain_text("1 game that the replay did not reproduce")
    page.get_by_role("link", name="All runs").click()
    expect(page.locator("#history circle")).to_have_count(row_of(site, WEAK, "all=1")["scored"])
    page.get_by_role("link", name="effort high").click()
    expect(page.locator("#standing")).to_contain_text("Provisional 1 of 8 seeds")
    expect(page.locator("#figures")).to_contain_text("one seed, no interval")
    page.get_by_role("link", name="Official").click()
    expect(page.locator(".notice")).to_contain_text("no games on this track")


@pytest.mark.parametrize("name", [HOSTILE, AWKWARD])
def test_a_strange_name_stays_text_and_fits_a_phone(site, page, name):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(site.url + links.model(name))
    page.get_by_role("link", name="All runs").click()
    expect(page.locator("h1")).to_have_text(name)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    download = page.get_by_role("link", name="JSON").get_attribute("href")
    assert httpx.URL(download).params["model"] == name.casefold()


@pytest.mark.parametrize(
    ("path", "status"),
    [
        (f"/model/{STRONG}", 200),
        (f"/model?name={quote(AWKWARD)}", 200),
        (f"/model/{WEAK}?effort=%00%ff&deck=%00", 200),
        ("/model", 400),
        ("/model/nobody%00%ff", 404),
        (f"/model/{WEAK}?page=0", 400),
        (f"/model/{WEAK}?page=2", 404),
        (f"/model/{WEAK}?seeds=some", 400),
        (f"/model/{WEAK}?targetAnte=x", 400),
    ],
)
def test_addresses(site, path, status):
    assert httpx.get(site.url + path).status_code == status


def test_a_display_name_finds_a_model_off_the_main_track_and_its_games_are_paged(client, database):
    for number in range(PAGE_SIZE + 3):
        body = honest_body(f"SEED{number}", "a//b/", target_ante=5)
        body["model"] |= {"name": "Shown Name", "settings": {"reasoningEffort": "low"}}
        client.post("/api/runs", json=body).raise_for_status()
    sql(database, "INSERT INTO submitters (id, pseudonym) VALUES (7, '0123456789ab')")
    sql(database, "UPDATE runs SET submitter_id = 7, score = 50 WHERE seed = 'SEED9'")
    first = client.get("/model/Shown%20Name").text
    second = client.get(links.model("a//b/") + "?page=2").text
    assert "to ante 5" in first
    assert [html.count('<th scope="row"><a href="/game/') for html in (first, second)] == [PAGE_SIZE, 2]
    assert ('rel="next"' in first, 'rel="next"' in second) == (True, False)
    assert first.partition("by 0123456789ab")[2].partition("</td>")[0].endswith("50.0")


def test_reach_counts_the_games_that_cleared_each_ante():
    bars = model_charts.reach({-1: 1, 0: 1, 2: 2}, 12)
    assert [(bar.label, bar.percent) for bar in bars] == [("Ante 1", 50), ("Ante 2", 50), ("Ante 3", 0)]
    long = model_charts.reach({1000: 1}, 1000)
    assert (len(long), long[-1].note) == (12, "A win")


def test_rare_endings_are_put_together():
    bars = model_charts.endings({f"Boss {number}": 1 for number in range(20)})
    assert (len(bars), bars[-1].label, bars[-1].games) == (12, "9 others", 9)


def test_history_survives_a_wrong_clock():
    chart = model_charts.history([Stretch(1, 0, 0, 0, -1e308, -1e308, "a"), Stretch(3, 15, 5, 30, 0, 1e308, "b")])
    assert [(point.x, point.y, point.run_id) for point in chart.points] == [(25, 100, "a"), (75, 50, None)]
