"""A link opens the row that it stands on, and the page and its files hold the same rows."""

import csv
import io
from itertools import product

import httpx
import pytest
from playwright.sync_api import expect

from shared_scoring.leaderboard.ranking import RANKED_SEEDS
from tests.boards import migrated_database, sql, threaded_board
from tests.games import honest_body

TRACK = {"game": "real", "deck": "RED", "stake": "WHITE", "targetAnte": "5"}
VIEW = TRACK | {"official": "community", "all": "1", "trusted": "1"}
GPT, LIKE_AN_ENTRY = "openai/gpt-5", "0123456789abcdef0123"


@pytest.fixture(scope="module")
def board():
    """The main track has one run, and the rest are to ante 5. A stranger's id is the name of the lab's model."""
    database = migrated_database()
    with threaded_board(database) as client:

        def send(model, seeds, key="a", name=None, effort=None, variant=0, target_ante=5):
            for seed in seeds:
                body = honest_body(seed, model, variant=variant, target_ante=target_ante)
                body["model"] |= {"name": name or model, "settings": {"reasoningEffort": effort} if effort else {}}
                body["runRecord"]["costUsd"] = 0.5
                reply = client.post("/api/runs", json=body, headers={"Authorization": f"Bearer {key * 32}"})
            return reply.raise_for_status().json()["submitter"]

        lab = send(GPT, [*RANKED_SEEDS[:2], "OWN1", "OWN2"], name="gpt-5")
        send(GPT, RANKED_SEEDS[:1], name="gpt-5", effort="high", variant=1)
        send("thinker", [*RANKED_SEEDS[:3], "OWN1"], name="The Thinker", effort="low")
        send(LIKE_AN_ENTRY, RANKED_SEEDS[:1])
        send("gpt-5", RANKED_SEEDS[2:3], key="b")
        send(GPT, RANKED_SEEDS[3:4], key="b")
        send("elsewhere", RANKED_SEEDS[:1], target_ante=12)
        sql(database, "UPDATE submitters SET trusted = true WHERE pseudonym = $1", lab)
        sql(database, "INSERT INTO model_aliases (alias, model_id) VALUES ('old-thinker', 'thinker')")
        # A provisional row with no counted run, beside a row of other seeds that has one.
        send("flawed", ["OWN3", RANKED_SEEDS[0]], key="b")
        sql(database, "UPDATE runs SET evidence = 'checked' WHERE model_id = 'flawed' AND seed <> 'OWN3'")
        yield client


def address(board, path, query):
    return str(board.build_request("GET", path, params=query).url)


def title(row):
    return f"{row['modelId']} {row['effort']}".strip()


def file_rows(board, view):
    file = board.get("/api/leaderboard.json", params=view).json()
    return file["leaderboard"] + file["unranked"]


def test_every_link_of_the_leaderboard_keeps_the_view_and_opens_its_own_row(board, page):
    rows = {(title(row), row["standing"] == "unranked"): row for row in file_rows(board, VIEW)}
    page.goto(address(board, "/", VIEW))
    found = page.locator("a[href^='/']").evaluate_all("""links => links.map(link => ({
        href: link.getAttribute("href"),
        chooses: Boolean(link.closest(".controls, .offers")),
        row: link.closest("tbody tr")?.querySelector("th a").textContent,
        point: link.querySelector("title")?.textContent,
        other: Boolean(link.closest("#unranked")),
    }))""")
    opened = []
    for link in {str(link): link for link in found}.values():
        url = httpx.URL(link["href"])
        shown = board.get(url).raise_for_status().text
        if url.path in ("/live", "/verify", "/about", "/log", "/snapshots", "/openapi.json"):
            continue
        changed = {name for name in VIEW if url.params.get(name) != VIEW[name]}
        assert changed <= set(TRACK) or len(changed) == 1 if link["chooses"] else not changed, url
        if name := link["row"] or (link["point"] or "").partition(":")[0].replace("(", "").replace(")", ""):
            row = rows[name, link["other"]]
            if url.path == "/compare":
                assert shown.partition("</span> A: <a")[2].partition("entry=")[2].startswith(row["entryId"]), url
            else:
                assert f"id <code><bdi>{row['modelId']}<" in shown, url
                assert f'id="counted">{row["scored"]} ' in shown, url
                assert ("Unranked" in shown) == link["other"], url
            opened.append(row["entryId"])
    assert len(rows) == 6
    assert all(opened.count(row["entryId"]) >= 2 for row in rows.values())


