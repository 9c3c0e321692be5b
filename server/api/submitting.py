"""The routes that judge a transcript: `/api/runs` stores it, and `/api/verify` does not."""

from litestar import Response, post
from litestar.exceptions import ClientException, PermissionDeniedException
from msgspec import UNSET
from msgspec.structs import replace

from server.api.bodies import read_body
from server.api.context import AnyRequest, board_of, run_url, site_url, submitter_of
from server.api.replies import Verified
from server.api.request_log import note_duplicate
from server.board import Board
from server.db.allowances import Allowance
from server.live import store as events
from server.runs import log
from server.runs import store as runs
from server.runs.admission import AlreadyStored, Rejected, admit
from server.runs.quarantine import Reason
from server.runs.records import ANONYMOUS_ID, Submitter
from server.runs.store import InsertResult
from shared_scoring.checks.explanation import explain
from shared_scoring.leaderboard.duplicates import repeat_flag
from shared_scoring.leaderboard.ranking import RANKED_SEEDS, counts
from shared_scoring.protocol.replies import Deduped, Failure, Stored, refusal_reply, stored_reply
from shared_scoring.transcript.codec import MalformedTranscript
from shared_scoring.verdict import SCORED_OUTCOMES, Flag, Refusal

_HANDLE_TAKEN = Flag("handle_taken", None, "the handle belongs to another key, so the run is stored without it")


@post("/api/runs", status_code=200, request_max_body_size=None)  # `read_body` has the limits
async def submit_run(request: AnyRequest) -> Response[Stored | Deduped | Failure]:
    board, submitter = board_of(request), submitter_of(request.headers)
    allowance: Allowance = await request.app.state.limiter.check(request)
    body = await read_body(request)
    # Only now, since a client that is still sending may never see the reply, and other uploads have ended meanwhile.
    if refusal := allowance.refusal():
        raise refusal
    judged = await admit(board.database, board.judge(body, to_store=True))
    if isinstance(judged, AlreadyStored):
        return await _deduped(request, judged.run_id, submitter)
    if isinstance(judged, Rejected):
        await _quarantine(board, body, submitter, judged.reason, allowance)
        if isinstance(judged.cause, Refusal):
            return Response(refusal_reply(judged.cause), status_code=422)
        raise _error_for(judged.cause)

    inserted = await runs.add(board.database, judged, submitter)
    if inserted.blocked:
        raise await _turn_away(board, body, submitter, inserted.submitter_id or ANONYMOUS_ID, allowance)
    if inserted.earlier:
        await events.add_duplicate(board.database, judged.run.client_game_id, inserted.pseudonym, inserted.earlier)
        return await _deduped(request, inserted.earlier, submitter)
    allowance.spend(len(judged.compressed), new_entry=inserted.new_entry)
    verdict = replace(judged.verdict, official=bool(inserted.official), flags=judged.verdict.flags + _flags(inserted))
    assert inserted.run_id
    reply = stored_reply(verdict, inserted.run_id, run_url(request, inserted.run_id))
    return Response(replace(reply, submitter=inserted.pseudonym))


@post("/api/verify", status_code=200)
async def verify_run(request: AnyRequest) -> Response[Verified | Failure]:
    await request.app.state.limiter.check(request)
    board, body = board_of(request), await read_body(request, xz=True)
    admitted = await admit(board.database, board.judge(body))
    if isinstance(admitted, Rejected):
        if isinstance(cause := admitted.cause, Refusal):
            return Response(replace(refusal_reply(cause), explanation=explain(cause)), status_code=422)
        raise _error_for(cause)
    judged = admitted.judged if isinstance(admitted, AlreadyStored) else admitted
    run = judged.verdict
    stored, repeats = await runs.find_duplicates(board.database, judged)
    return Response(
        Verified(
            verdict=run,
            finished=run.outcome in SCORED_OUTCOMES,
            counts=counts(run) and not (stored or repeats),
            ranked_seed=run.seed in RANKED_SEEDS,
            stored=stored,
            repeats=repeats,
            log=stored and await _log_url(request, stored),
            set_aside=stored is not None and await runs.is_set_aside(board.database, stored),
        )
    )


def _error_for(cause: Exception) -> Exception:
    """Return what to raise for a body that could not be judged. Only a malformed one is the client's fault."""
    return ClientException(str(cause)) if isinstance(cause, MalformedTranscript) else cause


async def _deduped(request: AnyRequest, run_id: str, submitter: Submitter) -> Response[Stored | Deduped | Failure]:
    note_duplicate(request.scope)
    entry = await _log_url(request, run_id) or UNSET
    return Response(Deduped(run_id=run_id, url=run_url(request, run_id), submitter=submitter.pseudonym, log=entry))


async def _log_url(request: AnyRequest, run_id: str) -> str | None:
    removal = await log.removal_of(board_of(request).database, run_id)
    return site_url(request, removal.path) if removal else None


def _flags(inserted: InsertResult) -> tuple[Flag, ...]:
    repeated = (repeat_flag(inserted.repeats),) if inserted.repeats else ()
    return (*repeated, _HANDLE_TAKEN) if inserted.handle_taken else repeated


async def _quarantine(board: Board, body: bytes, submitter: Submitter, reason: Reason, allowance: Allowance) -> None:
    """Keep a refused body. If its submitter is blocked, that is the answer instead."""
    known = await runs.find_submitter(board.database, submitter)
    if known and known.blocked:
        raise await _turn_away(board, body, submitter, known.id, allowance)
    allowance.spend(await board.keep_refused(body, known.id if known else submitter, reason))


async def _turn_away(
    board: Board, body: bytes, submitter: Submitter, submitter_id: int, allowance: Allowance
) -> PermissionDeniedException:
    """Keep a blocked submitter's body, and return the answer to it."""
    message = f"this board's maintainers have blocked the submitter {submitter.pseudonym}"
    allowance.spend(await board.keep_refused(body, submitter_id, Reason("blocked", None, message)))
    return PermissionDeniedException(message)


ROUTES = (submit_run, verify_run)
