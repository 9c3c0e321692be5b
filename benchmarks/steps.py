"""Steps a second on the practice table, beside the last release: `python benchmarks/steps.py [GAMES]`.

Both make the moves that `greedy` chose beforehand, so no time goes on choosing. A step reads the state, asks for the
valid actions and moves. The start of each game is timed too. Every round is a new process that meets each game once.
"""

import json
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from earlier import RELEASE, ROOT, earlier_release, run_python

from runner import GameClient
from shared_scoring.actions import parse_act
from shared_scoring.game import Game

ROUNDS = 5
WARMING = 2  # games that are not timed

Moves = list[dict[str, Any]]


def chosen_moves(seed: str) -> Moves:
    from runner.players.baselines import BASELINES

    player, moves = BASELINES["greedy"](), []
    with GameClient("practice") as client:
        client.start_run(seed, deck="RED", stake="WHITE", target_ante=12)
        while not client.outcome and (turn := client.turn):
            decision = player.decide(turn)
            moves.append({"tool": decision.tool, "args": decision.args})
            client.execute_action(moves[-1])
    return moves


def steps_a_second(play: Callable[[str, Moves], None], games: list[tuple[str, Moves]]) -> float:
    for game in games[:WARMING]:
        play(*game)
    start = time.process_time()
    for game in games[WARMING:]:
        play(*game)
    return sum(len(moves) for _, moves in games[WARMING:]) / (time.process_time() - start)


def one_round(games: list[tuple[str, Moves]]) -> dict[str, float]:
    """A refused move raises, so both releases are known to have made every one."""
    client = GameClient("practice")

    def through_the_client(seed: str, moves: Moves) -> None:
        client.start_run(seed, deck="RED", stake="WHITE", target_ante=12)
        for move in moves:
            client.get_state()
            client.get_valid_actions()
            client.execute_action(move)

    def on_the_engine(seed: str, moves: Moves) -> None:
        game = Game(seed)
        for move in moves:
            game.apply(parse_act(move["tool"], move["args"]))

    return {
        "GameClient": steps_a_second(through_the_client, games),
        "The engine alone": steps_a_second(on_the_engine, games),
    }


def main(count: int) -> None:
    games = [(seed, chosen_moves(seed)) for seed in (f"STEP{number:04}" for number in range(WARMING + count))]
    with earlier_release() as earlier, tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "games.json")
        file.write_text(json.dumps(games))
        script = f"import sys; sys.path.append({str(Path(__file__).resolve().parent)!r}); import steps; steps.report()"
        rounds = [
            [json.loads(run_python(tree, "-c", script, str(file))) for tree in (earlier, ROOT)] for _ in range(ROUNDS)
        ]
    steps = sum(len(moves) for _, moves in games[WARMING:])
    print(f"{count} games, {steps:,} steps. Steps a second of CPU time, as medians of {ROUNDS} rounds taken in turn:")
    for name in rounds[0][0]:
        before, now = (statistics.median(figures[name] for figures in side) for side in zip(*rounds, strict=True))
        ratios = sorted(new[name] / old[name] for old, new in rounds)
        times = f"{statistics.median(ratios):.1f} times ({ratios[0]:.1f} to {ratios[-1]:.1f})"
        print(f"{name}: {now:,.0f}, and {before:,.0f} in {RELEASE}: {times}")


def report() -> None:
    print(json.dumps(one_round(json.loads(Path(sys.argv[1]).read_text()))))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 30)
