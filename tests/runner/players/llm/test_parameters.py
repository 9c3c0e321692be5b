"""What is asked for, what is done when the provider refuses it, and what is recorded."""

import pytest

from runner.faults import ProviderFault
from shared_scoring.actions import ACTIONS
from shared_scoring.transcript.schema import ModelSettings
from tests.providers import USAGE, Raw, json_reply, text_reply, tool_reply
from tests.runner.players.llm.turns import PLAY, decide, facing, turn_in

RENAME = "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."


def refusal(message, **more):
    return Raw(400, {"error": {"message": message} | more})


def test_the_legal_actions_are_offered_as_tools_with_notes():
    with facing(PLAY, reasoning_effort="low") as (player, provider):
        player.decide(turn_in())
    [request] = provider.requests
    tools = {tool["function"]["name"]: tool["function"]["parameters"] for tool in request["tools"]}
    assert tuple(tools) == ("play_hand", "discard", "rearrange_hand")
    for name, schema in tools.items():
        assert list(schema["properties"]) == [*(argument.name for argument in ACTIONS[name].arguments), "notes"]
    assert tools["play_hand"]["required"] == ["cards"]
    assert (request["model"], request["reasoning_effort"]) == ("scripted-1", "low")
    assert player.model.settings == ModelSettings(
        temperature=0.3, max_tokens=16_384, reasoning_effort="low", tool_choice="auto"
    )


@pytest.mark.parametrize("more", [{"param": "max_tokens"}, {"code": "invalid_request_body"}])
def test_the_token_limit_is_renamed_and_kept(more):
    with facing(refusal(RENAME, **more), PLAY, max_tokens=500) as (player, provider):
        player.decide(turn_in())
        player.decide(turn_in())
    limits = [(sent.get("max_tokens"), sent.get("max_completion_tokens")) for sent in provider.requests]
    assert limits == [(500, None), (None, 500), (None, 500)]
    assert player.model.settings.max_tokens == 500


@pytest.mark.parametrize(
    ("name", "failure"),
    [
        ("temperature", refusal("Only the default value will do.", param="temperature")),
        ("temperature", {"error": {"code": 400, "metadata": {"raw": '{"error": {"param": "temperature"}}'}}}),
        ("tool_choice", refusal("deepseek-reasoner does not support this tool_choice", param=None)),
        ("tool_choice", refusal("Thinking mode does not support this tool_choice")),
        ("tool_choice", Raw(400, {"error": "Invalid tool_choice type"})),
    ],
)
def test_a_refused_setting_is_left_out_from_then_on(name, failure):
    with facing(failure, PLAY, text_reply("Hm."), PLAY) as (player, provider):
        assert player.decide(turn_in()).diagnostic == {"refusedParameters": [name]}
        assert player.decide(turn_in()).tool == "play_hand"
    assert [name in sent for sent in provider.requests] == [True, False, False, False]
    assert all(sent["tools"] for sent in provider.requests)
    assert (getattr(player.model.settings, name), provider.waits) == (None, [])


def test_a_setting_is_changed_only_once():
    with facing(refusal(RENAME)) as (player, provider), pytest.raises(ProviderFault, match="max_tokens"):
        player.decide(turn_in())
    assert len(provider.requests) == 2


def test_json_mode_sends_no_tools_and_does_without_a_refused_format():
    decision, provider = decide(refusal("'response_format.type' must be 'text'"), json_reply("discard"), mode="json")
    assert [sent.get("response_format") for sent in provider.requests] == [{"type": "json_object"}, None]
    assert not {"tools", "tool_choice"} & set(provider.requests[0])
    assert decision.tool == "discard"


PRICES = {"price_in": 1_000, "price_out": 10_000}


@pytest.mark.parametrize(
    ("usage", "prices", "expected"),
    [
        (None, PRICES, (None, None, None)),
        ({"prompt_tokens": 100}, PRICES, (100, None, None)),
        ({"prompt_tokens": -1, "completion_tokens": True, "cost": float("nan")}, PRICES, (None, None, None)),
        (USAGE | {"completion_tokens_details": None}, {}, (100, 10, None)),
        (USAGE, {"price_in": 1}, (100, 10, None)),
        (USAGE, PRICES, (100, 10, 0.2)),
        (USAGE | {"total_tokens": 140}, PRICES, (100, 40, 0.5)),
        (USAGE | {"cost": 0}, PRICES, (100, 10, 0)),
        (USAGE | {"cost": 1, "is_byok": True, "cost_details": {"upstream_inference_cost": 20}}, {}, (100, 10, 21)),
    ],
)
def test_usage_and_cost(usage, prices, expected):
    decision, _ = decide(tool_reply("discard", usage=usage), **prices)
    assert (decision.tool, decision.tokens_in, decision.tokens_out, decision.cost_usd) == ("discard", *expected)


def test_a_sum_with_an_unknown_part_is_unknown():
    decision, _ = decide(text_reply("Hm.", usage=None), PLAY)
    assert (decision.tokens_in, decision.diagnostic["knownUsage"]["tokensIn"]) == (None, 100)


def test_long_names_are_cut_to_what_evalatro_takes():
    with facing(tool_reply("x" * 99), name="n" * 300) as (player, _):
        assert (len(player.decide(turn_in()).tool), len(player.model.name)) == (60, 120)
