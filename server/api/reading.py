"""The routes about the board as a whole: its leaderboard, log, health, metrics and OpenAPI document."""

from litestar import MediaType, Response, get
from msgspec import structs

from server import metrics
from server.api.context import AnyRequest, board_of
from server.api.openapi import documented, openapi_document
from server.api.query import MAX_OFFSET, VIEW_PARAMETERS, Number, Text, view_of
from server.api.replies import Entries, Health, Log
from server.leaderboard.rows import Leaderboard
from server.runs import log
from server.runs.redaction import redact, shown_reason
from server.runs.store import model_ids
from shared_scoring.version import VERSION

LOG_PAGE = 50
_NEWEST = 2**63 - 1

_MODEL = Text("model", "Only this model's, by its id or name.", "")
_LIMIT = Number("limit", "The most entries to give.", 1_000, least=1, most=1_000)
_OFFSET = Number("offset", "The entries to pass over.", 0, least=0, most=MAX_OFFSET)
_LOG_LIMIT = Number("limit", "The most entries to give.", LOG_PAGE, least=1, most=500)
LOG_BEFORE = Number("before", "Only entries with a lower id.", _NEWEST, least=1, most=_NEWEST)


@get("/healthz", opt=documented("health", Health))
async def health(request: AnyRequest) -> Health:
    """Say whether the board and its database answer."""
    await board_of(request).database.ping()
    return Health(status="ok", version=VERSION, watchers=board_of(request).feed.open_streams)


@get("/api", media_type=MediaType.JSON, opt=documented("readLeaderboard", Leaderboard, *VIEW_PARAMETERS))
async def read_leaderboard(request: AnyRequest) -> Response[bytes]:
    """Give one track's leaderboard."""
    return Response((await board_of(request).rankings.read(view_of(request))).encoded_reply)


@get("/api/entries", opt=documented("listEntries", Entries, *VIEW_PARAMETERS, _MODEL, _LIMIT, _OFFSET))
async def list_entries(request: AnyRequest) -> Entries:
    """List one track's entries."""
    board, limit, offset = board_of(request), _LIMIT.read(request), _OFFSET.read(request)
    rows = await board.every_entry(view_of(request))
    if model := _MODEL.read(request):
        ids = await model_ids(board.rankings.readers, model)
        rows = [row for row in rows if row.model_id in ids]
    return Entries(total=len(rows), entries=rows[offset : offset + limit])


@get("/api/log", opt=documented("readLog", Log, _LOG_LIMIT, LOG_BEFORE))
async def read_log(request: AnyRequest) -> Log:
    """List what maintainers have done, newest first."""
    return await log_of(request)


async def log_of(request: AnyRequest) -> Log:
    """Read and redact the page of the maintainers' log that a request asks for."""
    limit, before = _LOG_LIMIT.read(request), LOG_BEFORE.read(request)
    found = await log.before(board_of(request).database, before, limit + 1)
    entries = [
        structs.replace(
            entry, subject=redact(entry.subject), detail=redact(entry.detail), reason=shown_reason(entry.reason)
        )
        for entry in found[:limit]
    ]
    return Log(entries, entries[-1].id if len(found) > limit else None)


@get(["/openapi.json", "/schema/openapi.json"], media_type=MediaType.JSON)
async def read_openapi(request: AnyRequest) -> str:
    """Give the OpenAPI document."""
    return openapi_document(request.app)


@get("/metrics", sync_to_thread=True)
def read_metrics() -> Response[bytes]:
    """Give all workers' metrics, in Prometheus's text format."""
    return Response(metrics.totals(), media_type="text/plain; version=0.0.4", headers={"Cache-Control": "no-store"})


ROUTES = (health, read_leaderboard, list_entries, read_log, read_openapi, read_metrics)