def test_the_header_keeps_the_view_and_the_model_s_page_shows_the_trusted_filter(board, page):
    page.goto(address(board, "/model/thinker", VIEW))
    for name in ("Compare", "Leaderboard"):
        expect(page.get_by_role("navigation", name="Sent by").locator("[aria-current]")).to_have_text("Trusted")
        page.get_by_role("navigation", name="Site").get_by_role("link", name=name).click()
        assert dict(httpx.URL(page.url).params) == VIEW
    expect(page.locator("#none-ranked")).to_contain_text("No model is ranked under these filters yet")


def test_a_stranger_s_id_does_not_capture_the_row_that_is_named_so(board, page):
    for model in (GPT, "gpt-5"):
        page.goto(address(board, "/", TRACK))
        row = page.locator(".standings:not(#unranked) tr", has=page.get_by_role("link", name=model, exact=True))
        compare = row.get_by_role("link", name="Compare").get_attribute("href")
        row.locator("th a").click()
        expect(page.locator(".lead code")).to_have_text(model)
        expect(page.locator("#namesake a")).to_have_text([] if model == GPT else [GPT])
        page.goto(str(board.base_url.join(compare)))
        expect(page.locator("#side-a summary bdi").first).to_have_text(model)


@pytest.mark.parametrize("name", ["thinker", "THINKER", "old-thinker", "The Thinker"])
def test_compare_finds_a_model_its_effort_and_its_track_as_its_page_does(board, name):
    entry = next(row["entryId"] for row in file_rows(board, TRACK) if row["modelId"] == "thinker")
    assert "Provisional" in board.get("/model", params={"name": name}).text
    for side in (name, entry):
        shown = board.get("/compare", params={"a": side, "b": GPT}).text
        assert f"entry={entry}" in shown.partition("</span> A: <a")[2].partition("</a>")[0]


def test_other_seeds_can_be_compared(board, page):
    page.goto(address(board, "/compare", {"a": GPT, "b": "thinker"}))
    expect(page.locator("#seeds tbody th")).to_have_text(list(RANKED_SEEDS[:3]))
    page.get_by_role("navigation", name="Seeds").get_by_role("link", name="Other").click()
    page.get_by_role("link", name="Swap").click()
    page.get_by_role("link", name="Trusted", exact=True).click()
    expect(page.locator("#seeds tbody th")).to_have_text(["OWN1", "OWN2"])
    assert board.get("/compare?seeds=some").status_code == 400


def test_the_page_and_its_files_hold_the_same_rows_and_the_files_name_their_filters(board):
    builds = {"0": "both", "1": "official", "community": "community"}
    for official, all_runs, trusted in product(builds, (False, True), (False, True)):
        view = TRACK | {"official": official, "all": all_runs, "trusted": trusted}
        shown, as_json, as_csv = (
            board.get(path, params=view) for path in ("/", "/api/leaderboard.json", "/api/leaderboard.csv")
        )
        file, lines = as_json.json(), list(csv.DictReader(io.StringIO(as_csv.content.decode("utf-8-sig"))))
        on_page = [
            httpx.URL(part.split('"')[1].replace("&amp;", "&"))
            for part in shown.text.split('row" class="by-model">')[1:]
        ]
        folded = [line for line in lines if f"entry={line['entryId']}" in shown.text]
        assert [line["modelId"] for line in folded] == [GPT] * (bool(lines) and not trusted)
        assert sorted(
            (url.path, url.params.get("effort", ""), url.params["seeds"] == "other") for url in on_page
        ) == sorted(
            (f"/model/{line['modelId']}", line["effort"], line["standing"] == "unranked")
            for line in lines
            if line not in folded
        )
        assert [row["entryId"] for row in file["leaderboard"] + file["unranked"]] == [line["entryId"] for line in lines]
        assert bool(lines) == (official != "1")

        assert file["filters"] == {"build": builds[official], "allRuns": all_runs, "trustedOnly": trusted}
        recorded = [builds[official], str(all_runs).lower(), str(trusted).lower()]
        assert all(
            [line[f"filter{name}"] for name in ("Build", "AllRuns", "TrustedOnly")] == recorded for line in lines
        )
    assert "leaderboard-real-red-white-5-community-all-trusted.csv" in as_csv.headers["content-disposition"]

    api = board.get("/api", params=TRACK).json()
    assert list(api) == ["status", "track", "seeds", "leaderboard", "unranked", "entries"]
    flawed = [
        [row["standing"] for row in rows if row["modelId"] == "flawed"]
        for rows in (api["leaderboard"], file_rows(board, TRACK))
    ]
    assert flawed == [["unranked"], ["provisional", "unranked"]]
