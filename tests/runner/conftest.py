import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.games import honest_body

EVALATRO_REPLY = {"ok": True, "deduped": False, "runId": 7, "score": 32.2, "official": False, "flags": ["odd-clock"]}


@pytest.fixture
def game():
    path = Path("game.json")
    path.write_text(json.dumps(honest_body(), indent=1))
    return path


@pytest.fixture
def waits(monkeypatch):
    """The client's waits, recorded rather than slept."""
    seconds = []
    monkeypatch.setattr("runner.board.client.time", SimpleNamespace(sleep=seconds.append))
    return seconds


@pytest.fixture
def scripted_board(monkeypatch, waits):
    """SUBMIT_URL is a loopback server that gives `replies` (status, body, headers), and then accepts as Evalatro."""
    board = SimpleNamespace(replies=[], requests=[])

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response_only(404)
            self.end_headers()

        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            board.requests.append(SimpleNamespace(path=self.path, headers=self.headers, body=body))
            status, reply, headers = board.replies.pop(0) if board.replies else (200, EVALATRO_REPLY, {})
            if status is None:
                return
            self.send_response_only(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply if isinstance(reply, bytes) else json.dumps(reply).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        board.url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("SUBMIT_URL", board.url)
        yield board
        server.shutdown()
