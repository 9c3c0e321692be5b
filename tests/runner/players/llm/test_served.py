"""What a provider says that it served, and its cached and reasoning tokens."""

import pytest

from runner.players.llm.usage import read_served, read_usage
from runner.privacy import scrubber
from runner.settings import load_sources
from shared_scoring.transcript.schema import LONGEST_ID, Served
from shared_scoring.transcript.truncation import sanitize
from tests.runner.players.llm.turns import PLAY, decide, spec_for
from tests.shared_data import SHARED, needs_shared, read_lines

SPEC = spec_for("http://127.0.0.1")


def test_it_is_recorded_and_scrubbed():
    usage = {"prompt_tokens_details": {"cached_tokens": 0}, "completion_tokens_details": {"reasoning_tokens": 7}}
    said = {"model": "/home/ann/m.gguf", "provider": "Groq\0\ud800", "system_fingerprint": "f" * 999, "usage": usage}
    decision = sanitize(decide(PLAY | said)[0], scrubber(load_sources({})))
    fingerprint = "f" * (LONGEST_ID - 1) + "…"
    assert decision.served == Served(model="~/m.gguf", provider="Groq\ufffd\ufffd", fingerprint=fingerprint)
    assert (decision.tokens_cached, decision.tokens_reasoning) == (0, 7)


@pytest.mark.parametrize("odd", [None, "", " ", -1, True, 1e300, [], {"a": 1}])
def test_odd_values_are_unknown(odd):
    assert read_served({"model": odd, "provider": odd, "system_fingerprint": odd}) is None
    usage = read_usage({"prompt_tokens_details": odd, "completion_tokens_details": {"reasoning_tokens": odd}}, SPEC)
    assert (usage.tokens_cached, usage.tokens_reasoning) == (None, None)


@needs_shared
def test_recorded_replies():
    for reply in read_lines(SHARED / "provider-replies.jsonl.xz"):
        served, usage, given = read_served(reply), read_usage(reply["usage"], SPEC), reply["usage"] or {}
        assert (served.model, served.provider) == (reply["model"], reply["provider"])
        assert usage.tokens_cached == (given.get("prompt_tokens_details") or {}).get("cached_tokens")
        assert usage.tokens_reasoning == (given.get("completion_tokens_details") or {}).get("reasoning_tokens")
