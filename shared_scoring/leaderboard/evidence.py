"""What published spot checks say of an entry. A check follows its games, so it outlives trust and merges."""

from collections.abc import Iterable, Sequence, Set
from typing import Literal, NamedTuple

from msgspec import Struct

CheckResult = Literal["passed", "failed", "inconclusive"]
CheckState = Literal["passed", "failed", "inconclusive", "outdated"]


class Check(Struct, frozen=True):
    """As much of a published spot check as the ranking reads."""

    id: str
    result: CheckResult
    games: Sequence[str]  # the ids of the runs that counted when it began


class Mark(NamedTuple):
    """The check that speaks for an entry, and what it says. `outdated` is a pass of other games than now count."""

    check_id: str
    state: CheckState


def mark_of(counted: Set[str], checks: Iterable[Check]) -> Mark | None:
    """Return the mark of the entry whose counted runs have these ids. `checks` are in the order published.

    The latest conclusive check decides. A failure stays while any of its games counts, or one more game would undo it.
    """
    own = [check for check in checks if not counted.isdisjoint(check.games)]
    if not own:
        return None
    latest = ([check for check in own if check.result != "inconclusive"] or own)[-1]
    outdated = latest.result == "passed" and counted != set(latest.games)
    return Mark(latest.id, "outdated" if outdated else latest.result)
