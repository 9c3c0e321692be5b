import json
import signal
import socket
import subprocess
import sys

import pytest

from runner.rpc import BAD_REQUEST, INTERNAL_ERROR, INVALID_STATE
from runner.table import serving
from shared_scoring.catalog.cards import HANDS
from tests.runner.table.positions import START

HEALTH = {"jsonrpc": "2.0", "method": "health", "id": 1}


@pytest.fixture
def port(table):
    with serving(table.call) as port:
        yield port


def exchange(port, raw):
    """Reads until the server closes the connection."""
    with socket.create_connection(("127.0.0.1", port), timeout=30) as link, link.makefile("rb") as stream:
        link.sendall(raw)
        head, _, body = stream.read().partition(b"\r\n\r\n")
    assert f"Content-Length: {len(body)}\r\n".encode() in head
    return int(head.split()[1]), json.loads(body)


def post(port, request):
    body = request if isinstance(request, bytes) else json.dumps(request).encode()
    return exchange(port, b"POST / HTTP/1.1\r\ncontent-length: %d\r\n\r\n%s" % (len(body), body))


@pytest.mark.parametrize("id_", [0, -3, "", "é", 10**14 - 1])
@pytest.mark.parametrize("extra", [{}, {"params": None}, {"params": []}])
def test_a_result_echoes_the_id(port, table, id_, extra):
    reply = {"jsonrpc": "2.0", "result": table.call("health"), "id": id_}
    assert post(port, HEALTH | extra | {"id": id_}) == (200, reply)


def test_an_error_has_a_code_and_a_name(port):
    error = {"code": INVALID_STATE, "message": "select needs BLIND_SELECT, not MENU", "data": {"name": "INVALID_STATE"}}
    assert post(port, HEALTH | {"method": "select"}) == (200, {"jsonrpc": "2.0", "error": error, "id": 1})


@pytest.mark.parametrize("change", [{"jsonrpc": "1.0"}, {"method": 5}, {"method": "x"}, {"params": "x"}, {"params": 0}])
def test_a_bad_request_keeps_its_id(port, change):
    status, reply = post(port, HEALTH | change)
    assert (status, reply["error"]["code"], reply["id"]) == (200, BAD_REQUEST, 1)


@pytest.mark.parametrize(
    "body",
    [b"", b"{", b'"\xff"', pytest.param(b"[" * 60_000, id="deep"), [HEALTH]]
    + [HEALTH | {"id": id_} for id_ in (None, 1.5, True, [])],
)
def test_without_a_readable_id_the_reply_has_none(port, body):
    post(port, HEALTH)
    status, reply = post(port, body)
    assert (status, reply["error"]["code"], "id" in reply) == (200, BAD_REQUEST, False)


@pytest.mark.parametrize(
    ("head", "expected"),
    [
        (b"GET / HTTP/1.1", 405),
        (b"POST /rpc HTTP/1.1\r\nContent-Length: 0", 404),
        (b"hello", 400),
        (b"POST / HTTP/1.1", 400),
        (b"POST / HTTP/1.1\r\nContent-Length: -1", 400),
        (b"POST / HTTP/1.1\r\nTransfer-Encoding: chunked", 400),
        (b"POST / HTTP/1.1\r\nContent-Length: 0\r\nOrigin: null", 400),
        pytest.param(b"POST / HTTP/1.1\r\nContent-Length: 0\r\nX: " + b"x" * 20_000, 400, id="long"),
    ],
)
def test_an_http_error_carries_the_previous_id(port, head, expected):
    post(port, HEALTH | {"id": "earlier"})
    status, reply = exchange(port, head + b"\r\n\r\n")
    assert (status, reply["error"]["code"], reply["id"]) == (expected, BAD_REQUEST, "earlier")


@pytest.mark.parametrize(("size", "status"), [(65_536, 200), (65_537, 400), (5_000_000, 400)])
def test_the_limit_on_a_body(port, size, status):
    assert post(port, json.dumps(HEALTH).encode().ljust(size))[0] == status


def test_the_order_of_hands_survives_encoding(port):
    order = sorted(HANDS, key=lambda name: name[::-1])
    _, reply = post(port, HEALTH | {"method": "start", "params": START | {"hand_order": order}})
    assert list(reply["result"]["hands"]) == order


def test_a_slow_client_holds_nobody_up(port):
    body = json.dumps(HEALTH).encode()
    with socket.create_connection(("127.0.0.1", port), timeout=30) as slow:
        slow.sendall(b"POST / HTTP/1.1\r\nContent-Length: %d\r\n\r\n" % len(body))
        assert post(port, HEALTH)[0] == 200
        slow.sendall(body)
        assert slow.recv(100).startswith(b"HTTP/1.1 200")


def test_a_call_that_raises_does_not_stop_the_server():
    with serving(lambda method, params: {"share": 1 / params["ways"]}) as port:
        assert post(port, HEALTH | {"params": {"ways": 0}})[1]["error"]["code"] == INTERNAL_ERROR
        assert post(port, HEALTH | {"params": {"ways": 2}})[1]["result"] == {"share": 0.5}


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send these signals to a child")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_the_command_stops_cleanly_with_a_client_connected(start_command, stop):
    child, port = start_command()
    with socket.create_connection(("127.0.0.1", port)):
        assert post(port, HEALTH)[0] == 200
        child.send_signal(stop)
        assert (child.wait(30), child.stderr.read()) == (0, "")


def test_a_busy_port_gives_one_line(port):
    command = [sys.executable, "-m", "runner", "table", "--port", str(port)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1
    assert f"cannot listen on 127.0.0.1:{port}" in line
