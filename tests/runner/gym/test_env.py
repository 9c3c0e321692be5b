import copy
import pickle
import subprocess
import sys
import warnings
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env, data_equivalence

from runner.gym import ENV_ID, MOVES, BalatroEnv
from runner.gym.observations import CARD_COLUMNS, CODES, NUMBERS
from shared_scoring.baselines import greedy
from shared_scoring.baselines.simple import move_on
from shared_scoring.catalog.decks import DECKS
from tests.runner.client.agents import PLAY, SELECT, verdict_of

CASH_OUT = next(number for number, move in enumerate(MOVES) if move.tool == "cash_out")


@pytest.fixture
def env():
    with BalatroEnv("ansi") as env:
        env.reset(options={"seed": "BENCH01"})
        yield env


def greedy_action(env):
    state = env.unwrapped._client.get_state()
    decision = greedy.choose(state) or move_on(state)
    return {"tool": decision.tool, "args": decision.args}


def test_gymnasiums_checker_has_nothing_to_say():
    with warnings.catch_warnings(action="error"), gymnasium.make(f"runner.gym:{ENV_ID}", render_mode="ansi") as env:
        check_env(env.unwrapped)


def test_a_seed_decides_every_game_after_it(env):
    def seeds(seed):
        for given in (seed, None, None):
            env.reset(seed=given)
            env.step(SELECT)
            yield env.transcript().config.seed

    first = list(seeds(1))
    assert first == list(seeds(1))
    assert len({*first, *seeds(2)}) == 6


@pytest.mark.parametrize("deck", list(DECKS)[::3])
def test_a_masked_random_agent_finishes_a_game_that_verifies(env, deck):
    _, info = env.reset(seed=len(deck), options={"deck": deck})
    env.action_space.seed(0)
    total, terminated = 0, False
    while not terminated:
        observation, reward, terminated, truncated, info = env.step(env.action_space.sample(info["action_mask"]))
        assert (info["illegal"], truncated, observation in env.observation_space) == ("", False, True)
        total += reward
    verdict = verdict_of(env.save("game.json"))
    assert (verdict.outcome, verdict.track.deck, info["outcome"]) == ("lost", deck, "lost")
    assert total == pytest.approx(verdict.progress) == info["progress"]
    assert not env.action_masks().any()
    assert env.render().startswith("The game is over (lost)")
    with pytest.raises(ResetNeeded, match="lost"):
        env.step(0)


def test_the_rewards_of_a_won_game_add_up_to_one(env):
    env.reset(options={"seed": "BENCH01", "target_ante": 1})
    rewards, terminated = [], False
    while not terminated:
        _, reward, terminated, _, info = env.step(greedy_action(env))
        rewards.append(reward)
    assert (info["outcome"], sum(rewards), min(rewards)) == ("won", pytest.approx(1), 0)


@pytest.mark.parametrize(
    ("action", "code"), [(CASH_OUT, "NOT_NOW"), (-1, "UNKNOWN_TOOL"), (len(MOVES), "UNKNOWN_TOOL"), ({}, "PARSE_ERROR")]
)
def test_an_illegal_move_is_reported_and_changes_nothing(env, action, code):
    before = env.step(SELECT)
    observation, *rest, info = env.step(action)
    assert (rest, info["illegal"].split()[0]) == ([0, False, False], code)
    assert data_equivalence((observation, info["action_mask"]), (before[0], before[4]["action_mask"]))
    assert env.transcript().run_record.illegal_actions == 1


def test_a_stuck_game_is_terminated(env):
    steps = [env.step(CASH_OUT) for _ in range(10)]
    assert [step[2:4] for step in steps] == [(False, False)] * 9 + [(True, False)]
    assert steps[-1][4]["outcome"] == "stuck"


def test_a_game_at_its_limit_of_moves_is_truncated():
    Path("balatro.config.json").write_text('{"maxDecisionsPerGame": 2}')
    with BalatroEnv() as env:
        env.reset(seed=0)
        assert [env.step(action)[2:4] for action in (SELECT, {**PLAY, "tool": "discard"})] == [(0, 0), (False, True)]


