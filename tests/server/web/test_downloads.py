import csv
import io
import re

import httpx
import msgspec
import pytest

from server.api.downloads import csv_lines
from tests.server.web.filling import AWKWARD, FORMULA, HOSTILE, STRONG


def records(reply):
    assert reply.headers["content-type"] == "text/csv; charset=utf-8"
    assert reply.content.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(io.StringIO(reply.content.decode("utf-8-sig"))))


def test_the_leaderboard_s_files_hold_the_view(site, page):
    api = httpx.get(f"{site.url}/api?all=1").json()
    page.goto(f"{site.url}/?all=1")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download JSON").click()
    assert download.value.suggested_filename == "anteproof-leaderboard-real-red-white-12-all.json"
    filters = {"build": "both", "allRuns": True, "trustedOnly": False}
    assert msgspec.json.decode(download.value.path().read_bytes()) == api | {"filters": filters}

    rows = records(httpx.get(site.url + page.get_by_role("link", name="Download CSV").get_attribute("href")))
    best = api["leaderboard"][0]
    assert [float(rows[0][name]) for name in ("avgScore", "intervalLow", "intervalHigh", "BENCH08")] == [
        best["avgScore"],
        *best["interval"],
        best["seedMeans"]["BENCH08"],
    ]
    assert {AWKWARD, HOSTILE, f"'{FORMULA}"} <= {row["model"] for row in rows}
    assert [row["standing"] for row in rows if row["model"] == STRONG] == ["ranked", "unranked"]


@pytest.mark.parametrize("model", [STRONG, AWKWARD, HOSTILE, FORMULA, 'no\r\nbody\0"; ../', "深" * 500])
def test_games_download_under_any_name(site, model):
    with httpx.Client(base_url=site.url, params={"model": model}) as client:
        listed, as_json, as_csv = (client.get(f"/api/games{extension}") for extension in ("", ".json", ".csv"))
    assert as_json.json() == listed.json()
    assert [(row["id"], float(row["score"])) for row in records(as_csv)] == [
        (game["id"], game["score"]) for game in listed.json()["games"]
    ]
    safe = r"""attachment; filename="[\w-]{1,80}\.csv"; filename\*=UTF-8''[\w%-]+\.csv"""
    assert re.fullmatch(safe, as_csv.headers["content-disposition"], re.ASCII)


@pytest.mark.parametrize("path", ["games.json", "leaderboard.csv?all=2", "leaderboard.json?game=x"])
def test_a_bad_request_is_refused(site, path):
    reply = httpx.get(f"{site.url}/api/{path}")
    assert reply.status_code == 400
    assert "query parameter" in reply.json()["error"]


def test_no_text_starts_a_formula_and_numbers_stay_numbers():
    line = csv_lines([["=1", "+1", "-1", "@a", " =1", "a;=1", "gpt-5", -1, None, True]])
    assert line == "'=1,'+1,'-1,'@a,' =1,a;'=1,gpt-5,-1,,true\r\n"
