"""A model's entries, each self-reported one set against the trusted result."""

from collections.abc import Sequence
from typing import NamedTuple

from server.leaderboard.rows import Row, SummedRow
from shared_scoring.leaderboard.ranking import compare
from shared_scoring.text.comparison_text import GapFinding, agreement


class ListedEntry(NamedTuple):
    row: Row
    against: Row | None = None  # the trusted entry that it was compared with
    finding: GapFinding | None = None
    disagrees: bool = False


def listed(entry: SummedRow, entries: Sequence[SummedRow]) -> ListedEntry:
    """The trusted result is the best established one; of equals, that of the claim's own setup."""
    trusted = [other for other in entries if other.row.trusted and other.row.scored]
    if entry.row.trusted or not entry.row.scored or not trusted:
        return ListedEntry(entry.row)
    result = min(trusted, key=lambda other: (other.row.standing != "ranked", other.row.setup_id != entry.row.setup_id))
    comparison = compare(entry.standing, result.standing)
    return ListedEntry(entry.row, result.row, agreement(comparison), comparison.significant)
