"""A key that a provider quotes as Go writes JSON reaches no terminal, file or board."""

import json
from pathlib import Path

import pytest

from runner.session.folder import RunsFolder
from runner.session.transcript_files import read_fitted
from tests.providers import Raw, as_response, in_turn, scripted_provider, tool_reply

KEY = "Tr0ub&4dor-horse<3x"
SAID = r"account ann-77 has no key Tr0ub\u00264dor-horse\u003c3x"


def kept_error():
    assert not [path for path in Path("runs").rglob("*") if path.is_file() and b"ann-77" in path.read_bytes()]
    [path] = RunsFolder(Path("runs")).transcripts()
    return read_fitted(path).transcript.run_record.error


@pytest.mark.parametrize("api", ["chat", "responses"])
@pytest.mark.parametrize("status", [401, 200])
def test_a_providers_error_is_scrubbed_when_shown_and_is_not_kept(runner, api, status):
    first = tool_reply("select_blind")
    refusal = Raw(status, {"error": {"message": SAID, "code": 401}})
    with scripted_provider(in_turn(first if api == "chat" else as_response(first), refusal)) as provider:
        settings = {"BASE_URL": provider.base_url, "BASE_KEY": KEY, "MODEL": "acme/m", "MODEL_API": api}
        result = runner("bench", "--game", "practice", SEEDS="A1", RUNS_PER_SEED="1", RUNS_DIR="runs", **settings)
    assert "has no key [hidden]" in result.output
    assert "4dor" not in result.output
    assert "error 401" in kept_error()


@pytest.mark.parametrize("outcome", ["lost", "error"])
def test_an_older_file_is_scrubbed_as_it_is_sent(runner, scripted_board, game, outcome):
    body = json.loads(game.read_bytes()) | {"evalVersion": "0.5.0"}
    body["moves"][0]["reasoning"] = SAID
    body["runRecord"] |= {"outcome": outcome, "error": f"HTTP 401: {SAID}"}
    game.write_text(json.dumps(body))
    assert "private text is left out" in runner("submit", game, BASE_KEY=KEY).stderr
    [request] = scripted_board.requests
    assert b"4dor" not in request.body
    assert (json.loads(request.body)["runRecord"]["error"] == "HTTP 401") == (outcome == "error")
    assert json.loads(game.read_bytes()) == body
