"""Built-in players. They use no model, see only what a model sees, and always answer a turn in the same way."""

from collections.abc import Callable
from functools import partial

from runner.players.player import Player
from shared_scoring.baselines import greedy
from shared_scoring.baselines.simple import choose_naively, move_on
from shared_scoring.leaderboard.setups import BASELINE_PREFIX
from shared_scoring.referee.turn import Decision, Turn
from shared_scoring.transcript.schema import Model, State


class Baseline:
    """A player that follows a rule. Its id is all that tells its entry, so a rule that changes needs a new name."""

    def __init__(self, name: str, choose: Callable[[State], Decision | None]) -> None:
        self.model = Model(name=name, base_url_host="local", model_id=f"{BASELINE_PREFIX}{name}", mode="tools")
        self._choose = choose

    def decide(self, turn: Turn) -> Decision:
        """Return the rule's move. After a refusal it would only choose the same again, so it is not asked."""
        return (None if turn.last_error else self._choose(turn.state)) or move_on(turn.state)

    def close(self) -> None:
        """It holds nothing open."""


BASELINES: dict[str, Callable[[], Player]] = {
    "naive": partial(Baseline, "naive", choose_naively),
    "greedy": partial(Baseline, "greedy", greedy.choose),
}
