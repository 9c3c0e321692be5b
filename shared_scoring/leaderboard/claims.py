"""Setting a submitter's entry against the trusted result for the same model."""

from collections.abc import Iterable
from typing import Literal, NamedTuple, Protocol

from shared_scoring.leaderboard.ranking import Comparison, Standing, compare
from shared_scoring.leaderboard.table import Row

AGREEING_POINTS = 10

ClaimVerdict = Literal["differs", "agrees", "cannot tell yet"]


class Placed(Protocol):
    """An entry's place in the ranking, and its figures."""

    @property
    def standing(self) -> Standing: ...
    @property
    def row(self) -> Row: ...


class Claim(NamedTuple):
    """An entry less the trusted one that it is set against."""

    entry: Placed
    against: Placed
    comparison: Comparison

    @property
    def verdict(self) -> ClaimVerdict:
        """A wide interval around zero shows nothing, so agreeing takes one that is wholly near zero."""
        gap = self.comparison
        if gap.telling and gap.interval and max(map(abs, gap.interval)) <= AGREEING_POINTS:
            return "agrees"
        return "differs" if gap.significant else "cannot tell yet"


def claim_of(entry: Placed, entries: Iterable[Placed]) -> Claim | None:
    """Set an entry against the trusted one of its row that has its setup, or else the nearest setup.

    Of equally near ones it takes the best established. Scores have no say, since the closest score would flatter.
    There is no claim if the entry is itself trusted, or if either side has no game that counts.
    """
    if entry.row.trusted or not entry.row.scored:
        return None

    def distance(other: Placed) -> tuple[bool, int, int, int, str]:
        row, shared = other.row, entry.row.seed_means.keys() & other.row.seed_means.keys()
        apart = _settings_apart(entry.row.setup, row.setup)
        return row.setup_id != entry.row.setup_id, apart, -len(shared), -row.scored, row.entry_id

    against = min((other for other in entries if other.row.trusted and other.row.scored), key=distance, default=None)
    return None if against is None else Claim(entry, against, compare(entry.standing, against.standing))


def _settings_apart(first: str, second: str) -> int:
    """Count the settings in which two setups' labels differ. Each part of a label ends with its value."""
    return len({part.rpartition(" ")[0] for part in set(first.split(", ")) ^ set(second.split(", "))})
