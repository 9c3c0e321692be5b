"""How far the baselines get, and how long a game takes: `python benchmarks/baselines.py [SEEDS]`."""

import statistics
import sys
import time

from runner.players.baselines import BASELINES
from runner.players.player import Player
from shared_scoring import score
from shared_scoring.actions import parse_act
from shared_scoring.game import Game
from shared_scoring.game.view import game_state
from shared_scoring.observe import deck_of, observe
from shared_scoring.phases import GAME_OVER, HAND, PACK
from shared_scoring.referee.turn import Turn
from shared_scoring.transcript.facts import facts_of
from shared_scoring.transcript.schema import DEFAULT_TARGET_ANTE, State


def play(player: Player, seed: str) -> list[State]:
    """On the engine itself, where an illegal move raises."""
    game, deck = Game(seed), None
    states: list[State] = []
    while True:
        raw = game_state(game.run)
        if not states or (raw["state"] in (HAND, PACK) and raw["state"] != states[-1].state):
            deck = deck_of(raw)
        states.append(state := observe(raw, deck))
        if state.state == GAME_OVER or state.ante > DEFAULT_TARGET_ANTE:
            return states
        decision = player.decide(Turn(state=state, target_ante=DEFAULT_TARGET_ANTE))
        game.apply(parse_act(decision.tool, decision.args))


def score_of(states: list[State]) -> float:
    progress = score.progress(facts_of(states), DEFAULT_TARGET_ANTE)
    return score.rounded(score.points(progress, score.legality(0, len(states) - 1)))


def main(count: int) -> None:
    for name, make in BASELINES.items():
        scores, antes, moves, seconds = [], [], [], []
        for number in range(1, count + 1):
            start = time.process_time()
            states = play(make(), f"BASE{number:04}")
            seconds.append(time.process_time() - start)
            scores.append(score_of(states))
            antes.append(max(state.ante for state in states) - 1)
            moves.append(len(states) - 1)
        print(
            f"{name}: {count} seeds, mean score {statistics.mean(scores):.1f} (sd {statistics.pstdev(scores):.1f});"
            f" antes cleared: mean {statistics.mean(antes):.2f}, median {statistics.median(antes):g},"
            f" most {max(antes)}; {statistics.mean(moves):.0f} moves a game;"
            f" CPU a game: mean {statistics.mean(seconds):.2f} s, most {max(seconds):.2f} s"
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100)
