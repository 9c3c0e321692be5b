from datetime import UTC, date, datetime
from itertools import combinations
from random import Random
from xml.etree import ElementTree

import httpx
import msgspec
import pytest

from server.runs.records import View
from server.web.pages.figures import figure_svg
from shared_scoring.charts.svg_export import Box
from shared_scoring.leaderboard.ranking import MAIN_TRACK
from shared_scoring.leaderboard.table import Row
from tests.server.web.filling import HOSTILE, STRONG

BOXES = "all => all.map(one => one.getBoundingClientRect()).map(b => [b.left, b.top + 1, b.right, b.bottom - 1])"
KINDS = ("ranking", "cost")
ODD = [
    HOSTILE,
    "a\x00\x0b\ufffe\uffff\ud800]]>&x;\u202e",
    "W" * 400,
    "深度求索" * 30,
    "lab/" + "long-name-" * 12 + "v2",
]


@pytest.fixture(scope="module")
def row(site):
    return msgspec.convert(httpx.get(f"{site.url}/api").json()["leaderboard"][0], Row)


def boards(row):
    random = Random(1)

    def rows(names, **same):
        scores = sorted((random.uniform(6, 45) for _ in names), reverse=True)
        return [
            msgspec.structs.replace(
                row,
                **{
                    "model_id": name,
                    "avg_score": score,
                    "interval": (score - 4, score + 4) if place < 26 else (0, 100),
                    "avg_cost_usd": score * 10 ** random.uniform(-3, -1),
                    "rank": place + 1 if place < 26 else None,
                    "rank_range": (max(1, place - 1), place + 2) if place < 26 else None,
                    "self_reported": place > 1,
                    "tier": "self_reported" if place > 1 else "confirmed",
                }
                | same,
            )
            for place, (name, score) in enumerate(zip(names, scores, strict=True))
        ]

    usual = [f"maker-{number}/model-{number}-instruct" for number in range(60)]
    return {
        "three": rows(usual[:3]),
        "thirty": rows(usual[:30]),
        "odd": rows(ODD),
        "alike": rows(usual, avg_score=0, interval=None, avg_cost_usd=0),
    }


def drawn(kind, rows):
    return figure_svg(kind, rows, View(MAIN_TRACK), "https://board.example/?game=real&deck=RED", date(2030, 1, 2))


def words(svg):
    root = ElementTree.fromstring(svg)
    assert {one.tag.partition("}")[2] for one in root.iter()} <= {
        *("svg", "title", "desc", "g", "rect", "circle", "path", "text")
    }
    assert not [name for one in root.iter() for name in one.attrib if "href" in name or name.startswith("on")]
    return [one.text for one in root.findall(".//{*}text")]


def test_the_page_offers_both_figures_under_its_filters(site, page):
    page.goto(f"{site.url}/?all=1")
    for kind, label in zip(KINDS, ("Ranking as SVG", "Cost plot as SVG"), strict=True):
        reply = httpx.get(site.url + page.get_by_role("link", name=label).get_attribute("href"))
        assert reply.headers["content-type"].startswith("image/svg+xml")
        assert f'"anteproof-{kind}-real-red-white-12-all.svg"' in reply.headers["content-disposition"]
        shown = words(reply.content)
        assert STRONG in shown
        for part in ("All runs", "95% intervals", "points out of 100", f"{site.url}/?", str(datetime.now(UTC).year)):
            assert part in " ".join(shown)


def test_the_ranking_has_the_page_s_figures(site, page):
    page.goto(site.url)
    on_page = page.locator("tr.ranked", has_text=STRONG).inner_text()
    shown = words(httpx.get(f"{site.url}/figures/ranking.svg").content)
    rank, _, mean, interval = shown[shown.index(STRONG) - 1 :][:4]
    assert all(part in on_page for part in (rank, mean, interval))


@pytest.mark.parametrize("kind", KINDS)
def test_an_empty_track_says_so_and_a_bad_filter_is_refused(site, kind):
    address = f"{site.url}/figures/{kind}.svg"
    assert any(line.startswith("No ") for line in words(httpx.get(f"{address}?deck=%3C%EF%BF%BF%00").content))
    assert httpx.get(f"{address}?all=maybe").status_code == 400


@pytest.mark.parametrize("kind", KINDS)
def test_no_text_meets_other_text_or_a_point_or_leaves_the_figure(row, page, kind):
    for name, rows in boards(row).items():
        svg = drawn(kind, rows)
        assert ("Only the first" in " ".join(words(svg.encode()))) == (name == "alike")
        page.set_content(svg)
        whole, texts, marks, named = (
            [Box(*box) for box in page.locator(selector).evaluate_all(BOXES)]
            for selector in ("svg", "text", ".mark", ".label, .model")
        )
        assert len(named) == len(marks) == min(len(rows), 50 if kind == "ranking" else 40), name
        assert all(map(whole[0].holds, texts)), name
        assert not any(one.meets(two) for one, two in combinations(texts, 2)), name
        assert not any(text.meets(mark) for text in texts for mark in marks), name
