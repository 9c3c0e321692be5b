"""A study of three models at two temperatures, from its presets to its tables."""

import csv
import io
import json
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import httpx
import pytest

from tests.boards import running_board
from tests.providers import tool_reply

PRESETS = {
    f"{model}-{heat}": {"model": f"mock/{model}", "temperature": temperature}
    for model in ("strong", "fair", "weak")
    for heat, temperature in (("cold", 0), ("hot", 1))
}


@pytest.fixture
def presets(model):
    """Each loses at once, with four hands of one card."""

    def answer(step):
        tool, args = ("play_hand", {"cards": [0]}) if step else ("select_blind", {})
        return tool_reply(tool, args | {"notes": f"next-step-{step + 1}"})

    model.before_answer = answer
    models = [{"name": name, "baseURL": model.base_url, **preset} for name, preset in PRESETS.items()]
    Path("balatro.config.json").write_text(json.dumps({"models": models}))
    return list(PRESETS)


def test_a_hosted_study_has_a_row_for_each_preset_in_every_format(runner, presets):
    with running_board(RATE_LIMIT="off") as board:
        bench = runner("bench", *presets, "--game", "hosted", "--games", 1, "--keep-going", SUBMIT_URL=board.url)
        sheet = httpx.get(f"{board.url}/api/entries.csv", params={"game": "hosted"}).text
    assert bench.exit_code == 0, bench.output
    assert (len(sheet.splitlines()), "BENCH01" in sheet) == (7, False)
    shown = {
        form: runner("leaderboard", "--format", form).stdout for form in ("table", "markdown", "latex", "csv", "svg")
    }
    for text in bench.stdout.partition("On the board")[2], shown["table"], shown["markdown"], shown["latex"]:
        rows = [line.replace("|", " ").replace("&", " ").split() for line in text.splitlines()]
        assert sorted(row[1] for row in rows if row[:1] == ["provisional"]) == sorted(presets)
        assert "Seeds" not in text
    lines = list(csv.DictReader(io.StringIO(shown["csv"])))
    assert (sorted(line["model"] for line in lines), "BENCH01" in lines[0]) == (sorted(presets), False)
    drawn = ElementTree.fromstring(shown["svg"]).findall(".//{*}text[@class='name']")
    assert sorted(text.text for text in drawn) == sorted(presets)
    pairs = json.loads(runner("compare", *presets, "--format", "json").stdout)["pairs"]
    assert [(pair["a"], pair["b"]) for pair in pairs] == list(combinations(presets, 2))


def test_a_bench_on_fixed_seeds_ends_with_a_row_for_each_preset(runner, presets):
    bench = runner("bench", *presets, "--game", "practice", "--seeds", "BENCH01", "--no-submit")
    rows = [line.split() for line in bench.stdout.splitlines()]
    assert sorted(row[1] for row in rows if row[:1] == ["provisional"]) == sorted(presets)
