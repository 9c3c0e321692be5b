"""The same model behind other servers: botched calls, silent limits, JSON, quoted values, cost and dropped lines."""

import json
import socket
from contextlib import closing

import httpx
import msgspec
import pytest

from runner.faults import ProviderFault
from runner.network import keep_alive
from runner.players.llm import ModelPlayer
from runner.players.llm import player as player_module
from runner.players.llm.limits import told_limits
from runner.players.llm.parameters import refused_in
from shared_scoring.phases import SHOP
from tests.providers import HANG_UP, Raw, as_response, json_reply, scripted_provider, text_reply, tool_reply
from tests.runner.players.llm.turns import PLAY, decide, facing, spec_for, turn_in

MOVE = json_reply("play_hand", {"cards": [0]})


def error(message, status=500, **more):
    return Raw(status, {"error": {"message": message} | more})


def used(tokens_in, tokens_out, **more):
    return PLAY | {"usage": {"prompt_tokens": tokens_in, "completion_tokens": tokens_out} | more}


def ollama(context, name="scripted-1:latest"):
    return {"/api/ps": {"models": [{"name": "other", "context_length": 8}, {"name": name, "context_length": context}]}}


def llama(context, tools=True):
    props = {"default_generation_settings": {"n_ctx": context}, "chat_template_caps": {"supports_tools": tools}}
    return {"/props": props}


def outcome_at(pages, reply, **changes):
    """The move's tool, or the fault."""
    with facing(reply, **changes) as (player, provider):
        provider.pages = pages
        try:
            return player.decide(turn_in()).tool
        except ProviderFault as fault:
            assert len(provider.requests) == 1
            return fault


@pytest.mark.parametrize(
    "reply",
    [
        error("error parsing tool call: raw='{\"cards\": [0,', err=ACME's context size", type="api_error"),
        error("Failed to parse input at pos 7: <tool_call>{oops} ACME", type="server_error", code=500),
        error("invalid character 'A' after object key ACME", type="api_error"),
        error("failed to parse JSON: unexpected end of JSON input ACME", type="api_error"),
        Raw(500, {"error": "XML syntax error on line 3: ACME"}),
        error("litellm.APIError: OpenAIException - Failed to parse input at pos 0: {. Received Model Group={ACME}"),
    ],
)
def test_a_botched_call_is_one_illegal_move_without_the_providers_words(reply):
    decision, provider = decide(reply, PLAY)
    assert (decision.tool, decision.diagnostic["cause"], len(provider.requests)) == ("parse_error", "rejected", 1)
    assert b"ACME" not in msgspec.json.encode(decision)


def test_a_move_in_a_quoted_call_is_played_as_through_groq():
    call = json.dumps({"name": "play_hand", "arguments": {"cards": [1]}})
    assert decide(error(f"Failed to parse input at pos 0: <x>{call}</x>"))[0].args == {"cards": [1]}


@pytest.mark.parametrize(
    "reply",
    [
        error("llama runner process has terminated", type="api_error"),
        error("invalid character '<' looking for beginning of value"),
        error("unexpected end of JSON input", code="bad_response_body"),
        error("Wait.", 402, metadata={"reason": "in_flight_budget_exhausted"}),
    ],
)
def test_a_fault_that_passes_is_retried(reply):
    assert decide(reply, PLAY)[0].diagnostic == {"providerRetries": 1}


@pytest.mark.parametrize(
    "reply",
    [
        error("Limit 8000, Requested 19000", 413, type="tokens", code="rate_limit_exceeded"),
        error("This request requires more credits, or fewer max_tokens.", 402),
        error("Request too large for this model", 429, code="rate_limit_exceeded"),
    ],
)
def test_a_refusal_that_asks_for_less_names_the_limit(reply):
    fault = outcome_at({}, reply)
    assert "MODEL_MAX_TOKENS" in str(fault) and fault.request_refused


