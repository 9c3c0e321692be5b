"""The queries of hosted games. A write takes effect only if the game is still at the version that its writer saw."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import NamedTuple

from msgspec import Struct

from server.db.locks import Lock
from server.db.pool import Database
from server.live import store as events
from server.runs import log
from server.runs import store as runs
from server.runs.records import Submitter, VerifiedRun

# The moves come from the same snapshot as their game, and only for its own key.
_FIND = """
    SELECT game.number, game.id, game.submitter_id, key_hash, blocked, game.seed, engine_version, began, moves,
        moved_at, (extract(epoch FROM expires_at) * 1000)::bigint AS expires_at, expires_at <= now() AS overdue,
        status, game.withdrawn, final, run, runs.id AS run_id, runs.outcome, runs.score,
        ARRAY(
            SELECT entries FROM hosted_moves
            WHERE hosted_moves.game = game.number AND move >= $3 AND key_hash = $2 AND status = 'open' ORDER BY move
        ) AS later
    FROM hosted_games AS game JOIN submitters ON submitters.id = game.submitter_id LEFT JOIN runs ON runs.number = run
    WHERE game.id = $1
"""
_ENROL = "INSERT INTO submitters (key_hash, pseudonym) VALUES ($1, $2) ON CONFLICT DO NOTHING"
_LOCK_KEY = "SELECT id, blocked, pg_advisory_xact_lock($2, hashtext(pseudonym)) FROM submitters WHERE key_hash = $1"
_DEAL = """
    WITH earlier AS (SELECT id, number FROM hosted_games WHERE submitter_id = $1 AND client_name = $3), dealt AS (
        INSERT INTO hosted_games
            (submitter_id, id, client_name, seed, engine_version, model_id, line, began, moved_at, expires_at)
        SELECT $1, $2, $3, $4, $5, $6, $7, $8, $9, to_timestamp($10::bigint / 1000.0)
        WHERE NOT EXISTS (SELECT FROM earlier) AND $11 > (
            SELECT count(*) FROM hosted_games WHERE submitter_id = $1 AND status = 'open' AND expires_at > now()
        )
        RETURNING id, number
    )
    SELECT *, NOT EXISTS (SELECT FROM hosted_games WHERE (submitter_id, model_id, line) = ($1, $6, $7))
    FROM (TABLE earlier UNION ALL TABLE dealt) AS game
"""
_AT_VERSION = "(number, moves, moved_at) = ($1, $2, $3) AND status = 'open'"
# One statement, so one transaction and one round trip.
_MOVE = f"""
    WITH game AS (
        UPDATE hosted_games SET moves = moves + 1, moved_at = $4, expires_at = to_timestamp($5::bigint / 1000.0)
        WHERE {_AT_VERSION} AND expires_at > now() AND NOT withdrawn
            AND NOT (SELECT blocked FROM submitters WHERE submitters.id = submitter_id)
        RETURNING number
    )
    INSERT INTO hosted_moves SELECT number, $2, $6 FROM game RETURNING 1
"""
_END = """
    WITH gone AS (DELETE FROM hosted_moves WHERE game = $1), marked AS (
        UPDATE runs SET withdrawn = dealt.withdrawn, hidden_with = dealt.hidden_with,
            hidden = dealt.hidden_with IS NOT NULL
        FROM hosted_games AS dealt
        WHERE dealt.number = $1 AND runs.id = $2 AND (dealt.withdrawn OR dealt.hidden_with IS NOT NULL)
    )
    UPDATE hosted_games SET status = 'ended', began = NULL, final = $3, run = (SELECT number FROM runs WHERE id = $2)
    WHERE number = $1
"""
_OVERDUE = """
    SELECT game.number, game.id, key_hash FROM hosted_games AS game JOIN submitters ON submitters.id = submitter_id
    WHERE status = 'open' AND (expires_at <= now() OR withdrawn) AND game.number > $1 ORDER BY 1 LIMIT 100
"""


class GameVersion(NamedTuple):
    """A game, and how far it has come."""

    number: int
    moves: int
    moved_at: int


class NewGame(NamedTuple):
    """A game about to be dealt, in the order of its columns."""

    id: str
    client_name: bytes  # digest of its `clientGameId`
    seed: str
    engine_version: int
    model_id: str
    entry_key: bytes  # digest of its track, effort and setup; the column `line`
    began: bytes | None  # None if the engine crashed
    dealt_at: int
    expires_at: int


class DealResult(NamedTuple):
    """The game that a deal gave, new or earlier."""

    game_id: str | None  # None if the key is blocked, or has all the open games that it may
    number: int = 0
    new_entry: bool = False  # the key has no other game of this model and setup
    blocked: bool = False


class StoredGame(Struct, frozen=True, kw_only=True):
    """A game's row, with its submitter's and its run's."""

    number: int
    id: str
    submitter_id: int
    key_hash: bytes
    blocked: bool
    seed: str
    engine_version: int
    began: bytes | None
    moves: int
    moved_at: int
    expires_at: int
    overdue: bool
    status: str
    withdrawn: bool
    final: bytes | None
    run: int | None
    run_id: str | None
    outcome: str | None
    score: float | None
    later: list[bytes]  # the moves that were asked for

    def __repr__(self) -> str:
        return f"StoredGame({self.id})"  # without its seed

    @property
    def version(self) -> GameVersion:
        return GameVersion(self.number, self.moves, self.moved_at)


