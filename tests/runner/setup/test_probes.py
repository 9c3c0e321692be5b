"""`runner setup check model` and the example settings, against stand-ins that cut, drop and ignore as servers do."""

import json
import shutil
from contextlib import ExitStack
from pathlib import Path

import pytest
from click.testing import CliRunner

from runner.cli import main
from runner.players.llm.prompt import load_prompt
from runner.players.llm.sizes import longest_turn_tokens
from tests.providers import Raw, json_reply, text_reply, tool_reply
from tests.runner.games.spawn.fake_install import write
from tests.runner.setup.downloads import serving

ROOT = Path(__file__).parents[3]
LONGEST = longest_turn_tokens(load_prompt(), "tools")


class Model:
    """A server that counts 3.5 bytes a token, and keeps in silence only what fits its context."""

    def __init__(self, kind="", context=10**6, tools="kept", enforces=("json_object", "json_schema"), name="tiny"):
        self.kind, self.context, self.tools, self.enforces, self.name = kind, context, tools, enforces, name
        self.requests, self.sizes, self.refuse = [], [], lambda request: None

    def pages(self):
        pages = {"/v1/models": lambda _: json.dumps({"data": [{"id": self.name}]}).encode()}
        if self.kind == "ollama":  # it lists a model only once a request has loaded it
            loaded = [{"name": self.name, "context_length": self.context}]
            pages["/api/ps"] = lambda _: json.dumps({"models": loaded if self.sizes else []}).encode()
        if self.kind == "llama":
            caps = {"supports_tools": self.tools == "kept"}
            props = {"default_generation_settings": {"n_ctx": self.context}, "chat_template_caps": caps}
            pages["/props"] = json.dumps(props).encode()
        return pages

    def answer(self, request):
        self.requests.append(request)
        if refusal := self.refuse(request):
            return refusal
        if "tools" in request and self.tools == "refused":
            return Raw(400, {"error": {"message": "tiny does not support tools", "type": "api_error"}})
        tools = request.get("tools") if self.tools != "dropped" else None
        text = json.dumps([request["messages"], tools])
        self.sizes.append(max(int(len(text) / 3.5), len(text.split())))
        usage = {"prompt_tokens": min(self.sizes[-1], self.context), "completion_tokens": 9}
        if tools and self.tools == "kept":
            reply = tool_reply("select_blind", usage=usage)
        elif request.get("response_format", {}).get("type") in self.enforces:
            in_round = "- play_hand" in request["messages"][-1]["content"]
            reply = json_reply(*(("play_hand", {"cards": [0]}) if in_round else ("select_blind",)), usage=usage)
        else:
            reply = text_reply("Hello.", usage=usage)
        return reply | ({"system_fingerprint": "fp_ollama"} if self.kind in ("ollama", "gateway") else {})


@pytest.fixture
def serve():
    with ExitStack() as stack:
        yield lambda model: stack.enter_context(serving(model.pages(), model.answer)).url


@pytest.fixture
def check(setup, serve):
    def run(model, settings="", *options, status=0):
        write(Path(".env"), f"BASE_URL={serve(model)}/v1\nMODEL=tiny\n{settings}")
        return setup("check", "model", *options, status=status)

    return run


@pytest.mark.parametrize("mode", ["tools", "json"])
@pytest.mark.parametrize("kind", ["", "ollama", "llama"])
def test_a_healthy_server_passes_at_little_cost(check, kind, mode):
    model = Model(kind, 32_768)
    assert check(model, f"MODEL_MODE={mode}").split()[1] == "present"
    assert len(model.requests) == (1 if kind else 2)
    assert model.requests[0]["max_tokens"] == 1_024
    assert sum(model.sizes) < 6_000


@pytest.mark.parametrize(("kind", "cure"), [("ollama", "OLLAMA_CONTEXT_LENGTH"), ("llama", "--ctx-size")])
def test_the_context_must_hold_the_longest_turn_and_the_reply(check, kind, cure):
    report = check(Model(kind, 8_192), f"MODEL_MAX_TOKENS={8_193 - LONGEST}", status=1)
    assert cure in report and "--max-model-len" not in report and f"to {8_192 - LONGEST}," in report
    check(Model(kind, 8_192), f"MODEL_MAX_TOKENS={8_192 - LONGEST}")


