"""The HTML routes. Strangers' text is escaped, and no page may run a script or load from another host."""

import asyncio
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from litestar import MediaType, Response, get
from msgspec.structs import replace

from server.context import AnyRequest, board_of, query_of
from server.query import MAX_GAMES, MAX_OFFSET, view_query

_POLICY = "default-src 'none'; style-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
_STYLE = files("server.web").joinpath("static/site.css").read_text("utf-8")


def _figure(value: float | None, digits: int = 1) -> str:
    return "\N{EN DASH}" if value is None else f"{value:,.{digits}f}"


_TEMPLATES = Environment(
    loader=PackageLoader("server.web"), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)
_TEMPLATES.filters["figure"] = _figure
_TEMPLATES.globals["link"] = lambda view, **changes: f"/?{view_query(replace(view, **changes))}"


async def _page(template: str, **values: object) -> Response[str]:
    html = await asyncio.to_thread(_TEMPLATES.get_template(template).render, values)
    return Response(html, media_type=MediaType.HTML, headers={"Content-Security-Policy": _POLICY})


@get("/")
async def leaderboard_page(request: AnyRequest) -> Response[str]:
    board, view = board_of(request), query_of(request).view()
    return await _page(
        "leaderboard.html", view=view, board=await board.leaderboard(view), tracks=await board.store.tracks()
    )


@get("/games")
async def games_page(request: AnyRequest) -> Response[str]:
    query = query_of(request)
    model, offset = query.text("model"), query.number("offset", 0, 0, MAX_OFFSET)
    runs = await board_of(request).store.runs_of(model, MAX_GAMES, offset)
    return await _page("games.html", model=model, runs=runs, older=offset + MAX_GAMES if len(runs) == MAX_GAMES else 0)


@get("/game/{game_id:str}")
async def game_page(request: AnyRequest) -> Response[str]:
    run, transcript = await board_of(request).game(request.path_params["game_id"])
    return await _page("game.html", run=run, moves=transcript.moves)


@get("/static/site.css", media_type=MediaType.CSS)
async def style_sheet() -> str:
    return _STYLE


ROUTES = (leaderboard_page, games_page, game_page, style_sheet)
