"""The cases that benchmarks/real_servers.py puts to real model servers, and that the suite replays from their replies.

A small model cannot be asked to call a tool or to botch a call. So its chat template ends with examples of the answer
that a case needs, which it copies. What the server then makes of that answer is its own doing.
"""

from contextlib import closing
from pathlib import Path

from runner.faults import Fault, RunnerFault
from runner.players.llm import ModelPlayer
from shared_scoring.phases import BLIND_SELECT
from tests.runner.players.llm.turns import spec_for, turn_in

RECORDINGS = Path(__file__).parent / "runner" / "data" / "real_servers"
KEY = "sk-only-for-this-trial"

ANSWERS = {
    "json": '{"tool":"select_blind"}',
    "call": '<tool_call>\n{"name": "select_blind", "arguments": {}}\n</tool_call>',
    "botched": '<tool_call>\n{"name": "select_blind", "arguments": {oops}}\n</tool_call>',
    "harmony": "<|channel|>commentary to=functions.select_blind<|message|>{oops}",
    "prose": "I think that the blind is small.",
}

MOVE, ILLEGAL = "select_blind", "an illegal move"
# A pause is known by the advice that it gives.
NO_ROOM, NO_TOOLS, NO_MODEL, BAD_KEY = ADVICE = ("context is too small", "MODEL_MODE=json", "model's id", "the key")


def _saying(answer, **more):
    return {"extra_body": {"chat_template_kwargs": {"answer": ANSWERS[answer]}}} | more


# By server and name, each case's settings and right outcome.
CASES = {
    "ollama": {
        "call": ({"model_id": "call"}, MOVE),
        "cut-off call": ({"model_id": "call", "max_tokens": 12}, ILLEGAL),
        "botched call": ({"model_id": "botched"}, ILLEGAL),
        "botched call, qwen3 parser": ({"model_id": "qwen"}, ILLEGAL),
        "botched call, harmony parser": ({"model_id": "harmony"}, ILLEGAL),
        "json": ({"model_id": "json", "mode": "json"}, MOVE),
        "template without tools": ({"model_id": "json"}, NO_TOOLS),
        "prompt over the context": ({"model_id": "small", "mode": "json"}, NO_ROOM),
        "answer over the context": ({"model_id": "tight", "mode": "json"}, NO_ROOM),
        "unknown model": ({"model_id": "missing"}, NO_MODEL),
    },
    "litellm": {
        "call": ({"model_id": "call"}, MOVE),
        "botched call, qwen3 parser": ({"model_id": "qwen"}, ILLEGAL),
        "botched call, harmony parser": ({"model_id": "harmony"}, ILLEGAL),
        "json": ({"model_id": "json", "mode": "json"}, MOVE),
        "prompt over the context": ({"model_id": "small", "mode": "json"}, NO_ROOM),
        "unknown model": ({"model_id": "missing"}, NO_MODEL),
        "wrong key": ({"model_id": "call", "api_key": "sk-wrong"}, BAD_KEY),
    },
    "llama-server": {
        "call": (_saying("call"), MOVE),
        "cut-off call": (_saying("call", max_tokens=12), ILLEGAL),
        "call cut off in its arguments": (_saying("call", max_tokens=20), ILLEGAL),
        "botched call": (_saying("botched", max_tokens=32), MOVE),  # Its grammar mends the call.
        "json": (_saying("json", mode="json"), MOVE),
        "prose in json mode": (_saying("prose", mode="json"), ILLEGAL),
        "wrong key": ({"api_key": "sk-wrong"}, BAD_KEY),
    },
    "llama-server-small": {"prompt over the context": ({"mode": "json"}, NO_ROOM)},
    "llama-server-plain": {"template without tools": ({"max_tokens": 8}, NO_TOOLS)},
}


def play(base_url, settings):
    """Ask for a game's first move, and return the outcome with the decision or the fault."""

    def give_up(seconds):
        raise RunnerFault("a free retry")

    spec = spec_for(base_url, **{"api_key": KEY, "max_tokens": 40, "temperature": 0} | settings)
    try:
        with closing(ModelPlayer(spec, sleep=give_up)) as player:
            decision = player.decide(turn_in(BLIND_SELECT))
    except Fault as fault:
        return next((advice for advice in ADVICE if advice in str(fault)), str(fault)), fault
    return ILLEGAL if decision.problem else decision.tool, decision
