"""Writes JSON Lines that Hugging Face `datasets` loads whole and unchanged.

It fixes each column's type from a file's first 10 MB. A null tells it no type, so texts and figures are never
null. An object whose keys vary there is kept as free JSON, and any other gets fixed fields, so a run in which they
vary must come early.
"""

import itertools
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from tempfile import TemporaryFile
from typing import Any

import msgspec

Line = dict[str, Any]
# A place in a line, as in `/action/args`, with the keys of the object or the type of the value that is there.
_Shape = tuple[str, frozenset[str] | type]

DECIMALS = 10  # `datasets` rounds to this many in a file that has free JSON

_HEAD_BYTES = 2 << 20
_LINES_READ = 200  # of a run; these fit in the 10 MB after the head


def json_lines(runs: Iterable[list[Line]], varying: Collection[str]) -> Iterator[bytes]:
    """Encode each run's lines, keeping them together and in order. `varying` are the places whose keys vary.

    After the first 2 MB, runs wait on the disk until one has come in which all those places vary. Of the waiting
    runs, those with a new shape go first, in case none comes.
    """
    runs, size = iter(runs), 0
    seen: set[_Shape] = set()
    with TemporaryFile() as novel, TemporaryFile() as usual:
        for run in runs:
            encoded, shapes = _encoded(run), set(_shapes(msgspec.to_builtins(run[:_LINES_READ]), ""))
            size += sum(map(len, encoded))
            kinds = Counter(place for place, kind in shapes if isinstance(kind, frozenset))
            if all(kinds[place] > 1 for place in varying):
                yield from encoded
                break
            if size <= _HEAD_BYTES:
                yield from encoded
            else:
                (usual if shapes <= seen else novel).writelines(encoded)
            seen |= shapes
        for waiting in (novel, usual):
            waiting.seek(0)
            yield from waiting
    yield from itertools.chain.from_iterable(map(_encoded, runs))


def loadable(value: Any) -> Any:
    """Return what a model wrote, with each whole number that needs more than 64 bits as text, or no load succeeds."""
    if isinstance(value, dict):
        return {name: loadable(part) for name, part in value.items()}
    if isinstance(value, list):
        return list(map(loadable, value))
    return str(value) if isinstance(value, int) and abs(value) >= 2**63 else value


def _encoded(run: list[Line]) -> list[bytes]:
    return [msgspec.json.encode(line) + b"\n" for line in run]


def _shapes(value: Any, place: str) -> Iterator[_Shape]:
    if isinstance(value, dict):
        yield place, frozenset(value)
        for name, part in value.items():
            yield from _shapes(part, f"{place}/{name}")
    elif isinstance(value, list | tuple):
        for part in value:
            yield from _shapes(part, place)
    else:
        yield place, type(value)