async def deal(database: Database, submitter: Submitter, game: NewGame, most_open: int) -> DealResult:
    """Store the game, unless its key has an earlier one of the same name. A key's deals take turns."""
    async with database.transaction() as transaction:
        if not (found := await transaction.fetch(_LOCK_KEY, submitter.key_hash, Lock.HOSTED_SUBMITTER)):
            await transaction.fetch(_ENROL, submitter.key_hash, submitter.pseudonym)
            found = await transaction.fetch(_LOCK_KEY, submitter.key_hash, Lock.HOSTED_SUBMITTER)
        submitter_id, blocked, _ = found[0]
        if blocked:
            return DealResult(None, blocked=True)
        dealt = await transaction.fetch(_DEAL, submitter_id, *game, most_open)
        return DealResult(*dealt[0]) if dealt else DealResult(None)


async def find(database: Database, game_id: str, key_hash: bytes, from_move: int) -> StoredGame | None:
    """Return a game, with its moves from `from_move` on if it is open and is this key's."""
    found = await database.fetch(_FIND, game_id, key_hash, from_move)
    return StoredGame(**found[0]) if found else None


async def moves(database: Database, number: int, first: int, count: int) -> list[bytes]:
    """Return some of a game's moves. An ended game has none, since its transcript holds them."""
    query = "SELECT entries FROM hosted_moves WHERE game = $1 AND move >= $2 AND move < $2 + $3 ORDER BY move"
    return [row[0] for row in await database.fetch(query, number, first, count)]


async def replies(database: Database, number: int, piece: int) -> bytes | None:
    """Return a piece of an ended game's replies, if they have been kept."""
    found = await database.fetch("SELECT replies FROM hosted_replies WHERE (game, piece) = ($1, $2)", number, piece)
    return bytes(found[0][0]) if found else None


async def keep_replies(database: Database, number: int, pieces: list[bytes]) -> None:
    """Keep an ended game's replies, unless another server has, or the game has been purged."""
    query = """
        INSERT INTO hosted_replies SELECT number, place - 1, replies
        FROM (SELECT number FROM hosted_games WHERE number = $1 FOR KEY SHARE) AS game,
            unnest($2::bytea[]) WITH ORDINALITY AS pieces (replies, place)
        ON CONFLICT DO NOTHING
    """
    await database.fetch(query, number, pieces)


async def add_move(database: Database, version: GameVersion, moved_at: int, expires_at: int, entries: bytes) -> bool:
    """Store the next move, unless the game has changed, expired or been withdrawn, or its submitter is blocked."""
    return bool(await database.fetch(_MOVE, *version, moved_at, expires_at, entries))


async def end(database: Database, version: GameVersion, run: VerifiedRun, final: bytes) -> bool:
    """Store its run and close the game, or do neither."""
    async with _closing(database, version) as (transaction, submitter_id):
        if submitter_id is not None:
            inserted = await runs.add(transaction, run, submitter_id)
            await transaction.fetch(_END, version.number, inserted.run_id, final)
        return submitter_id is not None


async def void(database: Database, version: GameVersion, reason: str) -> bool:
    """Close the game without a run, log why, and take it off Live."""
    async with _closing(database, version) as (transaction, submitter_id):
        if submitter_id is not None:
            query = "UPDATE hosted_games SET status = 'void' WHERE number = $1 RETURNING id"
            game_id = (await transaction.fetch(query, version.number))[0][0]
            await log.add(transaction, "void", game_id, reason, "a hosted game, which counts for nothing")
            await events.purge(transaction, game_id)
        return submitter_id is not None


@asynccontextmanager
async def _closing(database: Database, version: GameVersion) -> AsyncIterator[tuple[Database, int | None]]:
    """Yield a transaction, and the game's submitter if it has not changed. Then free the runs that waited for it."""
    async with database.transaction() as transaction:
        await transaction.fetch("LOCK runs IN ROW EXCLUSIVE MODE")  # first, as a maintainer's act takes it
        query = f"SELECT submitter_id, line FROM hosted_games WHERE {_AT_VERSION} FOR NO KEY UPDATE"
        if not (found := await transaction.fetch(query, *version)):
            yield transaction, None
            return
        submitter_id, entry_key = found[0]
        await transaction.fetch(
            "SELECT pg_advisory_xact_lock($1, hashtext(encode($2, 'hex')))", Lock.HOSTED_ENTRY, entry_key
        )
        yield transaction, submitter_id
        await transaction.fetch("SELECT settle_line($1, $2)", entry_key, version.number)


async def overdue(database: Database, after: int) -> list[tuple[int, str, bytes]]:
    """Return the next few games that are past their time or withdrawn, each as its number, id and key's hash."""
    return [(row[0], row[1], row[2]) for row in await database.fetch(_OVERDUE, after)]


async def count_open(database: Database) -> int:
    return int((await database.fetch("SELECT count(*) FROM hosted_games WHERE status = 'open'"))[0][0])


async def was_dealt(database: Database, run: int) -> bool:
    """Tell whether a run is of a game that this board dealt."""
    return bool(await database.fetch("SELECT FROM hosted_games WHERE run = $1", run))


async def run_dealt_here(database: Database, run_id: str, run_hash: str) -> str | None:
    """Return the id of the run with this id or hash, if this board dealt its game."""
    query = "SELECT runs.id FROM runs JOIN hosted_games ON run = runs.number WHERE runs.id = $1 OR run_hash = $2"
    found = await database.fetch(query, run_id, run_hash)
    return str(found[0][0]) if found else None
