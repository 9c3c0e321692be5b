"""Deciding whether a body may be stored as a run, when it is submitted, verified or retried from the quarantine."""

import asyncio
from collections.abc import Awaitable
from typing import NamedTuple

from server.db.pool import Database
from server.hosted import store as hosted
from server.runs import intake, log, quarantine, store
from server.runs.quarantine import Reason
from server.runs.records import Submitter, VerifiedRun
from shared_scoring.transcript.codec import MalformedTranscript
from shared_scoring.verdict import Refusal

_NOT_DEALT_HERE = Refusal(
    "not_dealt", None, "config.game", "a real or practice game", "a hosted game that this board did not deal"
)


class AlreadyStored(NamedTuple):
    """A hosted game that this board dealt, and so stored when it ended."""

    run_id: str
    judged: VerifiedRun


class Rejected(NamedTuple):
    """A body that belongs in the quarantine. Even one that breaks the verifier may be an honest game."""

    cause: Refusal | Exception

    @property
    def reason(self) -> Reason:
        if isinstance(cause := self.cause, Refusal):
            return Reason.of(cause.code, cause.move, cause.message)
        if isinstance(cause, MalformedTranscript):
            return Reason.of("malformed", None, str(cause))
        return Reason.of("fault", None, f"judging it failed: {type(cause).__name__}: {cause}")


async def admit(
    database: Database, judging: Awaitable[VerifiedRun | Refusal]
) -> VerifiedRun | AlreadyStored | Rejected:
    """Await a call of `intake.judge`, and return the run to store or why there is none. Nothing is written.

    A hosted game from outside is never stored, since anyone can play on a seed of their own.
    """
    try:
        judged = await judging
    except Exception as error:
        return Rejected(error)
    if isinstance(judged, Refusal):
        return Rejected(judged)
    if judged.run.game == "hosted":
        run_id = await hosted.run_dealt_here(database, judged.run.id, judged.run.run_hash)
        return AlreadyStored(run_id, judged) if run_id else Rejected(_NOT_DEALT_HERE)
    return judged


async def retry(database: Database, number: int, reason: str) -> tuple[bool, str]:
    """Judge a quarantined body again. Return whether it is on the board now, and what happened in words."""
    refused, body = await quarantine.read(database, number)
    if refused.blocked:
        return False, f"left here, since its submitter {refused.submitter} is blocked"
    admitted = await admit(database, asyncio.to_thread(intake.judge, body, ()))  # The store tags it as official.
    if isinstance(admitted, Rejected):
        await quarantine.set_reason(database, number, admitted.reason)
        return False, f"still refused: {admitted.reason.message}"
    if isinstance(admitted, AlreadyStored):
        await quarantine.remove(database, number)
        return True, f"stored already as run {admitted.run_id}"
    async with log.acting(database) as transaction:
        if not await quarantine.remove(transaction, number):
            return False, "no longer in the quarantine"
        submitter = Submitter(refused.new_key_hash) if refused.submitter_id is None else refused.submitter_id
        inserted = await store.add(transaction, admitted, submitter)
        if not inserted.run_id:
            return True, f"stored already as run {inserted.earlier}"
        await log.add(transaction, "admit", inserted.run_id, reason, "from the quarantine")
        return True, f"admitted as run {inserted.run_id}"
