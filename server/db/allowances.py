"""The daily allowances of stored bytes and new entries, for keys and for addresses.

Each is a bucket that holds a day's worth and refills evenly. What a request stored is known only afterwards, so a
process notes it here, and the next count of any request takes it to PostgreSQL in the same round trip.
"""

import time
from collections.abc import Mapping
from math import ceil
from typing import Literal, NamedTuple

from cachetools import LRUCache
from litestar.exceptions import TooManyRequestsException

Unit = Literal["MiB", "new entries"]

_DAY = 86_400
_REMEMBERED_BUCKETS = 40_000


class Bucket(NamedTuple):
    """One allowance of one key or address."""

    name: bytes
    holder: str  # in words, for the refusal
    unit: Unit
    daily: int


class Ledger:
    """What one process knows of the buckets. Use is measured in the seconds that it takes to refill."""

    def __init__(self) -> None:
        self._full_at: LRUCache[bytes, float] = LRUCache(_REMEMBERED_BUCKETS)
        self._unsent: dict[bytes, float] = {}

    def used(self, name: bytes) -> float:
        return max(0.0, self._full_at.get(name, 0.0) - time.monotonic())

    def add(self, name: bytes, seconds: float) -> None:
        self._full_at[name] = time.monotonic() + self.used(name) + seconds
        self._unsent[name] = self._unsent.get(name, 0.0) + seconds

    def take_unsent(self) -> dict[bytes, float]:
        """Hand over the use that the database has not been told of."""
        unsent, self._unsent = self._unsent, {}
        return unsent

    def learn(self, used: Mapping[bytes, float]) -> None:
        """Take the database's figures, which include other replicas' use."""
        for name, seconds in used.items():
            self._full_at[name] = time.monotonic() + seconds + self._unsent.get(name, 0.0)


class Allowance:
    """What one request's sender may still store. Nothing here does I/O, and with no buckets there is no limit."""

    def __init__(self, ledger: Ledger, buckets: tuple[Bucket, ...] = ()) -> None:
        self._ledger, self._buckets = ledger, buckets

    @property
    def keeps_text(self) -> bool:
        """Whether there are bytes left for the texts of a hosted move."""
        return not any(self._wait(bucket) for bucket in self._buckets if bucket.unit == "MiB")

    def refusal(self) -> TooManyRequestsException | None:
        """Return the 429 that a new game gets, if any allowance is used up."""
        bucket = max(self._buckets, key=self._wait, default=None)
        if bucket is None or not (wait := self._wait(bucket)):
            return None
        return TooManyRequestsException(
            f"this {bucket.holder} has used its daily allowance of {bucket.daily:,} {bucket.unit}, so the board takes "
            f"no new game from it for now; try again in {wait} s",
            headers={"Retry-After": str(wait)},
        )

    def spend(self, stored_bytes: int, *, new_entry: bool = False) -> None:
        """Count what has been stored. This never refuses, so the last game or move may overdraw."""
        for bucket in self._buckets:
            if amount := stored_bytes / 2**20 if bucket.unit == "MiB" else int(new_entry):
                self._ledger.add(bucket.name, amount * _DAY / bucket.daily)

    def _wait(self, bucket: Bucket) -> int:
        """Return the seconds until the bucket has room for one more of its unit."""
        return max(0, ceil(self._ledger.used(bucket.name) - (_DAY - _DAY / bucket.daily)))


UNLIMITED = Allowance(Ledger())
