"""`--precision`, `--until-clear`, `--budget` and `--all`, on a real board."""

import json
import re
import shutil
from pathlib import Path
from types import SimpleNamespace

import httpx
import msgspec
import pytest

from runner.bench.study.goals import Precision, UntilClear
from runner.board.hosted import HostedConnection
from runner.board.keys import key_for, key_header, key_path
from shared_scoring.study.stopping import is_precise, until_clear
from tests.boards import migrated_database, running_board
from tests.ports import free_ports
from tests.providers import Raw, scripted_provider, tool_reply

HOSTED = ("bench", "--game", "hosted", "--runs-dir", "runs")
PRACTICE = ("bench", "--game", "practice", "--runs-dir", "runs", "--runs-per-seed", 1)


@pytest.fixture(scope="module")
def shared_board():
    with running_board(DATABASE_URL=migrated_database(), RATE_LIMIT="off") as board:
        yield board.url


@pytest.fixture
def board(shared_board, monkeypatch, waits):
    """Gives the key's (counted, open) games by model. The key is the test's own."""
    monkeypatch.setenv("SUBMIT_URL", shared_board)
    key_path(url := httpx.URL(shared_board)).unlink(missing_ok=True)

    def games():
        entries = httpx.get(f"{url}/api/hosted", headers=key_header(url, key_for(url))).json()["entries"]
        return {entry["modelId"]: (entry["counted"], entry["open"]) for entry in entries}

    return games


@pytest.fixture
def models():
    """Presets `a` and `b`, whose games end at their second move. An answer costs $1, unless `instead` gives another."""
    models = SimpleNamespace(asked=[], instead=lambda name: None, usage={"cost": 1})

    def answer(request, headers):
        if reply := models.instead(request["model"]):
            return reply
        models.asked.append(request["model"])
        return tool_reply("select_blind", usage={"prompt_tokens": 10**6, "completion_tokens": 0} | models.usage)

    with scripted_provider(answer) as provider:

        def configure(*others, **members):
            presets = [{"name": name, "model": name, "baseURL": provider.base_url} | members for name in "ab"]
            presets += [{"baseURL": provider.base_url} | other for other in others]
            Path("balatro.config.json").write_text(json.dumps({"models": presets, "maxConsecutiveIllegal": 1}))

        models.configure = configure
        configure()
        yield models


@pytest.fixture
def scores(monkeypatch):
    """Scores by model, which replace the board's in the order dealt, since its seeds cannot be chosen."""
    scores, names = {}, {}
    entries, ended_games = HostedConnection.entries, HostedConnection.ended_games

    def noting(self, model):
        found = entries(self, model)
        names.update({entry.entry_id: entry.model_id for entry in found})
        return found

    def scored(self, entry_id):
        games = zip(ended_games(self, entry_id), scores[names[entry_id]], strict=False)
        return [msgspec.structs.replace(game, score=score) for game, score in games]

    monkeypatch.setattr(HostedConnection, "entries", noting)
    monkeypatch.setattr(HostedConnection, "ended_games", scored)
    return scores


def around(mean, spread=10):
    return [mean - spread, mean + spread] * 100


def spent(result):
    return [float(figure) for figure in re.findall(r"Spent in all: \$([\d.]+)", result.output)]


def test_a_study_outlives_an_outage_and_its_folder_and_stops_at_its_answer(runner, board, models, scores):
    scores.update(a=around(30), b=around(38))
    needed = until_clear([scores["a"], scores["b"]], 5).used
    assert 26 < needed[0] < 45
    command = (*HOSTED, "a", "b", "--until-clear", 5, "--jobs", 4)

    models.instead = lambda name: name == "b" and models.asked.count("b") > 10 and Raw(402, {"error": "no credit"})
    first = runner(*command)
    assert (first.exit_code, board()["a"]) == (1, (24, 0)), first.output
    assert re.search("Stopped early: b: .*no credit", first.output)
    assert "Answer:" not in first.output

    models.instead = lambda name: None
    shutil.rmtree("runs")
    second = runner(*command)
    assert second.exit_code == 0, second.output
    assert f"b is ahead of a: their means differ by 8.0 after {needed[1]} and {needed[0]} games" in second.output
    assert all(needed[0] <= counted <= needed[0] + 2 and not still_open for counted, still_open in board().values())

    asked = len(models.asked)
    third = runner(*command)
    assert (third.exit_code, len(models.asked)) == (0, asked)
    assert third.output.splitlines()[-2:] == second.output.splitlines()[-2:]

    scores.update(b=around(31))
    close = runner(*HOSTED, "a", "b", "--until-clear", 50)
    assert (close.exit_code, len(models.asked)) == (0, asked)
    assert "Answer: the difference is under 50" in close.output


