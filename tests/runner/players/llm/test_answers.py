"""What a model answered, however it put it."""

import json

import msgspec
import pytest

from tests.providers import Raw, completion, json_reply, text_reply, tool_reply
from tests.runner.players.llm.turns import PLAY, decide

CARDS = {"cards": [0, 1]}
CALL = json.dumps({"name": "play_hand", "arguments": CARDS})
DRAFT = json.dumps({"name": "discard", "arguments": {"cards": [7]}})


def call_with(**function):
    return completion({"tool_calls": [{"function": {"name": "play_hand"} | function}]})


@pytest.mark.parametrize(
    ("reply", "args", "repairs"),
    [
        (call_with(arguments=CARDS), CARDS, None),
        (call_with(arguments=json.dumps(json.dumps(CARDS))), CARDS, ["double_encoded"]),
        (call_with(arguments='{"cards":"[0,1]","notes":"[2]"}'), CARDS | {"notes": "[2]"}, ["list_in_string:cards"]),
        (call_with(arguments="[0, 1]"), [0, 1], None),
        *[(call_with(arguments=nothing), {}, None) for nothing in ("", " \n", None, "null")],
        (call_with(), {}, None),
        *[
            (text_reply(content), CARDS, ["call_in_content"])
            for content in (
                CALL,
                f"Here {{it}} is:\n```json\n{CALL}\n```",
                f"<tool_call>{CALL}</tool_call> that is, {CALL}",
                '{"action": "play_hand", "cards": [0, 1], "reasoning": "a pair"}',
                f"<think>{DRAFT}</think>{CALL}",
                f"{DRAFT}</think>{CALL}",
                f"<thinking>{DRAFT}</thinking>{CALL}",
                json.dumps({"tool": "play_hand", "args": CARDS, "reasoning": "no </think> here"}),
                [{"type": "text", "text": CALL}],
            )
        ],
    ],
)
def test_a_move_is_read(reply, args, repairs):
    decision, provider = decide(reply)
    assert (decision.tool, decision.args, decision.problem) == ("play_hand", args, None)
    assert ((decision.diagnostic or {}).get("repairs"), len(provider.requests)) == (repairs, 1)


def groq(**more):
    return Raw(400, {"error": {"message": "Failed to call a function.", "code": "tool_use_failed"} | more})


@pytest.mark.parametrize(
    ("reply", "tool", "cause", "requests"),
    [
        (text_reply("I would play the pair."), "no_tool_call", "text_only", 2),
        (
            text_reply('<tool_call>{"name": "play_hand", "arguments": {</tool_call>'),
            "parse_error",
            "bad_arguments",
            1,
        ),
        (text_reply("<function=play_hand><parameter="), "parse_error", "bad_arguments", 1),
        (text_reply('{"name": "shop_reroll"}'), "no_tool_call", "text_only", 2),
        (text_reply(f"<think>{DRAFT}</think>"), "no_tool_call", "empty", 2),
        (completion({"reasoning_content": DRAFT}), "no_tool_call", "empty", 2),
        (text_reply(f"<think>{DRAFT}"), "no_tool_call", "unclosed_thinking", 1),
        (completion({"reasoning": DRAFT}, "length"), "no_tool_call", "cut_off", 1),
        (text_reply(f"Perhaps {DRAFT}, or", finish_reason="length"), "no_tool_call", "cut_off", 1),
        (text_reply(f"{DRAFT} or {CALL}"), "parse_error", "ambiguous", 1),
        (call_with(arguments='{"cards": [0'), "parse_error", "bad_arguments", 1),
        (call_with(name=None), "parse_error", "bad_arguments", 1),
        (groq(), "parse_error", "rejected", 1),
        (groq(failed_generation="<tool-use>{"), "parse_error", "rejected", 1),
    ],
)
def test_no_move_is_invented(reply, tool, cause, requests):
    decision, provider = decide(reply, max_tokens=10)
    assert (decision.tool, decision.diagnostic["cause"], len(provider.requests)) == (tool, cause, requests)
    assert decision.problem


def test_a_call_that_the_provider_rejected_is_still_the_models_answer():
    text = json.dumps({"tool_calls": [{"function": {"name": "play_hand"}, "parameters": CARDS}]})
    decision, _ = decide(groq(failed_generation=f"<tool-use>{text}</tool-use>"))
    assert (decision.tool, decision.args) == ("play_hand", CARDS)


def test_a_text_only_answer_is_asked_again_with_a_call_required():
    decision, provider = decide(text_reply("The pair."), tool_reply("play_hand", CARDS, reasoning="Yes."))
    assert [sent["tool_choice"] for sent in provider.requests] == ["auto", "required"]
    assert "called no tool" in provider.requests[1]["messages"][-1]["content"]
    assert (decision.tool, decision.tokens_in, decision.tokens_out) == ("play_hand", 200, 20)
    assert decision.reasoning == "The pair.\n\nYes."


def test_only_the_first_of_several_calls_is_played():
    calls = [{"function": {"name": name}} for name in ("discard", "play_hand")]
    decision, _ = decide(completion({"tool_calls": calls}))
    assert (decision.tool, decision.diagnostic) == ("discard", {"ignoredCalls": ["play_hand"]})


def test_json_mode_moves_the_notes_into_the_arguments():
    content = json.dumps({"reasoning": "a pair", "tool": "play_hand", "args": CARDS, "notes": "save"})
    decision, _ = decide(text_reply(content), mode="json")
    assert (decision.args, decision.reasoning, decision.diagnostic) == (CARDS | {"notes": "save"}, "a pair", None)


def test_json_mode_reports_any_tool_and_never_asks_again():
    assert decide(json_reply("add"), mode="json")[0].tool == "add"
    assert decide(text_reply('{"reasoning": "Hm."}'), PLAY, mode="json")[0].tool == "no_tool_call"


def test_half_surrogates_and_nul_are_replaced_everywhere():
    bad, good = "a\udc00b\0c😀", "a\ufffdb\ufffdc😀"
    decision, _ = decide(tool_reply(bad, {"notes": bad, bad: [bad]}, reasoning=bad))
    assert (decision.tool, decision.reasoning, decision.args) == (good, good, {"notes": good, good: [good]})


def test_outlandish_arguments_can_still_be_stored():
    arguments = f'{{"cards": [NaN, 1e999, {10**30}], "deep": {"[" * 200}{"]" * 200}}}'
    args = msgspec.json.decode(msgspec.json.encode(decide(call_with(arguments=arguments))[0]))["args"]
    assert args["cards"] == ["nan", "inf", str(10**30)]
    assert len(str(args["deep"])) < 30