@pytest.mark.parametrize(
    ("pages", "reply", "setting"),
    [
        (ollama(4096), used(2500, 1600), "OLLAMA_CONTEXT_LENGTH"),
        (ollama(4096, "Scripted-1"), used(4096, 9), "OLLAMA_CONTEXT_LENGTH"),
        (ollama(1024), used(514, 9), "OLLAMA_CONTEXT_LENGTH"),  # the prompt was cut to half
        (ollama(512), PLAY | {"usage": None}, "OLLAMA_CONTEXT_LENGTH"),
        (ollama(512), error("error parsing tool call: raw='', err="), "OLLAMA_CONTEXT_LENGTH"),
        (llama(16000), text_reply("", finish_reason="length", usage=used(2500, 13499)["usage"]), "--ctx-size"),
    ],
)
def test_an_answer_from_an_overflowed_context_is_never_played(pages, reply, setting):
    assert setting in str(outcome_at(pages, reply))


@pytest.mark.parametrize(
    ("pages", "reply"),
    [
        (ollama(4096), used(2500, 1596)),
        (ollama(4096), used(12, 9)),  # only what was not cached is counted
        (ollama(4096), used(2500, 9, prompt_tokens_details={"cached_tokens": 2400})),
        (ollama(4096), PLAY | {"usage": None}),
        (llama(0), used(9000, 9000)),
        ({"/api/ps": Raw(body="<html>"), "/props": {"error": "No."}}, used(4096, 9000)),
    ],
)
def test_an_answer_that_fits_or_may_fit_is_played(pages, reply):
    assert outcome_at(pages, reply) == "play_hand"


def test_a_model_that_is_loaded_anew_is_held_to_its_new_context():
    with facing(used(2500, 2500)) as (player, provider):
        provider.pages = ollama(8192)
        assert told_limits(spec_for(provider.base_url)).context == 8192
        player.decide(turn_in())
        provider.pages = ollama(4096)
        with pytest.raises(ProviderFault, match="4096"):
            player.decide(turn_in())


@pytest.mark.parametrize("context", [512, 4096, 8192])
@pytest.mark.parametrize(
    ("fields", "headers"),
    [({"system_fingerprint": "fp_ollama"}, {}), ({}, {"x-litellm-model-api-base": "http://127.0.0.1:11434"})],
)
def test_behind_a_gateway_ollamas_context_is_measured(context, fields, headers):
    def answer(request, _):
        words = len(request["messages"][0]["content"].split())
        reply = used(min(words + 9, context), 1) if request["max_tokens"] == 1 else used(min(2500, context), 2500)
        return Raw(body=reply | fields, headers=headers)

    with scripted_provider(answer) as provider, closing(ModelPlayer(spec_for(provider.base_url))) as player:
        if context < 5000:
            with pytest.raises(ProviderFault, match="OLLAMA_CONTEXT_LENGTH"):
                player.decide(turn_in())
        else:
            assert [player.decide(turn_in()).tool for _ in range(2)] == ["play_hand"] * 2
            assert len(provider.requests) == 3


@pytest.mark.parametrize(
    ("pages", "reply"),
    [(llama(8192, tools=False), text_reply("Hm.")), ({}, error("library/x:latest does not support tools", 400))],
)
def test_tools_that_never_reach_the_model_are_a_fault_of_the_setup(pages, reply):
    assert "MODEL_MODE=json" in str(outcome_at(pages, reply))


def test_a_template_without_tools_does_no_harm_where_calls_arrive_or_none_is_asked_for():
    assert outcome_at(llama(8192, tools=False), PLAY) == "play_hand"
    assert outcome_at(llama(8192, tools=False), MOVE, mode="json") == "play_hand"


