import pytest

from shared_scoring.leaderboard.names import model_key
from shared_scoring.leaderboard.setups import identity_of, setup_by_build, setup_of
from shared_scoring.system.code_hash import load_releases
from shared_scoring.transcript.schema import Model, ModelSettings


def setup(code="sha256:c0de0123456789", prompt=None, mixed=False, **settings):
    own = ModelSettings(**settings) if settings else None
    model = Model(
        name="m", base_url_host="h", model_id="m", mode="tools", settings=own, prompt_hash=prompt, mixed=mixed
    )
    return setup_of(model, code)


def test_the_id_is_stable_since_boards_store_it():
    found = setup(prompt="sha256:0123456789ab", temperature=0.7, max_tokens=4096)
    assert (found.id, found.label) == ("5225d1be69904e2a", "prompt 01234567, tools, temperature 0.7, max tokens 4096")


def test_the_code_hash_stands_in_only_for_a_missing_prompt_hash():
    assert setup("a", prompt="p") == setup("b", prompt="p")
    assert len({setup("a").id, setup("b").id, setup("b", prompt="a").id, setup("a", mixed=True).id}) == 4
    assert setup(mixed=True).label == "code c0de0123, tools, mixed"


@pytest.mark.parametrize("model_id", ["baseline/naive", "agent/python-client", "agent/mine:play@0a1b2c"])
def test_no_build_splits_a_baseline_or_an_agent(model_id):
    model = Model(name="m", base_url_host="local", model_id=model_id, mode="tools")
    assert identity_of(model, "sha256:a") == identity_of(model, "sha256:b")
    assert setup_by_build(model, "sha256:a") != setup_by_build(model, "sha256:b")


def test_a_baseline_keeps_the_setup_that_the_second_release_gave_it():
    model = Model(name="naive", base_url_host="local", model_id="baseline/naive", mode="tools")
    [second] = [release for release in load_releases() if release.version == "0.6.0"]
    assert setup_of(model, "sha256:a") == setup_by_build(model, second.hash)


def test_the_effort_and_a_numbers_spelling_make_no_other_setup():
    assert setup() == setup(reasoning_effort="high") != setup(temperature=0)
    assert setup(temperature=0) == setup(temperature=0.0) == setup(temperature=-0.0)


def test_a_label_cannot_hold_an_address():
    assert setup("\x1b10.0.0.7/a/long/path").label == "code 10007alo, tools"


@pytest.mark.parametrize("name", [" GPT 5 ", "gpt\u200b 5", "gpt\u00a0 5", "\uff47pt 5\ufe0f", "\u3164gpt 5\u034f"])
def test_a_look_alike_is_no_new_model(name):
    assert model_key(name) == "gpt 5"


def test_a_models_key_is_never_blank_nor_too_long_to_index():
    assert model_key("\u200b") == "unnamed"
    assert len(model_key("\ufdfa" * 200).encode()) < 2_000
