"""The refusals of requests about a hosted game. None depends on what the game keeps hidden."""

from msgspec import UNSET, UnsetType

from shared_scoring.protocol.hosted import MAX_OPEN_GAMES
from shared_scoring.protocol.replies import Failure


class HostedError(Exception):
    """A refused request, with its HTTP status and its reply."""

    def __init__(self, status: int, code: str, message: str, move: int | UnsetType = UNSET) -> None:
        super().__init__(message)
        self.status, self.reply = status, Failure(error=message, code=code, move=move)


def bad_config(cause: str) -> HostedError:
    return HostedError(400, "bad_config", f"this game cannot be dealt: {cause}")


def blocked(pseudonym: str) -> HostedError:
    return HostedError(403, "blocked", f"this board's maintainers have blocked the submitter {pseudonym}")


def not_yours() -> HostedError:
    return HostedError(403, "not_yours", "this game was dealt to another key")


def unknown(game_id: str) -> HostedError:
    return HostedError(404, "unknown_game", f"no hosted game has the id {game_id[:200]!r}")


def too_many_open() -> HostedError:
    return HostedError(409, "too_many_open", f"this key has {MAX_OPEN_GAMES} games open: finish or resign one first")


def other_move(index: int, following: int) -> HostedError:
    return HostedError(409, "other_move", f"index {index} was another move; the next is {following}", following)


def gap(index: int, following: int) -> HostedError:
    return HostedError(409, "gap", f"expected the move of index {following}, seen {index}", following)


def ended(moves: int) -> HostedError:
    return HostedError(409, "ended", "this game has ended, and takes no more moves", moves)


def in_transcript(moves: int) -> HostedError:
    return HostedError(409, "ended", "this game has ended, and its transcript holds its moves", moves)


def void() -> HostedError:
    return HostedError(410, "void", "this game is void and counts for nothing: the board's engine cannot play it")


def newer_engine() -> HostedError:
    return HostedError(503, "newer_engine", "a newer release of the server dealt this game; try again shortly")
