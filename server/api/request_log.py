"""Logging and counting every request. Only the route's pattern is kept: nothing that the client chose to send."""

import logging
import time
from http import HTTPMethod

from litestar.types import ASGIApp, Message, Receive, Scope, Send

from server import metrics
from server.api.context import STREAM_PATHS

_UNANSWERED = 499  # as nginx logs a client that left
_RESULTS = {403: "forbidden", 422: "refused", 429: "limited", 499: "abandoned", 500: "fault", 503: "unavailable"}

logger = logging.getLogger(__name__)


def route_of(scope: Scope) -> str:
    """Return the pattern of the route that a request matched."""
    return scope.get("path_template") or "unmatched"


def note_duplicate(scope: Scope) -> None:
    """Count this submission as one that the board had already."""
    scope["state"]["result"] = "deduped"


def logged(app: ASGIApp) -> ASGIApp:
    """Wrap an application so that every request is logged and counted."""

    async def logging_app(scope: Scope, receive: Receive, send: Send) -> None:
        method = str(scope.get("method"))
        method = method if method in HTTPMethod.__members__ else "OTHER"
        began, status, streaming = time.perf_counter(), _UNANSWERED, False

        async def sending(message: Message) -> None:
            nonlocal status, streaming
            if message["type"] == "http.response.start":
                status = message["status"]
                if streaming := status == 200 and route_of(scope) in STREAM_PATHS:
                    metrics.OPEN_STREAMS.inc()
            await send(message)

        try:
            await app(scope, receive, sending)
        finally:
            seconds, route = time.perf_counter() - began, route_of(scope)
            fields = {"method": method, "route": route, "status": status, "ms": round(seconds * 1000, 1)}
            metrics.REQUESTS.labels(method, route, status).inc()
            if streaming:
                metrics.OPEN_STREAMS.dec()
            else:
                metrics.REQUEST_SECONDS.labels(route).observe(seconds)
            if (method, route) == ("POST", "/api/runs"):
                accepted = scope.get("state", {}).get("result", "stored")
                fields["result"] = accepted if status == 200 else _RESULTS.get(status, "malformed")
                metrics.SUBMISSIONS.labels(fields["result"]).inc()
            logger.info("request", extra={"fields": fields})

    return logging_app
