"""A game that is too large for a board is shortened, and kept."""

import gzip
import json
from functools import partial
from pathlib import Path

from runner import GameClient
from runner.session.transcript_files import read_transcript
from shared_scoring.transcript.limits import MAX_BODY_BYTES
from shared_scoring.transcript.truncation import fitted
from tests.games import honest_body, judge


def test_a_game_is_shortened_as_it_is_written(monkeypatch, caplog):
    monkeypatch.setattr("runner.session.local.fitted", partial(fitted, most=100_000))
    with GameClient("practice", runs_dir="runs") as client:
        client.start_run("BENCH01")
        for move in honest_body()["moves"]:
            client.execute_action({"tool": move["tool"], "args": move["args"], "reasoning": "思" * 30_000})
    for path in (client.transcript_path, client.save("copy.json")):
        assert len(read_transcript(path).body) <= 100_000
    assert "is shortened to fit a board" in caplog.text


def test_a_file_that_was_saved_too_large_is_still_sent(runner, scripted_board, monkeypatch):
    # Cut to less than a board takes, since scrubbing all of that would take many seconds.
    monkeypatch.setattr("runner.session.transcript_files.fitted", partial(fitted, most=1_000_000))
    body = honest_body()
    whole = body | {"moves": [body["moves"][0] | {"reasoning": "x" * MAX_BODY_BYTES}, *body["moves"][1:]]}
    saved = gzip.compress(json.dumps(whole).encode(), compresslevel=1)
    Path("old.json.gz").write_bytes(saved)
    result = runner("submit", "old.json.gz", SUBMIT_URL=scripted_board.url)
    assert (result.exit_code, "1 move is shortened" in result.output) == (0, True), result.output
    [request] = scripted_board.requests
    assert len(request.body) <= MAX_BODY_BYTES
    assert judge(json.loads(request.body)) == judge(body)
    assert Path("old.json.gz").read_bytes() == saved
