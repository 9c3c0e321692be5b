"""Rendering a page. Strangers' text is escaped, and no page may run an inline script or load from another host."""

import asyncio
from collections.abc import Mapping
from datetime import UTC, datetime
from http import HTTPStatus
from typing import AnyStr

from jinja2 import Environment, PackageLoader, StrictUndefined
from litestar import MediaType, Response

from server.web import links
from server.web.assets import asset_url
from server.web.wording import short_seed, track_name
from shared_scoring.leaderboard.claims import AGREEING_POINTS
from shared_scoring.leaderboard.ranking import MAIN_TRACK, RANKED_GAMES, RANKED_SEEDS
from shared_scoring.text import formatting
from shared_scoring.text.comparison_text import claim_finding
from shared_scoring.version import VERSION

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
_HEADERS = {"Content-Security-Policy": POLICY, "Referrer-Policy": "same-origin"}
_UNKNOWN = "\N{EN DASH}"


def figure(value: float | None, digits: int = 1) -> str:
    """Format a number, or a dash if it is unknown."""
    return _UNKNOWN if value is None else formatting.figure(value, digits)


def dollars(value: float | None) -> str:
    """Format a cost, or a dash if it is unknown."""
    return _UNKNOWN if value is None else formatting.cost(value)


def day(ms: float) -> str:
    """Format a timestamp as a date in UTC, or a dash if it is none. A client's clock can say anything."""
    try:
        return f"{datetime.fromtimestamp(ms / 1000, UTC):%Y-%m-%d}"
    except (OverflowError, OSError, ValueError):
        return _UNKNOWN


TEMPLATES = Environment(
    loader=PackageLoader("server.web"),
    autoescape=True,
    auto_reload=False,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters |= {
    "figure": figure,
    "dollars": dollars,
    "day": day,
    "track_name": track_name,
    "short_seed": short_seed,
}
TEMPLATES.globals.update(
    asset=asset_url,
    links=links,
    claim_finding=claim_finding,
    agreeing_points=AGREEING_POINTS,
    main_track=MAIN_TRACK,
    ranked_seeds=RANKED_SEEDS,
    ranked_games=RANKED_GAMES,
    version=VERSION,
)


async def page(template: str, /, status_code: int = 200, **values: object) -> Response[str]:
    """Render a template off the event loop, as an HTML reply."""
    return html_page(await asyncio.to_thread(TEMPLATES.get_template(template).render, values), status_code)


def html_page(html: AnyStr, status_code: int = 200) -> Response[AnyStr]:
    """Wrap HTML in a reply with the site's security headers."""
    return Response(html, status_code=status_code, media_type=MediaType.HTML, headers=_HEADERS)


def error_page(status: int, message: str, headers: Mapping[str, str], log_path: str | None = None) -> Response[str]:
    """Render an error for a browser, with a link to the log's entry if there is one."""
    html = TEMPLATES.get_template("error.html").render(
        heading=HTTPStatus(status).phrase, message=message.rstrip("."), log_path=log_path
    )
    return Response(html, status_code=status, media_type=MediaType.HTML, headers={**headers, **_HEADERS})
