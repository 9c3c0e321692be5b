"""The runner's exceptions, by whose fault it was.

Only the model's costs points. The others stop a game, which can then be resumed.
"""

from shared_scoring.referee.faults import Fault, GameFault, ModelFault

__all__ = ["BoardFault", "Fault", "GameFault", "ModelFault", "ProviderFault", "RunnerFault"]


class ProviderFault(Fault):
    """The model's endpoint gave no answer, though it was retried where that could help."""

    code = "PROVIDER_FAULT"
    cost_usd: float | None = None  # what the failed requests cost all the same, where that is known


class BoardFault(Fault):
    """The board that deals a hosted game cannot be used, or gave no answer, though it was retried."""

    code = "BOARD_FAULT"


class RunnerFault(Fault):
    """The runner itself failed, as when a journal cannot be written or a player crashes."""

    code = "RUNNER_FAULT"


class SetupFault(Fault):
    """Something cannot be installed or removed. The message names the cause and, where there is one, the fix."""
