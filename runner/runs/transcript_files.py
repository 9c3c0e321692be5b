"""Transcripts on disk: plain, gzip, zstd or xz, whatever the file is called."""

import glob
import io
import lzma
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from shared_scoring.codec import MAX_BODY_BYTES, MalformedTranscript, decode_transcript
from shared_scoring.compression import BadCompression, PastLimit, compression_of, decompress, other_archive
from shared_scoring.transcript import Transcript


class UnreadableFile(Exception):
    """The file holds no transcript. The message names the cause, and not the file."""


@dataclass(frozen=True)
class TranscriptFile:
    body: bytes  # the JSON as it was saved, unpacked
    transcript: Transcript


def expand_wildcards(arguments: Iterable[str]) -> list[Path]:
    """Windows shells leave `*` to the program. A pattern that matches nothing stays, to be reported as missing."""
    paths: list[Path] = []
    for argument in arguments:
        matches = [] if os.path.lexists(argument) else sorted(glob.glob(argument))  # noqa: PTH207 (absolute patterns)
        paths += map(Path, matches or [argument])
    return paths


def read_transcript(path: Path) -> TranscriptFile:
    body = _unpacked(_read(path))
    try:
        return TranscriptFile(body, decode_transcript(body))
    except MalformedTranscript as error:
        raise UnreadableFile(str(error)) from None


def _read(path: Path) -> bytes:
    try:
        if path.is_dir():
            raise UnreadableFile(f"it is a folder; name its files, as in {path / '*'}")
        with path.open("rb") as file:
            return _bounded(file)
    except OSError as error:
        raise UnreadableFile(error.strerror or str(error)) from None


def _unpacked(data: bytes) -> bytes:
    compression, archive = compression_of(data), other_archive(data)
    if archive not in (None, "xz"):
        raise UnreadableFile(f"it is a {archive} file; unpack it, or use gzip, zstd or xz")
    try:
        if archive:
            with lzma.LZMAFile(io.BytesIO(data)) as file:
                return _bounded(file)
        return decompress(data, compression, MAX_BODY_BYTES) if compression else data
    except PastLimit as error:
        raise UnreadableFile(str(error)) from None
    except BadCompression as error:
        raise UnreadableFile(str(error).replace(":", " file:", 1)) from None
    except (EOFError, lzma.LZMAError) as error:
        raise UnreadableFile(f"damaged xz file: {error}") from None


def _bounded(file: io.BufferedIOBase) -> bytes:
    data = file.read(MAX_BODY_BYTES + 1)
    if len(data) > MAX_BODY_BYTES:
        raise UnreadableFile(f"too large: over {MAX_BODY_BYTES // 2**20} MiB")
    return data
