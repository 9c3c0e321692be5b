import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.edits import states_of
from tests.games import honest_body, judge


def shuffled(value, random):
    if isinstance(value, dict):
        return {key: shuffled(value[key], random) for key in random.sample(list(value), len(value))}
    return [shuffled(item, random) for item in value] if isinstance(value, list) else value


def with_refused_move(tool="fly", args=None, text="no"):
    body = honest_body()
    body["moves"].insert(1, {"state": body["moves"][1]["state"], "tool": tool, "args": args, "illegal": text})
    return body


@given(st.text(max_size=30), st.integers(0, 2**45), st.randoms(use_true_random=True))
def test_times_ids_texts_and_key_order_do_not_enter_it(text, time, random):
    body = json.loads(json.dumps(honest_body()))
    body["submittedAt"] = body["runRecord"]["ts"] = time
    body["submitter"] = body["runRecord"]["gameId"] = body["model"]["name"] = body["codeHash"] = text
    body["model"]["modelId"] = " TEST-Model "
    body["runRecord"] |= {"score": 100, "outcome": "won", "costUsd": 9}
    for move in body["moves"]:
        move |= {"ts": time, "step": time, "reasoning": text, "tokensIn": time}
        move["args"] = move["args"] | {"notes": text}
    for state in states_of(body):
        state["score"]["chips"] = float(state["score"]["chips"])
        state["blind"]["effect"] = text
        state["poker_hands"].reverse()
        for card in state["hand_cards"]:
            card["label"] = card["effect"] = text
    assert judge(shuffled(body, random)).run_hash == judge(honest_body()).run_hash


@pytest.mark.parametrize(
    "other", [{"seed": "BENCH02"}, {"model": "other"}, {"deck": "BLUE"}, {"stake": "RED"}, {"target_ante": 8}]
)
def test_the_track_seed_and_model_enter_it(other):
    assert judge(honest_body(**other)).run_hash != judge(honest_body()).run_hash


@pytest.mark.parametrize(
    "alter",
    [
        lambda body: body["config"].update(game="practice"),
        lambda body: body["model"].update(settings={"reasoningEffort": "high"}),
        lambda body: body["finalState"]["score"].update(chips=body["finalState"]["score"]["chips"] + 1),
        lambda body: body["moves"][-1].update(illegal="timed out"),
        lambda body: body.pop("finalState") and body["runRecord"].pop("finalState", None),
    ],
)
def test_an_altered_copy_has_another_hash(alter):
    body = honest_body()
    alter(body)
    assert judge(body).run_hash != judge(honest_body()).run_hash


def test_a_refused_move_enters_it_by_its_request_but_not_its_wording():
    def hash_of(**move):
        return judge(with_refused_move(**move)).run_hash

    assert hash_of(args={"a": 1, "b": 2}) == hash_of(args={"b": 2.0, "a": 1, "notes": "x"}, text="other words")
    assert len({hash_of(), hash_of(tool="swim"), hash_of(args=[1]), judge(honest_body()).run_hash}) == 4


def played_as(**model):
    body = honest_body()
    body["model"] |= model
    return judge(body)


def test_a_transcript_without_a_prompt_hash_has_the_hash_that_release_0_5_0_gave_it():
    plain = played_as(settings={"temperature": 0.5})
    alike = played_as(modelId=" Test\u200b-\uff2dodel", settings={"temperature": 0.5, "reasoningEffort": "Hi\u200bgh"})
    assert plain.run_hash == "d95dbf9cf6cf27cf71f1712e258dbf61ab2fdc4dc6a1d422873e814ba3e14b97"
    assert alike.run_hash == "87ebccdfbd122c44eb0efe14dcb0426409b52209e0e64f41f028d7904a2b0c1a"
    assert (alike.model_id, alike.effort) == ("test-model", "high")


def test_with_a_prompt_hash_each_setup_makes_another_run():
    changes = [{}, {"promptHash": "b"}, {"mode": "json"}, {"settings": {"temperature": 0}}, {"mixed": True}]
    assert len({played_as(**{"promptHash": "a"} | change).run_hash for change in changes}) == len(changes)
