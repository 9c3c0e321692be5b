import json
import shutil
from pathlib import Path

import pytest

from runner.games.spec import GameSpec
from runner.players.player import ModelSpec
from runner.settings import PlaySettings, SettingsError, game_spec, load_sources, model_spec, parse_seeds, play_settings

ROOT = Path(__file__).resolve().parents[3]
ENV_MODEL = "BASE_URL=https://llm.example/v1\nMODEL=acme/big\n"
SECRET = "gsk_Planted0123456789secret"


def sources(env="", config=None, **environ):
    Path(".env").write_text(env, encoding="utf-8")
    Path("balatro.config.json").write_text(json.dumps(config or {}))
    return load_sources(environ)


def preset(name, **more):
    return {"name": name, "baseURL": "https://llm.example/v1", "model": f"id-{name}"} | more


def refusal(read, *arguments):
    with pytest.raises(SettingsError) as caught:
        read(*arguments)
    assert SECRET not in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_example_files_load_however_they_are_saved(encoding):
    for example, name in ((".env.example", ".env"), ("balatro.config.example.json", "balatro.config.json")):
        Path(name).write_text((ROOT / example).read_text(), encoding=encoding, newline="\r\n")
    found = load_sources({"OPENROUTER_API_KEY": SECRET})
    name, url = "qwen3:4b-instruct", "http://localhost:11434/v1"
    assert model_spec(found) == ModelSpec(name=name, model_id=name, base_url=url, mode="json", max_tokens=640)
    assert model_spec(found, "local").mode == "json"
    assert model_spec(found, "hosted").api_key == SECRET
    assert (game_spec(found), play_settings(found)) == (GameSpec(), PlaySettings())


def test_the_example_config_alone_chooses_no_model():
    shutil.copy(ROOT / "balatro.config.example.json", "balatro.config.json")
    message = refusal(model_spec, load_sources({}))
    assert all(word in message for word in ("BASE_URL", "local, hosted", "naive, greedy"))


@pytest.mark.parametrize("name", [None, "env", "ENV", "mine", "Acme/Big"])
def test_the_env_model_with_every_variable(name):
    env = ENV_MODEL + (
        f"BASE_KEY={SECRET}\nMODEL_NAME=Mine\nMODEL_MODE=JSON\nMODEL_TEMPERATURE=0\nMODEL_MAX_TOKENS=512\n"
        "MODEL_REASONING_EFFORT=High\nMODEL_PRICE_IN=0\nMODEL_PRICE_OUT=1.5\nLLM_REQUEST_TIMEOUT_MS=2500\n"
    )
    assert model_spec(sources(env, {"models": [preset("other")]}), name) == ModelSpec(
        name="Mine",
        model_id="acme/big",
        base_url="https://llm.example/v1",
        api_key=SECRET,
        mode="json",
        temperature=0,
        max_tokens=512,
        reasoning_effort="high",
        price_in=0,
        price_out=1.5,
        timeout=2.5,
    )


def test_a_preset_takes_nothing_from_the_env_model():
    config = {"models": [preset("Big", maxTokens=99, pricePerMTokOut=2, extraHeaders={"X-Team": 7}, enabled=False)]}
    spec = model_spec(sources(f"{ENV_MODEL}BASE_KEY={SECRET}\nMODEL_MODE=json", config), "big")
    assert (spec.model_id, spec.api_key, spec.mode, spec.max_tokens) == ("id-Big", "", "tools", 99)
    assert (spec.price_in, spec.price_out, spec.extra_headers) == (None, 2, {"X-Team": "7"})


def test_the_one_enabled_preset_needs_no_naming():
    assert model_spec(sources(config={"models": [preset("a", enabled=False), preset("b")]})).name == "b"


@pytest.mark.parametrize(
    ("given", "read"),
    [("/v1/", "/v1"), ("/v1/chat/completions/", "/v1"), ("/", ""), ("/v1/chat/completions?v=2", "/v1?v=2")],
)
def test_the_base_url_loses_what_the_client_adds(given, read):
    found = sources(MODEL="m", BASE_URL=f"https://llm.example{given}")
    assert model_spec(found).base_url == f"https://llm.example{read}"


