"""A game's page."""

import asyncio
import re
from urllib.parse import unquote_to_bytes

from litestar import Response, get
from litestar.exceptions import NotFoundException

from server.api.context import AnyRequest, board_of
from server.api.games import WINDOW
from server.api.query import Text
from server.board import Board
from server.runs.public.publisher import PublicGame
from server.runs.public.timeline import with_outcome
from server.runs.records import StoredRun, View
from server.web import wording
from server.web.charts.chips import BOTTOM, amount, chips_chart
from server.web.rendering import page
from shared_scoring.checks.flags import FLAGS, HOLDING_FLAGS
from shared_scoring.leaderboard.ranking import Cell
from shared_scoring.verdict import Track

_MOVE = Text("move", "The move to open at, from 0.", "")


@get("/game/{game_id:path}")
async def game_page(request: AnyRequest) -> Response[str]:
    """Show a game's verdict and charts. The page's script fetches its moves and its review."""
    # The router's own parameter is unescaped twice and loses slashes, and a client's id may hold both.
    game_id = unquote_to_bytes(request.scope["raw_path"].partition(b"?")[0].partition(b"/game/")[2])
    board = board_of(request)
    run, game = await _find(board, game_id.decode(errors="replace"))
    outline = await board.publisher.outline(game)
    timeline = with_outcome(outline.timeline, run.outcome)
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
        final_state_derived=outline.final_state_derived,
        view=View(track),
        start=_nearest(_MOVE.read(request), timeline.last),
        window=WINDOW,
        timeline=timeline,
        chart=await asyncio.to_thread(chips_chart, timeline.rounds),
        bottom=BOTTOM,
        amount=amount,
        words=wording,
        flag_meanings=FLAGS,
        holding_flags=() if run.game == "hosted" else HOLDING_FLAGS,
    )


async def _find(board: Board, game_id: str) -> tuple[StoredRun, PublicGame]:
    """Open the game that the path names.

    A slash at the end may belong to a client's id, so it is dropped only if no game has it.
    """
    try:
        return await board.public_game(game_id)
    except NotFoundException:
        if not game_id.endswith("/"):
            raise
        return await board.public_game(game_id.rstrip("/"))


def _nearest(move: str, last: int) -> int:
    """Read the move to open at, forgivingly.

    A link that was pasted into a sentence often takes its punctuation along.
    """
    digits = re.match(r"\s*0*([0-9]{1,9})", move)
    return min(int(digits[1]), last) if digits else 0
