"""Tests whether an entry's moves are a model's own, by setting them beside its fresh answers in the same positions.

The runner, the board and the audit all call `work_out`. `docs/reference/spot-checks.md` gives the method.
"""

from shared_scoring.spot_check.document import (
    CHECK_VERSION,
    MAX_POSITIONS,
    Answer,
    AskedPosition,
    BadCheck,
    LeftOutPosition,
    SpotCheck,
    answer_of,
)
from shared_scoring.spot_check.measures import MeasuredPosition, measure_game
from shared_scoring.spot_check.positions import Position, choices, positions_at
from shared_scoring.spot_check.result import CheckResult, DifferingMove, MeasureResult, conclude, work_out

__all__ = [
    "CHECK_VERSION",
    "MAX_POSITIONS",
    "Answer",
    "AskedPosition",
    "BadCheck",
    "CheckResult",
    "DifferingMove",
    "LeftOutPosition",
    "MeasureResult",
    "MeasuredPosition",
    "Position",
    "SpotCheck",
    "answer_of",
    "choices",
    "conclude",
    "measure_game",
    "positions_at",
    "work_out",
]
