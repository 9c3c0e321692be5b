"""The little of HTTP that balatrobot speaks: one POST to `/`, one reply, and the connection closes."""

import socket
from http import HTTPStatus

BODY_LIMIT = 65_536
_HEAD_LIMIT = 16_384


class HttpRefusal(Exception):
    def __init__(self, message: str, status: HTTPStatus = HTTPStatus.BAD_REQUEST) -> None:
        super().__init__(message)
        self.status = status


def read_body(link: socket.socket) -> bytes:
    received = b""
    while (end := received.find(b"\r\n\r\n", 0, _HEAD_LIMIT)) < 0:
        if len(received) >= _HEAD_LIMIT:
            raise HttpRefusal(f"the headers are longer than {_HEAD_LIMIT} bytes")
        received += _more(link)
    length, body = _body_length(received[:end].decode("latin-1")), received[end + 4 :]
    while len(body) < length:
        body += _more(link)
    return body[:length]


def response(status: HTTPStatus, body: bytes) -> bytes:
    allow = "Allow: POST\r\n" if status is HTTPStatus.METHOD_NOT_ALLOWED else ""
    head = (
        f"HTTP/1.1 {status.value} {status.phrase}\r\nContent-Type: application/json\r\n"
        f"Content-Length: {len(body)}\r\n{allow}Connection: close\r\n\r\n"
    )
    return head.encode() + body


def _more(link: socket.socket) -> bytes:
    if chunk := link.recv(BODY_LIMIT):
        return chunk
    raise HttpRefusal("the request ended early")


def _body_length(head: str) -> int:
    first, *lines = head.split("\r\n")
    words = first.split()
    if len(words) != 3 or not words[2].startswith("HTTP/1."):
        raise HttpRefusal("the request line is not HTTP/1.x")
    if words[0] != "POST":
        raise HttpRefusal("only POST is allowed", HTTPStatus.METHOD_NOT_ALLOWED)
    if words[1] != "/":
        raise HttpRefusal("the only path is /", HTTPStatus.NOT_FOUND)
    headers = {name.lower(): value.strip() for name, _, value in (line.partition(":") for line in lines)}
    # Loopback does not keep out a web page, which could otherwise end a run or write files with `save`.
    if "origin" in headers:
        raise HttpRefusal("requests from web pages are refused, and this one has an Origin header")
    length = headers.get("content-length", "")
    if not length.isdecimal() or "transfer-encoding" in headers:
        raise HttpRefusal("Content-Length is required, as a whole number; chunked bodies are not supported")
    if len(length) > 20 or int(length) > BODY_LIMIT:
        raise HttpRefusal(f"the body is longer than {BODY_LIMIT} bytes")
    return int(length)
