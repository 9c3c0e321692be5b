"""Every row of a view. `GET /api` gives a model once, and so can hide a row whose runs were all left out."""

from server.board import Board
from server.leaderboard import leaderboard
from server.records import View
from server.replies import Row
from server.store.totals import totals


async def every_row(board: Board, view: View) -> list[Row]:
    """Ranked, then provisional, then unranked, each best first."""
    cells = await totals(board.database, view)
    return [
        *leaderboard(view.track, [cell for cell in cells if not cell.row.other_seeds]).leaderboard,
        *leaderboard(view.track, [cell for cell in cells if cell.row.other_seeds]).unranked,
    ]
