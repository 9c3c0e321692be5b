"""Giving quarantined bodies another chance."""

import asyncio

from server.db.pool import Database
from server.errors import BadRequest
from server.runs import intake, log, quarantine_store, store, transcripts
from server.runs import intake as dealt
from server.runs.quarantine import fault_of, why_of
from server.runs.submitters import Submitter
from shared_scoring.transcript.codec import MalformedTranscript
from shared_scoring.verdict import Refusal


async def open_one(database: Database, number: int) -> tuple[quarantine_store.Refused, bytes]:
    found, packed = await quarantine_store.find(database, number), await quarantine_store.packed(database, number)
    if not found or packed is None:
        raise BadRequest(f"the quarantine has no number {number}; see `server list refused`")
    return found[0], transcripts.unpack(packed)


async def retry(database: Database, number: int, reason: str) -> tuple[bool, str]:
    """Whether the body is on the board now, and what happened in words."""
    refused, body = await open_one(database, number)
    if refused.blocked:
        return False, f"left here, since its submitter {refused.submitter} is blocked"
    try:
        judged = await asyncio.to_thread(intake.judge, body, ())  # The store tags it as official.
    except MalformedTranscript as error:
        return await _still(database, number, why_of("malformed", None, str(error)))
    except Exception as error:
        return await _still(database, number, why_of("fault", None, fault_of(error)))
    if not isinstance(judged, Refusal) and judged.run.game == "hosted":
        earlier = await dealt.earlier_or_refusal(database, judged.run)
        if isinstance(earlier, str):
            await quarantine_store.remove(database, number)
            return True, f"stored already as run {earlier}"
        judged = earlier
    if isinstance(judged, Refusal):
        return await _still(database, number, why_of(judged.code, judged.move, judged.message))
    async with log.acting(database) as transaction:
        if not await quarantine_store.remove(transaction, number):
            return False, "no longer in the quarantine"
        submitter = Submitter(refused.new_key_hash) if refused.submitter_id is None else refused.submitter_id
        arrival = await store.add(transaction, judged, submitter)
        if not arrival.run_id:
            return True, f"stored already as run {arrival.earlier}"
        await log.add(transaction, "admit", arrival.run_id, reason, "from the quarantine")
        return True, f"admitted as run {arrival.run_id}"


async def _still(database: Database, number: int, why: quarantine_store.Why) -> tuple[bool, str]:
    await quarantine_store.explain(database, number, why)
    return False, f"still refused: {why.message}"