@pytest.mark.parametrize(
    ("env", "models", "name", "cause"),
    [
        ("", [], None, "no model is configured"),
        ("", [preset("a"), preset("b")], None, "several presets are enabled"),
        ("", [preset("a")], "env", "no model is configured in .env"),
        (ENV_MODEL, [preset("a")], "typo", "no player called 'typo'"),
        ("MODEL=m", [preset("a")], None, "MODEL in .env, line 1 is set, but BASE_URL is not"),
        ("", [preset("a"), preset("A")], "a", "the same name as preset 1"),
        ("", [preset("a", apiKeyEnv="ACME_KEY")], "a", "ACME_KEY is not set"),
        ("", [preset("a", apiKeyEnv=SECRET)], "a", "not the key itself"),
        ("", [preset("a", apiKey=SECRET)], "a", "name its variable in apiKeyEnv"),
        ("", [preset("a", extraHeaders={"X": f"{SECRET}\nY"})], "a", "header 1 of extraHeaders of preset 1"),
        ("", [{"name": "a", "model": "m"}], "a", "needs a baseURL"),
        ("", {"a": {}}, "a", "expected a list"),
        (f"{ENV_MODEL}BASE_KEY=\u201c{SECRET}\u201d", [], None, "BASE_KEY in .env, line 3: it holds a curly quote"),
        (f"{ENV_MODEL}MODEL_TEMPERATURE=0,3", [], None, "a point before any decimals"),
        (f"{ENV_MODEL}MODEL_MAX_TOKENS=16.000", [], None, "whole number"),
        (f"{ENV_MODEL}MODEL_MODE={SECRET}", [], None, "tools, json"),
    ],
)
def test_a_model_that_cannot_be_had_names_the_cause(env, models, name, cause):
    assert cause in refusal(model_spec, sources(env, {"models": models}), name)


def test_every_game_setting():
    config = {"launchMode": "spawn", "basePort": "13000", "balatroPath": r"D:\new\Balatro.exe", "lovelyPath": "~/l"}
    config |= {"startupWaitMs": 25_000, "evalProfileSlot": 0, "autoUnlockAll": False}
    assert game_spec(sources("LAUNCH_MODE=Attach", config)) == GameSpec(
        mode="attach",
        port=13_000,
        balatro_path=Path(r"D:\new\Balatro.exe"),
        lovely_path=Path.home() / "l",
        startup_wait=25,
        profile_slot=0,
        auto_unlock=False,
    )


def test_every_play_setting():
    config = {"seeds": ["A1", 22], "runsPerSeed": 9, "stake": "Gold Stake", "targetAnte": 8, "maxDecisionsPerGame": 50}
    config |= {"maxConsecutiveIllegal": 4, "runsDir": "out", "relayPort": 0, "liveIngestUrl": "https://b.example"}
    found = sources("DECK=blue\nLIVE_INGEST_KEY=k\nRUNS_PER_SEED=5", config, RUNS_PER_SEED="2")
    assert play_settings(found) == PlaySettings(
        ("A1", "22"), 2, "BLUE", "GOLD", 8, 50, 4, Path("out"), 0, "https://b.example", "k"
    )


def test_a_seed_from_a_stronger_place_beats_a_list():
    assert play_settings(sources("SEEDS=A,B", SEED="C")).seeds == ("C",)
    assert play_settings(sources("SEEDS=A,B\nSEED=C")).seeds == ("A", "B")


def test_seeds_as_typed():
    assert parse_seeds(" A1, b2 ;A1,") == ("A1", "b2")
    assert "--seeds in the command line: it names no seed" in refusal(parse_seeds, ",")
    assert "seed 2" in refusal(parse_seeds, "A,../B")


@pytest.mark.parametrize(
    ("read", "key", "value", "cause"),
    [
        (play_settings, "deck", "pink", "RED, BLUE"),
        (play_settings, "runsPerSeed", 0, "from 1"),
        (play_settings, "runsPerSeed", True, "expected a number"),
        (play_settings, "seeds", [None], "list of seeds"),
        (play_settings, "runsDir", "a\new", "backslash"),
        (play_settings, "liveIngestUrl", "b.example", "http://"),
        (game_spec, "basePort", 70_000, "65,535"),
        (game_spec, "evalProfileSlot", 4, "from 0 to 3"),
    ],
)
def test_a_bad_value_names_its_place_and_cause(read, key, value, cause):
    message = refusal(read, sources(config={key: value}))
    assert message.startswith(f"{key} in balatro.config.json, line 1: ")
    assert cause in message
