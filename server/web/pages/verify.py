"""The page that asks for a verdict on a transcript."""

from litestar import Response, get

from server.web.rendering import page
from server.web.wording import GAME_NAMES, OUTCOMES
from shared_scoring.checks.flags import FLAGS, HOLDING_FLAGS
from shared_scoring.transcript.codec import MAX_BODY_BYTES


@get("/verify")
async def verify_page() -> Response[str]:
    return await page(
        "verify.html",
        most_bytes=MAX_BODY_BYTES,
        game_names=GAME_NAMES,
        outcomes=OUTCOMES,
        flags=FLAGS,
        holding_flags=HOLDING_FLAGS,
    )
