"""The public log of what maintainers have done."""

from litestar import get
from msgspec import Struct, structs

from server.http.context import AnyRequest, board_of, query_of
from server.runs import log
from server.runs.redaction import redact, shown_reason

PAGE = 50
MAX_ENTRIES = 500
NEWEST = 2**63 - 1


class Log(Struct, frozen=True):
    """The maintainers' acts, newest first. `next` is the `before` of the following page, or null on the last."""

    entries: list[log.LoggedAct]
    next: int | None


async def log_of(request: AnyRequest) -> Log:
    query = query_of(request)
    limit, before = query.number("limit", PAGE, 1, MAX_ENTRIES), query.number("before", NEWEST, 1, NEWEST)
    found = await log.before(board_of(request).database, before, limit + 1)
    entries = [
        structs.replace(
            entry, subject=redact(entry.subject), detail=redact(entry.detail), reason=shown_reason(entry.reason)
        )
        for entry in found[:limit]
    ]
    return Log(entries, entries[-1].id if len(found) > limit else None)


@get("/api/log")
async def read_log(request: AnyRequest) -> Log:
    return await log_of(request)
