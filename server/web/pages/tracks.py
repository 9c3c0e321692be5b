"""The list of every track that has runs."""

from math import ceil

from litestar import Response, get
from litestar.exceptions import NotFoundException

from server.api.context import AnyRequest, board_of
from server.api.query import MAX_OFFSET, Number
from server.runs.records import View
from server.web.rendering import page

PAGE_SIZE = 50
_PAGE = Number("page", "The page of tracks.", 1, least=1, most=MAX_OFFSET)


@get("/tracks")
async def tracks_page(request: AnyRequest) -> Response[str]:
    """Show a page of the tracks, the most prominent first."""
    number, sizes = _PAGE.read(request), await board_of(request).rankings.track_sizes.read()
    pages = ceil(len(sizes) / PAGE_SIZE) or 1
    if number > pages:
        raise NotFoundException(f"this list of tracks ends at page {pages}")
    shown = list(sizes)[(number - 1) * PAGE_SIZE : number * PAGE_SIZE]
    return await page("tracks.html", views=[View(track) for track in shown], sizes=sizes, number=number, pages=pages)
