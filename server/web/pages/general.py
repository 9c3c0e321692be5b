"""The About, Verify, Live and log pages."""

from fractions import Fraction

from litestar import Response, get

from server.api.context import AnyRequest, board_of, site_url
from server.api.query import switch
from server.api.reading import LOG_BEFORE, log_of
from server.runs.redaction import pieces
from server.web.rendering import page
from server.web.wording import ENTRY_ACTS, GAME_NAMES, OUTCOMES
from shared_scoring.checks.flags import FLAGS, HOLDING_FLAGS
from shared_scoring.leaderboard.ranking import MAIN_TRACK, RANKED_SEEDS
from shared_scoring.leaderboard.statistics import CONFIDENCE
from shared_scoring.protocol.hosted import EXPIRY_DAYS
from shared_scoring.score import BLINDS_PER_ANTE, legality, points, rounded
from shared_scoring.transcript.codec import MAX_BODY_BYTES
from shared_scoring.verdict import SCORED_OUTCOMES

# The game that the page works through: ten and a half blinds, with 2 illegal moves in 100.
_EXAMPLE = rounded(points(Fraction(21, 2) / (MAIN_TRACK.target_ante * BLINDS_PER_ANTE), legality(2, 100)))
# Two skipped blinds, and a tenth of the boss's target.
_SKIPPING = rounded(points(Fraction(21, 10) / (MAIN_TRACK.target_ante * BLINDS_PER_ANTE), legality(0, 7)))

_DEMO = switch("demo", "1 streams the recorded game.")


@get("/about")
async def about_page(request: AnyRequest) -> Response[str]:
    """Explain the board. Its numbers and the flags' meanings come from the code that applies them."""
    return await page(
        "about.html",
        board_url=site_url(request, ""),
        seeds=RANKED_SEEDS,
        expiry_days=EXPIRY_DAYS,
        blinds_per_ante=BLINDS_PER_ANTE,
        example=_EXAMPLE,
        skipping=_SKIPPING,
        outcomes=OUTCOMES,
        scored=SCORED_OUTCOMES,
        confidence=round(100 * CONFIDENCE),
        flags=FLAGS,
        holding_flags=HOLDING_FLAGS,
    )


@get("/verify")
async def verify_page() -> Response[str]:
    """Show the form that asks for a verdict on a transcript."""
    return await page(
        "verify.html",
        most_bytes=MAX_BODY_BYTES,
        game_names=GAME_NAMES,
        outcomes=OUTCOMES,
        flags=FLAGS,
        holding_flags=HOLDING_FLAGS,
    )


@get("/live")
async def live_page(request: AnyRequest) -> Response[str]:
    """Show the games in play, or the demo."""
    takes_events = bool(board_of(request).settings.ingest_key)
    return await page("live.html", demo=_DEMO.read(request), takes_events=takes_events)


@get("/log")
async def log_page(request: AnyRequest) -> Response[str]:
    """Show one page of what maintainers have done."""
    first = LOG_BEFORE.read(request) == LOG_BEFORE.default
    return await page("log.html", log=await log_of(request), first=first, pieces=pieces, entry_acts=ENTRY_ACTS)
