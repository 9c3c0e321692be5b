"""From found runs to lines: each run is judged, filtered and given once."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from msgspec.structs import asdict

from runner.exporting.output import Line
from runner.exporting.selection import Selection
from runner.exporting.sources import FoundRun, Problem
from runner.terminal.verdict_lines import refusal_detail
from shared_scoring.transcript.run_hash import ID_DIGITS, row_of
from shared_scoring.transcript.schema import Move, Served, Transcript
from shared_scoring.verdict import Accepted, Refusal
from shared_scoring.verify import verify

UNUSABLE = "unusable"
FILTERED = "filtered out"
DUPLICATE = "duplicate"


@dataclass(kw_only=True)
class Export:
    selection: Selection
    lines_of: Callable[[Transcript, Accepted], Iterable[Line]]
    on_problem: Callable[[Problem], None]
    line_count: int = 0
    exported: set[str] = field(default_factory=set)  # run hashes
    left_out: Counter[str] = field(default_factory=Counter)  # runs, by cause

    def lines(self, source: Iterable[FoundRun | Problem]) -> Iterator[Line]:
        for found in source:
            if isinstance(found, Problem):
                self._report(found)
            elif isinstance(verdict := verify(found.transcript), Refusal):
                self._report(Problem(found.place, f"refused: {refusal_detail(verdict.code, verdict.message)}"))
            elif not self.selection.wants(verdict.track, verdict.score, verdict.evidence):
                self.left_out[FILTERED] += 1
            elif verdict.run_hash in self.exported:
                self.left_out[DUPLICATE] += 1
            else:
                for line in self.lines_of(found.transcript, verdict):
                    self.exported.add(verdict.run_hash)  # only now, as a copy that gives no line must not hide another
                    self.line_count += 1
                    yield line

    def _report(self, problem: Problem) -> None:
        self.left_out[UNUSABLE] += 1
        self.on_problem(problem)


def serving_of(move: Move) -> Line:
    """What the provider said of a move's answer."""
    served = {f"served_{name}": text for name, text in asdict(move.served or Served()).items()}
    return served | {"tokens_cached": move.tokens_cached, "tokens_reasoning": move.tokens_reasoning}


def about(transcript: Transcript, run: Accepted) -> Line:
    """What every line says of its run. The verdict's names for the model are from before it was scrubbed."""
    model_id, effort = row_of(transcript)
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
