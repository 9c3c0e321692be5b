"""Transcripts on disk: plain, gzip or xz, whatever the file is called."""

import glob
import gzip
import io
import lzma
import os
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from shared_scoring.codec import MAX_BODY_BYTES, MalformedTranscript, decode_transcript
from shared_scoring.transcript import Transcript

_GZIP = b"\x1f\x8b"
_XZ = b"\xfd7zXZ\x00"
_OTHER_ARCHIVES = {b"PK\x03\x04": "zip", b"\x28\xb5\x2f\xfd": "zstd", b"BZh": "bzip2", b"7z\xbc\xaf": "7z"}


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
    for magic, kind in _OTHER_ARCHIVES.items():
        if data.startswith(magic):
            raise UnreadableFile(f"it is a {kind} file; unpack it, or use gzip or xz")
    if not data.startswith((_GZIP, _XZ)):
        return data
    is_gzip = data.startswith(_GZIP)
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) if is_gzip else lzma.LZMAFile(io.BytesIO(data)) as file:
            return _bounded(file)
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise UnreadableFile(f"damaged {'gzip' if is_gzip else 'xz'} file: {error}") from None


def _bounded(file: io.BufferedIOBase) -> bytes:
    data = file.read(MAX_BODY_BYTES + 1)
    if len(data) > MAX_BODY_BYTES:
        raise UnreadableFile(f"too large: over {MAX_BODY_BYTES // 2**20} MiB")
    return data
