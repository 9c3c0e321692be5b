"""From a check's document and its games to its result."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from math import fsum
from typing import Literal

from msgspec import Struct

from shared_scoring.leaderboard.statistics import margin
from shared_scoring.spot_check.document import CHECK_VERSION, Answer, BadCheck, SpotCheck
from shared_scoring.spot_check.measures import MEASURES, MeasuredPosition, MeasureName, Values, measure_game
from shared_scoring.spot_check.permutation import permutation_test, threshold
from shared_scoring.transcript.schema import Transcript

LEVEL = Fraction(1, 100)  # the most that an honest entry risks, over all four measures
FEWEST_POSITIONS = 50
TOLERATED = Fraction(1, 10)  # of the positions: left out, or answered by another snapshot
_STEPS = 50  # values are tested in fiftieths
_MOVES_SHOWN = 10
_PLACES = 4

Result = Literal["passed", "failed", "inconclusive"]
Cause = Literal["prompt", "extra_body", "other_snapshot", "left_out", "too_few"]

CAUSES: dict[Cause, str] = {
    "prompt": "the checker lacks the entry's prompt",
    "extra_body": "the checker lacks the entry's extra body",
    "other_snapshot": "the provider now serves another snapshot of the model",
    "left_out": "more than a tenth of the positions could not be rebuilt exactly",
    "too_few": f"it has fewer than {FEWEST_POSITIONS} positions",
}


class _Part(Struct, frozen=True, rename="camel"):
    pass


class MeasureResult(_Part, frozen=True, kw_only=True):
    """One measure's means, from 0 to 1, over the positions where the recorded move and an answer both have it."""

    name: MeasureName
    positions: int
    recorded: float | None
    asked: float | None
    gap: float | None  # `recorded` less `asked`
    interval: tuple[float, float] | None  # of the gap, at 95%
    p: float
    differs: bool


class DifferingMove(_Part, frozen=True, kw_only=True):
    """A recorded move that stands out from the model's answers. `move` is its index, from 0."""

    run_id: str
    move: int
    recorded: Answer
    answers: tuple[Answer, ...]


class CheckResult(_Part, frozen=True, kw_only=True):
    """What a spot check found."""

    version: int
    entry_id: str
    result: Result
    cause: Cause | None  # of an inconclusive result
    games: int
    positions: int  # those compared
    left_out: int
    measures: tuple[MeasureResult, ...]
    differing_moves: tuple[DifferingMove, ...]  # those that differ most come first


def work_out(check: SpotCheck, load: Callable[[str], Transcript]) -> CheckResult:
    """Work a check's result out, or raise BadCheck. `load` gives a run's transcript, and only one is held at a time."""
    games = check.by_game().items()
    return conclude(check, (each for run_id, asked in games for each in measure_game(load(run_id), asked)))


def conclude(check: SpotCheck, measured: Iterable[MeasuredPosition]) -> CheckResult:
    """Finish `work_out`, for a caller that has run `measure_game` on each game of `check.by_game()`, in any order."""
    if check.version != CHECK_VERSION:
        raise BadCheck(f"the check has version {check.version}, and this release works out version {CHECK_VERSION}")
    positions = sorted(measured, key=lambda each: (each.run_id, each.move))
    if [(each.run_id, each.move) for each in positions] != sorted((each.run_id, each.move) for each in check.positions):
        raise BadCheck("the positions measured are not those of the check")
    measures, cause = compare([position.values for position in positions]), _cause(check, positions)
    return CheckResult(
        version=check.version,
        entry_id=check.entry_id,
        result="inconclusive" if cause else "failed" if any(each.differs for each in measures) else "passed",
        cause=cause,
        games=len(check.games),
        positions=len(positions),
        left_out=len(check.left_out),
        measures=measures,
        differing_moves=_differing_moves(positions, measures),
    )


def compare(positions: Sequence[dict[MeasureName, Values]]) -> tuple[MeasureResult, ...]:
    """Test each measure on both sides, at `LEVEL` overall, and estimate its gap."""
    columns = {name: [position[name] for position in positions] for name in MEASURES}
    tests = {name: permutation_test(map(_in_steps, column)) for name, column in columns.items()}
    level = threshold(list(tests.values()), LEVEL)
    return tuple(_summary(name, columns[name], test.p, differs=test.p <= level) for name, test in tests.items())


def _in_steps(values: Values) -> list[int]:
    """Round a position's values. A move without one takes the others' mean, and so counts for neither side."""
    known = [value for value in values if value is not None]
    mean = fsum(known) / len(known) if known else 0
    return [round(_STEPS * (mean if value is None else value)) for value in values]


def _pair(values: Values) -> tuple[float, float] | None:
    """Return the recorded move's value and the answers' mean, if both exist."""
    recorded, asked = values[0], [value for value in values[1:] if value is not None]
    return (recorded, fsum(asked) / len(asked)) if recorded is not None and asked else None


def _summary(name: MeasureName, column: Sequence[Values], p: Fraction, *, differs: bool) -> MeasureResult:
    pairs = list(filter(None, map(_pair, column)))
    gaps = [recorded - asked for recorded, asked in pairs]
    gap, half = _mean(gaps), margin([100 * each for each in gaps])  # `margin` expects a scale of 100
    interval = None
    if gap is not None and half is not None:
        interval = round(max(-1.0, gap - half / 100), _PLACES), round(min(1.0, gap + half / 100), _PLACES)
    return MeasureResult(
        name=name,
        positions=len(pairs),
        recorded=_mean([recorded for recorded, _ in pairs]),
        asked=_mean([asked for _, asked in pairs]),
        gap=gap,
        interval=interval,
        p=float(f"{float(p):.3g}"),
        differs=differs,
    )


def _mean(values: Sequence[float]) -> float | None:
    return round(fsum(values) / len(values), _PLACES) + 0.0 if values else None  # Adding turns -0.0 into 0.0.


def _cause(check: SpotCheck, positions: Sequence[MeasuredPosition]) -> Cause | None:
    """Say why the measures can neither pass nor fail the entry, if they cannot."""
    causes: dict[Cause, bool] = {
        "other_snapshot": sum(is_other_snapshot(each.moves) for each in positions) > TOLERATED * len(positions),
        "left_out": len(check.left_out) > TOLERATED * (len(positions) + len(check.left_out)),
        "too_few": len(positions) < FEWEST_POSITIONS,
    }
    return check.lacks or next((cause for cause, holds in causes.items() if holds), None)


def is_other_snapshot(moves: Sequence[Answer]) -> bool:
    """Tell whether the provider named other snapshots for a position's answers than for its recorded, first move."""
    recorded, *asked = (move.served for move in moves)
    return recorded is not None and any(asked) and recorded not in asked


def _differing_moves(
    positions: Sequence[MeasuredPosition], measures: Sequence[MeasureResult]
) -> tuple[DifferingMove, ...]:
    """Pick the moves that do most for the measures that differ, and then those furthest from the answers."""

    def distance(position: MeasuredPosition) -> tuple[float, float]:
        gaps = [(each, pair[0] - pair[1]) for each in measures if (pair := _pair(position.values[each.name]))]
        evidence = fsum(gap if (each.gap or 0) > 0 else -gap for each, gap in gaps if each.differs)
        return evidence, fsum(abs(gap) for _, gap in gaps)

    ranked = sorted((each for each in positions if distance(each) > (0, 0)), key=distance, reverse=True)
    return tuple(
        DifferingMove(run_id=each.run_id, move=each.move, recorded=each.moves[0], answers=each.moves[1:])
        for each in ranked[:_MOVES_SHOWN]
    )
