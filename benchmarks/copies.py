"""What a copy of a game costs, beside `deepcopy` and a replay of its moves: `python benchmarks/copies.py`."""

from collections.abc import Callable
from copy import deepcopy
from timeit import repeat

from runner import GameClient
from shared_scoring.actions import parse_act
from shared_scoring.baselines import greedy
from shared_scoring.baselines.simple import move_on
from shared_scoring.game import Game

SEED, MOVES = "BENCH01", 60


def milliseconds(work: Callable[[], object]) -> float:
    return min(repeat(work, number=10, repeat=7)) * 100


def main() -> None:
    client, game, actions = GameClient("practice"), Game(SEED), []
    state = client.start_run(SEED, deck="RED", stake="WHITE")
    while len(actions) < MOVES and not client.outcome:
        decision = greedy.choose(state) or move_on(state)
        actions.append({"tool": decision.tool, "args": decision.args})
        state = client.execute_action(actions[-1])
        game.apply(parse_act(decision.tool, decision.args))

    again = client.clone()

    def replay() -> None:
        again.start_run(SEED, deck="RED", stake="WHITE")
        for action in actions:
            again.execute_action(action)

    for name, quick, other, slow in (
        ("Game.copy", game.copy, "deepcopy", lambda: deepcopy(game)),
        ("GameClient.clone", client.clone, f"making its {len(actions)} moves again", replay),
    ):
        took = milliseconds(quick)
        print(f"{name}: {took:.2f} ms, {milliseconds(slow) / took:.1f} times as fast as {other}")


if __name__ == "__main__":
    main()
