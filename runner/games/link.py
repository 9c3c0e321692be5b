"""`GameLink`: the interface to a game on this machine, real or practice."""

from abc import ABC, abstractmethod
from typing import Any

from msgspec.structs import asdict

from runner.faults import GameFault
from runner.rpc import RpcError
from shared_scoring.actions import Act
from shared_scoring.builds import Variant
from shared_scoring.referee.referee import Referee
from shared_scoring.transcript.schema import GameKind

Json = dict[str, Any]

REFUSALS = frozenset({"BAD_REQUEST", "INVALID_STATE", "NOT_ALLOWED"})


class GameLink(ABC):
    """Starts a game and makes moves in it. Every state is settled, and in the shape of balatrobot 1.5.2.

    Any method may raise GameFault. A link belongs to one thread at a time.
    """

    kind: GameKind

    @abstractmethod
    def start(self, seed: str, deck: str, stake: str) -> Json:
        """Abandon any run in progress, and begin one."""

    def start_as(self, seed: str, deck: str, stake: str, variant: Variant) -> Json:
        """As `start`, under the given rules and engine. Only a practice table has the choice."""
        return self.start(seed, deck, stake)

    def referee(self, seed: str, deck: str, stake: str, variant: Variant | None = None) -> Referee:
        """Begin a run, which is then played through the referee alone."""
        return Referee(
            self.start_as(seed, deck, stake, variant) if variant else self.start(seed, deck, stake), self.act
        )

    @abstractmethod
    def act(self, act: Act) -> Json:
        """Send a move, once. ModelFault means that the game refused it and that nothing changed."""

    @abstractmethod
    def state(self) -> Json:
        """Read the state afresh."""


def variant_params(variant: Variant) -> Json:
    """Return what a table's `start` takes beyond balatrobot's."""
    return {"rules": asdict(variant.rules), "engine": variant.engine}


def failure(method: str, error: RpcError) -> GameFault:
    """Return the game's fault for an error that is no refusal."""
    return GameFault(f"The game answered `{method}` with {error.name}: {error.message}")
