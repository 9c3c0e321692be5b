"""A game's page."""

import asyncio
from urllib.parse import unquote_to_bytes

from litestar import Response, get

from server.api.games import WINDOW
from server.http.context import AnyRequest, board_of, query_of
from server.store.records import View
from server.web.charts.chips import BOTTOM, amount, chips_chart
from server.web.parts.timeline import timeline_of
from server.web.rendering import page
from server.web.wording import game as game_words
from shared_scoring.flags import FLAGS, HOLDING_FLAGS
from shared_scoring.ranking import Cell
from shared_scoring.verdict import Track


@get("/game/{game_id:path}")
async def game_page(request: AnyRequest) -> Response[str]:
    # The router's own parameter is unescaped twice and loses slashes, and a client's id may hold both.
    game_id = unquote_to_bytes(request.scope["raw_path"].partition(b"?")[0].partition(b"/game/")[2])
    run, transcript = await board_of(request).game(game_id.decode(errors="replace"))
    timeline = await asyncio.to_thread(timeline_of, transcript)
    track = Track(run.game, run.deck, run.stake, run.target_ante)
    played = Cell(
        track=track,
        model_id=run.model_id,
        effort=run.effort,
        seed=run.seed,
        setup=run.setup,
        submitter=run.submitter,
        trusted=run.trusted,
        total=run.score,
    )
    return await page(
        "game.html",
        section="",
        run=run,
        entry_id=played.entry.id,
        final_state_derived=transcript.final_state_derived,
        view=View(track),
        start=query_of(request).number("move", 0, 0, timeline.last),
        window=WINDOW,
        timeline=timeline,
        chart=await asyncio.to_thread(chips_chart, timeline.rounds),
        bottom=BOTTOM,
        amount=amount,
        words=game_words,
        flag_meanings=FLAGS,
        holding_flags=() if run.game == "hosted" else HOLDING_FLAGS,
    )
