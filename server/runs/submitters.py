"""Submitters: each the holder of a key, but for the one who stands for everyone without."""

import hashlib
from typing import NamedTuple

from server.db.pool import Database
from shared_scoring.leaderboard.names import folded

ANONYMOUS_ID = 0

_PSEUDONYM_DIGITS = 12


class Submitter(NamedTuple):
    key_hash: bytes | None = None

    @property
    def pseudonym(self) -> str:
        """It follows from the key, so a submitter can be told it before anything of theirs is stored."""
        return hashlib.sha256(self.key_hash).hexdigest()[:_PSEUDONYM_DIGITS] if self.key_hash else "anonymous"


class Known(NamedTuple):
    id: int
    blocked: bool


async def find(database: Database, submitter: Submitter) -> Known | None:
    """None for a key that has no run here yet."""
    column, value = ("key_hash", submitter.key_hash) if submitter.key_hash else ("id", ANONYMOUS_ID)
    found = await database.fetch(f"SELECT id, blocked FROM submitters WHERE {column} = $1", value)
    return Known(*found[0]) if found else None


def folded_handle(handle: str | None) -> str | None:
    return folded(handle or "") or None