def test_an_observation_holds_what_is_shown(env):
    observation = env.step(SELECT)[0]
    keys = [CODES["key"][code] for code in observation["hand"][:9, CARD_COLUMNS.index("key")]]
    assert keys == [*(card.key for card in env._client.get_state().hand_cards), None]
    numbers = dict(zip(NUMBERS, observation["numbers"], strict=True))
    assert (numbers["money"], numbers["discards_left"], round(10 ** numbers["log_small_target"])) == (4, 4, 301)
    assert (observation["deck"].sum(), observation["unseen"].sum()) == (52, 44)
    assert "300" in env.render()
    assert "BENCH01" not in env.render()


@pytest.fixture(params=[copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))], ids=["deepcopy", "pickle"])
def copied(request):
    return request.param


@pytest.mark.parametrize("make", [BalatroEnv, lambda: gymnasium.make(ENV_ID)], ids=["bare", "wrapped"])
def test_a_copy_plays_on_alike_and_apart(copied, make):
    env = make()
    twin = copied(env)
    assert data_equivalence(twin.reset(seed=3), env.reset(seed=3), exact=True)
    moves, over = 0, False
    while not over:
        twin = copied(twin)
        action = greedy_action(env)
        result = env.step(action)
        assert data_equivalence(twin.step(action), result, exact=True)
        moves += 1
        over = result[2] or moves == 20
    assert moves > 15
    assert len(env.unwrapped.transcript().moves) == moves
    scores = [verdict_of(each.unwrapped.save("game.json")).score for each in (env, twin)]
    assert scores[0] == scores[1] > 0
    assert data_equivalence(copied(twin).reset(), env.reset(), exact=True)


def test_a_copy_leaves_the_journal_alone_and_keeps_its_later_games(copied):
    with BalatroEnv(runs_dir="runs") as env:
        env.reset(options={"seed": "BENCH01"})
        env.step(SELECT)
        before = {path: path.read_bytes() for path in Path("runs").glob("*.json*")}
        with copied(env) as twin:
            twin.step(PLAY)
            assert {path: path.read_bytes() for path in Path("runs").glob("*.json*")} == before
            twin.reset(options={"seed": "BENCH01"})
            twin.step(SELECT)
        env.step(PLAY)
    assert sorted(verdict_of(path).tally.actions for path in Path("runs").glob("*.json.gz")) == [1, 2]


def test_a_pickle_holds_no_key_and_hides_those_of_whoever_loads_it(monkeypatch):
    key = "planted7Qz41XbT09mKw"
    for name in ("BASE_KEY", "LIVE_INGEST_KEY"):
        monkeypatch.setenv(name, key)
    monkeypatch.setenv("LIVE_INGEST_URL", f"http://user:{key}@127.0.0.1:9/live")
    env = BalatroEnv()
    env.reset(seed=1)
    env.step({"tool": "select_blind", "args": {"notes": key}})
    data = pickle.dumps(env)
    assert key[:10].encode() not in data
    twin = pickle.loads(data)
    twin.step({"tool": "discard", "args": {"cards": [0], "notes": key}})
    assert [move.args["notes"] for move in twin.transcript().moves] == ["[hidden]"] * 2


@pytest.mark.parametrize("mode", ["sync", "async"])
def test_vector_environments_play_and_keep_their_games(mode):
    envs = gymnasium.make_vec(ENV_ID, 2, mode, runs_dir="runs")
    _, info = envs.reset(seed=3)
    envs.action_space.seed(3)
    ended = 0
    while ended < 3:
        observations, _, terminated, _, info = envs.step(envs.action_space.sample(tuple(info["action_mask"])))
        assert observations in envs.observation_space
        assert np.array_equal(envs.call("action_masks"), info["action_mask"])
        ended += terminated.sum()
    envs.close()
    assert [verdict_of(path).outcome for path in Path("runs").glob("*.json.gz")].count("lost") == ended


def test_mistakes_in_its_use_are_named(env):
    with pytest.raises(ValueError, match="'sead' is not an option"):
        env.reset(options={"sead": "A"})
    with pytest.raises(ValueError, match="render_mode"):
        BalatroEnv("human")
    with pytest.raises(ResetNeeded):
        BalatroEnv().step(0)


def test_only_this_package_needs_gymnasium():
    code = "import sys; sys.modules['gymnasium'] = None; from runner import GameClient; print('ok'); import runner.gym"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout == "ok\n"
    assert '`pip install "gymnasium>=1"`' in done.stderr
