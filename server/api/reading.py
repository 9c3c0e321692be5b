"""The board as a whole: its leaderboard, health, metrics and OpenAPI document."""

from litestar import MediaType, Response, get

from server import metrics
from server.api.openapi import openapi_document
from server.api.replies import Entries, Health
from server.http.context import AnyRequest, board_of, query_of
from server.http.query import MAX_OFFSET, MAX_ROWS
from server.runs.store import model_ids
from shared_scoring.version import VERSION


@get("/healthz")
async def health(request: AnyRequest) -> Health:
    await board_of(request).database.ping()
    return Health(status="ok", version=VERSION, watchers=board_of(request).feed.open_streams)


@get("/api", media_type=MediaType.JSON)
async def read_leaderboard(request: AnyRequest) -> Response[bytes]:
    return Response((await board_of(request).rankings.read(query_of(request).view())).encoded_reply)


@get("/api/entries")
async def list_entries(request: AnyRequest) -> Entries:
    board, query = board_of(request), query_of(request)
    limit, offset = query.number("limit", MAX_ROWS, 1, MAX_ROWS), query.number("offset", 0, 0, MAX_OFFSET)
    rows = await board.every_entry(query.view())
    if model := query.optional("model"):
        ids = await model_ids(board.rankings.readers, model)
        rows = [row for row in rows if row.model_id in ids]
    return Entries(total=len(rows), entries=rows[offset : offset + limit])


@get(["/openapi.json", "/schema/openapi.json"], media_type=MediaType.JSON)
async def read_openapi() -> str:
    return openapi_document()


@get("/metrics", sync_to_thread=True)
def read_metrics() -> Response[bytes]:
    return Response(metrics.totals(), media_type="text/plain; version=0.0.4", headers={"Cache-Control": "no-store"})


ROUTES = (health, read_leaderboard, list_entries, read_openapi, read_metrics)