@pytest.mark.parametrize(
    "first", [text_reply("Well."), error("response_format.type: Input should be 'json_schema'", 400)]
)
def test_json_is_asked_for_with_a_schema_where_the_first_form_fails(first):
    with facing(first, MOVE, text_reply("Well."), mode="json") as (player, provider):
        decision = player.decide(turn_in())
        assert (decision.tool, player.decide(turn_in()).tool) == ("play_hand", "no_tool_call")
    forms = [request["response_format"] for request in provider.requests]
    assert [form["type"] for form in forms] == ["json_object", "json_schema", "json_schema"]
    assert forms[1]["json_schema"]["schema"]["properties"]["tool"] == {"type": "string"}
    with facing(as_response(MOVE), mode="json", api="responses") as (resumed, provider):
        resumed.leave_out(refused_in(decision.diagnostic))
        resumed.decide(turn_in())
    assert provider.requests[0]["text"]["format"]["schema"] == forms[1]["json_schema"]["schema"]


@pytest.mark.parametrize(
    "refusal", [error("No.", 400, param="response_format"), error("json_schema.strict: Field required", 400)]
)
def test_a_schema_that_is_refused_too_is_left_out(refusal):
    assert "response_format" not in decide(text_reply("Well."), refusal, MOVE, mode="json")[1].requests[-1]


@pytest.mark.parametrize(
    ("tool", "sent", "read"),
    [
        ("shop_sell", {"joker": "2"}, {"joker": 2}),
        ("pack_pick", {"skip": "True"}, {"skip": True}),
        ("play_hand", {"cards": ["0", " 1"], "notes": "7"}, {"cards": [0, 1], "notes": "7"}),
        ("play_hand", {"cards": '["0", 1]'}, {"cards": [0, 1]}),
        ("shop_sell", {"joker": "true"}, {"joker": "true"}),
        ("play_hand", {"cards": ["Ace", "1.5"]}, {"cards": ["Ace", "1.5"]}),
    ],
)
def test_values_that_arrive_as_text_are_repaired(tool, sent, read):
    with facing(tool_reply(tool, sent)) as (player, _):
        decision = player.decide(turn_in(SHOP))
    assert (decision.args, bool(decision.diagnostic)) == (read, sent != read)


@pytest.mark.parametrize(
    ("header", "cached_price", "cost"),
    [("1.5e-05", 100, 0.000015), ("0.0", None, 1.1), ("None", 100, 0.38), ("nan", 0, 0.3)],
)
def test_cost_is_the_gateways_or_else_priced_with_the_cache(header, cached_price, cost):
    reply = Raw(200, used(1000, 10, prompt_tokens_details={"cached_tokens": 800}), {"x-litellm-response-cost": header})
    decision, _ = decide(reply, price_in=1_000, price_out=10_000, price_cached=cached_price)
    assert decision.cost_usd == pytest.approx(cost)


def test_a_connection_is_kept_alive():
    with (
        scripted_provider(None) as provider,
        httpx.Client(event_hooks={"request": [keep_alive]}, trust_env=False) as http,
    ):
        connection = http.get(provider.base_url).extensions["network_stream"].get_extra_info("socket")
        assert connection.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE)
        assert connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPINTVL) == 30


def test_a_reset_after_a_long_wait_is_retried_once(monkeypatch):
    monkeypatch.setattr(player_module, "_THINKING_SECONDS", 0)
    with facing(HANG_UP) as (player, provider), pytest.raises(ProviderFault):
        player.decide(turn_in())
    assert len(provider.requests) == 2


@pytest.mark.parametrize(
    "refusal",
    [
        Raw(400, [{"error": {"code": 400, "message": 'Invalid JSON payload received. Unknown name "store"'}}]),
        Raw(422, {"detail": [{"loc": ["body", "store"], "msg": "Extra inputs are not permitted"}]}),
    ],
)
def test_chat_requests_ask_not_to_be_stored_unless_that_is_refused(refusal):
    assert [request.get("store") for request in decide(refusal, PLAY)[1].requests] == [False, None]


def test_a_draft_in_commentary_is_reasoning():
    [draft] = as_response(json_reply("discard", {"cards": [3]}))["output"]
    reply = as_response(MOVE)
    reply["output"].insert(0, draft | {"phase": "commentary"})
    decision, _ = decide(reply, mode="json", api="responses")
    assert decision.tool == "play_hand" and "discard" in decision.reasoning
