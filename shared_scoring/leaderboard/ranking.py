"""The ranking. Each entry stands on its own runs, and is ranked within its tier.

A row has one confirmed line, and a self-reported line for each submitter. Each line shows its leading entry.

A mean takes the runs within a seed, then the seeds equally, so repeating an easy seed gains nothing. Intervals and
comparisons are over the seed means, since runs on one seed are far from independent. Every hosted game has a fresh
seed, so there they are over the games.
"""

import hashlib
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, groupby
from math import dist, fsum, hypot, sqrt
from operator import add, neg
from statistics import fmean
from types import MappingProxyType
from typing import Literal, Protocol

import msgspec
from msgspec import Struct, structs

from shared_scoring.leaderboard.evidence import Mark
from shared_scoring.leaderboard.statistics import Sample, critical_value, margin, welch_margin
from shared_scoring.transcript.schema import DEFAULT_TARGET_ANTE
from shared_scoring.verdict import SCORED_OUTCOMES, Evidence, Outcome, Track

MAIN_TRACK = Track(game="real", deck="RED", stake="WHITE", target_ante=DEFAULT_TARGET_ANTE)
STANDARD_TRACKS = (MAIN_TRACK, structs.replace(MAIN_TRACK, game="hosted"), structs.replace(MAIN_TRACK, game="practice"))
RANKED_SEEDS = tuple(f"BENCH{number:02}" for number in range(1, 9))
RANKED_GAMES = 24  # of a hosted entry, played to their end
TRUSTED = "trusted"  # the one submitter that all trusted submitters count as

# Means are rounded far below what is shown, so that the order of additions cannot break a tie.
_DIGITS = 9
_ID_DIGITS = 20
_FEWEST_TO_JUDGE = 3  # shared seeds, or hosted games of each side

Status = Literal["ranked", "provisional", "unranked"]
STATUSES: tuple[Status, ...] = ("ranked", "provisional", "unranked")
Tier = Literal["confirmed", "self_reported"]
TIERS: tuple[Tier, ...] = ("confirmed", "self_reported")
_PairTest = tuple[list[float], list[float], Callable[[int, int], bool]]


class RowKey(Struct, frozen=True, order=True):
    """A row of the leaderboard. A model's runs on other seeds make a row of their own."""

    track: Track
    model_id: str
    effort: str
    other_seeds: bool

    @property
    def hosted(self) -> bool:
        return self.track.game == "hosted"


class Cell(Struct, frozen=True, kw_only=True):
    """Counted runs of one submitter and setup on one seed: a single run, or several already added up.

    Hosted games may be added up whatever their seeds.
    """

    track: Track
    model_id: str
    effort: str = ""
    seed: str
    setup: str = ""  # its id
    submitter: str = ""
    trusted: bool = False
    total: float
    runs: int = 1
    score_squares: float | None = None  # needed only for several hosted games
    counted_at: Sequence[float] = ()  # when its first run began to count; of hosted games, the first RANKED_GAMES
    abandoned: int = 0  # how many of its hosted games were resigned or expired; they are not in `counted_at`
    abandoned_at: float | None = None  # when the first of those began to count
    led: int = 0  # the number in the log of the latest `server lead` that chose one of its runs

    @property
    def row(self) -> RowKey:
        other_seeds = self.track.game != "hosted" and self.seed not in RANKED_SEEDS
        return RowKey(self.track, self.model_id, self.effort, other_seeds)

    @property
    def entry(self) -> "EntryKey":
        return EntryKey(self.row, self.setup, TRUSTED if self.trusted else self.submitter)


class EntryKey(Struct, frozen=True, order=True):
    """What makes runs one entry: their row, their setup and their submitter. Other runs are never pooled."""

    row: RowKey
    setup: str
    submitter: str  # a pseudonym, or TRUSTED

    @property
    def id(self) -> str:
        return hashlib.sha256(msgspec.json.encode(self)).hexdigest()[:_ID_DIGITS]


