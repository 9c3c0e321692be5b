"""Boards on other machines, played by a mock transport: no connection is opened."""

import httpx
import pytest

from runner.board.client import BoardClient, BoardUnavailable
from runner.settings import SubmitSettings


def client(url, *responses, **settings):
    sent, replies = [], iter(responses)

    def answer(request):
        sent.append(request)
        return next(replies, httpx.Response(200, json={"ok": True, "runId": "r1"}))

    return BoardClient(SubmitSettings(httpx.URL(url), **settings), transport=httpx.MockTransport(answer)), sent


@pytest.mark.parametrize(
    ("board", "address"),
    [
        ("", "/api/runs"),
        ("/", "/api/runs"),
        ("/api/runs", "/api/runs"),
        ("/api/runs/", "/api/runs"),
        ("/a%2Fb/?key=1#top", "/a%2Fb/api/runs?key=1"),
    ],
)
def test_the_suffix_is_added_once(board, address):
    board, sent = client(f"https://board.test{board}")
    board.submit(b"{}")
    assert sent[0].url == f"https://board.test{address}"


def test_with_submission_off_nothing_goes_to_another_machine():
    board, sent = client("https://board.test", turned_off_by="SUBMIT in .env")
    with pytest.raises(BoardUnavailable, match="turned off by SUBMIT"):
        board.submit(b"{}")
    assert sent == []


@pytest.mark.parametrize(
    "target", ["https://other.test/", "//other.test", "https://board.test:8/", "http://board.test"]
)
def test_a_redirect_elsewhere_is_not_followed(target):
    board, sent = client("https://board.test", httpx.Response(307, headers={"Location": target}))
    with pytest.raises(BoardUnavailable, match="redirects elsewhere"):
        board.submit(b"{}")
    assert len(sent) == 1


def test_a_redirect_to_https_keeps_the_method_body_and_credentials():
    moved = httpx.Response(301, headers={"Location": "https://board.test/api/runs"})
    board, sent = client("http://me:pw@board.test", moved)
    assert board.submit(b"{}").run_id == "r1"
    assert (sent[1].method, sent[1].url.scheme, sent[1].content) == ("POST", "https", b"{}")
    assert sent[1].headers["Authorization"] == sent[0].headers["Authorization"]


def test_a_redirect_loop_ends():
    board, _ = client("https://board.test", *(httpx.Response(308, headers={"Location": "/x"}) for _ in range(9)))
    with pytest.raises(BoardUnavailable, match="too many times"):
        board.submit(b"{}")
