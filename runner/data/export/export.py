"""Judges and filters the runs that were found, turns each into lines once, and writes them."""

import gzip
import itertools
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from runner.data.export.loadable import Line
from runner.data.export.sources import FoundRun, Problem, Selection
from runner.faults import RunnerFault
from runner.terminal.verdict_lines import refusal_detail
from shared_scoring.system.atomic_write import atomic_file
from shared_scoring.transcript.schema import Transcript
from shared_scoring.verdict import Accepted, Refusal
from shared_scoring.verify import verify

UNUSABLE = "unusable"
FILTERED = "filtered out"
DUPLICATE = "duplicate"


@dataclass(kw_only=True)
class Export:
    """One export's choice of runs, and its counts so far."""

    selection: Selection
    on_problem: Callable[[Problem], None]
    line_count: int = 0
    exported: set[str] = field(default_factory=set)  # run hashes
    left_out: Counter[str] = field(default_factory=Counter)  # runs, by cause

    def runs(self, source: Iterable[FoundRun | Problem]) -> Iterator[tuple[FoundRun, Accepted]]:
        """Yield each run that is accepted and wanted, with its verdict."""
        for found in source:
            if isinstance(found, Problem):
                self._report(found)
            elif isinstance(verdict := verify(found.transcript, version=found.verifier_version), Refusal):
                self._report(Problem(found.place, refusal_detail(verdict.code, verdict.message), "refused"))
            elif not self.selection.wants_track(verdict.track):
                self.left_out[f"on the track {verdict.track.text}"] += 1
            elif not self.selection.wants(verdict.track, verdict.score, verdict.evidence):
                self.left_out[FILTERED] += 1
            else:
                yield found, verdict

    def lines(
        self, source: Iterable[FoundRun | Problem], lines_of: Callable[[Transcript, Accepted], Iterable[Line]]
    ) -> Iterator[list[Line]]:
        """Yield a list of lines for each run that is accepted, wanted and not a duplicate."""
        for found, verdict in self.runs(source):
            if verdict.run_hash in self.exported:
                self.left_out[DUPLICATE] += 1
            elif lines := list(lines_of(found.transcript, verdict)):
                self.exported.add(verdict.run_hash)  # only now, as a copy that gives no line must not hide another
                self.line_count += len(lines)
                yield lines

    def _report(self, problem: Problem) -> None:
        self.left_out[UNUSABLE] += 1
        self.on_problem(problem)


class OutputClosed(Exception):
    """The program that was reading the output has closed it."""


def write_to_file(lines: Iterator[bytes], path: Path) -> None:
    """Write the lines to a file or a pipe. A file is replaced only once all are on the disk, and not if there is
    none.
    """
    try:
        if path.exists() and not path.is_file():  # a device or a named pipe
            with path.open("wb") as stream:
                stream.writelines(lines)
        else:
            _replace(Path(os.path.realpath(path)), lines, compressed=path.suffix.lower() == ".gz")
    except BrokenPipeError:
        raise OutputClosed from None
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
