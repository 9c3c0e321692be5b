"""From two names to the local entries that they stand for."""

from collections.abc import Callable, Sequence

from runner.runs.entries import LocalEntry
from shared_scoring.leaderboard.names import row_name
from shared_scoring.text.formatting import model_label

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
