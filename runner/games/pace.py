"""How long to wait for the game. The figures are estimates for balatrobot's default speed."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self


@dataclass(frozen=True, kw_only=True)
class Pace:
    """The waits, in seconds. The first three are socket time-outs; the rest are measured by `clock` and `sleep`."""

    reply: float = 30.0  # for a move's reply
    known_hang: float = 1.0  # for the reply to a move that may well get none
    read: float = 5.0  # for `health` and `gamestate`
    settle: float = 30.0  # for the state to come to rest
    poll: float = 0.1  # between readings
    quiet: float = 0.2  # how long a state must stay the same to count as settled
    after_effects: float = 1.0  # the same, after a move whose effects can follow its reply
    tally: float = 3.0  # from a round's end to `cash_out`
    tally_won: float = 10.0  # the same once ante 8 is beaten, when `play` answers before the tally has begun
    launch_gap: float = 2.0  # between the launches of games that run side by side
    stop: float = 5.0  # for a spawned game to end, before it is killed
    clock: Callable[[], float] = time.monotonic
    sleep: Callable[[float], None] = time.sleep

    def without_pauses(self) -> Self:
        """Return the pace for a game that is settled as soon as it answers."""
        return replace(self, quiet=0.0, after_effects=0.0, tally=0.0, tally_won=0.0)


DEFAULT_PACE = Pace()
