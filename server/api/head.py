"""Answering HEAD on every route that answers GET."""

import asyncio
from typing import Any

from litestar.types import ASGIApp, Message, Receive, ReceiveMessage, Scope, Send


def answering_head(app: ASGIApp) -> ASGIApp:
    """Wrap an application so that HEAD gets the status and headers of GET, and no body.

    Once the headers are out, the route is told that its client has left. That stops a stream or a download.
    """

    async def head_app(scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "HEAD":
            await app(scope, receive, send)
            return
        answered = False

        async def receiving() -> ReceiveMessage:
            return {"type": "http.disconnect"} if answered else await receive()

        async def sending(message: Message) -> None:
            nonlocal answered
            if answered:
                await asyncio.sleep(0)  # A stream that never waits can be cancelled only here.
            else:
                answered = True
                await send(message)

        as_get: Any = {**scope, "method": "GET"}
        try:
            await app(as_get, receiving, sending)
        finally:
            scope.update(as_get | {"method": "HEAD"})  # The request's log reads the route that was matched.
        await send({"type": "http.response.body", "body": b"", "more_body": False})

    return head_app
