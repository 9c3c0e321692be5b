"""Reading a request's body within the limits of size, time and memory, and decompressing it."""

import asyncio
from io import BytesIO
from typing import Literal, TypeVar

import msgspec
from litestar.exceptions import ClientException, HTTPException, ServiceUnavailableException

from server import errors
from server.api.context import AnyRequest
from shared_scoring.transcript.codec import printable, readable_json
from shared_scoring.transcript.compression import (
    COMPRESSIONS,
    BadCompression,
    Compression,
    PastLimit,
    compression_of,
    decompress,
    other_archive,
)
from shared_scoring.transcript.limits import MAX_BODY_BYTES, broken_limit

T = TypeVar("T")

ACCEPT_ENCODING = {"Accept-Encoding": ", ".join(COMPRESSIONS)}

STALL_SECONDS = 30.0
MIN_BYTES_A_SECOND = 8 * 2**10
MAX_SECONDS = 900.0

MAX_HELD_BYTES = 256 * 2**20
# Large uploads leave this much to those of a usual size.
RESERVED_BYTES = 64 * 2**20
USUAL_BYTES = 4 * 2**20

_UNPACKERS = 2


class _Uploads:
    """What the requests of one server process hold between them."""

    def __init__(self) -> None:
        self.held = 0
        self.unpackers = asyncio.Semaphore(_UNPACKERS)


class _Share:
    """One request's part. A body is in memory until it is answered, so the part goes back when its task ends."""

    def __init__(self, uploads: _Uploads) -> None:
        self._uploads = uploads
        self._bytes = 0
        if task := asyncio.current_task():
            task.add_done_callback(lambda _: self.resize(0))

    def resize(self, size: int) -> None:
        held = self._uploads.held + size - self._bytes
        if size > self._bytes and held > MAX_HELD_BYTES - (RESERVED_BYTES if size > USUAL_BYTES else 0):
            message = f"this server holds all the uploads it can, {MAX_HELD_BYTES // 2**20} MiB; try again shortly"
            raise ServiceUnavailableException(message, headers={"Retry-After": str(errors.AFTER_REFUSAL)})
        self._uploads.held, self._bytes = held, size


async def read_body(request: AnyRequest, most: int = MAX_BODY_BYTES, *, xz: bool = False) -> bytes:
    """Read and decompress the body, or raise an HTTPException that names the limit.

    `most` holds both before and after decompressing.
    """
    declared = _declared_compression(request)
    length = request.headers.get("content-length", "")
    if length.isdecimal() and (len(length) > 20 or int(length) > most):
        raise _too_large(most)
    if "uploads" not in request.app.state:
        request.app.state.uploads = _Uploads()
    uploads: _Uploads = request.app.state.uploads
    share = _Share(uploads)
    body = await _receive(request, most, share)

    # The bytes decide: a proxy may unpack a body and leave its header, and `curl -T` sends a file with none.
    compression: Compression | Literal["xz"] | None = (
        "xz" if xz and other_archive(body) == "xz" else compression_of(body)
    )
    if compression is None:
        if archive := other_archive(body):
            raise _unsupported(f"the body is compressed with {archive}")
        if declared and not body[:64].lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith((b"{", b"[")):
            raise ClientException(f"the body is not {declared}, as its Content-Encoding says")
        return body
    try:
        async with uploads.unpackers:
            body = await asyncio.to_thread(decompress, body, compression, most)
    except BadCompression as error:
        status = 413 if isinstance(error, PastLimit) else 400
        raise HTTPException(f"the body is {error}", status_code=status) from None
    share.resize(len(body))
    return body


def decoded(body: bytes, kind: type[T], name: str) -> T:
    """Decode a JSON body, or raise a 400 that calls it by `name`."""
    body = readable_json(body)
    if limit := broken_limit(body):
        raise ClientException(f"not {name}: {limit}")
    try:
        return msgspec.json.decode(body, type=kind)
    except msgspec.DecodeError as error:
        raise ClientException(f"not {name}: {printable(str(error))[:300]}") from None


async def _receive(request: AnyRequest, most: int, share: _Share) -> bytes:
    clock = asyncio.get_running_loop().time
    body, started = BytesIO(), clock()  # It gives up its bytes without a copy.
    while True:
        earned = min(STALL_SECONDS + body.tell() / MIN_BYTES_A_SECOND, MAX_SECONDS)
        try:
            async with asyncio.timeout_at(min(clock() + STALL_SECONDS, started + earned)):
                message = await request.receive()
        except TimeoutError:
            raise _too_slow() from None
        if message["type"] != "http.request":
            raise ClientException("the connection closed before the body was complete")
        chunk = message.get("body", b"")
        if body.tell() + len(chunk) > most:
            raise _too_large(most)
        share.resize(body.tell() + len(chunk))
        body.write(chunk)
        if not message.get("more_body"):
            return body.getvalue()


def _declared_compression(request: AnyRequest) -> str | None:
    sent = ",".join(request.headers.getall("content-encoding", []))
    names = [name for part in sent.lower().split(",") if (name := part.strip()) not in ("", "identity")]
    if len(names) > 1 or (names and names[0] not in (*COMPRESSIONS, "x-gzip")):
        raise _unsupported(f"the body's Content-Encoding is {sent[:40]!r}")
    return names[0] if names else None


def _unsupported(cause: str) -> HTTPException:
    return HTTPException(f"{cause}; send it plain, or as gzip or zstd", status_code=415, headers=ACCEPT_ENCODING)


def _too_large(most: int) -> HTTPException:
    return HTTPException(f"the body is larger than {most // 2**20} MiB", status_code=413)


def _too_slow() -> HTTPException:
    limits = (
        f"pause for {STALL_SECONDS:g} s, average under {MIN_BYTES_A_SECOND // 2**10} KiB/s or take {MAX_SECONDS:g} s"
    )
    return HTTPException(
        f"the upload is too slow: it may not {limits}", status_code=408, headers={"Connection": "close"}
    )