@pytest.mark.parametrize(("kind", "context"), [("gateway", 4_096), ("", 2_048)])
def test_a_context_that_is_cut_in_silence_is_measured(check, kind, context):
    assert "OLLAMA_CONTEXT_LENGTH" in check(Model(kind, context), status=1)
    check(Model(kind, 32_768))


@pytest.mark.parametrize(("kind", "tools"), [("llama", "dropped"), ("", "dropped"), ("ollama", "refused")])
def test_lost_tools_are_reported_together_with_a_small_context(check, kind, tools):
    report = check(Model(kind, 2_048, tools), status=1)
    assert "MODEL_MODE=json" in report and "2048" in report
    assert "MODEL_MODE=json" in check(Model(kind, tools=tools), status=1)
    assert "present" in check(Model(kind, tools=tools), "MODEL_MODE=json")


def test_a_model_that_sees_the_tools_and_calls_none_is_only_warned_of(check):
    assert check(Model(tools="ignored")).split()[1] == "warning"


@pytest.mark.parametrize(("enforces", "status"), [(("json_schema",), "present"), ((), "warning")])
def test_json_is_tried_with_a_schema_before_it_is_called_unenforced(check, enforces, status):
    report = check(Model("llama", enforces=enforces), "MODEL_MODE=json")
    assert report.split()[1] == status
    assert ("MODEL_MODE=tools" in report) == (status == "warning")


@pytest.mark.parametrize(
    ("code", "status", "fix"), [(401, 1, "Check the key"), (413, 1, "MODEL_MAX_TOKENS"), (503, 0, "Try again later")]
)
def test_a_failed_request_is_sent_once_and_shows_no_key(check, code, status, fix):
    model, key = Model(), "sk-test-0123456789abcdefghij"
    model.refuse = lambda request: Raw(code, {"error": {"message": "x" * 270 + f" {key}"}})
    report = check(model, f"BASE_KEY={key}", status=status)
    assert fix in report and "sk-test" not in report
    assert len(model.requests) == 1


def test_a_parameter_that_a_game_would_drop_is_no_alarm(check):
    model = Model()
    refusal = Raw(400, {"error": {"message": "No.", "param": "temperature", "code": "unsupported_value"}})
    model.refuse = lambda request: "temperature" in request and refusal
    assert check(model).split()[1] == "present"
    assert len(model.requests) == 3


def test_a_small_limit_for_a_model_that_thinks_is_warned_of(check):
    model = Model("llama")
    reply = text_reply("", finish_reason="length")
    reply["choices"][0]["message"]["reasoning"] = "Let me think"
    model.refuse = lambda request: reply
    assert "Raise MODEL_MAX_TOKENS" in check(model, "MODEL_MODE=json\nMODEL_MAX_TOKENS=512")
    assert check(model, "MODEL_MODE=json").split()[1] == "present"


def test_only_a_server_that_answers_to_any_name_is_tried_under_another(check):
    report = check(Model("llama", name="weights.gguf"))
    assert report.split()[1] == "warning" and "weights.gguf" in report and "tools reach it" in report
    assert "does not list tiny" in check(Model("ollama", name="other"), status=1)


def test_a_dry_run_spends_nothing(check):
    model = Model("ollama", 2_048)
    check(model, "", "--dry-run")
    assert model.requests == []


def test_the_example_env_plays_within_ollamas_default_context(setup, serve, monkeypatch):
    shutil.copy(ROOT / ".env.example", ".env")
    model = Model("ollama", 4_096, name="qwen3:4b-instruct")
    monkeypatch.setenv("BASE_URL", f"{serve(model)}/v1")  # only the port differs
    monkeypatch.setenv("SUBMIT", "false")
    assert setup("check", "model").split()[1] == "present"
    game = ["bench", "--game", "practice", "--seeds", "BENCH01", "--runs-per-seed", "1", "--runs-dir", "runs"]
    result = CliRunner().invoke(main, game, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    assert len(list(Path("runs").glob("*.json.gz"))) == 1
    assert max(model.sizes) + model.requests[-1]["max_tokens"] <= 4_096


def test_the_example_configs_local_preset_passes_on_llama_server(setup, serve):
    url = serve(Model("llama", 32_768, enforces=("json_schema",), name="qwen3-8b"))
    example = (ROOT / "balatro.config.example.json").read_text()
    write(Path("balatro.config.json"), example.replace("http://localhost:8080", url))
    assert setup("check", "model", "--model", "local").split()[1] == "present"
