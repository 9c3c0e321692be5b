"""Newer models and servers: whose fault a reply without a move is, and what a reply may cost the runner."""

import gzip
import json
import threading
import tracemalloc
from itertools import repeat

import pytest

from runner.faults import ProviderFault, RunnerFault
from runner.players.llm import ModelPlayer
from runner.players.llm import player as player_module
from runner.players.llm.endpoint import MOST_BYTES
from tests.providers import Raw, completion, text_reply, tool_reply
from tests.runner.players.llm.turns import PLAY, decide, facing, spec_for, turn_in

CALL = json.dumps({"name": "play_hand", "arguments": {"cards": [0]}})


def refusal(message="No.", status=400, **more):
    return Raw(status, {"error": {"message": message} | more})


def ended(reason, native=None, tokens=0, **more):
    choice = {"message": {"content": ""}, "finish_reason": reason, "native_finish_reason": native} | more
    return {"choices": [choice], "usage": None if tokens is None else {"prompt_tokens": 9, "completion_tokens": tokens}}


def fault_of(*replies, **changes):
    with facing(*replies, **changes) as (player, provider), pytest.raises(ProviderFault) as fault:
        player.decide(turn_in())
    return fault.value, len(provider.requests)


@pytest.mark.parametrize(
    "reply",
    [
        ended("network_error", tokens=5),
        ended("something_new", tokens=5),
        ended("stop", "network_error", tokens=5),
        ended("stop"),
        ended("stop", tokens=None),
        ended("content_filter"),
    ],
)
def test_an_empty_answer_that_no_model_gave_is_retried(reply):
    assert decide(reply, PLAY)[0].diagnostic == {"providerRetries": 1}


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (ended("stop", tokens=1), "empty"),
        (ended("content_filter", tokens=40), "empty"),
        (completion({"reasoning": "Hm."}, usage=None), "empty"),
        (text_reply("Hm.", finish_reason="something_new"), "text_only"),
        (ended("length", tokens=16_000), "cut_off"),
        (ended("MAX_TOKENS", tokens=None), "cut_off"),
        (ended("error", "MALFORMED_FUNCTION_CALL"), "rejected"),
        (ended("error", "UNEXPECTED_TOOL_CALL", error={"code": 502}), "rejected"),
        (ended("function_call_filter: MALFORMED_FUNCTION_CALL", tokens=None, message=None), "rejected"),
    ],
)
def test_the_models_own_failure_is_a_move(reply, cause):
    decision, provider = decide(reply)
    assert (decision.diagnostic["cause"], provider.waits) == (cause, [])


@pytest.mark.parametrize("name", ["discard<|channel|>commentary", "<|call|>discard", "discard[ARGS]", "discard<|end"])
def test_a_template_token_is_cut_from_a_name(name):
    decision, _ = decide(tool_reply(name))
    assert (decision.tool, decision.diagnostic) == ("discard", {"repairs": ["token_in_name"]})


@pytest.mark.parametrize("thinking", [CALL, [{"type": "text", "text": CALL}]])
def test_thinking_in_the_content_is_kept_and_never_played(thinking):
    parts = [{"type": "thinking", "thinking": thinking}, {"type": "text", "text": "Hm."}]
    decision, _ = decide(text_reply(parts), mode="json")
    assert (decision.tool, decision.reasoning) == ("no_tool_call", f"{CALL}\n\nHm.")


@pytest.mark.parametrize(
    "reply",
    [
        ended("length", tokens=1_700),
        refusal(code="context_length_exceeded"),
        refusal(status=500, type="exceed_context_size_error"),
        refusal("'max_completion_tokens' must fit the maximum context length", param="max_tokens"),
    ],
)
def test_a_small_context_stops_the_game_and_names_the_setting(reply):
    fault, requests = fault_of(reply)
    assert (requests, "OLLAMA_CONTEXT_LENGTH" in str(fault), "MODEL_MAX_TOKENS" in str(fault)) == (1, True, True)


