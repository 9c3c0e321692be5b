import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from runner.board.keys import key_for, key_path


@pytest.fixture(autouse=True)
def data(tmp_path, monkeypatch):
    monkeypatch.setattr("runner.board.keys.user_data_path", lambda *_, **__: tmp_path / "data")
    return tmp_path / "data"


def test_each_board_has_one_private_key_however_runners_race():
    same = ["https://board.test", "http://me:pw@BOARD.test/api/runs", "https://board.test:443/?x=1"]
    with ThreadPoolExecutor(6) as threads:
        [key] = set(threads.map(key_for, map(httpx.URL, same * 2)))
    others = ["https://other.test", "https://board.test:8", "https://board.test/b", "http://[::1]:1"]
    assert len({key, *(key_for(httpx.URL(url)) for url in others)}) == 5
    assert sys.platform == "win32" or key_path(httpx.URL(same[0])).stat().st_mode & 0o077 == 0


def test_the_key_is_sent_and_never_printed(runner, game, scripted_board, data, monkeypatch):
    assert "not shown" in runner("submit", "--dry-run", game).output
    assert not data.exists()
    scripted_board.replies.append((200, {"ok": True, "runId": "r", "submitter": "0123456789ab"}, {}))
    output = runner("submit", game).output + runner("submit", "--dry-run", game).output
    key = key_for(httpx.URL(scripted_board.url))
    assert ("as submitter 0123456789ab" in output, key in output) == (True, False)

    monkeypatch.setenv("SUBMIT_URL", scripted_board.url.replace("//", "//me:pw@"))
    runner("submit", game)
    sent = [(request.headers["Authorization"], request.headers["Submitter-Key"]) for request in scripted_board.requests]
    assert sent == [(f"Bearer {key}", None), ("Basic bWU6cHc=", key)]


@pytest.mark.parametrize("cause", ["no key can be kept", "holds no key"])
def test_without_a_key_the_run_goes_anonymously(runner, game, scripted_board, data, cause):
    spoilt = key_path(httpx.URL(scripted_board.url)) if cause == "holds no key" else data
    spoilt.parent.mkdir(parents=True, exist_ok=True)
    spoilt.write_text("?")
    result = runner("submit", game)
    assert (result.exit_code, cause in result.output, spoilt.read_text()) == (0, True, "?")
    assert "Authorization" not in scripted_board.requests[-1].headers
