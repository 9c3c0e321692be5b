import asyncio
import gzip
import json
from types import SimpleNamespace

import httpx
import pytest
import uvicorn
from litestar.datastructures import Headers, State
from litestar.exceptions import HTTPException

from runner.board.client import BoardClient
from runner.session.transcript_files import UnreadableFile, read_transcript
from runner.settings import SubmitSettings
from server.api import bodies
from server.process import worker
from shared_scoring.transcript import limits
from shared_scoring.transcript.compression import compress, zstd
from tests.boards import board_client, run_async
from tests.games import honest_body

GAME = json.dumps(honest_body()).encode()
ROUTES = ("/api/runs", "/api/verify")


@pytest.fixture(scope="module")
def board():
    with board_client() as client:
        yield client


def with_extra(value):
    return b'{"extra":%s,%s' % (value, GAME[1:])


def with_state(**fields):
    body = honest_body()
    body["moves"][0]["state"] |= fields
    return json.dumps(body).encode()


def wide_window():
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 27})
    return packer.compress(GAME) + packer.flush()


SOUND = {
    "gzip": (gzip.compress(GAME), "gzip"),
    "gzip by magic": (gzip.compress(GAME), "identity"),
    "zstd": (compress(GAME, "zstd"), "ZSTD"),
    "zstd in frames": (b"\x50\x2a\x4d\x18\0\0\0\0" + compress(GAME[:99], "zstd") + compress(GAME[99:], "zstd"), ""),
    "a mark, packed": (gzip.compress(b"\xef\xbb\xbf" + GAME), "x-gzip"),
    "unpacked by a proxy": (GAME, "gzip"),
    "as deep as may be": (with_extra(b"[" * 199 + b"]" * 199), ""),
    "brackets in text": (with_extra(json.dumps(["\\", '"' + "[{" * 500]).encode()), ""),
}


@pytest.mark.parametrize("case", SOUND)
def test_a_sound_body_is_accepted_by_the_board_and_the_runner(board, tmp_path, case):
    body, encoding = SOUND[case]
    for route in ROUTES:
        reply = board.post(route, content=body, headers={"Content-Encoding": encoding})
        assert (reply.status_code, reply.headers["Accept-Encoding"]) == (200, "zstd, gzip"), reply.text
    (tmp_path / "file").write_bytes(body)
    assert read_transcript(tmp_path / "file").transcript.config.seed == "BENCH01"


PAST = {
    "64 MiB once unpacked": (413, lambda: compress(bytes(2**20), "zstd") * 5_000),
    "over 64 MiB": (413, lambda: compress(bytes(2**20), "gzip") * 5_000),
    "window is over 64 MiB": (413, wide_window),
    "10,000 gzip frames": (413, lambda: gzip.compress(b"") * 10_001),
    "cut short": (400, lambda: compress(GAME, "zstd")[:-1]),
    "over 200 levels": (400, lambda: with_extra(b"[" * 200 + b"]" * 200)),
    "nested too deeply: over": (400, lambda: with_extra(b"[" * 200 + b"]" * 200).decode().encode("utf-16")),
    "1,000,000 objects": (400, lambda: with_extra(b"[%s0]" % (b"{}," * 10**6))),
    "5,000,000 values": (400, lambda: with_extra(b"[%s0]" % (b"0," * 5 * 10**6))),
    "length <= 500": (400, lambda: with_state(jokers=[{"key": "j", "sell_cost": 1, "buy_cost": 1}] * 501)),
    "length <= 100000": (400, lambda: with_state(deck_cards="x" * 100_001)),
}


@pytest.mark.parametrize("limit", PAST)
def test_the_board_and_the_runner_name_the_same_limit(board, tmp_path, limit):
    status, body = PAST[limit][0], PAST[limit][1]()
    for route in ROUTES:
        reply = board.post(route, content=body)
        assert (reply.status_code, limit in reply.json()["error"]) == (status, True), reply.text
    (tmp_path / "file").write_bytes(body)
    with pytest.raises(UnreadableFile, match=limit):
        read_transcript(tmp_path / "file")


