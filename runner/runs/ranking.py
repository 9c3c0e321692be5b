"""The runs in a folder, judged and ranked as a board would."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from runner.runs.transcript_files import UnreadableFile, read_fitted
from shared_scoring.leaderboard.duplicates import OPENING_BYTES, Trail, repeat_flag, trail_of
from shared_scoring.leaderboard.ranking import Cell, EntryKey, Standing, by_entry, counts, in_order
from shared_scoring.system.code_hash import load_releases
from shared_scoring.transcript.codec import printable
from shared_scoring.verdict import SCORED_OUTCOMES, Accepted, Refusal
from shared_scoring.verify import verify


@dataclass
class RowRuns:
    counted: list[Accepted] = field(default_factory=list)
    left_out: int = 0  # finished, but not replayed or held back by a flag
    incomplete: int = 0
    identical: int = 0  # further games with the run hash of one above
    setup: str = ""  # its label
    hashes: list[str] = field(default_factory=list)  # of all its runs, counted or not


class JudgedFiles(NamedTuple):
    verdicts: dict[Path, Accepted | str]
    names: dict[str, str]  # what each run calls its model, by run hash


def judge_files(paths: Iterable[Path]) -> Iterator[tuple[Path, Accepted | str]]:
    yield from judge_with_names(paths).verdicts.items()


def judge_with_names(paths: Iterable[Path]) -> JudgedFiles:
    """Each file's verdict, or why it has none. A long game that repeats an earlier one that counts is held back."""
    releases = load_releases()
    verdicts: dict[Path, Accepted | str] = {}
    names: dict[str, str] = {}
    long_games: list[tuple[float, Path, Trail, Accepted]] = []
    for path in paths:
        try:
            transcript = read_fitted(path).transcript
        except UnreadableFile as error:
            verdicts[path] = f"unreadable: {error}"
            continue
        verdict = verify(transcript, releases)
        verdicts[path] = f"refused: {verdict.message}" if isinstance(verdict, Refusal) else verdict
        if isinstance(verdict, Accepted):
            names.setdefault(verdict.run_hash, printable(transcript.model.name))
        if isinstance(verdict, Accepted) and (trail := trail_of(transcript, verdict.outcome)):
            long_games.append((transcript.run_record.ts, path, trail, verdict))

    originals: defaultdict[bytes, list[tuple[Path, Trail, Accepted]]] = defaultdict(list)
    for _, path, trail, run in sorted(long_games, key=lambda game: game[:2]):
        family = originals[trail.steps[:OPENING_BYTES]]
        earlier = (file for file, its, other in family if other.run_hash != run.run_hash and trail.repeats(its))
        if first := next(earlier, None):
            verdicts[path] = replace(run, held_back=True, flags=(*run.flags, repeat_flag(printable(first.name))))
        elif counts(run):
            family.append((path, trail, run))
    return JudgedFiles(verdicts, names)


def distinct_runs(verdicts: Iterable[Accepted]) -> list[tuple[Accepted, int]]:
    """Each run, and how many of the games it is. A board stores identical games once."""
    games = list(verdicts)
    copies = Counter(game.run_hash for game in games)
    return [(run, copies[run.run_hash]) for run in {game.run_hash: game for game in games}.values()]


def rank(verdicts: Iterable[Accepted], *, all_runs: bool = False) -> list[tuple[Standing, RowRuns]]:
    """Every entry is a row here and has a rank, so that a user can compare their own setups."""
    rows: defaultdict[EntryKey, RowRuns] = defaultdict(RowRuns)
    cells = []
    for run, games in distinct_runs(verdicts):
        finished = run.outcome in SCORED_OUTCOMES
        counted = counts(run, all_runs=all_runs)
        cell = Cell(
            track=run.track,
            model_id=run.model_id,
            effort=run.effort,
            seed=run.seed,
            setup=run.setup.id,
            total=run.score * counted,
            runs=int(counted),
        )
        cells.append(cell)
        row = rows[cell.entry]
        row.setup = run.setup.label
        row.hashes.append(run.run_hash)
        row.counted += [run] * counted
        row.left_out += finished and not counted
        row.incomplete += not finished
        row.identical += games - 1
    return [(standing, rows[standing.entry]) for standing in in_order(by_entry(cells))]
