"""Refused bodies, kept for a while so that a wrong check can be undone. No route reads them."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import msgspec

from server.db.pool import Database
from server.process_pool import ProcessPool
from server.runs import quarantine_store
from server.runs.redaction import redact
from server.runs.submitters import ANONYMOUS_ID, Submitter
from server.runs.transcripts import unpack
from server.settings import QuarantineBounds
from shared_scoring.transcript.codec import printable, readable_json
from shared_scoring.transcript.compression import compress

SWEEP_SECONDS = 300.0

_ZSTD_LEVEL = 3
_THREAD_BYTES = 2**18  # A parser holds the interpreter, so larger bodies are read in another process.
_MOST_CHARACTERS = 1_000

logger = logging.getLogger(__name__)


class _GameId(msgspec.Struct, rename="camel"):
    game_id: str


class _Named(msgspec.Struct, rename="camel"):
    run_record: _GameId


async def keep(
    database: Database,
    bounds: QuarantineBounds,
    body: bytes,
    submitter: int | Submitter,
    code: str,
    move: int | None,
    message: str,
    processes: ProcessPool | None = None,
) -> None:
    """Never raises: the client is owed its refusal. `submitter` is a submitter's id, if the key has one yet."""
    try:
        why = why_of(code, move, message)
        digest = await asyncio.to_thread(quarantine_store.digest_of, body)
        if not all(bounds) or await quarantine_store.seen_again(database, digest, why):
            return
        packed = await asyncio.to_thread(compress, body, "zstd", _ZSTD_LEVEL)
        if len(packed) <= bounds.most_bytes:
            if processes and len(body) > _THREAD_BYTES:
                game_id = await processes.run(_game_id_in_packed, packed)
            else:
                game_id = await asyncio.to_thread(_game_id, body)
            await quarantine_store.add(database, digest, _origin(submitter), game_id, why, len(body), packed)
            await quarantine_store.prune(database, *bounds)
    except Exception as error:
        logger.warning("a refused body was not kept: %s", type(error).__name__)


def fault_of(error: Exception) -> str:
    return f"judging it failed: {type(error).__name__}: {error}"


def why_of(code: str, move: int | None, message: str) -> quarantine_store.Why:
    return quarantine_store.Why(_storable(code), move, _storable(message))


@asynccontextmanager
async def sweeping(database: Database, bounds: QuarantineBounds) -> AsyncIterator[None]:
    """Let old bodies go, also while no new one arrives."""

    async def sweep() -> None:
        while True:
            await asyncio.sleep(SWEEP_SECONDS)
            try:
                await quarantine_store.prune(database, *bounds)
            except Exception as error:
                logger.warning("the quarantine was not swept: %s", type(error).__name__)

    await quarantine_store.prune(database, *bounds)
    task = asyncio.create_task(sweep())
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task], timeout=1)


def _origin(submitter: int | Submitter) -> quarantine_store.Origin:
    if isinstance(submitter, int):
        return quarantine_store.Origin(submitter)
    return quarantine_store.Origin(ANONYMOUS_ID, submitter.key_hash, submitter.pseudonym)


def _game_id_in_packed(packed: bytes) -> str | None:
    return _game_id(unpack(packed))


def _game_id(body: bytes) -> str | None:
    """By which a purge finds other copies of a game."""
    try:
        named = msgspec.json.decode(readable_json(body), type=_Named)
        return _storable(redact(named.run_record.game_id[:_MOST_CHARACTERS]))
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return None


def _storable(text: str) -> str:
    return printable(text[:_MOST_CHARACTERS].encode(errors="backslashreplace").decode())
