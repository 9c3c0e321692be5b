"""One running board: what the API and the pages both ask of it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass

from litestar.exceptions import NotFoundException

from server.db.pool import Database, open_database
from server.hosted.dealer import Dealer, open_dealer
from server.leaderboard.cache import BoardCache
from server.leaderboard.checks import games_of
from server.live.feed import Feed, open_feed
from server.metrics import VERIFICATION_SECONDS
from server.process_pool import ProcessPool
from server.runs import intake, log, quarantine, releases, transcripts
from server.runs import store as runs
from server.runs.public.publisher import PROCESSES, PublicGame, Publisher
from server.runs.records import StoredRun, Submitter, VerifiedRun, View
from server.runs.redaction import redact
from server.runs.reviews.reviewer import Reviewer, open_reviewer
from server.settings import Settings
from server.spot_checks import store as spot_checks
from shared_scoring.leaderboard.ranking import EntryKey
from shared_scoring.leaderboard.table import Row
from shared_scoring.protocol.entries import PublishedCheck
from shared_scoring.transcript.codec import printable
from shared_scoring.verdict import Refusal

_REMOVALS = {
    "hide": "the maintainers have hidden this run",
    "block": "the maintainers have blocked this run's submitter",
    "purge": "the maintainers have deleted this game",
    "void": "this hosted game is void",
}
_SET_ASIDE = "this run is set aside: when the board judged it again, it was refused or proved to be a duplicate"


class Removed(NotFoundException):
    """The game is off the board, and the log says why."""

    def __init__(self, removal: log.Removal) -> None:
        super().__init__(f"{_REMOVALS[removal.act]}; entry {removal.entry_id} of the log says why")
        self.log_path = removal.path


@dataclass(frozen=True)
class Board:
    """The parts of a running board, and the queries that the API and the pages share."""

    settings: Settings
    database: Database
    judges: ProcessPool  # for submissions and hosted games, which must never wait for a reader
    rankings: BoardCache
    feed: Feed
    dealer: Dealer
    reviewer: Reviewer
    publisher: Publisher
    redactors: ProcessPool  # for all else: games' public forms, readers' reviews, live events and refused bodies

    async def judge(self, body: bytes, *, to_store: bool = False) -> VerifiedRun | Refusal:
        """Verify a body in another process. One that is to be stored needs no releases, since the store tags it."""
        listed = () if to_store else await releases.current(self.database)
        with VERIFICATION_SECONDS.time():
            return await self.judges.run(intake.judge, body, listed)

    async def keep_refused(self, body: bytes, submitter: int | Submitter, reason: quarantine.Reason) -> int:
        """Put a body in the quarantine, and return the bytes that this stored."""
        return await quarantine.keep(self.database, self.settings.quarantine, body, submitter, reason, self.redactors)

    async def every_entry(self, view: View) -> list[Row]:
        return [entry.published for entry in (await self.rankings.read(view)).every_entry()]

    async def spot_checks(self, entry: EntryKey) -> list[PublishedCheck]:
        """Return an entry's standing spot checks, newest first, each with the moves that differ most."""
        games = await games_of(self.rankings.readers, entry)
        return await spot_checks.of_games(self.rankings.readers, games.shown, set(games.counted))

    async def public_game(self, game_id: str) -> tuple[StoredRun, PublicGame]:
        """Open a run's public form, which is the routes' only way to a stored transcript."""
        run, number = await self.shown_run(game_id)
        return run, await self.publisher.open(number)

    async def shown_run(self, game_id: str) -> tuple[StoredRun, int]:
        """Return a run that the public may see and its number, or raise a 404 that says why there is none."""
        game_id = printable(game_id[:1_000])
        run = await runs.find(self.database, game_id) or await runs.find(self.database, redact(game_id))
        if run is None or (number := await transcripts.number_of(self.database, run.id)) is None:
            if removal := await log.removal_of(self.database, game_id):
                raise Removed(removal)
            if await runs.is_set_aside(self.database, game_id):
                raise NotFoundException(_SET_ASIDE)
            raise NotFoundException(f"no game has the id {printable(game_id[:200])!r}")
        return run, number


@asynccontextmanager
async def open_board(settings: Settings) -> AsyncIterator[Board]:
    """Run a board's pools and background tasks for the length of the block."""
    with (
        closing(ProcessPool(settings.judges)) as judges,
        closing(ProcessPool(PROCESSES + 1 if settings.judges else 0)) as redactors,
    ):
        async with open_database(settings.database_url) as database:
            await releases.adopt(database, settings.releases)
            rankings = BoardCache(database)
            await rankings.warm()
            async with (
                open_feed(database, settings.database_url) as feed,
                quarantine.sweeping(database, settings.quarantine),
                open_dealer(database, judges, redactors) as dealer,
                open_reviewer(settings.database_url, redactors, in_background=bool(settings.judges)) as reviewer,
            ):
                publisher = Publisher(database, redactors)
                yield Board(settings, database, judges, rankings, feed, dealer, reviewer, publisher, redactors)
