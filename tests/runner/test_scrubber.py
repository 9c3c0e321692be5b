import base64
import json
from pathlib import Path
from urllib.parse import quote

import msgspec
import pytest

from runner.privacy import HIDDEN, scrubber
from runner.settings import load_sources, model_spec
from shared_scoring.actions import ACTIONS
from shared_scoring.referee.turn import Decision
from tests.games import long_body

KEY = "zq-ab91Xc/77+Lm0PqRs55TuVwxyz"
PLANTED = [KEY, "preset-key-4471", "team-blue-9", "ingest-8812-q", "pw-77ab1", "acct_55120931", "shadowed-key-31"]
ENV = f"""
BASE_URL=http://gpu-box.lan:8000/v1/
BASE_KEY={KEY}
MODEL=acme/big-model-70b
OTHER=preset-key-4471
LIVE_INGEST_KEY=shadowed-key-31
SUBMIT_URL=https://ann:pw-77ab1@board.example
BILLING=acct_55120931
SEEDS=BENCH01,BENCH02
NODE_ENV=production
LAST_MODEL=acme/big-model-70b
"""
PRESET = {"name": "p", "baseURL": "https://api.acme.example/v1", "model": "m", "apiKeyEnv": "OTHER"}


@pytest.fixture
def scrub():
    Path(".env").write_text(ENV)
    Path("balatro.config.json").write_text(json.dumps({"models": [PRESET | {"extraHeaders": {"X-T": "team-blue-9"}}]}))
    sources = load_sources(
        {"LIVE_INGEST_KEY": "ingest-8812-q", "USERPROFILE": r"D:\People\Ann Lee", "HOME": "/srv/ann"}
    )
    return scrubber(sources, model_spec(sources))


@pytest.mark.parametrize("secret", PLANTED)
def test_a_planted_secret_is_hidden_in_every_spelling(scrub, secret):
    for spelling in (
        secret,
        quote(secret, safe=""),
        secret.replace("/", r"\/"),
        base64.b64encode(secret.encode()).decode(),
    ):
        assert scrub.text(f"got {spelling}.") == f"got {HIDDEN}."


@pytest.mark.parametrize("before", ["", "a", "ab"])
def test_a_key_inside_longer_base64_is_hidden(scrub, before):
    scrubbed = scrub.text(base64.b64encode(f"{before}{KEY}!".encode()).decode())
    assert HIDDEN in scrubbed
    assert len(scrubbed) < len(HIDDEN) + 10


@pytest.mark.parametrize(
    "echo",
    [
        *("zq-ab***wxyz", "zq-...wxyz", "****wxyz", "zq-ab91…", KEY[:18], KEY[-14:]),
        *("sk-proj-Unknown0123456789abcd", "sk-ot****1234", base64.b64encode(b"ann:pw-77ab1").decode()),
        *("http://gpu-box.lan:8000/v1", "gpu-box.lan", "https://api.acme.example/v1"),
    ],
)
def test_echoes_and_addresses_are_hidden(scrub, echo):
    assert scrub.text(f"not {echo} here") == f"not {HIDDEN} here"


@pytest.mark.parametrize(
    "home", [r"D:\People\Ann Lee", "d:/people/ann lee", r"D:\\People\\Ann Lee", "/srv/ann", "/home/bo", r"C:\Users\bo"]
)
def test_a_home_folder_becomes_a_tilde(scrub, home):
    assert scrub.text(f"in {home}/runs") == "in ~/runs"


@pytest.mark.parametrize("escape", ["", r"\n", r"\u0022", "%20", "%3d"])
@pytest.mark.parametrize(
    ("private", "shown"), [("sk-proj-" + "Zq7" * 9, HIDDEN), ("tgp_v1_" + "Zq7" * 9, HIDDEN), ("/home/bo", "~")]
)
def test_what_only_its_shape_gives_away_is_hidden_after_an_escape_too(scrub, escape, private, shown):
    assert scrub.text(f"got {escape}{private}") == f"got {escape}{shown}"


def test_what_is_published_or_common_is_kept(scrub):
    text = "acme/big-model-70b at api.acme.example, BENCH01,BENCH02, production, https://board.example **z** risk-free"
    assert scrub.text(text) == text


def test_values_are_scrubbed_throughout(scrub):
    value = {KEY: [1, None, {"a": f"\0\ud800{KEY}"}], "d": Decision(tool=KEY)}
    assert scrub.value(value) == {HIDDEN: [1, None, {"a": f"\ufffd\ufffd{HIDDEN}"}], "d": {"tool": HIDDEN}}


def test_endless_nesting_is_cut(scrub):
    value = [KEY]
    for _ in range(5_000):
        value = [value]
    assert b"nested too deeply" in msgspec.json.encode(scrub.value(value))


@pytest.mark.parametrize("key", ["x", "none", "ollama", "EMPTY", "cards", "play_hand", "not-needed", "1234", "Flush"])
def test_a_dummy_key_spoils_no_move(key):
    scrub = scrubber(load_sources({"BASE_KEY": key}), None)
    names = {name: [argument.name for argument in action.arguments] for name, action in ACTIONS.items()}
    move = {"names": names, "reasoning": f"Well... **{key}** is {key}: x2 mult, none left. The key: {key} cards."}
    assert scrub.value(move) == move
    assert scrub.text(f"Bearer {key}") == f"Bearer {HIDDEN}"


def test_a_whole_game_passes_unchanged(scrub):
    body = long_body("BENCH01")
    assert scrub.value(body) == body


def test_broken_settings_do_not_stop_it():
    Path("balatro.config.json").write_text('{"models": [3], "submitUrl": 5}')
    assert scrubber(load_sources({"BASE_URL": "http://[secret-9911"}), None).text("http://[secret-9911") == HIDDEN
