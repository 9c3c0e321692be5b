"""Exports as Hugging Face's `datasets` and `transformers`, and OpenAI's types, take them."""

import json
from pathlib import Path

import pytest

from runner.data.export import loadable
from tests.games import body_of, honest_body, long_body
from tests.runner.data.export.commands import exported, save

CHAT = ("--format", "chat", "--rebuilt-prompts")
USAGE = {"tokensIn": 900, "tokensOut": 40, "tokensCached": 0, "costUsd": 0.1 / 3, "served": {"model": "one-2030"}}
TEMPLATE = "{% for call in messages[-1].tool_calls %}{{ call.function.arguments | tojson }}{% endfor %}"


@pytest.fixture(scope="module")
def hugging_face(tmp_path_factory):
    """The two packages, which read these settings as they are imported."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HOME", str(tmp_path_factory.mktemp("huggingface")))
        for name in ("HF_HUB_OFFLINE", "HF_HUB_DISABLE_TELEMETRY", "HF_DATASETS_DISABLE_PROGRESS_BARS"):
            patch.setenv(name, "1")
        import datasets
        from transformers.utils import chat_template_utils

        yield datasets, chat_template_utils


@pytest.fixture
def round_trip(hugging_face):
    """Export, load, check that nothing has changed, and return the rows."""

    def load(*arguments, **options):
        exported(*arguments, "-o", "out.jsonl")
        rows = list(hugging_face[0].load_dataset("json", data_files="out.jsonl", split="train", **options))
        written = [json.loads(line) for line in Path("out.jsonl").read_bytes().splitlines()]
        assert len(rows) == len(written)
        for row, line in zip(rows, written, strict=True):
            assert row == dict.fromkeys(row.keys() & {"tools"}) | line
        return rows

    return load


@pytest.fixture
def small_round_trip(round_trip, monkeypatch):
    """With types fixed from the first 150 kB, a few games do what hundreds would."""
    monkeypatch.setattr(loadable, "_HEAD_BYTES", 30_000)
    return lambda *arguments: round_trip(*arguments, chunksize=150_000)


def by_a_model(body, mode="tools"):
    """The game with usage, notes, and illegal moves of the kinds that models make."""
    moves = [move | USAGE | {"args": move["args"] | {"notes": 'say "♠"\n/'}} for move in body["moves"]]
    odd = [{"cards": [10**30]}, {"cards": "0, 1"}, '{"cards": [99]}', [1.5], None]
    moves[1:1] = [moves[1] | {"args": args, "illegal": "BAD_ARGS - not so"} for args in odd]
    played = body_of(moves, body["finalState"], "acme/one", body["config"]["targetAnte"])
    return played | {"model": played["model"] | {"mode": mode}}


def stuck(seed):
    """A game that never leaves the first choice of blind, so that its hand is always empty."""
    first = honest_body(seed)["moves"][0]
    return body_of([first | {"tool": "go", "args": {"to": 1}, "illegal": "UNKNOWN_TOOL - go"}] * 9, first["state"])


def short(seed, mode="tools"):
    body = honest_body(seed)
    return body | {"model": body["model"] | {"mode": mode}}


def files(bodies):
    return [save(body, f"{number}.json") for number, body in enumerate(bodies)]


def test_baselines_and_then_a_model_load_past_the_first_10_mb(round_trip):
    baselines = [long_body("LONG7", model=f"baseline/{number}") for number in range(12)]
    rows = round_trip(*files([*baselines, by_a_model(long_body("LONG7", target_ante=1))]))
    assert Path("out.jsonl").read_bytes().index(b"acme/one") > 11_000_000  # it reads 10 MiB and the rest of a line
    figures = ("served_model", "tokens_in", "tokens_out", "cost_usd", "unreported")
    assert [rows[-1][name] for name in figures] == ["one-2030", 900, 40, 0.0333333333, "tokens_reasoning"]
    unreported = "tokens_in tokens_out tokens_cached tokens_reasoning cost_usd"
    assert [rows[0][name] for name in figures] == ["", 0, 0, 0, unreported]


@pytest.mark.parametrize("kinds", ["stuck short", "short model", "stuck short model", "model short stuck"])
def test_transitions_load_in_any_order_of_games_and_each_run_stays_whole(small_round_trip, kinds):
    games = {
        "stuck": [stuck(f"S{number}") for number in range(6)],
        "short": [short(f"A{number}") for number in range(6)],
        "model": [by_a_model(long_body("LONG7", target_ante=1))],
    }
    bodies = [body for kind in kinds.split() for body in games[kind]]
    rows = small_round_trip(*files(bodies))
    moves = {body["config"]["seed"]: len(body["moves"]) for body in bodies}
    order = [row["run"]["seed"] for row in rows if row["done"]]
    assert sorted(order) == sorted(moves)
    assert [(row["run"]["seed"], row["step"]) for row in rows] == [(s, n) for s in order for n in range(moves[s])]


@pytest.mark.parametrize("modes", [["json", "tools"], ["tools", "json"], ["json"]], ids=" ".join)
@pytest.mark.parametrize("arguments", ["object", "string"])
def test_chat_examples_load_in_any_order_of_modes(small_round_trip, modes, arguments):
    bodies = [short(f"{mode[0].upper()}{number}", mode) for mode in modes for number in range(8)]
    bodies.append(by_a_model(long_body("LONG7", target_ante=1), modes[-1]))
    rows = small_round_trip(*CHAT, "--arguments", arguments, *files(bodies))
    assert len(rows) == sum(not move.get("illegal") for body in bodies for move in body["moves"])


def test_a_template_gets_the_arguments_that_the_model_gave_and_no_others(round_trip, hugging_face):
    body = by_a_model(long_body("LONG7", target_ante=1))
    rows = round_trip(*CHAT, save(body))
    texts, _ = hugging_face[1].render_jinja_template([row["messages"] for row in rows], chat_template=TEMPLATE)
    assert list(map(json.loads, texts)) == [move["args"] for move in body["moves"] if not move.get("illegal")]


def test_only_string_arguments_suit_openai():
    from openai.types.chat import ChatCompletionFunctionTool, ChatCompletionMessage
    from pydantic import ValidationError

    body = by_a_model(honest_body())
    lines = exported(*CHAT, save(body), "--arguments", "string")
    answers = [ChatCompletionMessage.model_validate(line["messages"][-1]) for line in lines]
    given = [move["args"] for move in body["moves"] if not move.get("illegal")]
    assert [json.loads(answer.tool_calls[0].function.arguments) for answer in answers] == given
    offered = [ChatCompletionFunctionTool.model_validate(tool).function.name for tool in lines[0]["tools"]]
    assert answers[0].tool_calls[0].function.name in offered
    with pytest.raises(ValidationError):
        ChatCompletionMessage.model_validate(exported(*CHAT, "game.json")[0]["messages"][-1])
