import gzip
import lzma
import socket
from pathlib import Path

import pytest


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lzma.compress])
def test_the_files_bytes_are_sent_unaltered_whatever_its_name(runner, scripted_board, game, pack):
    Path("run.dat").write_bytes(pack(game.read_bytes()))
    result = runner("submit", "run.dat")
    (request,) = scripted_board.requests
    assert (request.path, request.body) == ("/api/runs", game.read_bytes())
    assert request.headers["Content-Type"] == "application/json"
    assert result.stdout == "run.dat: accepted: score 32.2, community, run 7\n  flag odd-clock\n"
    assert result.exit_code == 0


def test_every_file_gets_its_verdict_and_only_transcripts_are_sent(runner, scripted_board, game):
    Path("secrets.json").write_text('{"key": "s3cret"}')
    scripted_board.replies = [
        (422, {"error": "move 3: too rich\x1b[2J", "code": "money", "move": 3}, {}),
        (413, b"<html>", {}),
        (200, {"ok": True, "deduped": True, "runId": 7}, {}),
    ]
    result = runner("submit", game, "secrets.json", game, game)
    lines = result.stdout.splitlines()
    assert lines[0] == "game.json: refused: move 3: too rich\ufffd[2J [money]"
    assert lines[1].startswith("secrets.json: unreadable: not a transcript")
    assert lines[2].startswith("game.json: refused: HTTP 413")
    assert lines[3:] == ["game.json: already stored: run 7", "2 refused, 1 unreadable, 1 already stored"]
    assert (result.exit_code, len(scripted_board.requests)) == (1, 3)


def test_flags_are_explained_where_the_board_explains_them(runner, scripted_board, game):
    details = [{"code": "clock", "move": 0, "message": "time runs backwards"}]
    scripted_board.replies = [(200, {"ok": True, "runId": "r", "flags": ["clock"], "flagDetails": details}, {})]
    assert runner("submit", game).stdout.splitlines()[1:] == ["  flag clock at move 1: time runs backwards"]


@pytest.mark.parametrize(
    ("more", "ending"),
    [
        ({"cause": "locked_profile"}, "which uses a fully unlocked one."),
        ({}, "it should be Blueprint. No cause is known; the mistake may be our engine's."),
        ({"cause": "from_a_later_release"}, "the game's page says where"),
    ],
)
def test_a_difference_is_put_into_words(runner, scripted_board, game, more, ending):
    difference = {"move": 5, "field": "shop_cards[0]", "recorded": "j_joker", "replayed": "j_blueprint"} | more
    scripted_board.replies = [(200, {"ok": True, "runId": "r", "difference": difference}, {})]
    result = runner("submit", game)
    assert (result.exit_code, result.stdout.endswith(f"{ending}\n")) == (0, True)


def test_passing_failures_are_retried_with_growing_waits(runner, scripted_board, game, waits):
    scripted_board.replies = [(500, b"", {}), (None, b"", {}), (503, b"", {"Retry-After": "soon"}), (408, b"", {})]
    assert runner("submit", game).exit_code == 0
    assert len(waits) == 4
    assert 0 < waits[0] < waits[1] < waits[2] < waits[3]


@pytest.mark.parametrize("after", ["42", "Thu, 01 Jan 2026 00:00:42 GMT"])
def test_retry_after_is_honoured(runner, scripted_board, game, waits, after):
    scripted_board.replies = [(429, {"error": "slow"}, {"Retry-After": after, "Date": "Thu, 01 Jan 2026 00:00:00 GMT"})]
    assert runner("submit", game).exit_code == 0
    assert waits == [42]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((429, {"error": "slow down"}, {"Retry-After": "3600"}), "slow down; it asks for a wait of 3600 s"),
        ((200, b"<html>Log in</html>", {}), "check SUBMIT_URL"),
        ((404, b"", {}), "HTTP 404"),
    ],
)
def test_a_board_that_is_no_use_now_is_asked_once(runner, scripted_board, game, reply, cause):
    scripted_board.replies = [reply]
    result = runner("submit", game, game)
    assert cause in result.stdout
    assert result.stdout.endswith("2 not sent\n")
    assert (result.exit_code, len(scripted_board.requests)) == (1, 1)


def test_one_run_that_breaks_the_board_does_not_hold_up_the_rest(runner, scripted_board, game):
    scripted_board.replies = [(500, b"", {})] * 2
    assert runner("submit", "--retries", 1, game, game).stdout.endswith("1 not sent, 1 accepted\n")


def test_a_board_that_is_down_is_named_without_credentials(runner, game, waits, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("SUBMIT_URL", f"http://me:s3cret@127.0.0.1:{closed.getsockname()[1]}?key=s3cret")
        result = runner("submit", game, game)
    assert "is `server serve` running?" in result.stdout
    assert "s3cret" not in result.output
    assert (result.exit_code, len(waits)) == (1, 4)


def test_loopback_does_not_go_through_a_proxy(runner, scripted_board, game, monkeypatch):
    monkeypatch.delenv("NO_PROXY")
    monkeypatch.setenv("HTTP_PROXY", scripted_board.url)
    runner("submit", game)
    # A proxy would have been asked for the whole URL.
    assert [request.path for request in scripted_board.requests] == ["/api/runs"]


def test_a_dry_run_shows_what_would_be_sent(runner, scripted_board, game, monkeypatch):
    monkeypatch.setenv("SUBMIT_URL", scripted_board.url.replace("//", "//me:s3cret@") + "?key=s3cret")
    result = runner("submit", "--dry-run", game)
    assert (result.exit_code, scripted_board.requests) == (0, [])
    assert f"POST {scripted_board.url}/api/runs" in result.stderr
    assert "s3cret" not in result.output
    runner("submit", game)
    assert result.stdout_bytes == scripted_board.requests[0].body


@pytest.mark.parametrize(
    ("value", "why"), [("Off", "turned off by SUBMIT in .env, line 1"), ("nope", "not recognised")]
)
def test_submit_declines_unless_submission_is_on(runner, scripted_board, game, value, why):
    Path(".env").write_text(f"SUBMIT={value}")
    result = runner("submit", game)
    assert why in result.stderr
    assert (result.exit_code, scripted_board.requests) == (1, [])
