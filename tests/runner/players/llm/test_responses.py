"""The Responses API: when it is used, what it is sent, and that its replies read as those of chat do."""

import pytest
from openai.types.responses import Response
from openai.types.responses.response_create_params import ResponseCreateParamsNonStreaming

from runner.faults import ProviderFault
from tests.providers import USAGE, Raw, as_response, completion, json_reply, text_reply, tool_reply
from tests.runner.players.llm.turns import PLAY, decide, facing, turn_in

CHAT, RESPONSES = "/v1/chat/completions", "/v1/responses"
DETAILED = USAGE | {
    "prompt_tokens_details": {"cached_tokens": 64},
    "completion_tokens_details": {"reasoning_tokens": 7},
}
PLAYED = as_response(PLAY)


def refusal(message="No.", status=400, **more):
    return Raw(status, {"error": {"message": message} | more})


@pytest.mark.parametrize(
    ("mode", "reply"),
    [
        ("tools", tool_reply("discard", {"cards": [1]}, reasoning="Why not.", usage=DETAILED) | {"model": "m-0301"}),
        ("tools", tool_reply("discard", "{", usage=None)),
        ("tools", text_reply("Hm.")),
        ("tools", completion({"reasoning": "So"}, "length")),
        ("json", json_reply("discard", {"cards": [1]}, reasoning="Why not.", usage=DETAILED)),
    ],
)
def test_an_answer_reads_the_same_either_way(mode, reply):
    settings = {"mode": mode, "max_tokens": 10, "price_in": 1, "price_out": 2}
    decision, provider = decide(as_response(reply), api="responses", **settings)
    assert decision == decide(reply, **settings)[0]
    assert set(provider.paths) == {RESPONSES}


def test_the_scripted_reply_and_the_request_have_only_fields_that_the_sdk_knows():
    extra = {"reasoning": {"summary": "detailed"}, "verbosity": "low", "service_tier": "flex"}
    _, provider = decide(PLAYED, api="responses", reasoning_effort="high", top_p=0.5, extra_body=extra)
    [sent] = provider.requests
    assert set(PLAYED) <= set(Response.model_fields)
    assert set(sent) <= set(ResponseCreateParamsNonStreaming.__annotations__)
    assert (sent["store"], sent["max_output_tokens"], sent["top_p"], sent["service_tier"]) == (
        False,
        16_384,
        0.5,
        "flex",
    )
    assert (sent["reasoning"], sent["text"]) == ({"summary": "detailed", "effort": "high"}, {"verbosity": "low"})
    [chat] = decide(PLAY)[1].requests
    assert sent["input"] == chat["messages"]
    assert sent["tools"] == [tool["function"] | {"type": "function", "strict": False} for tool in chat["tools"]]


@pytest.mark.parametrize(
    ("failure", "effort"),
    [
        (refusal(param="reasoning_effort"), "high"),
        (refusal(param="reasoning_effort"), None),
        (refusal(code="unsupported_api_for_model"), None),
        (refusal("This model is only supported in v1/responses.", 404, param="model"), None),
        (refusal("Tools with a temperature are not supported; use the Responses API."), "low"),
    ],
)
def test_it_is_used_from_when_the_provider_asks_for_it(failure, effort):
    with facing(failure, PLAYED, reasoning_effort=effort) as (player, provider):
        before = player.model
        first, second = player.decide(turn_in()), player.decide(turn_in())
    assert (first.diagnostic, second.diagnostic) == ({"refusedParameters": ["chat/completions"]}, None)
    assert (provider.paths, player.model) == ([CHAT, RESPONSES, RESPONSES], before)
    assert provider.requests[-1]["reasoning"].get("effort") == effort


@pytest.mark.parametrize(
    ("replies", "api", "said", "paths"),
    [
        ([refusal(param="reasoning_effort")], "chat", "MODEL_API=responses", [CHAT]),
        ([refusal(param="reasoning_effort", code="unsupported_value")], None, "400: No.$", [CHAT]),
        ([refusal(param="reasoning_effort"), Raw(404)], None, "400: No.*answered 404", [CHAT, RESPONSES]),
        ([refusal(param="reasoning.effort")], "responses", "400: No.$", [RESPONSES]),
        ([PLAYED | {"reasoning": {"effort": "medium"}}], "responses", "another reasoning effort", [RESPONSES]),
        ([{"status": "failed", "error": {"code": "context_length_exceeded"}}], "responses", "context", [RESPONSES]),
    ],
)
def test_an_effort_is_never_given_up(replies, api, said, paths):
    with facing(*replies, api=api, reasoning_effort="high") as (player, provider):
        with pytest.raises(ProviderFault, match=said):
            player.decide(turn_in())
        assert provider.paths == paths


def test_what_it_refuses_is_left_out():
    refusals = [refusal(param=name) for name in ("text.format.type", "reasoning.summary", "top_p", "temperature")]
    decision, provider = decide(*refusals, as_response(json_reply("discard")), api="responses", mode="json", top_p=1)
    assert provider.requests[0]["text"] == {"format": {"type": "json_object"}}
    assert (decision.tool, set(provider.requests[-1])) == ("discard", {"model", "input", "store", "max_output_tokens"})


@pytest.mark.parametrize(
    "failure",
    [
        PLAYED | {"status": "failed", "error": {"code": "server_error", "message": "Oops."}},
        PLAYED | {"status": "cancelled", "output": []},
        PLAYED | {"output": [], "usage": None},
        PLAYED | {"output": None},
    ],
)
def test_a_failed_response_is_retried(failure):
    assert decide(failure, PLAYED, api="responses")[0].diagnostic == {"providerRetries": 1}
