"""Choosing the bytes of a download that a request asks for, by RFC 9110's Range, If-Range and If-Match."""

import re
from collections.abc import Mapping

from litestar.exceptions import HTTPException

RANGE_ERRORS = {
    412: "`If-Match` does not name the file's `ETag`.",
    416: "The range begins after the file's end.",
    428: "The file has had other contents, so a range needs `If-Range` or `If-Match`.",
}

_ONE_RANGE = re.compile(r"bytes=(?:([0-9]{1,30})-([0-9]{0,30})|-([0-9]{1,30}))", re.IGNORECASE)


def range_asked(headers: Mapping[str, str], size: int, etag: str, *, has_changed: bool) -> range | None:
    """Return the bytes to send, or None for the whole file. Several ranges, or a malformed one, get the whole.

    `curl -C -` and `wget -c` do not say which version they hold a part of. If the file has had several, they are
    refused. Sending the whole would not do, since wget joins its end to what it has.
    """
    if not {etag, "*"} & {tag.strip() for tag in headers.get("if-match", "*").split(",")}:
        raise HTTPException("this file has changed; download it from its start", status_code=412)
    asked = _ONE_RANGE.fullmatch(headers.get("range", ""))
    if not asked or headers.get("if-range", etag) != etag:
        return None
    first, last, tail = (int(digits) if digits else None for digits in asked.groups())
    if first is not None and last is not None and last < first:
        return None
    start = max(0, size - (tail or 0)) if first is None else first
    if start and has_changed and etag not in headers.get("if-range", "") + headers.get("if-match", ""):
        raise HTTPException(
            "this file has changed since it was made, so the part that you hold may be of another version; "
            "download it from its start, or send that part's ETag as If-Range",
            status_code=428,
        )
    if start >= size:
        raise HTTPException(
            f"the range begins after the end of the file, which has {size} bytes",
            status_code=416,
            headers={"Content-Range": f"bytes */{size}"},
        )
    return range(start, size if last is None else min(last + 1, size))
