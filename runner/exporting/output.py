"""Writing JSON Lines."""

import gzip
import itertools
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from runner.faults import RunnerFault
from shared_scoring.system.atomic_write import atomic_file

Line = dict[str, Any]


class ReaderLeft(Exception):
    """Whatever read standard output has had enough."""


def write_to_file(lines: Iterable[Line], path: Path) -> None:
    """A file is replaced only once every line is on the disk, and not at all if there is none."""
    try:
        if path.exists() and not path.is_file():  # a device or a named pipe
            with path.open("wb") as stream:
                stream.writelines(json_lines(lines))
        else:
            _replace(Path(os.path.realpath(path)), json_lines(lines), compressed=path.suffix.lower() == ".gz")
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


def json_lines(lines: Iterable[Line]) -> Iterator[bytes]:
    return (msgspec.json.encode(line) + b"\n" for line in lines)
