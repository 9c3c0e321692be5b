"""What the board says of one entry, and of its published spot checks."""

from datetime import datetime

from msgspec import Struct

from shared_scoring.leaderboard.table import Row
from shared_scoring.spot_check.result import CheckResult, Result
from shared_scoring.transcript.schema import Model
from shared_scoring.verdict import Track

MAX_CHECK_BYTES = 4 * 2**20  # The longest list of games and positions takes about a third of this.


class _Reply(Struct, frozen=True, kw_only=True, rename="camel"):
    pass


class EntryDetail(_Reply, frozen=True, kw_only=True):
    """An entry, with all that a spot check of it needs besides its transcripts.

    `games` are the ids of the runs that count. `model` is the player of the first, with its mode, effort and sampling.
    """

    entry: Row
    track: Track
    url: str
    model: Model | None
    games: list[str]


class PublishedCheck(_Reply, frozen=True, kw_only=True):
    """A spot check as the board worked it out. `covers` says that its games are exactly those that count now."""

    id: str
    at: datetime
    checker: str  # a pseudonym
    result: Result
    covers: bool
    report: CheckResult


class PublishReply(PublishedCheck, frozen=True, kw_only=True):
    """200: the board has the check. With `deduped` it had it already. `url` is the entry's page."""

    deduped: bool
    url: str


class EntryChecks(_Reply, frozen=True, kw_only=True):
    """An entry's spot checks, newest first, less those that were taken back or whose checker is no longer trusted."""

    entry_id: str
    checks: list[PublishedCheck]
