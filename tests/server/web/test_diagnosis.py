"""How an entry loses, on its page and in a comparison."""

from collections import Counter

import httpx
import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from server.web import diagnosis, links
from shared_scoring.leaderboard.ranking import RANKED_SEEDS
from shared_scoring.review.diagnosis import ReviewedGame, ShownAt, causes_to_chart, diagnose
from shared_scoring.review.results import LOSS_CAUSES
from tests.games import honest_body
from tests.maintaining import act, submit
from tests.server.web.filling import THRIFTY, WEAK


def game(*causes, judged=0, mistakes=0, missed=0, illegal=None):
    return ReviewedGame(list(causes), judged, mistakes, 5, missed, 6, {"Pair": (judged, 1)}, illegal or {})


@pytest.fixture(scope="module")
def reviews(site):
    """Of the weak and the thrifty model's counted games, by name and run id."""
    with httpx.Client(base_url=site.url, timeout=60) as client:
        ids = {name: [site.runs[f"{name} {seed}"]["runId"] for seed in RANKED_SEEDS] for name in ("weak", "thrifty")}
        return {name: {run: client.get(f"/api/review?game={run}").json() for run in its} for name, its in ids.items()}


def test_each_sentence_has_its_figures_and_a_move_that_shows_it():
    found = diagnose(
        [
            ("won", game(judged=100)),
            ("a", game(("thrown_game", 9), ("unused_discards", 8), judged=99, mistakes=1, missed=1)),
            ("b", game(("unused_discards", 7), illegal={"no_money": (1, 2), "bad_index": (2, 3)})),
            ("c", game(("unused_discards", 4), ("unspent_money", 0), judged=1)),
        ]
    )
    accuracy = "Its accuracy is 99.5%: 1 of 200 judged plays left chips on the table that the blind still needed."
    assert found.sentences == [
        ("In 2 of 3 lost games, the leading cause was that it left discards unused.", ("b", 7)),
        ("In 1 more, it held a winning hand and played another.", ("a", 9)),
        (accuracy, ("a", 5)),
        ("In 1 play, other cards from the same hand would have beaten the blind.", ("a", 6)),
        ("It made 3 illegal moves. The commonest cause: a card that is not there.", ("b", 3)),
    ]
    assert causes_to_chart(found) == ["unused_discards", "thrown_game", "unspent_money"]
    assert found.causes["unspent_money"][1:] == (0, 0, ("c", 0), "A lesser cause in 1 game")
    resigned = diagnose([("d", game(("abandoned", None)))])
    assert links.game(*resigned.sentences[0].shown_at) == "/game/d" and ShownAt("d", 0).name == "move 1"
    assert causes_to_chart(found, resigned)[:2] == ["abandoned", "unused_discards"]


def test_being_outscored_is_no_fault_and_the_summary_says_when_it_fell_behind_and_that_it_never_bought():
    def outscored(**facts):
        return replace(game(("outscored", None)), **facts)

    games = [outscored(fell_behind=5), outscored(fell_behind=2, bought_nothing=True), outscored(fell_behind=4)]
    lost, behind, idle = diagnose([*zip("abc", games, strict=True), ("d", outscored())]).sentences
    assert lost == ("In 4 of 4 lost games, it was outscored.", ("a", None))
    assert behind.text.startswith("In 3 lost games") and behind.text.endswith("ante 4.")
    assert idle.text.startswith("In 1 game ") and (behind.shown_at, idle.shown_at) == (("c", None), ("b", None))


def test_the_page_says_what_it_rests_on(client, database, monkeypatch):
    def text(query=""):
        return " ".join(client.get(f"/model/test-model{query}").text.split())

    runs = [submit(client, honest_body(seed))["runId"] for seed in RANKED_SEEDS[:3]]
    assert "None of its games has a review yet. The board has 3 still to review." in text()
    for run in runs[1:]:
        client.get(f"/api/review?game={run}")
    assert "rests on 2 of its 3 counted games. The board has 1 still to review." in text()
    act(database, "hide", runs[2])
    assert "rests on 1 of its 2 counted games." in text() and runs[2] not in text()
    differing = honest_body(RANKED_SEEDS[3])
    differing["finalState"]["score"]["chips"] += 1
    submit(client, differing)
    monkeypatch.setattr(diagnosis, "LATEST_GAMES", 2)
    assert "rests on 1 of its latest 2 counted games. 1 could not be reviewed." in text("?all=1")


def test_a_models_page_adds_up_its_reviews_and_links_to_a_move(site, reviews, page):
    own = reviews["weak"]
    page.goto(site.url + links.model(WEAK))
    leading = Counter(review["leadingCause"] for review in own.values())
    first = page.locator(".sentences li").first
    expect(first).to_contain_text(f"In {max(leading.values())} of {len(own)} lost games")
    expect(page.locator(".basis")).to_contain_text(f"rests on {len(own)} counted games")
    expect(page.locator(".caveat")).to_contain_text("never enters a rank")
    plays = sum(int(text.split()[0]) for text in page.locator(".hands .number").all_inner_texts())
    assert plays == sum(len(review["plays"]) for review in own.values())

    run, _, move = first.locator("a").get_attribute("href").removeprefix("/game/").partition("?move=")
    cause = own[run]["summary"]["causes"][0]
    assert cause["move"] == (int(move) if move else None) and LOSS_CAUSES[cause["code"]] in first.inner_text()


def test_a_comparison_sets_two_side_by_side_and_stacks_them_on_a_phone(site, reviews, page):
    page.goto(f"{site.url}/compare?a={THRIFTY}&b={WEAK}")
    a, b = page.locator("#side-a-diagnosis"), page.locator("#side-b-diagnosis")
    for side, name in ((a, "thrifty"), (b, "weak")):
        judged = sum(review["summary"]["judged"] for review in reviews[name].values())
        expect(side).to_contain_text(f"of {judged} judged plays")
    assert a.locator(".causes .name").all_inner_texts() == b.locator(".causes .name").all_inner_texts() != []
    assert a.locator(".causes").bounding_box()["y"] == b.locator(".causes").bounding_box()["y"]
    page.set_viewport_size({"width": 390, "height": 800})
    assert a.bounding_box()["x"] == b.bounding_box()["x"]
    assert page.evaluate("document.documentElement.scrollWidth") == 390
