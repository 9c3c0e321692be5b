"""No game is lost, and no answer is paid for twice."""

import json
import shutil
import signal
import threading
from datetime import date
from pathlib import Path
from random import Random

import pytest

from runner.rpc import RpcError
from runner.table import Table, serving
from shared_scoring.system import code_hash as codehash
from shared_scoring.system.code_hash import code_hash
from shared_scoring.system.releases import Release, format_releases
from shared_scoring.version import VERSION
from tests.providers import HANG_UP, Raw, tool_reply
from tests.runner.bench.conftest import LIVE, script, transcripts, verdicts

NO_CACHES = shutil.ignore_patterns("__pycache__")
OUTAGE = Raw(402, {"error": {"message": "out of credit"}})


@pytest.fixture(scope="module")
def straight_hashes():
    return {}


@pytest.fixture
def whole_hash(runner, model, straight_hashes):
    """The run hash of the same game played straight through, which is done once for the module."""
    if model.seed not in straight_hashes:
        runner(*LIVE, "--runs-dir", "straight")
        model.asked.clear()
        straight_hashes[model.seed] = json.loads(runner("verify", "--json", "straight/*.json.gz").stdout)["runHash"]
    return straight_hashes[model.seed]


def journal():
    [path] = Path("runs").glob("*.journal.jsonl")
    return path


def assert_finished_once(runner, model, whole_hash):
    [verdict] = verdicts(runner)
    assert (verdict["runHash"], verdict["evidence"], verdict["flags"]) == (whole_hash, "replayed", [])
    assert model.asked == list(range(len(script(model.seed))))
    assert list(Path("runs").glob("*.journal.jsonl")) == []


def pause_at(runner, model, move):
    model.before_answer = lambda step: OUTAGE if step == move else None
    result = runner(*LIVE)
    model.before_answer = lambda step: None
    return result


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGKILL, -9), (signal.SIGINT, 130), (signal.SIGTERM, 130)])
def test_a_game_stopped_at_a_random_move_resumes_to_the_same_hash(
    runner, start_runner, model, whole_hash, stop, status
):
    move, reached, stopped = (
        Random(int(stop)).randrange(1, len(script(model.seed))),
        threading.Event(),
        threading.Event(),
    )

    def hang(step):
        if step != move or reached.is_set():
            return None
        reached.set()
        stopped.wait(60)
        return HANG_UP

    model.before_answer = hang
    child = start_runner(*LIVE)
    assert reached.wait(60)
    child.send_signal(stop)
    assert child.wait(60) == status
    stopped.set()
    assert f"Resuming {model.seed} after {move} moves" in runner(*LIVE).output
    assert_finished_once(runner, model, whole_hash)


def test_an_outage_is_not_the_models_fault_and_the_game_waits(runner, model, whole_hash):
    result = pause_at(runner, model, 7)
    [verdict] = verdicts(runner)
    assert (result.exit_code, verdict["outcome"], verdict["legality"]) == (1, "error", 1)
    assert "out of credit" in result.output
    assert runner("bench", "--game", "practice").exit_code == 0
    assert_finished_once(runner, model, whole_hash)


@pytest.mark.parametrize("cut", [1, 40, "the whole line"])
def test_an_answer_that_was_journalled_is_not_asked_for_again(runner, model, whole_hash, cut):
    """The crash comes while the move's result is being written."""
    pause_at(runner, model, 7)
    data = journal().read_bytes()
    journal().write_bytes(data[: data.rindex(b"\n", 0, -1) + 1] if isinstance(cut, str) else data[:-cut])
    runner(*LIVE)
    assert_finished_once(runner, model, whole_hash)


def test_a_game_fault_costs_no_points_and_no_answer(runner, model, whole_hash):
    table, failures = Table(), [RpcError.named("INTERNAL_ERROR", "a Lua error")]

    def call(method, params=None):
        if method == "cash_out" and failures:
            raise failures.pop()
        return table.call(method, params)

    with serving(call) as port:
        attach = ("live", "--no-viewer", "--game", "attach", "--game-port", port)
        result = runner(*attach)
        assert (result.exit_code, "a Lua error" in result.output) == (1, True)
        assert runner(*attach).exit_code == 0
    assert_finished_once(runner, model, whole_hash)


