import gc
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from types import MappingProxyType

import numpy
import pytest

from runner import Fault, GameClient, GameFault, ModelFault, RunnerFault
from runner.bench.player_config import is_for_the_board
from runner.games import opening
from runner.games.pace import Pace
from runner.session.folder import GameKey, RunsFolder
from shared_scoring.actions import ACTIONS
from shared_scoring.leaderboard.ranking import MAIN_TRACK
from tests.boards import board_client
from tests.ports import free_ports
from tests.runner.client.agents import PLAY, SECRET, SELECT, finish, verdict_of
from tests.runner.games.faulty import Disguised
from tests.runner.games.spawn.fake_install import FakeInstall


@pytest.fixture
def client():
    with GameClient(game="practice") as client:
        client.start_run(seed="BENCH01")
        yield client


@pytest.fixture
def no_pauses(monkeypatch):
    pace = Pace(poll=0.02).without_pauses()
    monkeypatch.setattr("runner.client.resources.open_games", lambda spec: opening.open_games(spec, 1, pace))


def files(pattern):
    return sorted(Path("runs").glob(pattern))


def test_a_whole_game_is_accepted_by_a_board(client):
    assert client.get_valid_actions() == ["select_blind", "skip_blind"]
    assert client.execute_action(SELECT) == client.get_state()
    assert (len(client.get_state().hand_cards), client.outcome) == (8, None)
    finish(client)
    assert (client.outcome, client.get_valid_actions(), client.transcript_path) == ("lost", [], None)
    assert verdict_of(client.save("game.json.gz")).model_id == "agent/python-client"
    with board_client() as board:
        reply = board.post("/api/runs", content=client.save("game.json").read_bytes()).json()
    assert (reply["score"], reply["official"]) == (client.transcript().run_record.score, False)


def test_a_game_in_play_has_a_transcript_too(client):
    with pytest.raises(RunnerFault, match="at least one move"):
        client.transcript()
    client.execute_action(SELECT)
    assert verdict_of(client.save("game.json")).outcome == "cap"
    with pytest.raises(RunnerFault, match="cannot be written"):
        client.save("missing/game.json")


def nested(depth):
    value = []
    for _ in range(depth):
        value = [value]
    return value


@pytest.mark.parametrize(
    ("action", "code", "words"),
    [
        ({"tool": "play_hand", "args": {"cards": [9]}}, "BAD_INDEX", "0 to 7"),
        ({"tool": "cash_out"}, "NOT_NOW", "you can play_hand"),
        ({"tool": "set", "args": {"money": 99}}, "UNKNOWN_TOOL", "'set'"),
        ({"tool": "a - b\0\ud800"}, "UNKNOWN_TOOL", "a - b"),
        ({"tool": "play_hand", "cards": [0]}, "BAD_ARGS", "named arguments"),
        ({"tool": "play_hand", "args": {"cards": [float("nan"), 10**30]}}, "BAD_ARGS", "whole numbers"),
        ({"tool": "play_hand", "args": {"cards": nested(100)}}, "BAD_ARGS", "whole numbers"),
        ({"tool": "play_hand", "args": {"cards": object()}}, "PARSE_ERROR", "cannot be written as JSON"),
        (PLAY | {"cost_usd": -1}, "PARSE_ERROR", "cost_usd"),
        ({"args": {}}, "PARSE_ERROR", "`tool`"),
        ("play_hand", "PARSE_ERROR", "An action looks like"),
        (None, "PARSE_ERROR", "An action looks like"),
    ],
)
def test_a_bad_move_changes_nothing_and_counts_as_illegal(client, action, code, words):
    before = client.execute_action(SELECT)
    with pytest.raises(ModelFault) as caught:
        client.execute_action(action)
    assert caught.value.code == code
    assert words in caught.value.explanation
    assert client.get_state() == before
    finish(client)
    assert verdict_of(client.save("game.json")).tally.illegal_actions == 1


