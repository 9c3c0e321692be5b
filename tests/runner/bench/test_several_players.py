"""`runner bench A B C`: one budget, taken in turns."""

import gzip
import json
import re
from pathlib import Path

import pytest

from tests.providers import Raw, in_turn, scripted_provider, tool_reply

BENCH = ("bench", "--game", "practice", "--runs-dir", "runs", "--seeds", "S1,S2,S3", "--runs-per-seed", 1)


@pytest.fixture
def asked():
    """The models asked, in order. Each is stuck after two moves. `dear` costs $1 a move, and `cheap` $0.25."""
    models = []

    def answer(request, headers):
        models.append(name := request["model"])
        if name == "down":
            return Raw(402, {"error": {"message": "out of credit"}})
        cost = {"dear": {"cost": 1}, "cheap": {"cost": 0.25}}.get(name, {})
        return tool_reply("cash_out", usage={"prompt_tokens": 1, "completion_tokens": 1} | cost)

    with scripted_provider(answer) as provider:
        ids = {name: name for name in ("dear", "cheap", "down", "unpriced")} | {"alias": "dear"}
        presets = [{"name": name, "model": model, "baseURL": provider.base_url} for name, model in ids.items()]
        Path("balatro.config.json").write_text(json.dumps({"models": presets, "maxConsecutiveIllegal": 2}))
        yield models


def test_a_spent_budget_leaves_the_players_level_and_nothing_is_paid_twice(runner, asked):
    first = runner(*BENCH, "dear", "cheap", "--max-cost", 3)
    assert (first.exit_code, asked) == (1, ["dear", "dear", "cheap", "cheap", "dear"]), first.output
    assert "projected total about $6.00, plus the unknown cost of cheap" in first.output
    assert "projected total about $7.50" in first.output
    assert "dear, S2 #1: unfinished" in first.output

    second = runner(*BENCH, "dear", "cheap")
    assert (second.exit_code, asked.count("dear"), asked.count("cheap")) == (0, 6, 6)
    assert "projected total about $4.00" in second.output
    assert "Spent by this command: $4.00" in second.output
    assert second.output.count("Rank") == 1


def test_a_fault_or_an_unknown_cost_stops_only_that_player(runner, asked):
    result = runner(*BENCH, "down", "unpriced", "cheap", "naive", "--max-cost", 10)
    assert (result.exit_code, asked) == (1, ["down", "unpriced"] + ["cheap"] * 6), result.output
    assert "naive: $0.00; 3 of 3 games" in result.output
    assert "Spent by this command: at least $1.50" in result.output
    assert "not yet like for like" in result.output


@pytest.mark.parametrize("name", ["daer", "no_such_module:play"])
def test_every_name_is_checked_before_anything_is_spent(runner, asked, name):
    result = runner(*BENCH, "dear", name)
    assert (result.exit_code, asked) == (1, [])
    assert name.partition(":")[0] in result.output


def test_a_player_named_twice_plays_once(runner, asked):
    result = runner(*BENCH, "dear", "dear", "alias")
    assert (result.exit_code, len(asked)) == (0, 6)
    assert "alias is the same player as dear" in result.output


def test_identical_games_are_said_to_be(runner):
    output = " ".join(runner(*BENCH, "naive", "--runs-per-seed", 2).output.split())
    assert re.findall(r"S\d x2", output) == ["S1 x2", "S2 x2", "S3 x2"]
    assert "6 of 6 games replayed. Identical games (the same seed and moves) count once, which leaves 3." in output
    assert "3 identical to another" in output
    assert "projected" not in output


def test_one_model_id_at_two_servers_is_two_players_and_no_game_is_played_again(runner):
    def bench(*presets):
        Path("balatro.config.json").write_text(json.dumps({"models": presets, "maxConsecutiveIllegal": 1}))
        result = runner(*BENCH, "--seeds", "S1", "--all")
        assert result.exit_code == 0, result.output
        return len(one.requests), len(two.requests)

    answer = in_turn(tool_reply("cash_out"))
    with scripted_provider(answer) as one, scripted_provider(answer) as two:
        old, new = ({"name": name, "model": "m", "baseURL": at.base_url} for name, at in (("old", one), ("new", two)))
        assert bench(old) == (1, 0)
        assert [bench(new, old), bench(old, new), bench(new)] == [(1, 1)] * 3
    games = [gzip.decompress(path.read_bytes()) for path in Path("runs").glob("*.json.gz")]
    models = [json.loads(game)["model"] for game in games]
    assert {model["name"]: model["settings"].get("preset") for model in models} == {"old": None, "new": "new"}
    assert not any(b"127.0.0.1" in game for game in games)
