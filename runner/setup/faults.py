"""How set-up fails."""

from runner.faults import Fault


class SetupFault(Fault):
    """Something cannot be installed or removed. The message names the cause and, where there is one, the fix."""