@pytest.mark.parametrize("cards", [(0, 1), range(2), numpy.arange(2), list(numpy.arange(2)), {0, 1}])
def test_indices_come_in_any_usual_container(client, cards):
    client.execute_action(SELECT)
    client.execute_action(MappingProxyType({"tool": "discard", "args": {"cards": cards}}))
    assert client.transcript().moves[-1].args == {"cards": [0, 1]}


def test_a_series_of_illegal_moves_ends_the_game(client):
    for _ in range(10):
        with pytest.raises(ModelFault, match="NOT_NOW"):
            client.execute_action(PLAY)
    with pytest.raises(ModelFault, match=r"GAME_OVER - the game is over \(stuck\)"):
        client.execute_action(SELECT)
    assert verdict_of(client.save("game.json")).tally.actions == 10


def test_nothing_can_be_done_before_a_start():
    client = GameClient(game="practice")
    assert client.get_valid_actions() == []
    for call in (client.get_state, client.transcript, lambda: client.execute_action(SELECT)):
        with pytest.raises(ModelFault, match="NO_RUN"):
            call()


@pytest.mark.parametrize("bad", [{"seed": "a b"}, {"seed": 1.5}, {"deck": "PINK"}, {"stake": 3}, {"target_ante": 0}])
def test_a_bad_start_leaves_the_game_in_play(client, bad):
    with pytest.raises(ModelFault, match=f"BAD_ARGS - `{next(iter(bad))}`"):
        client.start_run(**bad)
    assert client.execute_action(SELECT).seed == "BENCH01"


def test_the_start_follows_its_arguments_and_then_the_settings():
    Path(".env").write_text("DECK=blue\nSUBMITTER=ada\n")
    client = GameClient(game="practice", name="my agent")
    first, second = client.start_run(), client.start_run(stake="gold", target_ante=3)
    assert (first.deck, first.stake, second.stake) == ("BLUE", "WHITE", "GOLD")
    assert first.seed != second.seed
    client.execute_action(SELECT)
    transcript = client.transcript()
    assert (transcript.target_ante, transcript.submitter, transcript.model.name) == (3, "ada", "my agent")


@pytest.mark.parametrize(("settings", "options"), [("DECK=pink", {}), ("", {"game": "real"}), ("", {"name": " "})])
def test_bad_options_are_faults(settings, options):
    Path(".env").write_text(settings)
    with pytest.raises(Fault) as caught:
        GameClient(**{"game": "practice"} | options)
    assert (caught.value.code, caught.value.explanation) == ("RUNNER_FAULT", str(caught.value))


def test_usage_is_kept_and_secrets_are_not():
    Path(".env").write_text(f"BASE_KEY={SECRET}\n")
    with GameClient(game="practice", runs_dir="runs") as client:
        client.start_run("BENCH01")
        client.execute_action(SELECT | {"reasoning": f"my key {SECRET}", "notes": SECRET, "cost_usd": 0.25})
    assert SECRET not in files("*.jsonl")[0].read_text() + client.save("game.json").read_text()
    record = client.transcript().run_record
    assert (record.cost_usd, record.cost_partial, record.tokens_partial) == (0.25, False, True)


def test_clients_are_independent_even_on_one_seed_and_folder():
    def play(seed):
        with GameClient(game="practice", runs_dir="runs") as client:
            client.start_run(seed)
            finish(client)
            return client.transcript_path

    with ThreadPoolExecutor(8) as threads:
        paths = list(threads.map(play, ["A", "B"] * 8))
    assert len(set(paths)) == len(files("*.json.gz")) == 16
    assert len({verdict_of(path).run_hash for path in paths}) == 2
    assert not files("*.jsonl")


