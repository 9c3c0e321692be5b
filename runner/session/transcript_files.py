"""Reads transcripts on disk: plain, gzip, zstd or xz, whatever the file is called."""

import glob
import io
import lzma
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from shared_scoring.transcript.codec import MAX_BODY_BYTES, MalformedTranscript, decode_transcript, parse_transcript
from shared_scoring.transcript.compression import BadCompression, PastLimit, compression_of, decompress, other_archive
from shared_scoring.transcript.schema import Transcript
from shared_scoring.transcript.truncation import fits, fitted

_MOST_TO_SHORTEN = 2**30  # 5,000 moves, each with 32,000 characters of reasoning that all need an escape


class UnreadableFile(Exception):
    """The file holds no transcript. The message names the cause, and not the file."""


class _TooLarge(UnreadableFile):
    pass


@dataclass(frozen=True)
class TranscriptFile:
    """A transcript with the bytes that it was read from."""

    body: bytes  # the JSON as it was saved, decompressed; or as `read_fitted` shortened it
    transcript: Transcript


def expand_wildcards(arguments: Iterable[str]) -> list[Path]:
    """Expand `*`, which Windows shells leave to us. A pattern that matches nothing stays, to be reported as missing."""
    paths: list[Path] = []
    for argument in arguments:
        matches = [] if os.path.lexists(argument) else sorted(glob.glob(argument))  # noqa: PTH207 (absolute patterns)
        paths += map(Path, matches or [argument])
    return paths


def read_transcript(path: Path) -> TranscriptFile:
    """Read a transcript that a board could take as it is, or raise UnreadableFile."""
    try:
        body = _decompressed(_read(path, MAX_BODY_BYTES), MAX_BODY_BYTES)
        return TranscriptFile(body, decode_transcript(body))
    except _TooLarge as error:
        raise UnreadableFile(f"{error}; `runner submit` shortens a game's reasoning to fit") from None
    except MalformedTranscript as error:
        raise UnreadableFile(str(error)) from None


def read_fitted(path: Path) -> TranscriptFile:
    """Read a transcript, truncating one that is too large for a board, as 0.5.0 could save. The file is unchanged."""
    body = _decompressed(_read(path, _MOST_TO_SHORTEN), _MOST_TO_SHORTEN)
    try:
        if not fits(body):
            _, body = fitted(parse_transcript(body))
        if len(body) > MAX_BODY_BYTES:
            raise UnreadableFile(f"too large: over {MAX_BODY_BYTES // 2**20} MiB, even without its reasoning")
        return TranscriptFile(body, decode_transcript(body))
    except MalformedTranscript as error:
        raise UnreadableFile(str(error)) from None
    except RecursionError:
        raise UnreadableFile("not a transcript: its JSON is nested too deeply") from None


def _read(path: Path, most: int) -> bytes:
    try:
        if path.is_dir():
            raise UnreadableFile(f"it is a folder; name its files, as in {path / '*'}")
        with path.open("rb") as file:
            return _bounded(file, most)
    except OSError as error:
        raise UnreadableFile(error.strerror or str(error)) from None


def _decompressed(data: bytes, most: int) -> bytes:
    compression, archive = compression_of(data), other_archive(data)
    if archive not in (None, "xz"):
        raise UnreadableFile(f"it is a {archive} file; unpack it, or use gzip, zstd or xz")
    try:
        if archive:
            with lzma.LZMAFile(io.BytesIO(data)) as file:
                return _bounded(file, most)
        return decompress(data, compression, most) if compression else data
    except PastLimit as error:
        raise _TooLarge(str(error)) from None
    except BadCompression as error:
        raise UnreadableFile(str(error).replace(":", " file:", 1)) from None
    except (EOFError, lzma.LZMAError) as error:
        raise UnreadableFile(f"damaged xz file: {error}") from None


def _bounded(file: io.BufferedIOBase, most: int) -> bytes:
    data = file.read(most + 1)
    if len(data) > most:
        raise _TooLarge(f"too large: over {most // 2**20} MiB")
    return data
