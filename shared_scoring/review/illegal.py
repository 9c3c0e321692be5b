"""Why a move was illegal."""

from shared_scoring.game.position import Position
from shared_scoring.transcript import Move


def illegal_cause(run: Position, move: Move) -> str:
    return "other"
