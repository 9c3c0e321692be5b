from pathlib import Path
from random import Random

import pytest

from runner import GameClient, ModelFault, RunnerFault
from shared_scoring.baselines import greedy
from shared_scoring.baselines.simple import move_on
from tests.runner.client.agents import PLAY, SELECT, finish, verdict_of


def files():
    return {path: path.read_bytes() for path in Path("runs").rglob("*") if path.is_file()}


def moves_of(client):
    return [(move.state, move.tool, move.args, move.illegal) for move in client.transcript().moves]


@pytest.mark.parametrize(("seed", "deck"), [("BENCH01", "RED"), ("CLONE2", "GHOST"), ("CLONE3", "ANAGLYPH")])
def test_a_clone_plays_on_as_its_original_would(seed, deck):
    random, plain, cloned = Random(seed), GameClient("practice"), GameClient("practice")
    for client in (plain, cloned):
        client.start_run(seed, deck=deck, target_ante=2)
    while not plain.outcome:
        state = plain.get_state()
        decision = greedy.choose(state) or move_on(state)
        actions = [{"tool": "skip_blind"}, {"tool": "shop_buy", "args": {"pack": 0}}] * (random.random() < 0.3)
        action = next(filter(plain.is_legal, actions), {"tool": decision.tool, "args": decision.args})
        original, cloned = cloned, cloned.clone()
        before = original.turn
        assert cloned.execute_action(action) == plain.execute_action(action)
        assert (cloned.turn, cloned.outcome, original.turn) == (plain.turn, plain.outcome, before)
        assert original.execute_action(action) == plain.get_state()
    assert moves_of(cloned) == moves_of(plain) == moves_of(original)
    assert verdict_of(cloned.save("clone.json")).run_hash == verdict_of(plain.save("plain.json")).run_hash
    assert cloned.clone().outcome == plain.outcome


def test_a_clone_touches_no_file_and_outlives_its_original():
    with GameClient("practice", runs_dir="runs") as client:
        client.start_run("BENCH01")
        client.execute_action(SELECT)
        before, survivor = files(), client.clone()
        with client.clone() as clone:
            finish(clone)
            assert (clone.outcome, clone.transcript_path) == ("lost", None)
            clone.start_run("BENCH01")
            clone.execute_action(SELECT)
        assert (files(), client.outcome, len(moves_of(client))) == (before, None, 1)
        finish(client)
    finish(survivor)
    assert verdict_of(client.transcript_path).run_hash == verdict_of(survivor.save("clone.json")).run_hash


def test_asking_whether_a_move_is_legal_records_nothing():
    with GameClient("practice") as client:
        client.start_run("BENCH01")
        assert [client.is_legal(action) for action in (SELECT, PLAY, {"tool": "fold"}, 7)] == [
            True,
            False,
            False,
            False,
        ]
        client.execute_action(SELECT)
        assert len(moves_of(client)) == 1


@pytest.mark.parametrize("game", ["attach", "spawn", "hosted"])
def test_only_a_practice_game_can_be_looked_into(game, monkeypatch):
    monkeypatch.setenv("SUBMIT_URL", "http://127.0.0.1:9")  # never called: no game is started
    with GameClient(game) as client:
        with pytest.raises(RunnerFault, match=f'game="practice" can be cloned, and this has game="{game}"'):
            client.clone()
        with pytest.raises(RunnerFault, match="whether a move is legal"):
            client.is_legal(SELECT)


def test_a_clone_needs_a_game():
    with pytest.raises(ModelFault, match="NO_RUN"):
        GameClient("practice").clone()
