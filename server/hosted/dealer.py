"""Dealing hosted games, making their moves and ending them.

PostgreSQL decides every race, so any replica can take any request.
"""

import asyncio
import hashlib
import logging
import secrets
import time
import traceback
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import NamedTuple, cast
from weakref import WeakValueDictionary

import msgspec
from cachetools import LRUCache
from msgspec.structs import replace

from server import metrics
from server.db.allowances import UNLIMITED, Allowance
from server.db.pool import Database
from server.hosted import errors, store
from server.hosted.events import EventPublisher
from server.hosted.state import (
    LIFE_MS,
    REPLIES_A_PIECE,
    EngineFailure,
    HostedGameState,
    PastMove,
    decode_row,
    due_transition,
    encode_row,
    engine_at_work,
    made_moves,
    move_in_row,
    replies_in_transcript,
    to_run,
)
from server.hosted.store import GameVersion, NewGame, StoredGame
from server.process_pool import ProcessPool
from server.runs import transcripts
from server.runs.intake import public_identity
from server.runs.records import Submitter
from shared_scoring.game import IllegalMove
from shared_scoring.protocol.hosted import MAX_OPEN_GAMES, DealBody, HostedMoves, HostedPosition, MoveBody
from shared_scoring.protocol.live_events import decision_event, pause_event, result_event, state_event
from shared_scoring.referee.engine import hosted_referee
from shared_scoring.referee.journal import JOURNAL_FORMAT, Began, Build, Moved
from shared_scoring.referee.record import Ending
from shared_scoring.transcript.schema import Config, State, as_played
from shared_scoring.transcript.truncation import is_same_move, weight
from shared_scoring.verdict import Outcome
from shared_scoring.version import ENGINE_VERSION

CACHED_GAMES = 512  # in each process
MOVES_A_PAGE = 50
SWEEP_SECONDS = 60.0

_CRASHED_DEALING = "the engine crashed while dealing it"
_FEW_MOVES = 8  # More than these are replayed in a thread.

logger = logging.getLogger(__name__)


class GameAuth(NamedTuple):
    """A game's id, and the hash of the key that asks for it."""

    game_id: str
    key_hash: bytes


class _OpenGame(NamedTuple):
    number: int
    state: HostedGameState

    @property
    def version(self) -> GameVersion:
        return GameVersion(self.number, self.state.moves, self.state.moved_at)


