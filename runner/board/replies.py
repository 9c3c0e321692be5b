"""What a board answered. Only what Evalatro's replies share with ours is required."""

from typing import Any

import httpx
import msgspec

from shared_scoring.transcript.codec import printable, readable_json
from shared_scoring.transcript.compression import COMPRESSIONS, Compression

# The board has judged the body itself, so the same bytes would fail again.
_REFUSALS = (400, 413, 422)


class Receipt(msgspec.Struct, frozen=True, rename="camel"):
    """The board holds the run."""

    ok: bool
    run_id: str | int
    deduped: bool = False
    score: float | None = None
    evalatro_score: float | None = None
    outcome: str | None = None
    evidence: str | None = None
    official: bool | None = None
    flags: Any = None
    flag_details: Any = None
    url: str | None = None
    submitter: Any = None
    difference: Any = None
    log: Any = None


class Rejection(msgspec.Struct, frozen=True):
    """The board will not take the run."""

    status: int
    error: str
    code: str | None


class _ErrorBody(msgspec.Struct):
    error: str = ""
    code: str | int | None = None


def read_reply(response: httpx.Response) -> Receipt | Rejection | None:
    """The board's verdict, or None if the response is not one."""
    if response.is_success:
        try:
            receipt = msgspec.json.decode(readable_json(response.content), type=Receipt)
        except (msgspec.DecodeError, RecursionError):
            return None
        return receipt if receipt.ok else None
    if response.status_code in _REFUSALS:
        code = _failure(response).code
        return Rejection(response.status_code, explanation(response), None if code is None else str(code))
    return None


def explanation(response: httpx.Response) -> str:
    """The board's own error text, or else the HTTP status. A proxy's error page is never shown."""
    return printable(_failure(response).error[:1_000]) or status_line(response)


def status_line(response: httpx.Response) -> str:
    return f"HTTP {response.status_code} {httpx.codes.get_reason_phrase(response.status_code)}".strip()


def _failure(response: httpx.Response) -> _ErrorBody:
    try:
        return msgspec.json.decode(readable_json(response.content), type=_ErrorBody)
    except (msgspec.DecodeError, RecursionError):
        return _ErrorBody()


def offered_compression(response: httpx.Response) -> Compression | None:
    """A board that decompresses says so in `Accept-Encoding` (RFC 7694). Evalatro's does not."""
    offered = set()
    for item in response.headers.get_list("accept-encoding", split_commas=True):
        name, _, weight = item.lower().replace(" ", "").partition(";q=")
        if not weight or weight.strip("0."):
            offered.add(name)
    return next((compression for compression in COMPRESSIONS if compression in offered), None)
