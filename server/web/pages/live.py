"""The games in play."""

from litestar import Response, get

from server.http.context import AnyRequest, board_of, query_of
from server.web.rendering import page


@get("/live")
async def live_page(request: AnyRequest) -> Response[str]:
    takes_events = bool(board_of(request).settings.ingest_key)
    return await page("live.html", demo=query_of(request).switch("demo"), takes_events=takes_events)
