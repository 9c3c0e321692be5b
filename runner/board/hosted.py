"""A board's routes for hosted games."""

import hashlib
import secrets
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from urllib.parse import quote

import httpx
import msgspec

from runner.board.client import TEMPORARY, BoardClient, NotDelivered, explanation, status_line
from runner.board.keys import NoKey, key_for
from runner.faults import BoardFault
from runner.network import board_address, is_loopback
from runner.session.hosted_seat import DealerClient, UnknownGame, VoidGame
from runner.settings import SubmitSettings
from shared_scoring.protocol.hosted import EXPIRY_DAYS, DealBody, HostedPosition, MoveBody
from shared_scoring.transcript.schema import as_played

_FIRST_RETRIES = 2  # a board that has never answered is more likely absent than restarting
_RETRIES = 7  # about a minute

OPEN_GAME = (
    "Until it ends, an open game holds back the later games of its entry. "
    f"After {EXPIRY_DAYS} days without a move it expires, and counts as it stands; `runner resign` ends it now."
)


class HostedGames:
    """The board at SUBMIT_URL as a source of games. Nothing is sent until a game is asked for."""

    def __init__(
        self, settings: SubmitSettings, on_wait: Callable[[str, float], None] = lambda cause, seconds: None
    ) -> None:
        self._settings, self._on_wait, self.address = settings, on_wait, board_address(settings.url)
        self.may_be_temporary = not settings.keyed  # true where this command started the board, and says so
        if not settings.may_send_to(settings.url):
            raise BoardFault(
                f"hosted games are public, and {self.address} is on another machine, but submission is turned off by "
                f"{settings.turned_off_by}. Turn it on, or use the practice table."
            )
        try:
            self._key = key_for(settings.url) if settings.keyed else secrets.token_urlsafe(32)
        except NoKey as error:
            raise BoardFault(f"hosted games need a key: {error}") from None

    @property
    def series(self) -> str:
        """What stands for the seed in a slot. Each board has its own key, and only that key can resume a game."""
        return f"hosted-{hashlib.sha256(f'series {self._key}'.encode()).hexdigest()[:8]}"

    @property
    def notice(self) -> str:
        return (
            f"Every game that {self.address} deals is public, the player's reasoning included, "
            "and counts, even if it is resigned or left."
        )

    @contextmanager
    def seat(self, job: int) -> Iterator[DealerClient]:
        try:
            board = BoardClient(self._settings, retries=_FIRST_RETRIES, on_wait=self._on_wait, key=self._key)
        except NotDelivered as error:
            raise BoardFault(str(error)) from None
        with closing(board):
            yield _BoardDealer(board, self.address, must_last=not self.may_be_temporary)


class _BoardDealer(DealerClient):
    def __init__(self, board: BoardClient, address: str, *, must_last: bool = True) -> None:
        self._board, self._address, self._must_last = board, address, must_last

    def deal(self, body: DealBody) -> HostedPosition:
        if self._must_last and is_loopback(self._board.url):
            self._call("GET", "/games", model="none", limit="1")  # a cheap success, for its headers
            if self._board.is_temporary:
                raise BoardFault(
                    f"no game was dealt: {self._address} is {TEMPORARY}. "
                    "Close it and start `server serve`, or set SUBMIT_URL to the board that you mean."
                )
        response = self._call("POST", "/hosted", body)
        if response.status_code in (httpx.codes.NOT_FOUND, httpx.codes.METHOD_NOT_ALLOWED):
            raise BoardFault(
                f"{self._address} deals no games: that needs a board of Anteproof 0.6.0 or later. Check SUBMIT_URL."
            )
        if response.status_code == httpx.codes.CONFLICT:
            raise BoardFault(f"{self._address} refused to deal: {explanation(response)}. `runner resign` lists them.")
        return self._position(response, "to deal a game")

    def position(self, game_id: str) -> HostedPosition:
        return self._position(self._call("GET", _route(game_id)), "to show the game")

    def move(self, game_id: str, body: MoveBody) -> HostedPosition | None:
        response = self._call("POST", f"{_route(game_id)}/moves", body)
        return None if response.status_code == httpx.codes.CONFLICT else self._position(response, "the move")

    def resign(self, game_id: str) -> HostedPosition:
        return self._position(self._call("POST", f"{_route(game_id)}/resign"), "the resignation")

    def transcript(self, run_id: str) -> bytes:
        response = self._call("GET", "/transcript", game=run_id)
        if response.status_code == httpx.codes.NOT_FOUND and _is_the_boards_word(response):
            raise VoidGame(f"it has ended, but {self._address} has hidden or removed its run")
        return self._content(response, "to give the transcript")

    def _call(self, method: str, route: str, body: msgspec.Struct | None = None, **query: str) -> httpx.Response:
        try:
            response = self._board.call(method, route, msgspec.json.encode(body) if body else b"", **query)
        except NotDelivered as error:
            raise BoardFault(str(error)) from None
        self._board.retries = _RETRIES
        return response

    def _position(self, response: httpx.Response, asked: str) -> HostedPosition:
        try:
            position = msgspec.json.decode(self._content(response, asked), type=HostedPosition)
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            raise BoardFault(f"{self._address} did not answer with a game's position; check SUBMIT_URL") from None
        return msgspec.structs.replace(position, state=as_played(position.state))

    def _content(self, response: httpx.Response, asked: str) -> bytes:
        if response.is_success:
            return response.content
        faults = {404: UnknownGame, 410: VoidGame} if _is_the_boards_word(response) else {}
        fault = faults.get(response.status_code, BoardFault)
        raise fault(f"{self._address} refused {asked}: {explanation(response)}")


def _is_the_boards_word(response: httpx.Response) -> bool:
    """A proxy may answer 404 while the board behind it restarts, and that is no reason to give a game up."""
    return explanation(response) != status_line(response)


def _route(game_id: str) -> str:
    return f"/hosted/{quote(game_id, safe='')}"
