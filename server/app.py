"""The Litestar application: the routes, the board's lifetime, and its errors."""

import logging
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import Any

from litestar import Litestar, Response
from litestar.exceptions import HTTPException

from server import errors
from server.api import downloads, games, hosted, live, reading, spot_checks, submitting, withdrawing
from server.api.bodies import ACCEPT_ENCODING
from server.api.context import AnyRequest, site_url
from server.api.head import answering_head
from server.api.rate_limits import Limiter
from server.api.request_log import logged, route_of
from server.board import Removed, open_board
from server.errors import DatabaseUnavailable
from server.runs.public.publisher import Withdrawn
from server.settings import Settings
from server.web import assets, pages
from server.web.rendering import error_page
from shared_scoring.protocol.replies import TEMPORARY_HEADER, Failure

_API = (
    *reading.ROUTES,
    *games.ROUTES,
    *downloads.ROUTES,
    *submitting.ROUTES,
    *live.ROUTES,
    *hosted.ROUTES,
    *spot_checks.ROUTES,
    *withdrawing.ROUTES,
)
_LONGEST_QUERY_SECONDS = 60

logger = logging.getLogger(__name__)


def create_app(settings: Settings) -> Litestar:
    """Build the application, for a database that `prepare_database` has migrated."""

    @asynccontextmanager
    async def lifespan(app: Litestar) -> AsyncIterator[None]:
        async with open_board(settings) as app.state.board:
            app.state.board.database.longest_seconds = _LONGEST_QUERY_SECONDS  # Starting up may take longer.
            yield

    temporary = {TEMPORARY_HEADER: "true"} if settings.temporary else {}
    app = Litestar(
        route_handlers=[*_API, *pages.ROUTES, assets.static_file],
        lifespan=[lifespan],
        exception_handlers={
            Removed: _removed,
            Withdrawn: _withdrawn,
            HTTPException: _refused,
            DatabaseUnavailable: _away,
            Exception: _broken,
        },
        response_headers={"X-Content-Type-Options": "nosniff", **ACCEPT_ENCODING, **temporary},
        openapi_config=None,
        logging_config=None,
    )
    app.state.limiter = Limiter()
    app.asgi_handler = logged(answering_head(app.asgi_handler))  # Middleware would miss what matches no route.
    return app


def _failure(
    request: AnyRequest,
    status: int,
    message: str,
    headers: Mapping[str, str] | None = None,
    log_path: str | None = None,
) -> Response[Any]:
    """Answer with an error: a page for a browser that asked for one, and JSON for all else."""
    if "text/html" in request.headers.get("accept", "") and not request.scope["path"].startswith("/api"):
        return error_page(status, message, headers or {}, log_path)
    failure = Failure(error=message, log=log_path and site_url(request, log_path))
    return Response(failure, status_code=status, headers={**ACCEPT_ENCODING, **(headers or {})})


def _refused(request: AnyRequest, error: HTTPException) -> Response[Any]:
    return _failure(request, error.status_code, error.detail, error.headers)


def _removed(request: AnyRequest, error: Removed) -> Response[Any]:
    return _failure(request, error.status_code, error.detail, log_path=error.log_path)


def _withdrawn(request: AnyRequest, error: Withdrawn) -> Response[Any]:
    return _failure(request, 404, "the maintainers have just deleted this game")


def _away(request: AnyRequest, error: DatabaseUnavailable) -> Response[Any]:
    logger.warning("the database is away: %s", type(error.__cause__).__name__)
    return _failure(request, 503, str(error), {"Retry-After": str(errors.AFTER_LOSS)})


def _broken(request: AnyRequest, error: Exception) -> Response[Any]:
    logger.error("failed to answer %s", route_of(request.scope), exc_info=error)
    return _failure(request, 500, "the board has a fault; its log has the details")
