"""Entries and hosted games, on every page that shows them."""

from statistics import fmean, stdev
from types import SimpleNamespace

import httpx
import pytest
from playwright.sync_api import expect

from server.web import links
from shared_scoring.checks.explanation import PROBLEMS
from shared_scoring.leaderboard.ranking import RANKED_GAMES, RANKED_SEEDS
from shared_scoring.text.formatting import signed
from tests.boards import migrated_database, sql, threaded_board
from tests.games import honest_body, long_body
from tests.hosted_player import plain_move
from tests.server.web.filling import HOSTILE, STRONG, WEAK
from tests.server.web.test_verify import forgive

LAB, RIVAL = "lab", HOSTILE[:40]
_KEYS = {LAB: "a" * 32, RIVAL: "b" * 32}


def _post(client, who, path, body=None):
    return client.post(path, json=body, headers={"Authorization": f"Bearer {_KEYS[who]}"}).raise_for_status().json()


def _deal(client, who, model, number):
    played = honest_body(model=model)
    body = {name: played[name] for name in ("evalVersion", "codeHash", "model")}
    body |= {"clientGameId": f"{model} {number}", "submitter": who, "config": {"deck": "RED", "stake": "WHITE"}}
    return f"/api/hosted/{_post(client, who, '/api/hosted', body)['gameId']}"


def _next_move(position):
    """Play single cards, and pass through the shop if the first hand was lucky."""
    leaving = {"ROUND_EVAL": "cash_out", "SHOP": "next_round"}.get(position["state"]["state"])
    return plain_move(position) | ({"tool": leaving, "args": {}} if leaving else {})


def _play_to_the_end(client, who, model, number):
    game = _deal(client, who, model, number)
    _post(client, who, f"{game}/moves", {"move": 0, "tool": "select_blind", "args": {}})
    position = _post(client, who, f"{game}/moves", {"move": 1, "tool": "play_hand", "args": {"cards": [0, 1, 2, 3, 4]}})
    while not position["outcome"]:
        position = _post(client, who, f"{game}/moves", _next_move(position))
    return position


def fill(client, database):
    """The rival's games come first, so only trust puts the lab's ahead."""
    for seed in RANKED_SEEDS:
        _post(client, RIVAL, "/api/runs", honest_body(seed, STRONG) | {"submitter": RIVAL})
        _post(client, RIVAL, "/api/runs", honest_body(seed, WEAK) | {"submitter": RIVAL})
        lab = _post(client, LAB, "/api/runs", long_body(seed, STRONG) | {"submitter": LAB})["submitter"]
    warm = honest_body("BENCH01", STRONG, variant=1)
    warm["model"]["settings"] = {"temperature": 1.5}
    _post(client, RIVAL, "/api/runs", warm)
    sql(database, "UPDATE submitters SET trusted = true WHERE pseudonym = $1", lab)

    ranked = [_play_to_the_end(client, LAB, STRONG, number) for number in range(RANKED_GAMES)]
    few = [_play_to_the_end(client, RIVAL, WEAK, number) for number in range(3)]
    _deal(client, RIVAL, WEAK, "left open")
    waiting = _post(client, RIVAL, f"{_deal(client, RIVAL, WEAK, 'after it')}/resign")
    return SimpleNamespace(url=client.url, ranked=ranked, few=few, waiting=waiting)


@pytest.fixture(scope="module")
def board():
    database = migrated_database()
    with threaded_board(database) as client:
        yield fill(client, database)


@pytest.fixture
def phone(page):
    page.set_viewport_size({"width": 390, "height": 800})
    return page


def fits(phone):
    return phone.evaluate("document.documentElement.scrollWidth") <= 390


def entries_of(board, model):
    return [entry for entry in httpx.get(f"{board.url}/api").json()["entries"] if entry["modelId"] == model]


def test_a_claim_folds_under_the_trusted_row_and_is_set_against_it(board, phone):
    trusted, claim, warm = entries_of(board, STRONG)
    phone.goto(board.url)
    expect(phone.locator(".standings h2")).to_contain_text(["Confirmed", "Self-reported"])
    expect(phone.locator("#confirmed tbody th")).to_contain_text([f"{STRONG} trusted submitter by {LAB}"])
    expect(phone.locator("#self-reported tbody th")).to_contain_text([f"{WEAK.lower()} by {RIVAL}"])
    expect(phone.locator(".fold summary .badge")).to_have_text(["1 differs"])
    low, high = sorted(entry["avgScore"] for entry in (claim, warm))
    phone.get_by_text(f"2 self-reported entries, scoring {low:.1f} to {high:.1f}").press("Enter")
    assert fits(phone)

    phone.locator(".fold a").first.click()
    expect(phone.locator("#mean")).to_have_text(f"{claim['avgScore']:.1f}")
    expect(phone.locator("#claim")).to_contain_text(f"entry of {trusted['avgScore']:.1f}: differs")
    expect(phone.locator("#entries .agreement .badge")).to_have_text(["Differs", "Cannot tell yet"])
    expect(phone.locator("#entries tbody tr").last).to_contain_text("temperature 1.5")
    expect(phone.locator(".games tbody td:nth-child(2)")).to_have_count(len(RANKED_SEEDS))
    expect(phone.locator(".games")).not_to_contain_text("trusted")
    assert fits(phone)

    phone.locator("#entries").get_by_role("link", name="Compare").first.click()
    expect(phone.locator(".stats dd").first).to_have_text(signed(claim["avgScore"] - trusted["avgScore"]))
    phone.locator("#side-b summary").click()
    phone.locator("#side-b nav a", has_text="temperature 1.5").click()
    expect(phone.locator("#finding h2")).to_have_text("Too few seeds to tell")
    assert fits(phone)


