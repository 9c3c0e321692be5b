"""Stands in for a game's streams, and goes through the ways that chance could fall. It never sees the seed."""

from collections.abc import Collection, Iterable, Sequence
from functools import cache
from typing import Any

from shared_scoring.game.rng import KeyedStreams, Streams

MISPRINT_VALUES = 24
SAMPLES = 32


class Odds(Streams):
    """Each scoring of a hand takes one path through its chances, and `next_path` turns to the next.

    Only the streams that `matter` fork. The others cannot change the chips, so their chances fail.
    """

    __slots__ = ("_depth", "_hooked", "_path", "_uses", "matter", "misprints", "sample", "weight")

    def __init__(self, matter: Collection[str]) -> None:
        self.matter = matter
        self.misprints: Sequence[int] = range(MISPRINT_VALUES)
        self._path: list[list[int]] = []  # at each fork, the way taken and the number of ways
        self._uses: dict[str, int] = {}
        self.begin()

    def begin(self, sample: int | None = None) -> None:
        """Start on the first path, or on one of a fixed sample of paths."""
        self._path.clear()
        self._uses.clear()
        self.sample, self.weight, self._depth, self._hooked = sample, 1.0, 0, -1

    def next_path(self) -> bool:
        path = self._path
        while path and path[-1][0] + 1 == path[-1][1]:
            path.pop()
        if path:
            path[-1][0] += 1
            self.weight, self._depth, self._hooked = 1.0, 0, -1
        return bool(path)

    def wait_for(self, name: str, probability: float) -> bool:
        if name not in self.matter:
            return False
        return probability >= 1 or self._fork(name, (1 - probability, probability)) == 1

    def roll(self, name: str) -> float:
        """Misprint's is the only bare roll in a hand's scoring."""
        values = self.misprints
        return (values[self._fork(name, [1 / len(values)] * len(values))] + 0.5) / MISPRINT_VALUES

    def pick_card(self, name: str, cards: Iterable[Any]) -> Any:
        """The Hook's two picks. Their order makes no difference, so each pair is met once, left card first."""
        row = list(cards)
        if name not in self.matter or len(row) == 1:
            return row[0]
        if self._hooked < 0:
            pairs = len(row) * (len(row) - 1) / 2
            self._hooked = self._fork(name, [later / pairs for later in range(len(row) - 1, 0, -1)])
            return row[self._hooked]
        row = row[self._hooked :]
        return row[self._fork(name, [1 / len(row)] * len(row))]

    def _fork(self, name: str, shares: Sequence[float]) -> int:
        if self.sample is not None:
            use = self._uses[name] = self._uses.get(name, -1) + 1
            point = _spread(name, use % 256)[self.sample]
            for way, share in enumerate(shares):
                if (point := point - share) < 0:
                    return way
            return len(shares) - 1
        if self._depth == len(self._path):
            self._path.append([0, len(shares)])
        way = self._path[self._depth][0]
        self._depth += 1
        self.weight *= shares[way]
        return way


@cache
def _spread(name: str, use: int) -> list[float]:
    """Evenly spaced points, in an order of this roll's own: a Latin hypercube, the same for every game."""
    order = KeyedStreams("0" * 64).series(f"{name} {use}", SAMPLES)
    return [(place + 0.5) / SAMPLES for place in sorted(range(SAMPLES), key=order.__getitem__)]
