"""What every player can do, and how much of its answer is kept."""

from typing import Protocol

from shared_scoring.referee.turn import Decision, Turn
from shared_scoring.transcript.schema import Model

TOOL_LIMIT = 60  # Evalatro's server takes no more
REASONING_LIMIT = 32_000


class Player(Protocol):
    """It keeps nothing of a game between turns, so a game can be resumed with a new one."""

    @property
    def model(self) -> Model:
        """For the transcript, with the settings really used so far."""

    def decide(self, turn: Turn) -> Decision:
        """Raises ProviderFault where no answer can be had, and never invents a move."""

    def close(self) -> None: ...