class Standing(Struct, frozen=True, kw_only=True):
    """An entry's place. `mean` is None while no run counts, and `rank` unless it is ranked and leads its line."""

    row: RowKey
    setup: str = ""
    submitter: str = ""
    status: Status
    mean: float | None
    seed_means: dict[str, float]  # empty for a hosted entry
    games: int = 0  # that count
    variance: float | None = None  # over a hosted entry's games
    since: float = 0  # when it came to its status
    rank: int | None = None
    interval: tuple[float, float] | None = None  # 95%; there is none for one seed, or for a few that agree
    rank_range: tuple[int, int] | None = None
    tier: Tier = "self_reported"
    mark: Mark | None = None
    abandoned: int = 0  # of the games that count
    led: int = 0  # of a confirmed entry, as in `Cell`

    @property
    def self_reported(self) -> bool:
        return self.tier == "self_reported"

    @property
    def trusted(self) -> bool:
        return self.submitter == TRUSTED

    @property
    def line(self) -> tuple[RowKey, str | None]:
        """The line that may show it: its row's confirmed one, or else its submitter's own."""
        return self.row, self.submitter if self.self_reported else None

    @property
    def entry(self) -> EntryKey:
        return EntryKey(self.row, self.setup, self.submitter)


class Comparison(Struct, frozen=True, kw_only=True):
    """The first entry less the second: on the seeds that both have, or over all their hosted games."""

    differences: dict[str, float]  # by seed; empty for hosted entries
    mean: float | None
    interval: tuple[float, float] | None  # 95%; there is none for one seed, or for a few that agree
    too_few: bool = False

    @property
    def telling(self) -> bool:
        """Whether there is enough to say that the two differ, or that they agree."""
        return self.interval is not None and not self.too_few

    @property
    def significant(self) -> bool:
        return self.telling and self.interval is not None and not self.interval[0] <= 0 <= self.interval[1]


class Graded(Protocol):
    """As much of a verdict as decides whether its run counts."""

    @property
    def track(self) -> Track: ...
    @property
    def outcome(self) -> Outcome: ...
    @property
    def evidence(self) -> Evidence: ...
    @property
    def held_back(self) -> bool: ...


def games_to_rank(abandoned: int) -> int:
    """Return how many counted games earn a hosted entry a rank, if this many of them were resigned or expired."""
    return RANKED_GAMES + abandoned


def ranked_seeds_of(track: Track) -> tuple[str, ...]:
    """Return the seeds that a rank needs on this track. A hosted one has none, since every game's is fresh."""
    return () if track.game == "hosted" else RANKED_SEEDS


def counts(run: Graded, *, repeats: bool = False, vouched: bool = False, all_runs: bool = False) -> bool:
    """Whether a run counts toward its entry's mean. A board's store says the same in SQL.

    No flag holds back a hosted game, or a player could be rid of a bad one by earning a flag.
    """
    unchallenged = run.evidence == "replayed" and not run.held_back and not repeats
    return run.outcome in SCORED_OUTCOMES and (all_runs or vouched or unchallenged or run.track.game == "hosted")


def by_entry(cells: Iterable[Cell], marks: Mapping[EntryKey, Mark] = MappingProxyType({})) -> list[Standing]:
    """Return every entry's standing, without ranks. Those of a row are in the order of their claim to lead it."""
    entries: defaultdict[EntryKey, list[Cell]] = defaultdict(list)
    for cell in cells:
        entries[cell.entry].append(cell)
    return sorted((_standing_of(own, marks.get(entry)) for entry, own in entries.items()), key=_claim)


def standings(cells: Iterable[Cell]) -> list[Standing]:
    """Return every line's leading entry, ranked and in order."""
    return in_order(leaders(by_entry(cells)))


def leaders(entries: Iterable[Standing]) -> Iterator[Standing]:
    """Yield the entry that each line shows, from entries in the order of `by_entry`."""
    taken = set()
    for standing in entries:
        if standing.line not in taken:
            taken.add(standing.line)
            yield standing


def in_order(rows: Iterable[Standing]) -> list[Standing]:
    """Rank standings by track and tier: ranked, provisional, unranked, each best first. Equal means share a rank."""
    ordered = sorted(rows, key=_order)

    result: list[Standing] = []
    for (_, _, status), group in groupby(ordered, lambda one: (one.row.track, one.tier, one.status)):
        alike = list(group)
        result += _with_ranks(alike) if status == "ranked" else alike
    return result


