"""A verdict on a transcript, which is not stored."""

from litestar import Response, get, post
from litestar.exceptions import ClientException
from msgspec import Struct

from server.http.bodies import read_body
from server.http.context import AnyRequest, board_of, throttle
from server.web.outcomes import OUTCOMES
from server.web.rendering import page
from shared_scoring.codec import MAX_BODY_BYTES, MalformedTranscript
from shared_scoring.flags import FLAGS, HOLDING_FLAGS
from shared_scoring.ranking import RANKED_SEEDS
from shared_scoring.reply import Failure, refusal_reply
from shared_scoring.verdict import SCORED_OUTCOMES, Accepted, Refusal


class Verified(Struct, frozen=True, kw_only=True, rename="camel"):
    """200: the board would accept this run. `finished` says that its outcome counts toward a mean."""

    ok: bool = True
    verdict: Accepted
    finished: bool
    ranked_seed: bool


@get("/verify")
async def verify_page() -> Response[str]:
    return await page(
        "verify.html", most_bytes=MAX_BODY_BYTES, outcomes=OUTCOMES, flags=FLAGS, holding_flags=HOLDING_FLAGS
    )


@post("/api/verify", status_code=200)
async def verify_run(request: AnyRequest) -> Response[Verified | Failure]:
    await throttle(request)
    try:
        judged = await board_of(request).judge(await read_body(request))
    except MalformedTranscript as error:
        raise ClientException(str(error)) from None
    if isinstance(judged, Refusal):
        return Response(refusal_reply(judged), status_code=422)
    run = judged.verdict
    return Response(
        Verified(verdict=run, finished=run.outcome in SCORED_OUTCOMES, ranked_seed=run.seed in RANKED_SEEDS)
    )


ROUTES = (verify_page, verify_run)
