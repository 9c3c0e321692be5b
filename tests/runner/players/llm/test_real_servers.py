"""Replies of the real Ollama, LiteLLM proxy and llama-server, as benchmarks/real_servers.py recorded them."""

import json

import httpx
import pytest

from tests.real_servers import CASES, MOVE, RECORDINGS, play
from tests.runner.players.llm.turns import PLAY, decide


@pytest.fixture
def replay(monkeypatch):
    """Play a case against its recording, and return the outcome, the decision or fault, and the accepted POSTs."""

    def run(server, case):
        lines = map(json.loads, (RECORDINGS / f"{server}.jsonl").read_text().splitlines())
        waiting = [line for line in lines if line["case"] == case]
        posted = [line for line in waiting if line["request"].startswith("POST /v1") and line["status"] != 400]

        def answer(transport, request):
            fitting = [line for line in waiting if line["request"] == f"{request.method} {request.url.path}"]
            assert fitting, f"{request.method} {request.url.path} was not recorded: run the trial with --record"
            reply = waiting.pop(waiting.index(fitting[0]))
            body = reply["body"] if isinstance(reply["body"], str) else json.dumps(reply["body"])
            return httpx.Response(reply["status"], headers=reply["headers"], stream=httpx.ByteStream(body.encode()))

        monkeypatch.setattr(httpx.HTTPTransport, "handle_request", answer)
        return *play("http://127.0.0.1:1/v1", CASES[server][case][0]), posted

    return run


@pytest.mark.parametrize(("server", "case"), [(server, case) for server in CASES for case in CASES[server]])
def test_a_real_reply_has_the_right_outcome(replay, server, case):
    outcome, result, replies = replay(server, case)
    assert outcome == CASES[server][case][1], (
        "if the prompt has grown, record again: a measured context may be too short"
    )
    if outcome == MOVE:
        usage = replies[0]["body"]["usage"]  # A second request measures the context.
        assert (result.tokens_in, result.tokens_out) == (usage["prompt_tokens"], usage["completion_tokens"])


@pytest.mark.parametrize("server", ["ollama", "litellm", "llama-server"])
def test_a_real_call_needs_no_repair(replay, server):
    _, decision, [reply, *_] = replay(server, "call")
    assert reply["body"]["choices"][0]["message"]["tool_calls"]
    assert decision.diagnostic == ({"refusedParameters": ["store"]} if server == "litellm" else None)


def test_a_gateway_is_told_not_to_retry():
    _, provider = decide(PLAY)
    assert provider.headers[0]["x-litellm-num-retries"] == "0"


def test_the_cost_in_litellms_header_is_the_moves(replay):
    _, decision, _ = replay("litellm", "call")
    assert decision.cost_usd == pytest.approx(decision.tokens_in * 1e-6 + decision.tokens_out * 2e-6)


@pytest.mark.parametrize("server", ["ollama", "litellm"])
@pytest.mark.parametrize("parser", ["qwen3", "harmony"])
def test_a_servers_words_about_a_botched_call_are_not_kept(replay, server, parser):
    _, decision, replies = replay(server, f"botched call, {parser} parser")
    assert "invalid character" in replies[-1]["body"]["error"]["message"]
    assert decision.tool == "parse_error"
    assert "invalid character" not in repr(decision)