def test_a_precision_takes_24_games_and_no_more_than_it_needs(runner, board, models, scores):
    scores.update(a=around(30, 1), b=around(30))
    needed = next(games for games in range(200) if is_precise(scores["b"][:games], 4.3))
    assert needed > 26
    result = runner(*HOSTED, "--all", "--precision", 4.3, "--jobs", 3)
    assert (result.exit_code, board()) == (0, {"a": (24, 0), "b": (needed, 0)}), result.output


def test_a_study_makes_up_for_resigned_games_to_earn_its_rank(runner, board, models):
    command = (*HOSTED, "a", "--precision", 50, "--jobs", 3)
    assert runner(*HOSTED, "a", "--games", 2).exit_code == 0  # The runner resigns these, at its own limit.
    config = Path("balatro.config.json")
    config.write_text(json.dumps(json.loads(config.read_text()) | {"maxConsecutiveIllegal": 10}))
    result = runner(*command)
    assert (result.exit_code, board()) == (0, {"a": (26, 0)}), result.output


def test_a_model_with_no_game_is_not_dealt_one_that_the_others_costs_put_beyond_the_budget(runner, board, models):
    for _ in range(2):
        result = runner(*HOSTED, "--all", "--precision", 3, "--budget", 4.5)
        assert (spent(result)[-1], models.asked, board()) == (3, ["a"] * 3, {"a": (1, 0)}), result.output


def test_a_private_study_starts_its_own_board_and_goes_on_from_it(runner, models, monkeypatch, tmp_path):
    monkeypatch.setattr("runner.settings.general.DEFAULT_SUBMIT_URL", f"http://127.0.0.1:{free_ports()}")
    monkeypatch.setattr("webbrowser.open", lambda url: None)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    config = Path("balatro.config.json")
    config.write_text(json.dumps(json.loads(config.read_text()) | {"relayPort": 0}))
    command = (*HOSTED, "a", "--watch", "--keep-going", "--precision", 5, "--budget")
    first = runner(*command, 2)
    assert (first.exit_code, spent(first)) == (1, [0, 2]), first.output
    shutil.rmtree("runs")
    assert spent(runner(*command, 4)) == [2, 4]


def test_games_go_only_to_open_neighbours_and_keep_the_jobs_busy():
    played = [around(mean)[:24] for mean in (30, 34, 80)]
    assert UntilClear(5, workers=1).targets(played) == [25, 25, 24]
    assert UntilClear(5, workers=8).targets(played) == [28, 28, 24]
    assert Precision(1, workers=8).targets([[], played[0], [5.0] * 24]) == [24, 32, 24]


def test_a_budget_counts_samples_unanswered_turns_and_open_games(runner, board, models):
    unanswered = Raw(400, {"error": {"message": "no"}, "usage": {"cost": 0.5}})
    models.instead = lambda name: len(models.asked) == 4 and unanswered
    command = (*HOSTED, "a", "--budget")
    assert spent(runner(*command, 9)) == [0, 4.5]  # a sample, a game, a move and an unanswered turn
    assert board() == {"a": (1, 1)}

    models.instead = lambda name: None
    second = runner(*command, 9)
    assert (second.exit_code, spent(second), board()) == (1, [4.5, 8.5], {"a": (3, 0)}), second.output
    assert spent(runner(*command, 9)) == [8.5, 8.5]
    assert spent(runner(*command, 100, "--max-cost", 2)) == [8.5, 10.5]

    shutil.rmtree("runs")
    assert spent(runner(*command, 7)) == [7, 7]  # the board's part
    assert (len(models.asked), board()) == (10, {"a": (3, 1)})


