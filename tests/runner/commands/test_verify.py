import gzip
import json
import lzma
from pathlib import Path

import pytest

from shared_scoring.checks.explanation import explain
from shared_scoring.protocol.replies import refusal_reply
from shared_scoring.system.code_hash import load_releases
from shared_scoring.transcript.codec import decode_transcript
from shared_scoring.verify import verify
from tests.games import honest_body, impossible_body


def verdict_of(path):
    return verify(decode_transcript(path.read_bytes()), load_releases())


def test_an_honest_game_is_accepted(runner, game):
    result = runner("verify", game)
    assert result.stdout.startswith(f"game.json: accepted: score {verdict_of(game).score}, evalatroScore ")
    assert result.exit_code == 0


def test_it_goes_on_past_refused_and_unreadable_files(runner, game):
    bad = Path("bad.json")
    bad.write_text(json.dumps(impossible_body()))
    shown, words = runner("verify", bad).stdout, explain(verdict_of(bad))
    assert all(part in shown for part in (words.problem, words.subject, words.seen, verdict_of(bad).code))

    result = runner("verify", "--json", bad, "gone.json", game)
    refused, missing, accepted = map(json.loads, result.stdout.splitlines())
    assert (refused["ok"], refused["code"], refused["move"]) == (False, verdict_of(bad).code, verdict_of(bad).move)
    assert refused["error"] == refusal_reply(verdict_of(bad)).error
    assert (missing["file"], missing["status"]) == ("gone.json", "unreadable")
    assert (accepted["ok"], accepted["evalatroScore"]) == (True, verdict_of(game).evalatro_score)
    assert result.exit_code == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "it is empty"),
        (b"{}", "not a transcript"),
        (gzip.compress(b"{}", mtime=0)[:-4], "damaged gzip file"),
        (lzma.compress(b"{}")[:-4], "damaged xz file"),
        (b"PK\x03\x04", "it is a zip file"),
        (gzip.compress(b" " * 2_000, mtime=0), "too large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_is_explained(runner, monkeypatch, content, cause):
    monkeypatch.setattr("runner.session.transcript_files.MAX_BODY_BYTES", 1_000)
    Path("file").write_bytes(content)
    result = runner("verify", "file")
    assert cause in result.stdout
    assert result.exit_code == 1


def test_wildcards_are_expanded_where_the_shell_has_not(runner, game):
    Path("game[1].json").write_bytes(game.read_bytes())
    assert runner("verify", "*.json", "game[1].json").stdout.endswith("3 accepted\n")
    assert runner("verify", "*.xz").stdout.startswith("*.xz: unreadable")
    assert "it is a folder" in runner("verify", ".").stdout


def test_explain_shows_the_difference_and_the_arithmetic(runner):
    body = honest_body("AAAAAAA")
    body["moves"][2]["state"]["score"]["chips"] += 1
    Path("lie.json").write_text(json.dumps(body))
    lines = [" ".join(line.split()) for line in runner("verify", "--explain", "lie.json").stdout.splitlines()]
    assert lines[-6:] == [
        "differs at move 2: The round's score was 17; from this seed and these moves it should be 16. "
        "No cause is known; the mistake may be our engine's.",
        'Move 2, in ante 1: play_hand {"cards":[0]}',
        "The engine's arithmetic for Ace of Diamonds:",
        "High Card level 1 5 x 1",
        "Ace of Diamonds +11 chips 16 x 1",
        "16 \N{MULTIPLICATION SIGN} 1 = 16, on top of 0",
    ]
