"""Handing each job a game."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Protocol

from runner.faults import GameFault
from runner.games.connection import NotListening
from runner.games.hosted import DealerClient
from runner.games.link import GameLink
from runner.games.pace import Pace
from runner.games.practice import PracticeLink
from runner.games.remote import RemoteLink


class GameSource(Protocol):
    def seat(self, job: int) -> AbstractContextManager[GameLink]:
        """A link for one game. Jobs count from 0, and each has one seat at a time."""


class SeatSource(Protocol):
    def seat(self, job: int) -> AbstractContextManager[GameLink | DealerClient]:
        """As `GameSource`, though a board may deal the game."""


class PracticeGames:
    @contextmanager
    def seat(self, job: int) -> Iterator[GameLink]:
        yield PracticeLink()


class AttachedGames:
    def __init__(self, ports: range, pace: Pace) -> None:
        self._ports, self._pace = ports, pace

    @contextmanager
    def seat(self, job: int) -> Iterator[GameLink]:
        port = self._ports[job]
        try:
            link = RemoteLink(port, self._pace)
        except NotListening:
            raise GameFault(
                f"No game is listening on port {port}. Start Balatro with the balatrobot mod on that port, "
                "or use `--game practice`, which needs no game."
            ) from None
        yield link
