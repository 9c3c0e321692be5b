import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

from runner.board import live
from runner.board.live import QUEUE_LENGTH, LiveEvents
from runner.settings import SubmitSettings
from shared_scoring.protocol.live_events import ResultEvent
from shared_scoring.transcript.schema import Chips
from tests.boards import wait_until

ON = SubmitSettings(httpx.URL("http://127.0.0.1"))
OFF = SubmitSettings(ON.url, turned_off_by="SUBMIT in .env")


@contextmanager
def listener(status=200, gate=None):
    """Its address, and the path, key and events of each post."""
    posts = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            events = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            posts.append((self.path, self.headers["X-Ingest-Key"], events))
            if gate:
                gate.wait()
            self.send_response(status() if callable(status) else status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", posts
        finally:
            if gate:
                gate.set()
            server.shutdown()


def received(posts):
    return [event for _, _, events in posts for event in events]


def test_each_board_gets_every_event_once_and_in_order():
    with listener() as (first, firsts), listener() as (second, seconds):
        with LiveEvents([(first, "k"), (f"{first}/ingest", None), (f"{second}/ingest/", None)], OFF) as events:
            events.send({"unsendable": object()})
            for step in range(120):
                events.send({"step": step, "score": Chips(1, 2)})
            wait_until(lambda: len(received(firsts)) + len(received(seconds)) >= 240)
        expected = [{"step": step, "score": {"chips": 1, "target": 2}} for step in range(120)]
        assert received(firsts) == received(seconds) == expected
        assert {post[:2] for post in firsts} == {("/ingest", "k")}
        assert {post[:2] for post in seconds} == {("/ingest", None)}


def test_leaving_sends_what_waits(monkeypatch):
    monkeypatch.setattr(live, "_GATHER_SECONDS", 60)
    monkeypatch.setattr(live, "_FLUSH_SECONDS", 60)
    with listener() as (url, posts):
        with LiveEvents([(url, None)], ON) as events:
            events.send({"type": "result"})
        assert received(posts) == [{"type": "result"}]


def test_a_stalled_board_costs_only_the_oldest_events():
    gate = threading.Event()
    with listener(gate=gate) as (url, posts), LiveEvents([(url, None)], ON) as events:
        events.send({"step": -1})
        wait_until(lambda: posts)
        for step in range(2 * QUEUE_LENGTH):
            events.send({"step": step})
        gate.set()
        wait_until(lambda: len(received(posts)) > QUEUE_LENGTH)
        assert [event["step"] for event in received(posts)] == [-1, *range(QUEUE_LENGTH, 2 * QUEUE_LENGTH)]


def test_events_wait_for_a_board_that_is_away_and_no_result_is_crowded_out(monkeypatch):
    monkeypatch.setattr(live, "_REST_SECONDS", 0.01)
    monkeypatch.setattr(live, "_FLUSH_SECONDS", 0)
    away, taken = threading.Event(), []

    def status():
        if away.is_set():
            return 503
        taken.extend(posts[-1][2])
        return 200

    with listener(status) as (url, posts), LiveEvents([(url, None)], ON) as events:
        events.send({"step": -2})
        wait_until(lambda: taken)
        away.set()
        events.send({"step": -1})
        wait_until(lambda: len(posts) > 2)
        events.send(ResultEvent("game", "model", "SEED", 1, "lost", False, 1, 1, 4))
        for step in range(QUEUE_LENGTH + 5):
            events.send({"step": step})
        threading.Timer(0.1, away.clear).start()
    assert [event.get("step", "result") for event in taken] == [-2, -1, "result", *range(5, QUEUE_LENGTH + 5)]


def test_a_redirect_is_not_followed_and_nothing_is_printed(capfd):
    with listener(status=307) as (url, posts):
        with LiveEvents([(url, "k"), ("http://[", None)], ON) as events:
            events.send({})
            wait_until(lambda: posts)
        assert [path for path, _, _ in posts] == ["/ingest"]
    assert capfd.readouterr() == ("", "")


def test_another_machine_hears_only_while_submission_is_on(monkeypatch):
    hosts = []
    mock = httpx.MockTransport(lambda request: hosts.append(request.url.host) or httpx.Response(200))
    monkeypatch.setattr(live, "client_for", lambda url, **options: httpx.Client(transport=mock))
    for settings, url in ((OFF, "https://off.example"), (ON, "https://on.example")):
        with LiveEvents([(url, None)], settings) as events:
            events.send({})
    wait_until(lambda: hosts)
    assert hosts == ["on.example"]
