"""The runs in a folder, judged and ranked as a board would."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from runner.transcript_files import UnreadableFile, read_transcript
from shared_scoring.codehash import load_releases
from shared_scoring.ranking import Cell, RowKey, Standing, standings
from shared_scoring.verdict import SCORED_OUTCOMES, Accepted, Refusal
from shared_scoring.verify import verify


@dataclass
class Row:
    counted: list[Accepted] = field(default_factory=list)
    left_out: int = 0  # finished, but not replayed or held back by a flag
    incomplete: int = 0


def judge_files(paths: Iterable[Path]) -> Iterator[tuple[Path, Accepted | str]]:
    """Each file's verdict, or why it has none."""
    releases = load_releases()
    for path in paths:
        try:
            verdict = verify(read_transcript(path).transcript, releases)
        except UnreadableFile as error:
            yield path, f"unreadable: {error}"
        else:
            yield path, f"refused: {verdict.message}" if isinstance(verdict, Refusal) else verdict


def rank(verdicts: Iterable[Accepted], *, all_runs: bool = False) -> list[tuple[Standing, Row]]:
    rows: defaultdict[RowKey, Row] = defaultdict(Row)
    cells = []
    for run in {verdict.run_hash: verdict for verdict in verdicts}.values():
        finished = run.outcome in SCORED_OUTCOMES
        counts = finished and (all_runs or (run.evidence == "replayed" and not run.held_back))
        cell = Cell(
            track=run.track,
            model_id=run.model_id,
            effort=run.effort,
            seed=run.seed,
            total=run.score * counts,
            runs=int(counts),
        )
        cells.append(cell)
        row = rows[cell.row]
        row.counted += [run] * counts
        row.left_out += finished and not counts
        row.incomplete += not finished
    return [(standing, rows[standing.row]) for standing in standings(cells)]
