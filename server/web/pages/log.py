"""The page of what maintainers have done."""

from litestar import Response, get

from server.api.log import NEWEST, log_of
from server.http.context import AnyRequest, query_of
from server.runs.redaction import pieces
from server.web.rendering import page


@get("/log")
async def log_page(request: AnyRequest) -> Response[str]:
    first = query_of(request).number("before", NEWEST, 1, NEWEST) == NEWEST
    return await page("log.html", log=await log_of(request), first=first, pieces=pieces)