def _standing_of(cells: Sequence[Cell], mark: Mark | None) -> Standing:
    """Place one entry. On fixed seeds a pass confirms nothing, since withheld games leave no trace in the moves."""
    entry, counted = cells[0].entry, [cell for cell in cells if cell.runs]
    standing = _over_games(entry.row, counted) if entry.row.hosted else _over_seeds(entry.row, counted)
    state = mark.state if mark else None
    confirmed = cells[0].trusted or (entry.row.hosted and state == "passed")
    return structs.replace(
        standing,
        setup=entry.setup,
        submitter=entry.submitter,
        status="unranked" if state == "failed" else standing.status,
        tier="confirmed" if confirmed else "self_reported",
        mark=mark,
        led=max(cell.led for cell in cells) if confirmed and state != "failed" else 0,
    )


def compare(first: Standing, second: Standing) -> Comparison:
    """Return the gap between two entries: paired by seed, or by Welch's test for hosted ones."""
    theirs = second.seed_means
    differences = {
        seed: round(mean - theirs[seed], _DIGITS) for seed, mean in first.seed_means.items() if seed in theirs
    }
    if first.row.hosted and first.mean is not None and second.mean is not None:
        mean: float | None = round(first.mean - second.mean, _DIGITS)
        half = welch_margin(_sample(first), _sample(second))
    else:
        mean, half = fmean(differences.values()) if differences else None, margin(list(differences.values()))
    size = min(first.games, second.games) if first.row.hosted else len(differences)
    interval = _interval(mean, half, least=-100.0)
    return Comparison(differences=differences, mean=mean, interval=interval, too_few=size < _FEWEST_TO_JUDGE)


def _over_seeds(row: RowKey, cells: Sequence[Cell]) -> Standing:
    seeds: defaultdict[str, list[Cell]] = defaultdict(list)
    for cell in cells:
        seeds[cell.seed].append(cell)
    seed_means = {seed: _run_mean(seeds[seed]) for seed in sorted(seeds)}
    covered_at = [min((at for cell in own for at in cell.counted_at), default=0) for own in seeds.values()]
    ranked = not row.other_seeds and len(seeds) == len(RANKED_SEEDS)
    mean = round(fmean(seed_means.values()), _DIGITS) if seeds else None
    return Standing(
        row=row,
        status="ranked" if ranked else "unranked" if row.other_seeds else "provisional",
        mean=mean,
        seed_means=seed_means,
        games=sum(cell.runs for cell in cells),
        since=max(covered_at) if ranked else min(covered_at, default=0),
        interval=_interval(mean, margin(list(seed_means.values()))),
    )


def _over_games(row: RowKey, cells: Sequence[Cell]) -> Standing:
    games, total = sum(cell.runs for cell in cells), fsum(cell.total for cell in cells)
    squares = fsum(cell.total**2 / cell.runs if cell.score_squares is None else cell.score_squares for cell in cells)
    mean = round(total / games, _DIGITS) if games else None
    variance = max(0.0, round((squares - total * total / games) / (games - 1), _DIGITS)) if games > 1 else None
    abandoned = sum(cell.abandoned for cell in cells)
    ranked = games >= games_to_rank(abandoned)
    counted_at = sorted(at for cell in cells for at in cell.counted_at)[:RANKED_GAMES]
    abandoned_at = [cell.abandoned_at for cell in cells if cell.abandoned_at is not None]
    return Standing(
        row=row,
        status="ranked" if ranked else "provisional",
        mean=mean,
        seed_means={},
        games=games,
        variance=variance,
        abandoned=abandoned,
        since=max(counted_at, default=0) if ranked else min(counted_at + abandoned_at, default=0),
        interval=_interval(mean, Sample(games, variance or 0.0).margin),
    )


