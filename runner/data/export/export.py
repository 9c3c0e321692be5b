"""Judges and filters the runs that were found, turns each into lines once, and writes them as JSON Lines."""

import gzip
import itertools
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import asdict

from runner.data.export.sources import FoundRun, Problem, Selection
from runner.faults import RunnerFault
from runner.terminal.verdict_lines import refusal_detail
from shared_scoring.leaderboard.setups import identity_of
from shared_scoring.score import RunningProgress
from shared_scoring.system.atomic_write import atomic_file
from shared_scoring.transcript.facts import facts_of
from shared_scoring.transcript.run_hash import ID_DIGITS
from shared_scoring.transcript.schema import Move, Served, State, Transcript
from shared_scoring.verdict import SCORED_OUTCOMES, Accepted, Refusal
from shared_scoring.verify import verify

UNUSABLE = "unusable"
FILTERED = "filtered out"
DUPLICATE = "duplicate"

Line = dict[str, Any]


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
            elif not self.selection.wants(verdict.track, verdict.score, verdict.evidence):
                self.left_out[FILTERED] += 1
            else:
                yield found, verdict

    def lines(
        self, source: Iterable[FoundRun | Problem], lines_of: Callable[[Transcript, Accepted], Iterable[Line]]
    ) -> Iterator[Line]:
        """Yield the lines of each run that is accepted, wanted and not a duplicate."""
        for found, verdict in self.runs(source):
            if verdict.run_hash in self.exported:
                self.left_out[DUPLICATE] += 1
                continue
            for line in lines_of(found.transcript, verdict):
                self.exported.add(verdict.run_hash)  # only now, as a copy that gives no line must not hide another
                self.line_count += 1
                yield line

    def _report(self, problem: Problem) -> None:
        self.left_out[UNUSABLE] += 1
        self.on_problem(problem)


def transitions(transcript: Transcript, verdict: Accepted) -> Iterator[Line]:
    """Yield a run's reinforcement-learning transitions: one for each move that was judged, illegal ones included."""
    states, run = list(transcript.states()), run_fields(transcript, verdict)
    reached = list(map(RunningProgress(transcript.target_ante).see, facts_of(states)))
    before, moves = Fraction(0), transcript.moves[: verdict.tally.actions]
    for step, move in enumerate(moves):
        done, has_next = step == len(moves) - 1, step + 1 < len(states)
        after = reached[step + has_next]
        yield {
            "run": run,
            "step": step,
            "state": _plain(move.state),
            "action": {"tool": move.tool, "args": {} if move.args is None else move.args},
            "illegal": move.illegal or None,
            "reward": float(after - before),
            "next_state": _plain(states[step + 1]) if has_next else None,
            "next_state_derived": done and transcript.final_state_derived,
            "done": done,
            "truncated": done and verdict.outcome not in SCORED_OUTCOMES,
            **provider_fields(move),
        }
        before = after


def _plain(state: State) -> State:
    """Give `used_vouchers` as a list. It comes as a map or a list, and columnar readers want one type."""
    return msgspec.structs.replace(state, used_vouchers=tuple(sorted(state.used_vouchers)))


def provider_fields(move: Move) -> Line:
    """Return what the provider said of a move's answer."""
    served = {f"served_{name}": text for name, text in asdict(move.served or Served()).items()}
    return served | {"tokens_cached": move.tokens_cached, "tokens_reasoning": move.tokens_reasoning}


def run_fields(transcript: Transcript, run: Accepted) -> Line:
    """Return what every line says of its run.

    The model's name is the transcript's, because the verdict's is from before it was scrubbed.
    """
    model_id, effort, _ = identity_of(transcript.model, transcript.code_hash)
    return {
        "id": run.run_hash[:ID_DIGITS],
        "model": model_id,
        "effort": effort,
        "game": run.track.game,
        "deck": run.track.deck,
        "stake": run.track.stake,
        "target_ante": run.track.target_ante,
        "seed": run.seed,
        "score": run.score,
        "outcome": run.outcome,
        "evidence": run.evidence,
    }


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


def json_lines(lines: Iterable[Line]) -> Iterator[bytes]:
    """Encode each line as JSON with a newline."""
    return (msgspec.json.encode(line) + b"\n" for line in lines)
