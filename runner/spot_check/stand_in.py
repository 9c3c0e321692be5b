"""A stand-in for a language model, which the demo plays and checks. It reads its prompt, and chases flushes."""

import re
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import msgspec

from runner.players.llm.values import Json

MODEL_ID = "demo/stand-in"

_CARD = re.compile(r"^\[(\d+)\] \w+ of (\w+)", re.MULTILINE)
_ON_WITH_THE_GAME = ("select_blind", "cash_out", "next_round")


@contextmanager
def serve_stand_in() -> Iterator[str]:
    """Serve the stand-in on a free port of this machine, and yield its base URL."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()


def choose(request: Json) -> tuple[str, Json]:
    """Return the stand-in's move: it plays its longest suit, after discarding other cards if that is no flush."""
    offered = [tool["function"]["name"] for tool in request["tools"]]
    if "play_hand" not in offered:
        return next(((tool, {}) for tool in _ON_WITH_THE_GAME if tool in offered), ("pack_pick", {"skip": True}))
    hand = request["messages"][-1]["content"].partition("## Your hand\n")[2].partition("\n\n")[0]
    suits = {int(index): suit for index, suit in _CARD.findall(hand)}
    if not suits:  # all are face down
        return "play_hand", {"cards": [0]}
    [(longest, length)] = Counter(suits.values()).most_common(1)
    others = [index for index, suit in suits.items() if suit != longest]
    if length < 5 and others and "discard" in offered:
        return "discard", {"cards": others[-5:]}
    return "play_hand", {"cards": [index for index in suits if index not in others][:5]}


class _Handler(BaseHTTPRequestHandler):
    """Answers chat completions."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        tool, args = choose(msgspec.json.decode(self.rfile.read(int(self.headers["Content-Length"]))))
        call = {"type": "function", "function": {"name": tool, "arguments": msgspec.json.encode(args).decode()}}
        choice = {"message": {"role": "assistant", "tool_calls": [call]}, "finish_reason": "tool_calls"}
        body = msgspec.json.encode({"choices": [choice], "usage": {"cost": 0}})
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """Keep the demo's output free of a line for each request."""
