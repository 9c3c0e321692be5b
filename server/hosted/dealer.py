"""Dealing, moving and ending. PostgreSQL decides every race, so any replica can take any request."""

import asyncio
import hashlib
import logging
import secrets
import time
from collections import OrderedDict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import NamedTuple, cast
from weakref import WeakValueDictionary

import msgspec

from server import metrics
from server.db.pool import Database
from server.hosted import errors, store
from server.hosted import state as finishing
from server.hosted.events import EventPublisher
from server.hosted.state import HostedGameState, ReplayMismatch, packed, unpacked
from server.hosted.store import GameVersion, NewGame, StoredGame
from server.process_pool import ProcessPool
from server.runs import transcripts
from server.runs.submitters import Submitter
from shared_scoring.game import IllegalMove
from shared_scoring.protocol.hosted import EXPIRY_DAYS, MAX_OPEN_GAMES, DealBody, HostedPosition, MoveBody
from shared_scoring.protocol.live_events import decision_event, result_event, state_event
from shared_scoring.referee.engine import hosted_seat
from shared_scoring.referee.journal import JOURNAL_FORMAT, Began, Build, Moved
from shared_scoring.referee.record import Ending
from shared_scoring.transcript.schema import Config, State
from shared_scoring.transcript.truncation import is_same_move
from shared_scoring.verdict import Outcome
from shared_scoring.version import ENGINE_VERSION

CACHED_GAMES = 512  # a process
SWEEP_SECONDS = 60.0

_LIFE_MS = EXPIRY_DAYS * 24 * 3_600_000
_FEW_MOVES = 8  # More than these are made again in a thread.
_RESIGNED = Ending("stuck", "the player resigned", abandoned="resigned")
_EXPIRED = Ending("stuck", f"no move was made for {EXPIRY_DAYS} days", abandoned="expired")

logger = logging.getLogger(__name__)


class GameAuth(NamedTuple):
    """A game's id, and the hash of the key that asks for it."""

    game_id: str
    key_hash: bytes


class _Open(NamedTuple):
    number: int
    sitting: HostedGameState

    @property
    def place(self) -> GameVersion:
        return GameVersion(self.number, self.sitting.moves, self.sitting.moved_at)


