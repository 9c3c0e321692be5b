"""The requests that a player makes of a board that deals games. Every one is safe to repeat."""

from typing import TypeVar
from urllib.parse import quote

import httpx
import msgspec

from runner.board.client import BoardClient, NotDelivered, explanation, status_line
from runner.faults import BoardFault, GameFault
from shared_scoring.protocol.hosted import (
    DealBody,
    EndedGame,
    EndedGames,
    HostedEntry,
    HostedMoves,
    HostedOverview,
    HostedPosition,
    MoveBody,
)
from shared_scoring.transcript.schema import as_played

_RETRIES = 7  # about a minute, once the board has answered

Reply = TypeVar("Reply")


class UnknownGame(GameFault):
    """The board knows no such game, though it may again."""


class VoidGame(GameFault):
    """The board has dropped the game for good."""


class HostedConnection:
    """The hosted routes of one board, under one key. A refusal is raised as a fault that gives the board's words."""

    def __init__(self, client: BoardClient, address: str) -> None:
        self.client, self._address = client, address

    def overview(self, **query: str) -> HostedOverview:
        """Return the key's open games, and the first page of its entries."""
        response = self.call("GET", "/hosted", None, **query)
        self._expect_route(response)
        return self._read(response, HostedOverview, "to list your games")

    def entries(self, model_id: str) -> list[HostedEntry]:
        """Return all the key's entries of one model, under whatever id the board now lists it."""
        entries: list[HostedEntry] = []
        while True:
            page = self.overview(model=model_id, offset=str(len(entries)))
            entries += page.entries
            if not page.entries or len(entries) >= page.total_entries:
                return entries

    def ended_games(self, entry_id: str) -> list[EndedGame]:
        """Return an entry's ended games, in the order dealt."""
        games: list[EndedGame] = []
        while True:
            response = self.call("GET", "/hosted/games", entry=entry_id, offset=str(len(games)))
            page = self._read(response, EndedGames, "to list the entry's games")
            games += page.games
            if not page.games or len(games) >= page.total:
                return games

    def deal(self, body: DealBody) -> HostedPosition:
        """Ask for a game, or for the one that this `clientGameId` was given before."""
        response = self.call("POST", "/hosted", body)
        self._expect_route(response)
        if response.status_code == httpx.codes.CONFLICT:
            raise BoardFault(f"{self._address} refused to deal: {explanation(response)}. `runner resign` lists them.")
        return self._position(response, "to deal a game")

    def position(self, game_id: str) -> HostedPosition:
        """Return where a game stands."""
        return self._position(self.call("GET", _route(game_id)), "to show the game")

    def moves(self, game_id: str, first: int) -> HostedMoves | None:
        """Return a game's beginning, and a page of its moves from that index on. Return None once it has ended."""
        response = self.call("GET", f"{_route(game_id)}/moves", offset=str(first))
        if response.status_code == httpx.codes.CONFLICT:
            return None
        return self._read(response, HostedMoves, "to list the game's moves")

    def move(self, game_id: str, body: MoveBody) -> HostedPosition | None:
        """Make a move. Return None if the game is not waiting for one with that index."""
        response = self.call("POST", f"{_route(game_id)}/moves", body)
        return None if response.status_code == httpx.codes.CONFLICT else self._position(response, "the move")

    def resign(self, game_id: str) -> HostedPosition:
        """End a game where it stands."""
        return self._position(self.call("POST", f"{_route(game_id)}/resign"), "the resignation")

    def pause(self, game_id: str) -> None:
        """Tell the board's Live page that nobody is playing a game."""
        self.call("POST", f"{_route(game_id)}/pause")

    def transcript(self, run_id: str) -> bytes:
        """Return the transcript of a game that has ended."""
        response = self.call("GET", "/transcript", game=run_id)
        if response.status_code == httpx.codes.NOT_FOUND and _is_from_the_board(response):
            raise VoidGame(f"it has ended, but {self._address} has hidden or removed its run")
        return self._content(response, "to give the transcript")

    def call(self, method: str, route: str, body: msgspec.Struct | None = None, **query: str) -> httpx.Response:
        """Send a request to `/api{route}`, and return its success or refusal."""
        try:
            response = self.client.call(method, route, msgspec.json.encode(body) if body else b"", **query)
        except NotDelivered as error:
            raise BoardFault(str(error)) from None
        self.client.retries = _RETRIES
        return response

    def _expect_route(self, response: httpx.Response) -> None:
        if response.status_code in (httpx.codes.NOT_FOUND, httpx.codes.METHOD_NOT_ALLOWED):
            raise BoardFault(
                f"hosted games need a board of Anteproof 0.7.0 or later, and {self._address} is none. Check SUBMIT_URL."
            )

    def _position(self, response: httpx.Response, asked: str) -> HostedPosition:
        position = self._read(response, HostedPosition, asked)
        return msgspec.structs.replace(position, state=as_played(position.state))

    def _read(self, response: httpx.Response, kind: type[Reply], asked: str) -> Reply:
        try:
            return msgspec.json.decode(self._content(response, asked), type=kind)
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            raise BoardFault(f"{self._address} did not answer as a board of hosted games; check SUBMIT_URL") from None

    def _content(self, response: httpx.Response, asked: str) -> bytes:
        if response.is_success:
            return response.content
        faults = {404: UnknownGame, 410: VoidGame} if _is_from_the_board(response) else {}
        fault = faults.get(response.status_code, BoardFault)
        raise fault(f"{self._address} refused {asked}: {explanation(response)}")


def _is_from_the_board(response: httpx.Response) -> bool:
    """Tell the board's own error from a proxy's, which may be a 404 while the board behind it restarts."""
    return explanation(response) != status_line(response)


def _route(game_id: str) -> str:
    return f"/hosted/{quote(game_id, safe='')}"