def test_max_cost_pauses_the_game(runner, model, whole_hash):
    result = runner("bench", "--game", "practice", "--max-cost", 0.045)
    assert (result.exit_code, len(model.asked), transcripts()[0]["runRecord"]["outcome"]) == (1, 5, "cap")
    runner("bench", "--game", "practice")
    assert_finished_once(runner, model, whole_hash)


def test_max_cost_is_not_kept_on_a_guess(runner, model):
    model.before_answer = lambda step: tool_reply("select_blind", usage=None)
    assert "no cost" in runner(*LIVE, "--max-cost", 5).output
    assert len(transcripts()[0]["moves"]) == 1


def test_a_game_that_no_longer_replays_is_set_aside_whole(runner, model):
    pause_at(runner, model, 7)
    altered = journal().read_bytes().replace(b'"money":4', b'"money":5')
    journal().write_bytes(altered)
    result = runner(*LIVE)
    assert "money was 5 and is now 4" in result.output
    assert [path.read_bytes() for path in Path("runs/set-aside").glob("*/*.jsonl")] == [altered]
    assert runner(*LIVE).exit_code == 0


def test_a_damaged_or_newer_journal_is_named_and_left_alone(runner, model):
    pause_at(runner, model, 7)
    lines = journal().read_bytes().splitlines(keepends=True)
    for data, cause in (
        (b"".join([*lines[:2], b"{oops\n", *lines[3:]]), "line 3, is damaged"),
        (b"".join(lines).replace(b'"format":1', b'"format":2'), "newer runner"),
    ):
        journal().write_bytes(data)
        assert cause in runner(*LIVE).output
        assert journal().read_bytes() == data


def test_a_game_resumed_by_another_build_belongs_to_neither(runner, model):
    pause_at(runner, model, 7)
    ours = transcripts()[0]["codeHash"]
    journal().write_bytes(journal().read_bytes().replace(ours.encode(), b"sha256:" + b"1" * 64))
    runner(*LIVE)
    assert transcripts()[0]["codeHash"] not in (ours, "sha256:" + "1" * 64)


def test_a_game_resumed_with_another_prompt_was_played_with_neither(runner, model):
    pause_at(runner, model, 7)
    ours = transcripts()[0]["model"]["promptHash"]
    journal().write_bytes(journal().read_bytes().replace(ours.encode(), b"sha256:" + b"1" * 64))
    runner(*LIVE)
    assert transcripts()[0]["model"]["promptHash"] not in (ours, "sha256:" + "1" * 64)


def test_a_paused_game_stays_official_across_a_change_to_the_checks(runner, model, tmp_path, monkeypatch):
    monkeypatch.setenv("KNOWN_HASHES", str(tmp_path / "known.toml"))
    Path(tmp_path, "known.toml").write_text(format_releases([Release(VERSION, code_hash(), date(2026, 1, 1))]))
    pause_at(runner, model, 7)
    upgraded = tmp_path / "upgraded"
    for package in ("runner", "shared_scoring"):
        shutil.copytree(Path(codehash.__file__).parents[2] / package, upgraded / package, ignore=NO_CACHES)
    with (upgraded / "shared_scoring/checks/money.py").open("a") as check:
        check.write("# A comment.\n")
    monkeypatch.setattr(codehash, "_PACKAGE", upgraded / "shared_scoring")
    runner(*LIVE)
    [verdict] = verdicts(runner)
    assert verdict["official"] and verdict["outcome"] != "error"


def test_a_relaunched_games_order_of_hands_is_the_one_recorded(runner, model):
    pause_at(runner, model, 7)
    order = [hand["name"] for hand in transcripts()[0]["finalState"]["poker_hands"]][::-1]
    table = Table()
    with serving(lambda method, params=None: table.call(method, (params or {}) | {"hand_order": order})) as port:
        assert runner("live", "--no-viewer", "--game", "attach", "--game-port", port).exit_code == 0
    assert all([hand["name"] for hand in move["state"]["poker_hands"]] == order for move in transcripts()[0]["moves"])