def _with_ranks(ranked: list[Standing]) -> list[Standing]:
    """Give each its rank, and a range from 1 + those significantly better to N - those significantly worse.

    This is `compare` for every pair, made quick. Entries with the same figures are compared once, and a pair is tested
    only if its gap is more than the higher one's floor and no more than their two reaches together.
    """
    alike: defaultdict[tuple[float | None, ...], list[Standing]] = defaultdict(list)
    for row in ranked:
        alike[_figures(row)].append(row)
    distinct, sizes = [own[0] for own in alike.values()], [len(own) for own in alike.values()]
    means, ahead = [row.mean or 0.0 for row in distinct], [0, *accumulate(sizes)]
    floors, reaches, apart = (_apart_by_games if ranked[0].row.hosted else _apart_by_seeds)(distinct, means)
    widest = max(reaches)
    better, worse, out_of_reach = [0] * len(means), [0] * len(means), [0] * (len(means) + 1)
    for high, mean in enumerate(means):
        near = bisect_right(means, floors[high] - mean - 10**-_DIGITS, lo=high + 1, key=neg)
        far = bisect_right(means, reaches[high] + widest - mean + 10**-_DIGITS, lo=near, key=neg)
        out_of_reach[far] += sizes[high]
        worse[high] = len(ranked) - ahead[far]
        for low in range(near, far):
            if apart(high, low):
                worse[high] += sizes[low]
                better[low] += sizes[high]
    ranks = [1 + ahead[bisect_left(means, -mean, key=neg)] for mean in means]
    ranges = [
        (1 + above, len(ranked) - below)
        for above, below in zip(map(add, better, accumulate(out_of_reach)), worse, strict=True)
    ]
    places = {figures: place for place, figures in enumerate(alike)}
    return [
        structs.replace(row, rank=ranks[place := places[_figures(row)]], rank_range=ranges[place]) for row in ranked
    ]


def _figures(standing: Standing) -> tuple[float | None, ...]:
    """Return all that `compare` reads of a ranked entry."""
    spread = (standing.games, standing.variance) if standing.row.hosted else standing.seed_means.values()
    return standing.mean, *spread


def _apart_by_seeds(ranked: list[Standing], means: list[float]) -> _PairTest:
    """Return each entry's floor and reach, and a test of whether two differ significantly over the ranked seeds.

    The spread of two entries' differences is the distance between their seed means, once each is centred.
    """
    seeds = len(RANKED_SEEDS)
    scale = critical_value(seeds - 1) / sqrt(seeds * (seeds - 1))
    least = Sample(seeds, 0.0).margin or 0.0
    centred = [
        tuple((value - mean) * scale for value in row.seed_means.values())
        for row, mean in zip(ranked, means, strict=True)
    ]

    def apart(high: int, low: int) -> bool:
        gap = means[high] - means[low]
        return gap > least and gap > dist(centred[high], centred[low])

    return [least] * len(ranked), [max(least, hypot(*shape)) for shape in centred], apart


def _apart_by_games(ranked: list[Standing], means: list[float]) -> _PairTest:
    """Return each hosted entry's floor and reach, and a test of whether two differ significantly.

    A pair's critical value lies between two that are close, so only a gap between those needs Welch's own.
    """
    samples = [_sample(row) for row in ranked]
    errors = [sample.error or 0.0 for sample in samples]
    least, most = critical_value(2 * max(row.games for row in ranked)), critical_value(RANKED_GAMES - 1)

    def apart(high: int, low: int) -> bool:
        gap, error = means[high] - means[low], hypot(errors[high], errors[low])
        return gap > least * error and (gap > most * error or gap > (welch_margin(samples[high], samples[low]) or 0))

    smallest = min(errors)
    return [least * hypot(error, smallest) for error in errors], [most * error for error in errors], apart


def _sample(standing: Standing) -> Sample:
    return Sample(standing.games, standing.variance or 0.0)


def _interval(mean: float | None, half: float | None, least: float = 0.0) -> tuple[float, float] | None:
    return None if mean is None or half is None else (max(least, mean - half), min(100.0, mean + half))


def _run_mean(cells: list[Cell]) -> float:
    return fsum(cell.total for cell in cells) / sum(cell.runs for cell in cells)


def _claim(standing: Standing) -> tuple[RowKey, bool, int, int, bool, bool, float, EntryKey]:
    """Order a row's entries. The score has no say, so no later entry takes a ranked row from one of its own kind."""
    status, empty = STATUSES.index(standing.status), standing.mean is None
    merit = -standing.led, status, empty, not standing.trusted, standing.since
    return standing.row, standing.self_reported, *merit, standing.entry


def _order(standing: Standing) -> tuple[Track, bool, int, bool, float, EntryKey]:
    mean, status = standing.mean, STATUSES.index(standing.status)
    return standing.row.track, standing.self_reported, status, mean is None, -(mean or 0), standing.entry