def test_a_seed_played_often_takes_the_next_repeat_without_trying_each(monkeypatch):
    folder, tried = RunsFolder(Path()), []
    first = GameKey("agent/a", MAIN_TRACK, "A", 0)
    for count in (0, 1, 2, 3, 4, 1_000):
        used = {replace(first, repeat=repeat).name for repeat in range(count)}
        monkeypatch.setattr(folder, "is_used", lambda name, used=used: tried.append(name) or name in used)
        assert folder.unused_repeat(first).repeat == count
    assert len(tried) < 60


def test_the_tools_are_the_registry_and_each_caller_has_a_copy():
    GameClient.get_tools()[0]["function"]["name"] = "changed"
    assert [tool["function"]["name"] for tool in GameClient.get_tools()] == list(ACTIONS)


def test_a_dropped_client_leaves_a_transcript_and_can_be_resumed():
    client = GameClient(game="practice", runs_dir="runs")
    client.start_run("UNPLAYED")
    client.start_run("BENCH01")
    state = client.execute_action(SELECT)
    other = GameClient(game="practice", runs_dir="runs")
    assert other.start_run("BENCH01", resume=True).state == "BLIND_SELECT", "the game is in the first one's hands"
    other.close()
    del client
    gc.collect()
    assert [verdict_of(path).outcome for path in files("*.json.gz")] == ["cap"]
    assert len(files("*.jsonl")) == 1

    assert other.start_run("BENCH01", resume=True) == state
    finish(other)
    assert [verdict_of(path).outcome for path in files("*.json.gz")] == ["lost"]
    assert not files("*.jsonl")


def test_a_game_that_no_longer_resumes_is_set_aside():
    with GameClient(game="practice", runs_dir="runs") as client:
        client.start_run("BENCH01")
        client.execute_action(SELECT)
    [journal] = files("*.jsonl")
    journal.write_text(journal.read_text().replace('"money":4', '"money":5'))
    with pytest.raises(GameFault, match=r"cannot be resumed.*money"):
        client.start_run("BENCH01", resume=True)
    assert len(files("set-aside/*/*")) == 2
    assert client.start_run("BENCH01", resume=True).state == "BLIND_SELECT"


def test_resuming_needs_a_kept_game(client):
    with pytest.raises(ModelFault, match="`resume` needs"):
        client.start_run("BENCH01", resume=True)


def test_a_failure_of_the_real_game_costs_no_points(no_pauses):
    Path(".env").write_text("RUNS_DIR=runs\n")
    game = Disguised()
    with game.served() as port, GameClient("attach", port=port) as client:
        client.start_run("BENCH01")
        client.execute_action(SELECT)
        game.fail("play", "INTERNAL_ERROR", "attempt to index nil")
        with pytest.raises(GameFault) as caught:
            client.execute_action(PLAY)
        assert (caught.value.code, client.outcome) == ("GAME_FAULT", "error")
        with pytest.raises(ModelFault, match="was paused"):
            client.execute_action(PLAY)
        assert client.start_run("BENCH01", resume=True).hands_left == 3
        finish(client)
    verdict = verdict_of(client.transcript_path)
    assert (verdict.track.game, verdict.outcome, verdict.legality) == ("real", "lost", 1)
    assert not is_for_the_board(client.transcript())


@pytest.mark.skipif(sys.platform == "win32", reason="the fake executable is a shell script")
def test_by_default_it_launches_the_game_once_and_stops_it(tmp_path, monkeypatch, no_pauses):
    monkeypatch.setenv("HOME", str(tmp_path))
    with pytest.raises(GameFault, match="Balatro"):
        GameClient().start_run()
    install = FakeInstall(tmp_path)
    with GameClient(port=free_ports()) as client:
        client.start_run("A")
        assert client.start_run("B").seed == "B"
        assert len(install.launches()) == 1
        assert install.running()
    assert install.is_restored()
    assert not install.running()


def test_importing_the_package_imports_no_client():
    code = "import runner, sys; assert 'msgspec' not in sys.modules; assert not hasattr(runner, 'Nothing')"
    subprocess.run([sys.executable, "-c", code], check=True)