@pytest.mark.parametrize(
    ("failure", "name"),
    [
        (refusal(param="max_tokens", code="unsupported_parameter"), "max_tokens"),
        (refusal("Invalid; see max_completion_tokens and /v1/responses.", param="temperature"), "temperature"),
        (Raw(422, {"detail": [{"loc": ["body", "tool_choice"]}]}), "tool_choice"),
    ],
)
def test_fields_decide_before_words(failure, name):
    assert decide(failure, PLAY)[0].diagnostic == {"refusedParameters": [name]}


def test_an_effort_that_would_be_ignored_plays_no_move():
    with pytest.raises(RunnerFault, match=r"ignores the reasoning effort.*thinking"):
        ModelPlayer(spec_for("https://api.anthropic.com/v1", reasoning_effort="high"))  # which sends nothing
    for off in ({"reasoning": {"enabled": False}}, {"thinking": {"type": "disabled"}}, {"enable_thinking": False}):
        with pytest.raises(RunnerFault, match="contradicts"):
            decide(PLAY, reasoning_effort="high", extra_body=off)
    passed_on = Raw(body=PLAY, headers={"Anthropic-Organization-Id": "1"})
    assert "ignores the reasoning effort" in str(fault_of(passed_on, reasoning_effort="high")[0])
    assert decide(passed_on)[0].tool == "play_hand"


def test_anthropics_models_get_a_cache_mark_unless_it_is_refused():
    _, provider = decide(refusal("cache_control is not permitted"), PLAY, model_id="anthropic/claude")
    marked, plain = (sent["messages"][0]["content"] for sent in provider.requests)
    assert marked == [{"type": "text", "text": plain, "cache_control": {"type": "ephemeral"}}]


def test_a_request_that_timed_out_is_made_only_once_more(monkeypatch):
    over = threading.Event()
    silent = [Raw(body=(b"" for _ in iter(lambda: over.wait(30), True))) for _ in range(2)]
    fault, _ = fault_of(*silent, timeout=0.1)
    over.set()
    assert str(fault).endswith("(LLM_REQUEST_TIMEOUT_MS) (tried 2 times)")
    assert (spec_for("").timeout, fault_of(Raw(504))[1]) == (600, 7)
    monkeypatch.setattr(player_module, "_THINKING_SECONDS", 0)
    assert fault_of(Raw(504))[1] == 2


@pytest.mark.parametrize(("status", "compressed"), [(200, False), (401, False), (200, True), (500, True)])
def test_a_huge_reply_is_not_held(status, compressed):
    decide(PLAY)  # so that imports are not counted
    if compressed:
        replies = [Raw(status, gzip.compress(b" " * 6 * MOST_BYTES, 1), {"Content-Encoding": "gzip"})]
    else:
        replies = [Raw(status, repeat(b" " * 2**16)) for _ in range(2)]
    tracemalloc.start()
    try:
        fault, _ = fault_of(*replies)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert ("larger than 8 MiB" in str(fault), peak < 4 * MOST_BYTES) == (True, True)


def test_a_compressed_answer_is_read():
    reply = Raw(body=gzip.compress(json.dumps(PLAY).encode()), headers={"Content-Encoding": "gzip"})
    assert decide(reply)[0].tool == "play_hand"


@pytest.mark.parametrize(
    ("reply", "public"),
    [
        (refusal("org-Acme1 is out", 429, code="insufficient_quota"), "error 429, code insufficient_quota"),
        (refusal("org-Acme1", code="org-Acme1", param="org-Acme1"), "error 400"),
        (Raw(400, "org-Acme1"), "error 400"),
        ({"org-Acme1": 1}, "the reply holds no answer (tried 7 times)"),
    ],
)
def test_a_providers_words_are_shown_but_not_public(reply, public):
    fault, _ = fault_of(reply)
    assert ("org-Acme1" in str(fault), fault.public) == (True, f"no answer from Scripted: {public}")
