"""Which of a ranking's entries have a line in the leaderboard's tables, and which are folded under one."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from server.leaderboard.rows import Ranking, SummedRow
from shared_scoring.leaderboard.claims import claim_of
from shared_scoring.leaderboard.table import Row

_MOST_FOLDED = 10


class Marked(NamedTuple):
    """An entry, and the trusted one that it is known to differ from, if any."""

    row: Row
    differs_from: Row | None


class Fold(NamedTuple):
    """The entries under a line. The counts are of all, so that a closed fold hides no warning."""

    tiers: Counter[str]
    means: tuple[float, ...]  # the lowest and the highest, if any has one
    differing: int
    failed: int
    first: list[Marked]


class Line(NamedTuple):
    """A line of a table."""

    entry: Marked
    fold: Fold | None


def unfolded(ranking: Ranking) -> list[SummedRow]:
    """Return the confirmed rows, and then the self-reported lines of the models that have none."""
    confirmed = {line.standing.row for line in ranking.tier("confirmed")}
    return [line for line in ranking.lines if not (line.row.self_reported and line.standing.row in confirmed)]


def line_of(leader: SummedRow, entries: Sequence[SummedRow]) -> Line:
    """Fold a row's entries under a line: all of them under a confirmed one, and otherwise only its submitter's."""
    trusted = [entry for entry in entries if entry.row.trusted]

    def marked(entry: SummedRow) -> Marked:
        claim = claim_of(entry, trusted)
        return Marked(entry.row, claim.against.row if claim and claim.verdict == "differs" else None)

    own = [entry for entry in entries if not leader.row.self_reported or entry.standing.line == leader.standing.line]
    others = [marked(entry) for entry in own if entry.row.entry_id != leader.row.entry_id]
    return Line(marked(leader), _fold(others) if others else None)


def _fold(entries: list[Marked]) -> Fold:
    means = [entry.row.avg_score for entry in entries if entry.row.avg_score is not None]
    return Fold(
        tiers=Counter(entry.row.tier for entry in entries),
        means=(min(means), max(means)) if means else (),
        differing=sum(entry.differs_from is not None for entry in entries),
        failed=sum(entry.row.spot_check == "failed" for entry in entries),
        first=sorted(entries, key=lambda entry: (entry.row.self_reported, not entry.row.leading))[:_MOST_FOLDED],
    )
