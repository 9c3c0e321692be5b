"""Which of an entry's spot checks decides its mark. The board, snapshots and the audit share this rule."""

from collections.abc import Iterable, Sequence, Set
from typing import NamedTuple, Protocol


class Checked(Protocol):
    """As much of a published spot check as decides what it does to an entry."""

    @property
    def id(self) -> str: ...
    @property
    def result(self) -> str: ...
    @property
    def games(self) -> Sequence[str]: ...


class Mark(NamedTuple):
    """The check that decides an entry's mark."""

    id: str
    result: str  # `passed` or `failed`
    covers: bool  # its games are exactly those that count now

    @property
    def passed(self) -> bool:
        return self.result == "passed" and self.covers

    @property
    def failed(self) -> bool:
        """Whether the entry is marked as not matching. One more game does not clear that, as it does a pass."""
        return self.result == "failed"


def mark_of(newest_first: Iterable[Checked], counted: Set[str]) -> Mark | None:
    """Return the mark of the entry in which these runs count, from its latest check that passed or failed.

    An inconclusive check shows nothing, so it leaves an earlier result as it was. A check belongs to the entry while
    any of its games counts there, so it follows a merge, and an entry whose games were withdrawn begins afresh.
    """
    for check in newest_first:
        if check.result != "inconclusive" and not counted.isdisjoint(check.games):
            return Mark(check.id, check.result, set(check.games) == counted)
    return None
