import re

import httpx
import msgspec
import pytest
from playwright.sync_api import expect

from shared_scoring.charts.cost import HEIGHT, cost_plot
from shared_scoring.leaderboard.table import Row
from tests.server.web.filling import AWKWARD, HOSTILE, STRONG, THRIFTY, WEAK


def names(page, standing="ranked"):
    return page.locator(f"tr.{standing} th a .name")


def ranked_rows(site):
    return [row for row in httpx.get(f"{site.url}/api").json()["leaderboard"] if row["standing"] == "ranked"]


def test_rows_show_the_api_s_figures_with_other_standings_apart(site, page):
    page.goto(site.url)
    rows = ranked_rows(site)
    expect(names(page)).to_have_text([row["modelId"] for row in rows])
    for row, shown in zip(rows, page.locator("tr.ranked").all(), strict=True):
        best, worst = row["rankRange"]
        expect(shown.locator(".rank")).to_have_text(f"{best}\N{EN DASH}{worst}" if best != worst else str(best))
        # The page rounds the exact ends to one decimal, and the API to two.
        ends = shown.get_by_text(re.compile(r"^[\d.]+ to [\d.]+$")).inner_text().split(" to ")
        assert [float(end) for end in ends] == pytest.approx(row["interval"], abs=0.055)
        expect(shown.locator("svg .whisker")).to_have_count(1)
    assert {AWKWARD.casefold(), HOSTILE.casefold()} <= set(names(page, "provisional").all_text_contents())
    expect(names(page, "unranked")).to_have_text([STRONG])
    expect(page.locator("tr.ranked", has_text=WEAK.lower())).to_contain_text("1 not replayed")
    expect(page.locator("tr.ranked", has_text=STRONG)).to_contain_text("+1 unfinished")
    expect(page.locator("#cost .mark:not(.hollow)")).to_have_count(3)

    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_sorting_filters_and_track_live_in_the_address_and_work_by_keyboard(site, page):
    page.goto(site.url)
    cost = page.locator("#self-reported").get_by_role("link", name="Cost / game")
    cost.press("Enter")
    expect(names(page)).to_have_text([WEAK.lower(), THRIFTY, STRONG])
    cost.press("Enter")
    expect(names(page)).to_have_text([STRONG, THRIFTY, WEAK.lower()])

    page.get_by_role("link", name="All", exact=True).press("Enter")
    expect(page).to_have_url(re.compile(r"all=1&sort=cost&order=desc$"))
    expect(page.locator("#self-reported")).not_to_contain_text("not replayed")

    page.locator(".controls summary").press("Enter")
    page.keyboard.press("Escape")
    expect(page.get_by_role("navigation", name="Track")).to_be_hidden()
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Practice table, Red Deck").press("Enter")
    expect(page).to_have_url(re.compile(r"game=practice.*all=1"))
    expect(names(page, "provisional")).to_have_text([WEAK.lower()])


def test_each_run_is_official_or_community(site):
    pages = [httpx.get(f"{site.url}/?official={value}").text for value in ("1", "community")]
    assert sorted('id="self-reported"' in page for page in pages) == [False, True]
    assert sum("No runs match these filters" in page for page in pages) == 1


@pytest.mark.parametrize("query", ["sort=luck", "sort=%ff%00", "order=up", "targetAnte=0", "official=maybe"])
def test_a_bad_parameter_is_named(site, query):
    reply = httpx.get(f"{site.url}/?{query}")
    assert reply.status_code == 400
    assert f"`{query.partition('=')[0]}`" in reply.text


@pytest.mark.parametrize("costs", [(0, 0, 0), (1, 1, 1), (0, 0.004, 30), (1e-300, 1e300, -1), (None, 0.5, 2)])
def test_the_plot_holds_any_cost(site, costs):
    rows = [
        msgspec.convert(row | {"avgCostUsd": cost}, Row) for row, cost in zip(ranked_rows(site), costs, strict=True)
    ]
    plot = cost_plot(rows)
    assert len(plot.points) == len(plot.labels["wide"]) == 3 - plot.unpriced == 3 - costs.count(None)
    assert all(0 < point.x < 100 and 0 <= point.y <= HEIGHT for point in plot.points)
    assert (plot.best_free is not None) == any(cost is not None and cost <= 0 for cost in costs)
    across = [point.x for point in sorted(plot.points, key=lambda point: point.row.avg_cost_usd)]
    assert across == sorted(across)
    assert len(set(across)) == len(set(costs) - {None})


def test_a_short_name_fits_on_one_line_at_any_width(site, page):
    page.goto(site.url)
    name = names(page).first
    name.evaluate("name => name.textContent = 'baseline/greedy'")
    for width in (390, 700, 1024, 1200, 1920):
        page.set_viewport_size({"width": width, "height": 800})
        assert name.evaluate("name => name.getClientRects().length") == 1, width


@pytest.mark.parametrize("width", [390, 768])
def test_a_narrow_table_shows_a_row_s_figures_under_their_headings_and_sorts(site, page, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(site.url)
    expect(page.locator("#none-ranked")).to_have_count(0)
    assert page.locator("html, .scroll").evaluate_all("all => all.every(one => one.scrollWidth <= one.clientWidth)")
    for column in ("model", "score", "wins", "illegal", "cost"):
        heading, cell = (page.locator(f"#self-reported {part} .by-{column}").first for part in ("thead", "tbody"))
        cell.scroll_into_view_if_needed()
        expect(cell).to_be_in_viewport(ratio=1)
        assert heading.bounding_box()["x"] == pytest.approx(cell.bounding_box()["x"], abs=1)
    page.locator("#self-reported").get_by_role("link", name="Cost / game").click()
    expect(names(page)).to_have_text([WEAK.lower(), THRIFTY, STRONG])
    expect(page.locator("#self-reported h2")).to_be_in_viewport()
    assert page.evaluate("scrollY") > 0
