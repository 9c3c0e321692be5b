"""Writing JSON Lines."""

import errno
import gzip
import itertools
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from runner.faults import RunnerFault
from runner.support.atomic_write import atomic_file

Line = dict[str, Any]

# Windows reports a closed pipe as an invalid argument.
_CLOSED_PIPE = (errno.EPIPE, errno.EINVAL) if sys.platform == "win32" else (errno.EPIPE,)


class ReaderLeft(Exception):
    """Whatever read standard output has had enough."""


def write_to_stdout(lines: Iterable[Line]) -> None:
    try:
        sys.stdout.buffer.writelines(_encoded(lines))
        sys.stdout.buffer.flush()
    except OSError as error:
        # Python flushes again as it exits, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if error.errno in _CLOSED_PIPE:
            raise ReaderLeft from None
        raise RunnerFault(f"standard output cannot be written: {error.strerror}") from None


def write_to_file(lines: Iterable[Line], path: Path) -> None:
    """A file is replaced only once every line is on the disk, and not at all if there is none."""
    try:
        if path.exists() and not path.is_file():  # a device or a named pipe
            with path.open("wb") as stream:
                stream.writelines(_encoded(lines))
        else:
            _replace(Path(os.path.realpath(path)), _encoded(lines), compressed=path.suffix.lower() == ".gz")
    except BrokenPipeError:
        raise ReaderLeft from None
    except OSError as error:
        raise RunnerFault(f"{path} cannot be written: {error.strerror}") from None


def _replace(path: Path, chunks: Iterator[bytes], *, compressed: bool) -> None:
    with suppress(StopIteration), atomic_file(path) as file:
        chunks = itertools.chain([next(chunks)], chunks)
        if compressed:
            with gzip.GzipFile("", "wb", compresslevel=4, fileobj=file, mtime=0) as compressor:
                compressor.writelines(chunks)
        else:
            file.writelines(chunks)


def _encoded(lines: Iterable[Line]) -> Iterator[bytes]:
    return (msgspec.json.encode(line) + b"\n" for line in lines)
