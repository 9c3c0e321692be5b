"""A game's page, the windows of moves that it reads, and the transcript's download."""

import asyncio
from urllib.parse import unquote_to_bytes

import msgspec
from litestar import MediaType, Response, get

from server.http.context import AnyRequest, board_of, query_of
from server.store.records import View
from server.web import game_words
from server.web.chips_chart import BOTTOM, amount, chips_chart
from server.web.rendering import page
from server.web.timeline import timeline_of
from shared_scoring.flags import FLAGS, HOLDING_FLAGS
from shared_scoring.transcript import Move, State
from shared_scoring.verdict import Track

WINDOW = 8
MAX_WINDOW = 50


class Moves(msgspec.Struct, frozen=True, kw_only=True, rename="camel"):
    """Some of a game's `total` moves. `nextState` follows the last of them; it is null if the client kept none."""

    game_id: str
    start: int = msgspec.field(name="from")
    total: int
    moves: tuple[Move, ...]
    next_state: State | None


@get("/game/{game_id:path}")
async def game_page(request: AnyRequest) -> Response[str]:
    # The router's own parameter is unescaped twice and loses slashes, and a client's id may hold both.
    game_id = unquote_to_bytes(request.scope["raw_path"].partition(b"?")[0].partition(b"/game/")[2])
    run, transcript = await board_of(request).game(game_id.decode(errors="replace"))
    timeline = await asyncio.to_thread(timeline_of, transcript)
    return await page(
        "game.html",
        section="",
        run=run,
        view=View(Track(run.game, run.deck, run.stake, run.target_ante)),
        start=query_of(request).number("move", 0, 0, timeline.last),
        window=WINDOW,
        timeline=timeline,
        chart=await asyncio.to_thread(chips_chart, timeline.rounds),
        bottom=BOTTOM,
        amount=amount,
        words=game_words,
        flag_meanings=FLAGS,
        holding_flags=HOLDING_FLAGS,
    )


@get("/api/moves", media_type=MediaType.JSON)
async def read_moves(request: AnyRequest) -> Response[bytes]:
    query = query_of(request)
    count = query.number("count", WINDOW, 1, MAX_WINDOW)
    run, transcript = await board_of(request).game(query.text("game"))
    moves = transcript.moves
    start = query.number("from", 0, 0, len(moves))
    end = start + count
    after = moves[end].state if end < len(moves) else transcript.last_state
    reply = Moves(game_id=run.id, start=start, total=len(moves), moves=moves[start:end], next_state=after)
    return Response(await asyncio.to_thread(msgspec.json.encode, reply))


@get("/api/transcript", media_type=MediaType.JSON)
async def download_transcript(request: AnyRequest) -> Response[bytes]:
    run, opened = await board_of(request).stored_game(query_of(request).text("game"))
    return Response(opened.body, headers={"Content-Disposition": f'attachment; filename="anteproof-{run.id}.json"'})


ROUTES = (game_page, read_moves, download_transcript)