class Dealer:
    """Its methods raise NotGranted, and give positions whose `url` is a path."""

    def __init__(self, database: Database, judges: ProcessPool, redactors: ProcessPool) -> None:
        self.announcer = EventPublisher(database, redactors)
        self._database, self._judges = database, judges
        # A game leaves the cache while it is changed, and returns only once the database agrees with it.
        self._cache: OrderedDict[GameAuth, _Open] = OrderedDict()
        self._turns: WeakValueDictionary[GameAuth, asyncio.Lock] = WeakValueDictionary()

    async def deal(self, body: DealBody, key_hash: bytes) -> HostedPosition:
        submitter, (new, sitting) = Submitter(key_hash), _new_game(body)
        dealing = await store.deal(self._database, submitter, new, MAX_OPEN_GAMES)
        if dealing.game_id is None:
            raise errors.blocked(submitter.pseudonym) if dealing.blocked else errors.too_many_open()
        if dealing.game_id != new.id:
            return await self.position(GameAuth(dealing.game_id, key_hash))
        metrics.HOSTED_GAMES.labels("dealt").inc()
        self._keep(GameAuth(new.id, key_hash), _Open(dealing.number, sitting))
        self.announcer.tell(state_event(sitting.record, new.dealt_at))
        return _in_play(sitting)

    async def position(self, claim: GameAuth) -> HostedPosition:
        async with self._turn(claim):
            return _position(await self._current(claim))

    async def resign(self, claim: GameAuth) -> HostedPosition:
        async with self._turn(claim):
            return _position(await self._current(claim, _RESIGNED))

    async def move(self, claim: GameAuth, body: MoveBody) -> HostedPosition:
        async with self._turn(claim):
            game: _Open | StoredGame | None = self._cache.get(claim)
            while True:
                if isinstance(game, _Open) and await self._make(claim, game, body):
                    return _position(await self._current(claim) if game.sitting.ending else game)
                game = await self._current(claim)
                following = game.place.moves
                if body.move < following:
                    if reply := await self._repeat(game, body):
                        return reply
                    game = None
                elif isinstance(game, StoredGame):
                    raise errors.ended(following)
                elif body.move > following:
                    raise errors.gap(body.move, following)

    async def sweep(self) -> None:
        """End the games that are past their time. One that fails holds up no other."""
        after = 0
        while games := await store.overdue(self._database, after):
            for after, game_id, key_hash in games:  # noqa: B007
                claim = GameAuth(game_id, key_hash)
                try:
                    async with self._turn(claim):
                        await self._current(claim, by_board=True)
                except errors.HostedError:
                    continue  # void, purged, or left to a newer server
                except Exception as error:
                    logger.error("hosted game %s could not be ended: %s", game_id, type(error).__name__)
        metrics.HOSTED_OPEN.set(await store.count_open(self._database))

    def _turn(self, claim: GameAuth) -> asyncio.Lock:
        return self._turns.setdefault(claim, asyncio.Lock())

    def _keep(self, claim: GameAuth, game: _Open) -> None:
        self._cache[claim] = game
        if len(self._cache) > CACHED_GAMES:
            self._cache.popitem(last=False)

    async def _make(self, claim: GameAuth, game: _Open, body: MoveBody) -> bool:
        """Whether it was the next move, and is committed.

        A move that ends the game is committed before the run is made, as quickly as any other: its slowness would
        tell the player to send another move to another replica. Such a game is overdue at once, so whoever sees it
        next stores its run, should this process die first.
        """
        before, sitting = game.place, game.sitting
        if body.move != before.moves or sitting.ending:
            return False
        self._cache.pop(claim, None)
        row = sitting.move(body, _now_ms())
        expires_at = 0 if sitting.ending else sitting.moved_at + _LIFE_MS
        if not await store.add_move(self._database, before, sitting.moved_at, expires_at, packed(row)):
            return False
        self._keep(claim, game)
        metrics.HOSTED_MOVES.labels("illegal" if row.moved.illegal else "legal").inc()
        self.announcer.tell(decision_event(sitting.record, sitting.moved_at))
        self.announcer.tell(state_event(sitting.record, sitting.moved_at))
        return True

    async def _repeat(self, game: _Open | StoredGame, body: MoveBody) -> HostedPosition | None:
        """The reply that this move got the first time. None if the game has changed under the question."""
        if isinstance(game, _Open):
            if not (rows := await store.moves(self._database, game.number, body.move, 1)):
                return None
            game_id, past, ended_it = game.sitting.record.began.game_id, finishing.move_in_row(rows[0]), False
        else:
            if not (transcript := await transcripts.packed(self._database, game.run or 0)):
                raise errors.unknown(game.id)
            game_id = game.id
            past, ended_it = await self._judges.run(finishing.move_in_transcript, transcript, body.move)
        if not is_same_move(body, past.tool, past.args):
            raise errors.other_move(body.move, game.place.moves)
        metrics.HOSTED_MOVES.labels("repeated").inc()
        return _position(game) if ended_it else _after(game_id, body.move + 1, past.state, past.illegal, past.ts)

    async def _current(
        self, claim: GameAuth, requested_ending: Ending | None = None, *, by_board: bool = False
    ) -> _Open | StoredGame:
        """Return the game as the database has it. An ending that is due outranks the requested one."""
        while True:
            cached = self._cache.pop(claim, None)
            stored = await store.find(self._database, *claim, cached.sitting.moves if cached else 0)
            stored = _granted(stored, claim, by_board)
            if stored.status == "ended":
                return stored
            try:
                sitting = await _rebuilt(stored, cached and cached.sitting)
            except ReplayMismatch as cause:
                if not cached and await store.void(self._database, stored.place, str(cause)):
                    metrics.HOSTED_GAMES.labels("void").inc()
                continue  # A cache proves nothing, so with one the game is first made again from its start.
            if not (ending := sitting.ending or (_EXPIRED if stored.overdue else requested_ending)):
                self._keep(claim, game := _Open(stored.number, sitting))
                return game
            await self._end(stored, sitting, ending)

    async def _end(self, stored: StoredGame, sitting: HostedGameState, ending: Ending) -> None:
        rows, record = await store.moves(self._database, stored.number, 0, stored.moves), sitting.record
        if len(rows) < stored.moves:
            return  # Another server has ended it.
        now = max(_now_ms(), sitting.moved_at)
        admitted = await self._judges.run(finishing.run_of, record.began, rows, stored.seed, ending, now)
        final = Moved(elapsed_ms=0, illegal=record.last_error, state=record.state)
        if await store.end(self._database, stored.place, admitted, packed(final)):
            metrics.HOSTED_GAMES.labels(ending.abandoned or ending.outcome).inc()
            self.announcer.tell(result_event(record, ending.outcome, now))


