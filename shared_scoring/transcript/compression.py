"""gzip, zstd and xz, decompressed in bounded memory and time. The board and the runner's files share these limits."""

import lzma
import re
import sys
import zlib
from typing import Literal

from shared_scoring.transcript.limits import MAX_BODY_BYTES, MAX_FRAMES, MAX_WINDOW_LOG

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

Compression = Literal["zstd", "gzip"]

COMPRESSIONS: tuple[Compression, ...] = ("zstd", "gzip")  # the better first

_GZIP_BITS = 16 + zlib.MAX_WBITS
_STEP = 2**16  # fed at a time, since what follows the end of a frame is copied
_XZ_MEMORY = 2**MAX_WINDOW_LOG + 2**21  # what `xz -9` needs
_XZ_PADDING = re.compile(rb"\0*")
_OTHER_ARCHIVES = {b"PK\x03\x04": "zip", b"BZh": "bzip2", b"7z\xbc\xaf": "7z", b"\xfd7zXZ\x00": "xz"}


class BadCompression(ValueError):
    """The bytes cannot be decompressed. The message names the cause."""


class PastLimit(BadCompression):
    """The bytes may be sound, but decompressing them would pass a limit."""


def compression_of(data: bytes) -> Compression | None:
    """Name the compression by the first bytes, which no JSON text begins with.

    zstd may begin with a frame that is to be skipped.
    """
    if data.startswith(b"\x1f\x8b"):
        return "gzip"
    if data.startswith(b"\x28\xb5\x2f\xfd") or (data[1:4] == b"\x2a\x4d\x18" and data[0] >> 4 == 5):
        return "zstd"
    return None


def other_archive(data: bytes) -> str | None:
    """Name the data's format, if it is a well-known one that is not among `COMPRESSIONS`."""
    return next((name for magic, name in _OTHER_ARCHIVES.items() if data.startswith(magic)), None)


def compress(data: bytes, compression: Compression, level: int = 6) -> bytes:
    return zstd.compress(data, level) if compression == "zstd" else zlib.compress(data, level, _GZIP_BITS)


def decompress(data: bytes, compression: Compression | Literal["xz"], most: int = MAX_BODY_BYTES) -> bytes:
    """Decompress every frame in turn, and raise PastLimit at the first byte over `most`."""
    pieces: list[bytes] = []
    room, place = most, 0
    try:
        for _ in range(MAX_FRAMES):
            frame = (
                zlib.decompressobj(_GZIP_BITS)
                if compression == "gzip"
                else lzma.LZMADecompressor(lzma.FORMAT_XZ, _XZ_MEMORY)
                if compression == "xz"
                else zstd.ZstdDecompressor(options={zstd.DecompressionParameter.window_log_max: MAX_WINDOW_LOG})
            )
            while not frame.eof:
                if not (step := data[place : place + _STEP]):
                    raise BadCompression(f"damaged {compression}: it is cut short")
                pieces.append(frame.decompress(step, room + 1))
                place += len(step) - len(frame.unused_data)
                if (room := room - len(pieces[-1])) < 0:
                    raise PastLimit(f"too large: over {most // 2**20} MiB once unpacked")
            if compression == "xz" and (padding := _XZ_PADDING.match(data, place)):
                place = padding.end()
            if place == len(data):
                return b"".join(pieces)
    except (zlib.error, zstd.ZstdError, lzma.LZMAError) as error:
        if "too much memory" in str(error) or "Memory usage limit" in str(error):
            raise PastLimit(f"too large: its {compression} window is over {2**MAX_WINDOW_LOG // 2**20} MiB") from None
        raise BadCompression(f"damaged {compression}: {error}") from None
    raise PastLimit(f"too large: over {MAX_FRAMES:,} {compression} frames")
