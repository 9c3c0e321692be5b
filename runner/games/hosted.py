"""What the runner holds while it plays a game that a board deals."""

from abc import ABC, abstractmethod
from typing import Literal

from runner.faults import GameFault
from shared_scoring.protocol.hosted import DealBody, HostedPosition, MoveBody


class UnknownGame(GameFault):
    """The board knows no such game, though it may again."""


class VoidGame(GameFault):
    """The board has dropped the game for good."""


class DealerClient(ABC):
    """Every request is safe to repeat. Any may raise BoardFault. A dealer belongs to one thread at a time."""

    kind: Literal["hosted"] = "hosted"

    @abstractmethod
    def deal(self, body: DealBody) -> HostedPosition:
        """A new game, or the one that was dealt for this `clientGameId` before."""

    @abstractmethod
    def position(self, game_id: str) -> HostedPosition: ...

    @abstractmethod
    def move(self, game_id: str, body: MoveBody) -> HostedPosition | None:
        """None if the game is not waiting for a move with that index."""

    @abstractmethod
    def resign(self, game_id: str) -> HostedPosition: ...

    @abstractmethod
    def transcript(self, run_id: str) -> bytes:
        """The board's own record of a game that has ended."""
