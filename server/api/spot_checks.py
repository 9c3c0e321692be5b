"""The routes of spot checks: read an entry as a checker needs it, publish a check, and list an entry's checks."""

import asyncio

from litestar import get, post
from litestar.exceptions import (
    ClientException,
    HTTPException,
    NotAuthorizedException,
    NotFoundException,
    PermissionDeniedException,
)
from msgspec.structs import asdict

from server.api.bodies import decoded, read_body
from server.api.context import AnyRequest, board_of, site_url, submitter_of
from server.api.query import model_path
from server.board import Board
from server.leaderboard.checks import games_of
from server.leaderboard.models import Scope
from server.leaderboard.rows import SummedRow
from server.runs.records import View
from server.spot_checks import judging, store
from shared_scoring.leaderboard.ranking import EntryKey
from shared_scoring.protocol.entries import MAX_CHECK_BYTES, EntryChecks, EntryDetail, PublishReply
from shared_scoring.spot_check import BadCheck, SpotCheck
from shared_scoring.transcript.codec import printable


@get("/api/entries/{entryId:str}")
async def read_entry(request: AnyRequest) -> EntryDetail:
    board, entry = board_of(request), await _named_entry(request)
    key, model = entry.standing.entry, None
    if games := (await games_of(board.rankings.readers, key)).counted:
        model = await board.rankings.figures(
            Scope.of(View(key.row.track), key),
            "player",
            lambda: judging.player_of(board.rankings.readers, board.redactors, games[0]),
        )
    return EntryDetail(entry=entry.published, track=key.row.track, url=_url(request, key), model=model, games=games)


@get("/api/entries/{entryId:str}/spot-checks")
async def list_spot_checks(request: AnyRequest) -> EntryChecks:
    key = (await _named_entry(request)).standing.entry
    return EntryChecks(entry_id=key.id, checks=await board_of(request).spot_checks(key))


@post("/api/entries/{entryId:str}/spot-checks", status_code=200, request_max_body_size=None)  # as `read_body` limits
async def publish_spot_check(request: AnyRequest) -> PublishReply:
    board, checker = board_of(request), submitter_of(request.headers)
    await request.app.state.limiter.check(request)
    # The body comes first, since a client that is still sending may never see a refusal.
    body = await read_body(request, MAX_CHECK_BYTES)
    checker_id = await _trusted_checker(request)
    key = (await _named_entry(request)).standing.entry
    check = await asyncio.to_thread(decoded, body, SpotCheck, "a spot check")
    await _require_own(board, key, check)

    check_id, added = await asyncio.to_thread(store.id_of, check, checker.pseudonym), False
    if not await store.exists(board.database, check_id):
        try:
            report = await judging.work_out(board.database, board.redactors, check)
        except BadCheck as error:
            raise HTTPException(f"the board cannot work this check out: {error}", status_code=422) from None
        added = await store.add(board.database, check_id, checker_id, key.id, check, report)
    published = next((each for each in await board.spot_checks(key) if each.id == check_id), None)
    if published is None:
        raise HTTPException(f"the maintainers have taken back check {check_id}; the log says why", status_code=409)
    return PublishReply(**asdict(published), deduped=not added, url=_url(request, key))


async def _named_entry(request: AnyRequest) -> SummedRow:
    entry_id = printable(request.path_params["entryId"][:200])
    if entry := await board_of(request).rankings.entry(entry_id):
        return entry
    raise NotFoundException(f"no entry on this board has the id {entry_id!r}")


async def _trusted_checker(request: AnyRequest) -> int:
    """Return the id of the request's submitter, or raise a 401 or a 403."""
    checker = submitter_of(request.headers)
    if not checker.key_hash:
        message = "publishing a spot check needs a trusted submitter's key, as a bearer token"
        raise NotAuthorizedException(message, headers={"WWW-Authenticate": "Bearer"})
    if (checker_id := await store.trusted_submitter(board_of(request).database, checker)) is None:
        raise PermissionDeniedException(
            f"only a trusted key may publish a spot check, and this board does not trust {checker.pseudonym}; "
            f"its maintainer can run `server trust {checker.pseudonym} --reason TEXT`"
        )
    return checker_id


async def _require_own(board: Board, key: EntryKey, check: SpotCheck) -> None:
    """Refuse a check of another entry, or of games that the public cannot see in this one.

    Games that the entry has gained since are no reason to refuse: the check was paid for, and a failure still holds.
    """
    if await board.rankings.addresses.find(check.entry_id) != key:
        raise ClientException(f"the check is of entry {check.entry_id}, but was sent to entry {key.id}")
    if strays := set(check.games).difference((await games_of(board.database, key)).shown):
        message = f"the check covers run {min(strays)}, which is not, or no longer, among the entry's games"
        raise HTTPException(message, status_code=409)


def _url(request: AnyRequest, key: EntryKey) -> str:
    return site_url(request, model_path(key.row.model_id, key.row.effort, View(key.row.track), key.id))


ROUTES = (read_entry, list_spot_checks, publish_spot_check)