@pytest.mark.parametrize("step", [1, 2, 3, 5, 7])
def test_depth_is_measured_across_the_pieces_of_a_long_text(monkeypatch, step):
    monkeypatch.setattr(limits, "_STEP", step)
    monkeypatch.setattr(limits, "MAX_DEPTH", 2)
    texts = ["\\", '\\"[[[', '"', "\\\\]]]", ""]
    assert limits.broken_limit(json.dumps([*texts, texts]).encode()) is None
    assert "2 levels" in limits.broken_limit(json.dumps([*texts, [texts]]).encode())


def test_an_unknown_encoding_is_answered_with_those_that_are_known(board):
    reply = board.post("/api/verify", content=GAME, headers={"Content-Encoding": "br"})
    assert (reply.status_code, reply.headers["Accept-Encoding"]) == (415, "zstd, gzip")


def upload(app, *chunks, length=""):
    """A request whose body never ends unless its last chunk is empty."""
    waiting = list(chunks)

    async def receive():
        chunk = waiting.pop(0) if waiting else await asyncio.Future()
        return {"type": "http.request", "body": chunk, "more_body": bool(chunk)}

    request = SimpleNamespace(app=app, headers=Headers({"content-length": length}), receive=receive)
    return asyncio.create_task(bodies.read_body(request))


def test_uploads_are_bounded_in_declared_size_time_and_bytes_held(monkeypatch):
    for name, value in {"STALL_SECONDS": 0.2, "MAX_HELD_BYTES": 100, "RESERVED_BYTES": 30, "USUAL_BYTES": 20}.items():
        monkeypatch.setattr(bodies, name, value)

    async def scenario():
        app = SimpleNamespace(state=State())
        huge, stalled = upload(app, length=str(2**30)), upload(app, bytes(60))
        large, usual = upload(app, bytes(25), b""), upload(app, bytes(20), b"")
        found = await asyncio.gather(huge, stalled, large, usual, return_exceptions=True)
        return *found, await upload(app, bytes(70), b"")

    *refused, usual, later = run_async(scenario())
    assert [error.status_code for error in refused if isinstance(error, HTTPException)] == [413, 408, 503]
    assert refused[2].headers["Retry-After"]
    assert (len(usual), len(later)) == (20, 70)


def test_slow_headers_are_cut_off_but_a_slow_answer_is_not(monkeypatch):
    monkeypatch.setattr(worker, "HEADER_SECONDS", 0.3)

    async def app(scope, receive, send):
        await asyncio.sleep(0.5)
        await send({"type": "http.response.start", "status": 204})
        await send({"type": "http.response.body"})

    async def scenario():
        config = uvicorn.Config(app, log_config=None)
        state = uvicorn.server.ServerState()
        loop = asyncio.get_running_loop()
        async with await loop.create_server(lambda: worker.TimedProtocol(config, state, {}), "127.0.0.1") as up:
            reader, writer = await asyncio.open_connection(*up.sockets[0].getsockname())
            writer.write(b"GET / HTTP/1.1\r\nHost: x\r\n\r\nGET / HTTP/1.1\r\nHo")
            answers = await asyncio.wait_for(reader.read(), 20)
            writer.close()
            return answers

    first, _, second = run_async(scenario()).partition(b"\r\n\r\n")
    assert (first[9:12], second[9:12]) == (b"204", b"408")


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("ours", [("OPTIONS", None), ("POST", "zstd"), ("POST", "zstd")]),
        ("silent", [("OPTIONS", None), ("POST", None), ("POST", None)]),
        ("objecting", [("OPTIONS", None), ("POST", "zstd"), ("POST", None), ("POST", None)]),
    ],
)
def test_the_runner_compresses_only_where_it_may(board, kind, expected):
    seen = []

    def relay(request):
        encoding = request.headers.get("content-encoding")
        seen.append((request.method, encoding))
        if encoding and kind == "objecting":
            return httpx.Response(415)
        reply = board.request(request.method, request.url.path, content=request.content)
        return httpx.Response(
            reply.status_code, content=reply.content, headers={} if kind == "silent" else reply.headers
        )

    settings = SubmitSettings(httpx.URL("http://127.0.0.1:1"))
    client = BoardClient(settings, transport=httpx.MockTransport(relay))
    body = with_extra(b'"%s"' % (b"x" * 300_000))
    assert client.submit(body).run_id == client.submit(body).run_id
    assert seen == expected