class Dealer:
    """Answers the requests about hosted games. Its methods raise HostedError; a position's `url` is a path."""

    def __init__(self, database: Database, judges: ProcessPool, events: EventPublisher) -> None:
        self._database, self._judges, self._events = database, judges, events
        # A game leaves the cache while it is changed, and returns only once the database agrees with it.
        self._cache: LRUCache[GameAuth, _OpenGame] = LRUCache(CACHED_GAMES)
        self._locks: WeakValueDictionary[GameAuth, asyncio.Lock] = WeakValueDictionary()

    async def deal(self, body: DealBody, key_hash: bytes, allowance: Allowance = UNLIMITED) -> HostedPosition:
        """Deal a game, or return the one that this key was dealt for the same `clientGameId`."""
        submitter, (new, state) = Submitter(key_hash), _new_game(body)
        used_up = allowance.refusal()
        result = await store.deal(self._database, submitter, new, 0 if used_up else MAX_OPEN_GAMES)
        if result.game_id is None:
            raise errors.blocked(submitter.pseudonym) if result.blocked else used_up or errors.too_many_open()
        if result.game_id == new.id:
            allowance.spend(len(new.began or b""), new_entry=result.new_entry)
        if result.game_id != new.id or state is None:
            return await self.position(GameAuth(result.game_id, key_hash))
        metrics.HOSTED_GAMES.labels("dealt").inc()
        self._cache[GameAuth(new.id, key_hash)] = game = _OpenGame(result.number, state)
        self._events.publish(state_event(state.record, new.dealt_at))
        return _position(game)

    async def position(self, auth: GameAuth) -> HostedPosition:
        """Return where the game stands."""
        async with self._lock(auth):
            return _position(await self._current(auth))

    async def pause(self, auth: GameAuth) -> HostedPosition:
        """Show the game on Live as paused until its next move. Nothing else about it changes."""
        async with self._lock(auth):
            if isinstance(game := await self._current(auth), _OpenGame):
                self._events.publish(pause_event(game.state.record, max(_now_ms(), game.state.moved_at)))
            return _position(game)

    async def moves(self, auth: GameAuth, offset: int) -> HostedMoves:
        """Return how an open game began, and a page of its moves."""
        async with self._lock(auth):
            while isinstance(game := await self._current(auth), _OpenGame):
                began, total = game.state.record.began, game.state.moves
                count = max(0, min(MOVES_A_PAGE, total - offset))
                if len(rows := await store.moves(self._database, game.number, offset, count)) == count:
                    made = await asyncio.to_thread(made_moves, rows, offset)
                    return HostedMoves(began=replace(began, state=as_played(began.state)), total=total, moves=made)
                self._cache.pop(auth, None)  # Another server has ended it, or else the rebuild says what is wrong.
            raise errors.in_transcript(game.moves)

    async def resign(self, auth: GameAuth) -> HostedPosition:
        """End the game, unless it has ended already."""
        async with self._lock(auth):
            return _position(await self._current(auth, resigning=True))

    async def move(self, auth: GameAuth, body: MoveBody, allowance: Allowance = UNLIMITED) -> HostedPosition:
        """Make the game's next move, or answer an earlier move as it was answered the first time."""
        async with self._lock(auth):
            game: _OpenGame | StoredGame | None = self._cache.get(auth)
            crashed_at: GameVersion | None = None
            while True:
                before = game.version if game else None
                try:
                    if isinstance(game, _OpenGame) and await self._commit_move(auth, game, body, allowance):
                        return _position(await self._current(auth) if game.state.ending else game)
                except EngineFailure as crash:
                    # A cache proves nothing, so the move is first tried again on the game as its rows give it.
                    if before and before == crashed_at:
                        await self._void(auth, before, crash)
                    crashed_at = before
                game = await self._current(auth)
                following = game.version.moves
                if body.move < following:
                    if reply := await self._first_reply(game, body):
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
                auth = GameAuth(game_id, key_hash)
                try:
                    async with self._lock(auth):
                        await self._current(auth, by_board=True)
                except errors.HostedError:
                    continue  # void, purged, or left to a newer server
                except Exception as error:
                    logger.error("hosted game %s could not be ended: %s", game_id, type(error).__name__)
        metrics.HOSTED_OPEN.set(await store.count_open(self._database))

    def _lock(self, auth: GameAuth) -> asyncio.Lock:
        return self._locks.setdefault(auth, asyncio.Lock())

    async def _commit_move(self, auth: GameAuth, game: _OpenGame, body: MoveBody, allowance: Allowance) -> bool:
        """Make and store the move, and return whether it was the next one.

        A move that ends the game is committed before the run is made, as quickly as any other: its slowness would
        tell the player to send another move to another replica. Such a game is overdue at once, so whoever sees it
        next stores its run, should this process die first.
        """
        before, state = game.version, game.state
        if body.move != before.moves or state.ending:
            return False
        self._cache.pop(auth, None)
        row = state.move(body, _now_ms(), keeps_text=allowance.keeps_text)
        stored = encode_row(row)
        expires_at = 0 if state.ending else state.expires_at
        if not await store.add_move(self._database, before, state.moved_at, expires_at, stored):
            return False
        allowance.spend(len(stored))
        self._cache[auth] = game
        metrics.HOSTED_MOVES.labels("illegal" if row.moved.illegal else "legal").inc()
        decision = row.decided.decision
        event = decision_event(state.record, state.moved_at, decision)
        self._events.publish(event, weight(decision))
        self._events.publish(state_event(state.record, state.moved_at))
        return True

    async def _first_reply(self, game: _OpenGame | StoredGame, body: MoveBody) -> HostedPosition | None:
        """Return the reply that this move got the first time, or None if the game has ended meanwhile."""
        if isinstance(game, _OpenGame):
            if not (rows := await store.moves(self._database, game.number, body.move, 1)):
                return None
            game_id, past = game.state.record.began.game_id, move_in_row(rows[0])
        else:
            game_id, past = game.id, await self._move_of_ended(game, body.move)
        if not is_same_move(body, past.digest):
            raise errors.other_move(body.move, game.version.moves)
        metrics.HOSTED_MOVES.labels("repeated").inc()
        if past.ended_the_game:
            return _position(game)
        return _open_position(game_id, body.move + 1, past.state, past.illegal, past.expires_at)

    async def _move_of_ended(self, game: StoredGame, index: int) -> PastMove:
        """Read a move of an ended game. Its transcript is slow to read, so that is done only for the first repeat."""
        piece, place = divmod(index, REPLIES_A_PIECE)
        if not (replies := await store.replies(self._database, game.number, piece)):
            if not (transcript := await transcripts.compressed(self._database, game.run or 0)):
                raise errors.unknown(game.id)
            pieces = await self._judges.run(replies_in_transcript, transcript)
            await store.keep_replies(self._database, game.number, pieces)
            replies = pieces[piece]
        return decode_row(replies, list[PastMove])[place]

    async def _current(
        self, auth: GameAuth, *, resigning: bool = False, by_board: bool = False
    ) -> _OpenGame | StoredGame:
        """Return the game as the database has it, once any transition that is due has been made."""
        while True:
            cached = self._cache.pop(auth, None)
            found = await store.find(self._database, *auth, cached.state.moves if cached else 0)
            stored = _authorized(found, auth, by_board)
            if stored.status == "ended":
                return stored
            state, failure = None, None
            try:
                state = await _rebuilt(stored, cached and cached.state)
            except EngineFailure as error:
                if cached:
                    continue  # A cache proves nothing, so the game is first replayed from its start.
                failure = error
            own_ending = state and state.ending
            transition = due_transition(
                engine_failure=not state,
                last_move=bool(own_ending),
                expiry=stored.overdue,
                resignation=resigning or stored.withdrawn,
            )
            if transition and transition.status == "void":
                assert failure
                await self._void(auth, stored.version, failure)
                continue
            assert state
            if not (ending := transition and (transition.ending or own_ending)):
                self._cache[auth] = game = _OpenGame(stored.number, state)
                return game
            await self._end(stored, state, ending)

    async def _void(self, auth: GameAuth, version: GameVersion, failure: EngineFailure) -> None:
        """Void the game, unless it has changed. The server's log gets where a crash was, but none of its values."""
        if await store.void(self._database, version, str(failure)):
            metrics.HOSTED_GAMES.labels("void").inc()
            logger.error("hosted game %s is void: %s%s", auth.game_id, failure, _place_of(failure.__cause__))

    async def _end(self, stored: StoredGame, state: HostedGameState, ending: Ending) -> None:
        rows, record = await store.moves(self._database, stored.number, 0, stored.moves), state.record
        if len(rows) < stored.moves:
            return  # Another server has ended it.
        now = max(_now_ms(), state.moved_at)
        run = await self._judges.run(to_run, record.began, rows, stored.seed, ending, now)
        final = Moved(elapsed_ms=0, illegal=record.last_error, state=record.state)
        if await store.end(self._database, stored.version, run, encode_row(final)):
            metrics.HOSTED_GAMES.labels(ending.abandoned or ending.outcome).inc()
            self._events.publish(result_event(record, ending.outcome, now))


