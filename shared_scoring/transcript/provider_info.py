"""What providers said of a game's answers: who served them, and how many tokens were cached or spent on reasoning."""

from collections.abc import Callable, Iterable

from msgspec.structs import asdict

from shared_scoring.transcript.codec import printable
from shared_scoring.transcript.limits import MAX_MOVE_USAGE
from shared_scoring.transcript.schema import LONGEST_ID, Served

MOST_NAMES = 8  # of each kind, for one run


def reworded(served: Served | None, change: Callable[[str], str]) -> Served | None:
    """Return `served` with `change` applied to each of its texts."""
    return served and Served(**{name: text and change(text) for name, text in asdict(served).items()})


def distinct_names(names: Iterable[str | None]) -> tuple[str, ...]:
    """Return the first few distinct names, sorted and fit to show. The moves keep the rest."""
    shown = {printable(name[:LONGEST_ID]).strip() for name in set(names) if name}
    return tuple(sorted(shown - {""})[:MOST_NAMES])


def token_total(counts: Iterable[int | None]) -> int | None:
    """Add up the moves' tokens, or return None unless every move has a count that can be real."""
    each = list(counts)
    known = [count for count in each if count is not None and 0 <= count <= MAX_MOVE_USAGE]
    return sum(known) if each and len(known) == len(each) else None
