"""The route by which a submitter withdraws their games from an entry."""

from litestar import Response, post
from litestar.exceptions import PermissionDeniedException

from server.api.context import AnyRequest, board_of, submitter_of
from server.api.hosted import answer, json_body
from server.entries.withdrawing import withdraw
from shared_scoring.protocol.replies import Failure
from shared_scoring.protocol.withdrawal import Withdrawal, WithdrawBody
from shared_scoring.transcript.codec import printable


@post("/api/entries/{entryId:str}/withdraw", status_code=200, request_max_body_size=None)  # `json_body` has the limits
async def withdraw_entry(request: AnyRequest) -> Response[Withdrawal | Failure]:
    if not (key_hash := submitter_of(request.headers).key_hash):
        raise PermissionDeniedException("`anonymous` cannot withdraw: send the key that the games were sent with")
    await request.app.state.limiter.check(request)
    body = await json_body(request, WithdrawBody, "a withdrawal")
    reason = "".join(letter if letter.isprintable() else "\ufffd" for letter in " ".join(body.reason.split()))
    board, entry_id = board_of(request), printable(request.path_params["entryId"][:200])
    return await answer(withdraw(board.database, board.rankings.addresses, board.dealer, entry_id, key_hash, reason))


ROUTES = (withdraw_entry,)