@asynccontextmanager
async def open_dealer(database: Database, judges: ProcessPool, redactors: ProcessPool) -> AsyncIterator[Dealer]:
    """Run a dealer, which meanwhile ends overdue games and shows its games on Live."""
    events = EventPublisher(database, redactors)
    dealer = Dealer(database, judges, events)

    async def sweep() -> None:
        while True:
            try:
                await dealer.sweep()
            except Exception as error:
                logger.warning("hosted games were not swept: %s", type(error).__name__)
            await asyncio.sleep(SWEEP_SECONDS)

    tasks = sweeping, publishing = asyncio.create_task(sweep()), asyncio.create_task(events.run())
    try:
        yield dealer
    finally:
        sweeping.cancel()
        events.close()
        await asyncio.wait([publishing], timeout=3)
        publishing.cancel()
        await asyncio.wait(tasks, timeout=1)


def _now_ms() -> int:
    return time.time_ns() // 1_000_000


def _place_of(crash: BaseException | None) -> str:
    return f"\n{''.join(traceback.format_tb(crash.__traceback__))}{type(crash).__name__}" if crash else ""


def _new_game(body: DealBody) -> tuple[NewGame, HostedGameState | None]:
    """Deal a game in memory. If the engine crashes it has no state and no beginning, and is void once stored."""
    seed, game_id, now, asked = secrets.token_hex(32), f"hosted-{secrets.token_hex(12)}", _now_ms(), body.config
    model_id, effort, setup = public_identity(body.model, body.code_hash)
    name, entry_key = _digest(body.client_game_id), _digest((asked, effort, setup.id))
    new = NewGame(game_id, name, seed, ENGINE_VERSION, model_id, entry_key, None, now, now + LIFE_MS)
    try:
        with engine_at_work(_CRASHED_DEALING):
            referee = hosted_referee(seed, asked.deck, asked.stake)
    except EngineFailure as failure:
        if isinstance(failure.__cause__, IllegalMove):
            raise errors.bad_config(str(failure.__cause__)) from None
        logger.error("hosted game %s: %s%s", game_id, failure, _place_of(failure.__cause__))
        return new, None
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
        state=referee.state,
    )
    return new._replace(began=encode_row(began)), HostedGameState(began, referee)


