"""Real completions from OpenRouter. Their tools have another runner's names, which are offered here as they are."""

from collections import Counter

import pytest
from msgspec.structs import replace

from tests.providers import tool_reply
from tests.runner.players.llm.turns import facing, turn_in
from tests.shared_data import SHARED, needs_shared, read_lines

THEIR_TOOLS = ("play", "discard", "buy", "sell", "use", "pack", "reroll", "rearrange", "next_round")
# By line, from 0.
BROKEN_OFF = {1, 6, 11, 14, 25, 37, 41, 44, 49, 61, 72, 85}
BAD_ARGUMENTS = {57, 58, 81, 87}
WRITTEN_CALLS = {29, 65, 69, 71}


@needs_shared
def test_every_recorded_reply_is_read_rightly():
    replies = read_lines(SHARED / "provider-replies.jsonl.xz")
    turn = replace(turn_in(), state=replace(turn_in().state, legal_actions=THEIR_TOOLS))
    following = tool_reply("asked_again", usage={"prompt_tokens": 0, "completion_tokens": 0, "cost": 0})
    kinds = Counter()
    for line, reply in enumerate(replies):
        with facing(reply, following) as (player, _):
            decision = player.decide(turn)
        calls, usage = reply["choices"][0]["message"]["tool_calls"], reply["usage"]
        if line in BROKEN_OFF:
            kind, tool = "providerRetries", "asked_again"
        elif line in BAD_ARGUMENTS:
            kind, tool = "raw", "parse_error"
        elif line in WRITTEN_CALLS:
            kind, tool = "repairs", "next_round"
        elif calls:
            kind, tool = None, calls[0]["function"]["name"]
        else:
            kind, tool = "askedAgain", "asked_again"
        kinds[kind] += 1
        assert decision.tool == tool, line
        assert set(decision.diagnostic or ()) - {"cause", "ignoredCalls"} == {kind} - {None}, line
        assert (decision.tokens_in, decision.tokens_out) == (usage["prompt_tokens"], usage["completion_tokens"]), line
        assert decision.cost_usd == pytest.approx(usage["cost"]), line
        assert kind or decision.reasoning, line
    assert kinds == {None: 52, "askedAgain": 16, "providerRetries": 12, "raw": 4, "repairs": 4}
