"""Built-in players. They use no model, see only what a model sees, and always answer a turn in the same way."""

from collections.abc import Callable
from functools import partial

from runner.players.baselines import greedy
from runner.players.baselines.baseline import Baseline, choose_naively
from runner.players.player import Player

BASELINES: dict[str, Callable[[], Player]] = {
    "naive": partial(Baseline, "naive", choose_naively),
    "greedy": partial(Baseline, "greedy", greedy.choose),
}