def _digest(value: object) -> bytes:
    return hashlib.sha256(msgspec.json.encode(value)).digest()


def _authorized(stored: StoredGame | None, auth: GameAuth, by_board: bool) -> StoredGame:
    """Return the game if this key may have it and this server can play it, or raise HostedError."""
    if stored is None:
        raise errors.unknown(auth.game_id)
    if stored.key_hash != auth.key_hash:
        raise errors.not_yours()
    if stored.blocked and not by_board:
        raise errors.blocked(Submitter(auth.key_hash).pseudonym)
    if stored.status == "void":
        raise errors.void()
    if stored.status == "open" and stored.engine_version > ENGINE_VERSION:
        raise errors.newer_engine()
    return stored


async def _rebuilt(stored: StoredGame, state: HostedGameState | None) -> HostedGameState:
    """Bring a cached game, or else a new one, up to the stored moves, or raise EngineFailure."""
    if stored.began is None:
        raise EngineFailure(_CRASHED_DEALING)
    if state is None:
        metrics.HOSTED_REBUILDS.inc()
        state = HostedGameState.from_seed(decode_row(stored.began, Began), stored.seed, stored.engine_version)
    if len(stored.later) > _FEW_MOVES:
        await asyncio.to_thread(state.catch_up, stored.later)
    else:
        state.catch_up(stored.later)
    if (state.moves, state.moved_at) != (stored.moves, stored.moved_at):
        raise EngineFailure("its stored moves are not whole")
    state.expires_at = stored.expires_at
    return state


def _position(game: _OpenGame | StoredGame) -> HostedPosition:
    if isinstance(game, _OpenGame):
        state, record = game.state, game.state.record
        return _open_position(record.began.game_id, state.moves, record.state, record.last_error, state.expires_at)
    final = decode_row(game.final or b"", Moved)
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


def _open_position(game_id: str, moves: int, state: State, illegal: str | None, expires_at: int) -> HostedPosition:
    return HostedPosition(
        game_id=game_id, move=moves, state=state, illegal=illegal, outcome=None, expires_at=expires_at, url="/live"
    )
