"""What an exported move says of its cost."""

import msgspec
import pytest

from runner.data.export.fields import provider_fields
from shared_scoring.transcript.codec import decode_transcript
from tests.games import honest_body


@pytest.mark.parametrize(("host", "unknown"), [("openrouter.ai", True), ("localhost:11434", False)])
def test_a_provider_s_cost_of_zero_is_unreported(host, unknown):
    body = honest_body()
    body["model"]["baseURLHost"] = host
    body["moves"][0] |= {"tokensIn": 900, "tokensOut": 80, "costUsd": 0}
    transcript = decode_transcript(msgspec.json.encode(body))
    assert ("cost_usd" in provider_fields(transcript.moves[0], transcript.model)["unreported"]) == unknown
