"""The Litestar application: the routes, the board's lifetime, and errors as JSON."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from litestar import Litestar, Response
from litestar.exceptions import HTTPException

from server import api
from server.board import Settings, open_board
from server.context import AnyRequest
from server.errors import DatabaseAway
from server.web import routes
from shared_scoring.reply import Failure

logger = logging.getLogger(__name__)


def create_app(settings: Settings) -> Litestar:
    """The board, on a database that `store.prepare_database` has seen."""

    @asynccontextmanager
    async def lifespan(app: Litestar) -> AsyncIterator[None]:
        async with open_board(settings) as app.state.board:
            yield

    return Litestar(
        route_handlers=[*api.ROUTES, *routes.ROUTES],
        lifespan=[lifespan],
        exception_handlers={HTTPException: _refused, DatabaseAway: _away, Exception: _broken},
        response_headers={"X-Content-Type-Options": "nosniff"},
        openapi_config=None,
        logging_config=None,
    )


def _refused(_: AnyRequest, error: HTTPException) -> Response[Failure]:
    return Response(Failure(error=error.detail), status_code=error.status_code, headers=error.headers)


def _away(_: AnyRequest, error: DatabaseAway) -> Response[Failure]:
    logger.warning("the database is away: %s", type(error.__cause__).__name__)
    return Response(Failure(error=str(error)), status_code=503, headers={"Retry-After": "1"})


def _broken(request: AnyRequest, error: Exception) -> Response[Failure]:
    logger.error("failed to answer %r", request.scope["path"], exc_info=error)
    return Response(Failure(error="the board has a fault; its log has the details"), status_code=500)
