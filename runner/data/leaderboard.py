"""The entries of a runs folder, and their figures under the names that a board's API gives them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean, stdev
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from runner.session.transcript_files import UnreadableFile, read_fitted
from shared_scoring.leaderboard.duplicates import OPENING_BYTES, MoveFingerprint, fingerprint_of, repeat_flag
from shared_scoring.leaderboard.names import row_name
from shared_scoring.leaderboard.ranking import Cell, EntryKey, Standing, Status, by_entry, counts, in_order
from shared_scoring.system.code_hash import load_releases
from shared_scoring.text.formatting import model_label, rounded
from shared_scoring.transcript.codec import printable
from shared_scoring.verdict import SCORED_OUTCOMES, Accepted, Refusal
from shared_scoring.verify import verify

# MERGED
# The runs in a folder, judged and ranked as a board would.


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
    long_games: list[tuple[float, Path, MoveFingerprint, Accepted]] = []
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
        if isinstance(verdict, Accepted) and (trail := fingerprint_of(transcript, verdict.outcome)):
            long_games.append((transcript.run_record.ts, path, trail, verdict))

    originals: defaultdict[bytes, list[tuple[Path, MoveFingerprint, Accepted]]] = defaultdict(list)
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


class LocalEntry(NamedTuple):
    standing: Standing
    runs: RowRuns
    names: list[str]  # that its runs give their model


class LocalRow(Struct, frozen=True, kw_only=True, rename="camel"):
    """A board's row, less what only a board knows. Rates are in percent; what cannot be known is null."""

    model: str
    attempts: int
    scored: int
    completed: int
    incomplete: int
    won: int
    avg_score: float | None
    stdev_score: float | None
    win_rate: float | None
    avg_ante: float | None
    stdev_ante: float | None
    max_ante: int | None
    avg_money: float | None
    illegal_rate: float | None
    avg_tokens_out: float | None
    avg_cost_usd: float | None
    avg_duration_ms: float | None
    model_id: str
    effort: str
    standing: Status
    rank: int | None
    seeds: int
    left_out: int
    interval: tuple[float, float] | None
    rank_range: tuple[int, int] | None
    seed_means: dict[str, float]
    entry_id: str  # not the board's, which also stands for the submitter
    setup: str
    setup_id: str
    served_model: str | None
    served_by_several: bool


def local_entries(judged: JudgedFiles, *, all_runs: bool) -> list[LocalEntry]:
    accepted = (verdict for verdict in judged.verdicts.values() if isinstance(verdict, Accepted))
    return [
        LocalEntry(standing, runs, list(dict.fromkeys(judged.names[run_hash] for run_hash in runs.hashes)))
        for standing, runs in rank(accepted, all_runs=all_runs)
    ]


def local_row(entry: LocalEntry) -> LocalRow:
    standing, runs, names = entry
    tallies, scored = [run.tally for run in runs.counted], len(runs.counted)
    won, antes = sum(run.outcome == "won" for run in runs.counted), [tally.max_ante for tally in tallies]
    served = {name for tally in tallies for name in tally.served_models}
    return LocalRow(
        model=names[0],
        attempts=scored + runs.left_out + runs.incomplete,
        scored=scored,
        completed=scored + runs.left_out,
        incomplete=runs.incomplete,
        won=won,
        avg_score=None if standing.mean is None else rounded(standing.mean, 2),
        stdev_score=_stdev([run.score for run in runs.counted]),
        win_rate=_percent(won, scored),
        avg_ante=_mean(antes),
        stdev_ante=_stdev(antes),
        max_ante=max(antes, default=None),
        avg_money=_mean(tally.final_money for tally in tallies),
        illegal_rate=_percent(sum(one.illegal_actions for one in tallies), sum(one.actions for one in tallies)),
        avg_tokens_out=_mean(tally.tokens_out for tally in tallies),
        avg_cost_usd=_mean((tally.cost_usd for tally in tallies), digits=6),
        avg_duration_ms=_mean(tally.duration_ms for tally in tallies),
        model_id=standing.row.model_id,
        effort=standing.row.effort,
        standing=standing.status,
        rank=standing.rank,
        seeds=scored if standing.row.hosted else len(standing.seed_means),
        left_out=runs.left_out,
        interval=standing.interval and (rounded(standing.interval[0], 2), rounded(standing.interval[1], 2)),
        rank_range=standing.rank_range,
        seed_means={seed: rounded(mean, 2) for seed, mean in standing.seed_means.items()},
        entry_id=standing.entry.id,
        setup=runs.setup,
        setup_id=standing.setup,
        served_model=min(served) if len(served) == 1 else None,
        served_by_several=len(served) > 1,
    )


def _mean(values: Iterable[float | None], digits: int = 2) -> float | None:
    known = [value for value in values if value is not None]
    return rounded(fmean(known), digits) if known else None


def _stdev(values: Iterable[float]) -> float | None:
    sample = list(values)
    return rounded(stdev(sample), 2) if sample[1:] else None


def _percent(part: int, whole: int) -> float | None:
    return rounded(100 * part / whole, 2) if whole else None


# MERGED
# From two names to the local entries that they stand for.

# In the order in which they are tried, so that no model's name can capture another's id.
_SPELLINGS: tuple[Callable[[LocalEntry], list[str]], ...] = (
    lambda entry: [entry.standing.entry.id],
    lambda entry: [entry.standing.row.model_id],
    lambda entry: entry.names,
    lambda entry: [entry.standing.row.model_id.rpartition("/")[2]],
)


def entries_called(name: str, entries: Sequence[LocalEntry]) -> list[LocalEntry]:
    """`NAME (EFFORT)` is one effort of a model, and `NAME` is all of them."""
    asked = row_name(name)
    for spellings in _SPELLINGS:
        found = [
            entry
            for entry in entries
            if any(
                asked in (own, model_label(own, entry.standing.row.effort)) for own in map(row_name, spellings(entry))
            )
        ]
        if found:
            return found
    return []


def comparable_pairs(
    firsts: Sequence[LocalEntry], seconds: Sequence[LocalEntry]
) -> list[tuple[LocalEntry, LocalEntry]]:
    """Different entries of one track. As on the site, other seeds are used if only those overlap.

    That choice is made within each track, effort and setup, and never between them.
    """
    best: dict[object, tuple[LocalEntry, LocalEntry]] = {}
    for first, second in sorted(((one, two) for one in firsts for two in seconds), key=_preference):
        if _player(first) != _player(second) and first.standing.row.track == second.standing.row.track:
            best.setdefault((_player(first), _player(second)), (first, second))
    return list(best.values())


def _player(entry: LocalEntry) -> object:
    row = entry.standing.row
    return row.track, row.model_id, row.effort, entry.standing.setup


def _preference(pair: tuple[LocalEntry, LocalEntry]) -> tuple[bool, bool, bool]:
    one, two = (entry.standing for entry in pair)
    return not one.seed_means.keys() & two.seed_means, one.row.other_seeds, two.row.other_seeds
