"""What the board is. Its numbers and the flags' meanings come from the code that applies them."""

from fractions import Fraction

from litestar import Response, get

from server.http.context import AnyRequest, run_url
from server.web.rendering import page
from server.web.wording import OUTCOMES
from shared_scoring.checks.flags import FLAGS, HOLDING_FLAGS
from shared_scoring.leaderboard.ranking import MAIN_TRACK, RANKED_SEEDS
from shared_scoring.leaderboard.statistics import CONFIDENCE
from shared_scoring.protocol.hosted import EXPIRY_DAYS
from shared_scoring.score import BLINDS_PER_ANTE, legality, points, rounded
from shared_scoring.verdict import SCORED_OUTCOMES

# The game that the page works through: ten and a half blinds, with 2 illegal moves in 100.
_EXAMPLE = rounded(points(Fraction(21, 2) / (MAIN_TRACK.target_ante * BLINDS_PER_ANTE), legality(2, 100)))
# Two skipped blinds, and a tenth of the boss's target.
_SKIPPING = rounded(points(Fraction(21, 10) / (MAIN_TRACK.target_ante * BLINDS_PER_ANTE), legality(0, 7)))


@get("/about")
async def about_page(request: AnyRequest) -> Response[str]:
    return await page(
        "about.html",
        board_url=run_url(request, "").removesuffix("/game/"),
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
