"""A bound on a reply's size, which holds for errors and after decompression too."""

import zlib
from collections.abc import Iterator

import httpx

# An answer of 128,000 tokens, every character escaped and its reasoning sent twice, is about half of this.
MOST_BYTES = 8 * 2**20

_TOO_LARGE = "too_large"
_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32


def bound(response: httpx.Response) -> None:
    """A response hook, since the SDK reads an error's body whole, and httpx inflates without limit."""
    response.stream = _BoundedBody(response)


def is_too_large(response: httpx.Response) -> bool:
    return _TOO_LARGE in response.extensions


class _BoundedBody(httpx.SyncByteStream):
    """One that is over the limit is empty."""

    def __init__(self, response: httpx.Response) -> None:
        assert isinstance(response.stream, httpx.SyncByteStream)
        self._raw, self._extensions = response.stream, response.extensions
        self._compressed = response.headers.pop("content-encoding", "").lower() not in ("", "identity", "none", "utf-8")

    def __iter__(self) -> Iterator[bytes]:
        inflater, body = zlib.decompressobj(_GZIP_OR_ZLIB), bytearray()
        for chunk in self._raw:
            try:
                body += inflater.decompress(chunk, MOST_BYTES + 1 - len(body)) if self._compressed else chunk
            except zlib.error:
                return  # the status still says what happened
            if len(body) > MOST_BYTES:
                self._extensions[_TOO_LARGE] = True
                return
            if inflater.unused_data:
                break
        yield bytes(body)

    def close(self) -> None:
        self._raw.close()