def test_an_entry_is_found_by_its_id_alone_and_leads_to_its_own_model(board):
    trusted, claim, _ = entries_of(board, STRONG)
    hosted = httpx.get(f"{board.url}/api?game=hosted").json()["entries"][0]

    def get(model, **query):
        return httpx.get(board.url + links.model(model), params=query)

    assert f'id="mean">{trusted["avgScore"]:.1f}<' in get(STRONG).text
    assert "Hosted game, Red Deck" in get(STRONG, entry=hosted["entryId"]).text.partition('id="entry"')[0]
    assert "This entry has no games" in get(STRONG, entry=claim["entryId"], trusted=1).text
    assert get(WEAK, entry=claim["entryId"]).headers["location"].startswith(links.model(STRONG).partition("?")[0])
    assert get(WEAK, entry="\0").status_code == 404
    same = httpx.get(f"{board.url}/compare", params={"a": STRONG, "b": trusted["entryId"]})
    assert "Both sides are the same" in same.text


def test_the_hosted_track_counts_games_and_says_which_wait(board, phone):
    phone.goto(board.url)
    phone.get_by_role("navigation", name="Kind of game").get_by_role("link", name="Hosted games").click()
    expect(phone.locator("#confirmed .rank")).to_have_text("1")
    expect(phone.locator("tr.provisional")).to_contain_text([f"3/{RANKED_GAMES}"])
    expect(phone.locator("tr.provisional .left-out")).to_contain_text("1 waiting")
    expect(phone.get_by_role("link", name="Seeds", exact=True)).to_have_count(0)

    phone.locator("tr.provisional th a").click()
    expect(phone.locator("#standing")).to_contain_text(f"Provisional 3 of {RANKED_GAMES} games")
    expect(phone.locator("#left-out")).to_contain_text("1 game waiting for an earlier game to end")
    assert fits(phone)

    phone.locator(".games tr", has_text="waiting").get_by_role("link").click()
    expect(phone.locator("#waiting")).to_be_visible()
    expect(phone.locator("#ending")).to_contain_text("Resigned")
    expect(phone.locator("#seed")).to_have_text(board.waiting["seed"])
    expect(phone.locator("#setup")).to_have_text("Setup: code 00000000, tools")
    expect(phone.locator("#place")).to_have_text("Final state")
    assert fits(phone)

    phone.goto(f"{board.url}/live")
    expect(phone.locator("#standing")).to_have_text("in play")
    expect(phone.locator("#seed")).to_have_text("kept secret during play")
    assert fits(phone)


def test_hosted_entries_are_compared_by_welchs_test(board, phone):
    from scipy.stats import ttest_ind

    scores = [[game["score"] for game in games] for games in (board.ranked, board.few)]
    mean, stretch = fmean(scores[0]), max(1, 0.25 / stdev(scores[0]))  # to the least spread that is believed
    scores[0] = [mean + (score - mean) * stretch for score in scores[0]]
    low, high = ttest_ind(*scores, equal_var=False).confidence_interval()
    phone.goto(f"{board.url}/compare?game=hosted")
    expect(phone.locator("#finding")).to_contain_text(f"over {RANKED_GAMES} games of A and 3 of B")
    alike = stdev(scores[1]) < 0.25  # The seeds are random, so the three games may be.
    interval = "needs more games" if alike else f"{signed(low)} to {signed(high)}"
    expect(phone.locator(".stats dd").nth(1)).to_have_text(interval)
    assert fits(phone)


def test_verify_accepts_a_hosted_game_only_on_the_board_that_dealt_it(board, site, phone):
    content = httpx.get(f"{board.url}/api/transcript", params={"game": board.few[0]["runId"]}).content
    for url, status, said in (
        (board.url, "the replay reproduced the whole game", "The board already has it"),
        (site.url, "is refused", PROBLEMS["not_dealt"]),
    ):
        phone.goto(f"{url}/verify")
        phone.set_input_files("#file", {"name": "dealt.json", "mimeType": "application/json", "buffer": content})
        expect(phone.get_by_role("status")).to_contain_text(status)
        expect(phone.get_by_text(said).first).to_be_visible()
        expect(phone.get_by_text("It would count toward")).to_be_hidden()
        assert fits(phone)
    forgive(phone, 422)