@asynccontextmanager
async def open_dealer(database: Database, judges: ProcessPool, redactors: ProcessPool) -> AsyncIterator[Dealer]:
    dealer = Dealer(database, judges, redactors)

    async def sweep() -> None:
        while True:
            try:
                await dealer.sweep()
            except Exception as error:
                logger.warning("hosted games were not swept: %s", type(error).__name__)
            await asyncio.sleep(SWEEP_SECONDS)

    tasks = sweeping, announcing = asyncio.create_task(sweep()), asyncio.create_task(dealer.announcer.run())
    try:
        yield dealer
    finally:
        sweeping.cancel()
        dealer.announcer.close()
        await asyncio.wait([announcing], timeout=3)
        announcing.cancel()
        await asyncio.wait(tasks, timeout=1)


def _now_ms() -> int:
    return time.time_ns() // 1_000_000


def _new_game(body: DealBody) -> tuple[NewGame, HostedGameState]:
    seed, game_id, now, asked = secrets.token_hex(32), f"hosted-{secrets.token_hex(12)}", _now_ms(), body.config
    try:
        first = hosted_seat(seed, asked.deck, asked.stake).state
    except IllegalMove as error:
        raise errors.bad_config(str(error)) from None
    config = Config(
        game="hosted",
        deck=asked.deck,
        stake=asked.stake,
        target_ante=asked.target_ante,
        seed="",
        engine_version=ENGINE_VERSION,
    )
    began = Began(
        format=JOURNAL_FORMAT,
        game_id=game_id,
        ts=now,
        build=Build(body.eval_version, body.code_hash, body.model.prompt_hash),
        submitter=body.submitter,
        model=body.model,
        config=config,
        state=first,
    )
    # The run that it would make if it were resigned now names its entry, exactly as its real run will.
    run = finishing.run_of(began, (), seed, _RESIGNED, now).run
    line = (asked, run.effort, run.setup)
    name, line_digest = (hashlib.sha256(msgspec.json.encode(part)).digest() for part in (body.client_game_id, line))
    new = NewGame(game_id, name, seed, ENGINE_VERSION, run.model_id, line_digest, packed(began), now, now + _LIFE_MS)
    return new, HostedGameState(began, seed, ENGINE_VERSION)


def _granted(stored: StoredGame | None, claim: GameAuth, by_board: bool) -> StoredGame:
    if stored is None:
        raise errors.unknown(claim.game_id)
    if stored.key_hash != claim.key_hash:
        raise errors.not_yours()
    if stored.blocked and not by_board:
        raise errors.blocked(Submitter(claim.key_hash).pseudonym)
    if stored.status == "void":
        raise errors.void()
    if stored.status == "open" and stored.engine_version > ENGINE_VERSION:
        raise errors.newer_engine()
    return stored


async def _rebuilt(stored: StoredGame, sitting: HostedGameState | None) -> HostedGameState:
    if sitting is None:
        metrics.HOSTED_REBUILDS.inc()
        sitting = HostedGameState(unpacked(stored.began or b"", Began), stored.seed, stored.engine_version)
    if len(stored.later) > _FEW_MOVES:
        await asyncio.to_thread(sitting.catch_up, stored.later)
    else:
        sitting.catch_up(stored.later)
    if (sitting.moves, sitting.moved_at) != (stored.moves, stored.moved_at):
        raise ReplayMismatch("its stored moves are not whole")
    return sitting


def _position(game: _Open | StoredGame) -> HostedPosition:
    if isinstance(game, _Open):
        return _in_play(game.sitting)
    final = unpacked(game.final or b"", Moved)
    assert final.state
    return HostedPosition(
        game_id=game.id,
        move=game.moves,
        state=final.state,
        illegal=final.illegal,
        outcome=cast(Outcome, game.outcome),
        expires_at=None,
        url=f"/game/{game.run_id}",
        score=game.score,
        run_id=game.run_id,
        seed=game.seed,
    )


def _in_play(sitting: HostedGameState) -> HostedPosition:
    record = sitting.record
    return _after(record.began.game_id, sitting.moves, record.state, record.last_error, sitting.moved_at)


def _after(game_id: str, moves: int, state: State, illegal: str | None, moved_at: int) -> HostedPosition:
    expires_at = moved_at + _LIFE_MS
    return HostedPosition(
        game_id=game_id, move=moves, state=state, illegal=illegal, outcome=None, expires_at=expires_at, url="/live"
    )