def test_a_budget_covers_the_players_games_on_the_track_whatever_their_seeds(runner, models):
    assert runner(*PRACTICE, "a", "--seeds", "S1").exit_code == 0
    assert spent(runner(*PRACTICE, "b", "--seeds", "S1", "--budget", 1)) == [0, 1]
    shutil.rmtree("runs/spending")  # as an earlier release leaves a folder
    assert spent(runner(*PRACTICE, "a", "b", "--seeds", "S2", "--budget", 4)) == [3, 4]
    again = runner(*PRACTICE, "a", "b", "--seeds", "S2", "--budget", 4)
    assert (again.exit_code, len(models.asked)) == (1, 4)
    assert "--budget $4 is spent" in again.output
    assert spent(runner(*PRACTICE, "a", "--seeds", "S1", "--budget", 1, DECK="BLUE")) == [0, 1]

    for path in Path("runs").glob("*.*"):
        path.unlink()
    for ledger in Path("runs/spending").iterdir():
        ledger.write_bytes(ledger.read_bytes() + b'\n{"costU')
    assert spent(runner(*PRACTICE, "a", "--seeds", "S1", "--budget", 1, DECK="BLUE")) == [1, 1]


@pytest.mark.parametrize("track", [(*HOSTED, "--games", 1), (*PRACTICE, "--seeds", "S1")])
def test_an_unknown_cost_is_paid_once_under_a_budget_and_priced_later(runner, board, models, track):
    models.usage = {}
    assert [runner(*track, "a", "--budget", 50).exit_code for _ in range(2)] == [1, 1]
    assert len(models.asked) == 1
    models.configure(pricePerMTokIn=2, pricePerMTokOut=2)
    result = runner(*track, "a", "--budget", 50)
    assert (result.exit_code, spent(result)) == (0, [2, 2 * len(models.asked)])


def test_hosted_games_with_no_cost_are_priced_from_the_boards_transcripts(runner, board, models):
    models.usage = {}
    assert runner(*HOSTED, "a", "--games", 1).exit_code == 0
    shutil.rmtree("runs")
    models.configure(pricePerMTokIn=2, pricePerMTokOut=2)
    assert spent(runner(*HOSTED, "a", "--games", 1, "--budget", 50)) == [4, 4]


def test_two_commands_cannot_spend_one_budget(runner, models, start_runner):
    command, rivals = (*PRACTICE, "a", "--seeds", "S1", "--budget", 1), []

    def start_a_rival(name):
        models.instead = lambda name: None
        rivals.append(start_runner(*command).stdout.read())

    models.instead = start_a_rival
    runner(*command)
    assert ("another command" in rivals[0], len(models.asked)) == (True, 1)


def test_all_plays_every_enabled_preset_that_works(runner, models):
    keyless, off = {"model": "keyless", "apiKeyEnv": "NO_SUCH_KEY"}, {"model": "off", "enabled": False}
    models.configure(off)
    assert runner(*PRACTICE, "--all", "naive", "--seeds", "S1").exit_code == 0
    models.configure(keyless, off, {"temperature": 1}, {"model": "down"}, {"model": "c"})
    models.instead = lambda name: name == "down" and Raw(402, {"error": "no credit"})
    result = runner(*PRACTICE, "--all", "--seeds", "S1")
    assert (result.exit_code, models.asked) == (1, list("aabbcc"))
    assert "NO_SUCH_KEY" in result.output
    assert "preset 5" in result.output


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ((*PRACTICE, "a", "--precision", 3), "--game hosted"),
        ((*PRACTICE, "a", "b", "--until-clear", 3), "--game hosted"),
        ((*HOSTED, "a", "a", "--until-clear", 3), "two"),
        ((*HOSTED, "a", "b", "--until-clear", 3, "--precision", 3), "--precision and --until-clear"),
        ((*HOSTED, "a", "--games", 3, "--precision", 3), "--games and --precision"),
        ((*HOSTED, "a", "--precision", 0), "--precision"),
        ((*HOSTED, "a", "b", "--until-clear", "nan"), "--until-clear"),
        ((*HOSTED, "a", "--budget", "inf"), "--budget"),
        ((*HOSTED, "a", "--max-cost", "nan"), "--max-cost"),
    ],
)
def test_bad_options_are_named_before_anything_is_played(runner, board, models, arguments, named):
    result = runner(*arguments)
    assert (bool(result.exit_code), named in result.output, models.asked) == (True, True, [])
