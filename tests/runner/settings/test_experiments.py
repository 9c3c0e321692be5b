"""`topP`, `extraBody`, the declarations and the warnings about unknown keys."""

import json
import shutil
from contextlib import suppress

import msgspec
import pytest

from runner.players.llm.parameters import Parameters, spec_as_begun
from runner.players.player import MODEL_DECLARATIONS
from runner.privacy import scrubber
from runner.settings import SettingsError, Sources, game_spec, load_sources, model_spec, play_settings, submit_settings
from runner.settings.general import GENERAL_DECLARATIONS, download_settings
from runner.settings.unknown_keys import CONFIG_KEYS, unknown_keys
from shared_scoring.leaderboard.setups import body_digest, setup_of
from tests.runner.players.llm.turns import PLAY, facing, turn_in
from tests.runner.settings.test_models_and_play import ENV_MODEL, ROOT, SECRET, preset, refusal, sources

BODY = {"provider": {"order": ["DeepInfra"], "allow_fallbacks": False}, "metadata": {"team": "night-shift-41"}}


def test_a_preset_and_the_variables_say_the_same():
    env = f"{ENV_MODEL}MODEL_TOP_P=0.9\nMODEL_EXTRA_BODY={json.dumps(BODY)}"
    found = sources(env, {"models": [preset("a", topP=0.9, extraBody=BODY), preset("b")]})
    specs = [model_spec(found, name) for name in ("env", "a", "b")]
    assert [(spec.top_p, spec.extra_body) for spec in specs] == [(0.9, BODY), (0.9, BODY), (None, {})]
    assert "night" not in repr(specs)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"model": SECRET}, "`model`"),
        ({"Messages": []}, "--prompt-dir"),
        ({"tools": []}, "MODEL_MODE"),
        ({"reasoning": {"effort": "high"}}, "reasoningEffort"),
        ({"stream": True}, "remove it"),
        ([SECRET], "a JSON object"),
        (f"{{'a': '{SECRET}'}}", "straight double quotes"),
        ({"a": float("nan")}, "cannot carry"),
        ({"a": "\ud800"}, "cannot carry"),
        ('{"a":' * 40 + "1" + "}" * 40, "nested"),
    ],
)
def test_a_bad_extra_body_is_named(body, cause):
    found = sources(config={"models": [preset("a", extraBody=body)]})
    assert cause in refusal(model_spec, found, "a")
    assert scrubber(found).text("plain") == "plain"


def test_the_digest_ignores_order_and_spelling():
    assert body_digest({"a": 1, "b": {"c": [2.0], "d": 3}}) == body_digest({"b": {"d": 3, "c": [2]}, "a": 1.0})
    assert body_digest({"a": [1, 2]}) != body_digest({"a": [2, 1]})
    assert body_digest({}) is None


def test_the_provider_gets_the_body_and_the_record_its_digest():
    with facing(PLAY, top_p=0.9, extra_body=BODY) as (player, provider):
        player.decide(turn_in())
    assert provider.requests[0].items() >= (BODY | {"top_p": 0.9}).items()
    assert b"night" not in msgspec.json.encode(player.model)
    assert setup_of(player.model, "").label.endswith(f"top p 0.9, extra body {body_digest(BODY)[7:15]}")


def test_a_game_begun_without_them_goes_on_without_them():
    with facing(PLAY) as (player, _):
        begun = player.model
    spec = model_spec(sources(config={"models": [preset("a", topP=0.5, extraBody=BODY)]}))
    assert Parameters(spec_as_begun(spec, begun)).settings == begun.settings


def test_every_bodys_texts_are_hidden_but_not_its_providers():
    found = sources(config={"models": [preset("a", extraBody=BODY)]}, MODEL_EXTRA_BODY='{"x": {"api_key": "q7Zp1x"}}')
    assert scrubber(found).text("night-shift-41 q7Zp1x DeepInfra") == "[hidden] [hidden] DeepInfra"


@pytest.mark.parametrize(
    ("env", "config", "warning"),
    [
        ("", {"models": [preset("a", reasoning_effort="high")]}, "did you mean `reasoningEffort`?"),
        ("", {"models": [preset("a", temprature=1)]}, "did you mean `temperature`?"),
        ("", {"models": [preset("a", thinking={})]}, "go in `extraBody`"),
        ("", {"models": [preset("a", seeds=["A"])]}, "belongs at the top"),
        ("", {"runs_per_seed": 1}, "did you mean `runsPerSeed`?"),
        ("", {"temperature": 1}, "belongs in a preset"),
        ("", {SECRET: 1}, "one key is unknown"),
        ("TOP_P=1", {}, "did you mean `MODEL_TOP_P`?"),
        ("MODEL_TEMPRATURE=1", {}, "did you mean `MODEL_TEMPERATURE`?"),
    ],
)
def test_an_unknown_key_gets_a_warning(env, config, warning):
    [said] = unknown_keys(sources(env, config))
    assert warning in said
    assert "line 1" in said
    assert SECRET not in said


def test_known_keys_get_none():
    assert unknown_keys(sources("DATABASE_URL=x\nPORT=1", {"_a": 1, "Deck": "RED", "models": [{"baseUrl": "x"}]})) == []
    shutil.copy(ROOT / ".env.example", ".env")
    shutil.copy(ROOT / "balatro.config.example.json", "balatro.config.json")
    assert unknown_keys(load_sources({})) == []


def test_the_known_keys_are_those_that_are_read(monkeypatch):
    read = set()
    monkeypatch.setattr(Sources, "find", lambda self, variable, key=None: read.add(key))
    empty = Sources({}, {}, {})
    for reader in (game_spec, play_settings, submit_settings, model_spec):
        with suppress(SettingsError):
            reader(empty)
    for part in ("lovely", "steamodded", "balatrobot"):
        download_settings(empty, part, "archive.zip")
    assert read - {None} == set(CONFIG_KEYS)


def test_every_declared_name_is_documented():
    manual = (ROOT / "docs/reference/settings.md").read_text()
    declared = (*GENERAL_DECLARATIONS, *MODEL_DECLARATIONS.values())
    names = [name for each in declared for name in (each.variable, each.key, each.alias) if name]
    assert [name for name in names if f"`{name}`" not in manual] == []


def test_a_preset_inherits_only_the_timeout_from_the_variables():
    env = f"{ENV_MODEL}BASE_KEY={SECRET}\nMODEL_TOP_P=0.9\nLLM_REQUEST_TIMEOUT_MS=1500"
    spec = model_spec(sources(env, {"models": [preset("a")]}), "a")
    assert (spec.api_key, spec.top_p, spec.timeout) == ("", None, 1.5)
