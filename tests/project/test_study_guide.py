"""The commands of docs/study.md work as they are written, against stand-in models and a local board."""

import csv
import json
import re
import shlex
from pathlib import Path
from xml.etree import ElementTree

from tests.boards import ROOT, running_board
from tests.providers import scripted_provider, tool_reply

PAGE = (ROOT / "docs" / "study.md").read_text(encoding="utf-8")
NAMES = ["large", "medium", "small"]


def blocks(language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", PAGE)


def stand_in(request, headers):
    """Loses the first blind in five moves. The larger the model, the more cards it plays."""
    assert headers["authorization"] == "Bearer your-key"
    if "select_blind" in [tool["function"]["name"] for tool in request["tools"]]:
        return tool_reply("select_blind")
    return tool_reply("play_hand", {"cards": list(range(3 - NAMES.index(request["model"].removeprefix("vendor/"))))})


def dollars_in_all(output):
    [row] = re.findall(r"(?m)^ *In all .*", output)
    return [float(figure.replace(",", "")) for figure in re.findall(r"\$([\d.,]+)", row)]


def test_the_study_runs_from_its_dry_run_to_its_table(runner, monkeypatch):
    serve, *commands = [line for block in blocks("sh") for line in block.splitlines()]
    assert serve == "server serve"
    with scripted_provider(stand_in) as provider, running_board() as board:
        monkeypatch.setenv("SUBMIT_URL", board.url)  # only because its port is not the default
        monkeypatch.setenv("RUNS_DIR", "runs")
        config = json.loads(*blocks("json"))
        config["models"] = [preset | {"baseURL": provider.base_url} for preset in config["models"]]
        Path("balatro.config.json").write_text(json.dumps(config))
        outputs = []
        for line in commands:
            command, _, file = line.partition(" > ")
            program, *arguments = shlex.split(command)
            asked, result = len(provider.requests), runner(*arguments)
            assert (program, result.exit_code) == ("runner", 0), result.output
            assert (len(provider.requests) > asked) == (arguments[0] == "bench" and "--dry-run" not in arguments)
            outputs.append(result.stdout)
            if file:
                Path(file).write_text(result.stdout, encoding="utf-8")
            if len(outputs) == 1:
                Path(".env").write_text(re.search(r"`(\w+=your-key)`", PAGE)[1])
        for goal in ("--until-clear", 10), ("--precision", 3):
            assert dollars_in_all(runner("bench", "--all", "--game", "hosted", *goal, "--dry-run").stdout) == [0]

    assumed, _, measured, played, compared, *_ = outputs
    assert " ".join(blocks("text")[0].split()) in " ".join(re.sub("─+", "", assumed).split())
    with Path("games.csv").open(encoding="utf-8-sig", newline="") as file:
        games = list(csv.DictReader(file))
    assert sorted(game["model"] for game in games) == sorted(f"vendor/{name}" for name in NAMES * 24)
    low, high = dollars_in_all(measured)
    assert low <= sum(float(game["cost_usd"]) for game in games) <= high < dollars_in_all(assumed)[0]
    assert "Answer:" in played
    drawn = "".join(ElementTree.parse("ranking.svg").getroot().itertext())
    table = Path("results.tex").read_text(encoding="utf-8")
    assert r"\begin{tabular}" in table
    for name in NAMES:
        assert name in compared and name in drawn and f"{name} &" in table
