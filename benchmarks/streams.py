"""Hosted games beside practice ones: the odds are the same, and looking ahead is of no use.

python benchmarks/streams.py odds [GAMES]          `greedy`'s mean on each, over 300 games
python benchmarks/streams.py ahead [GAMES] [TRIES] what it gains by trying each of 24 games 9 times on our engine first
"""

import statistics
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))


from runner.players.baselines import BASELINES
from shared_scoring.game import Game
from shared_scoring.referee.engine import EngineReferee, hosted_referee
from tests.keyed_games import LookingAhead, keyed_seed, play

SEATS = {
    "practice": lambda number: EngineReferee(Game(f"BASE{number:04}")),
    "hosted": lambda number: hosted_referee(keyed_seed(number), "RED", "WHITE"),
}


def scores(kind, games, make_player=BASELINES["greedy"]):
    return [play(SEATS[kind](number), make_player().decide)[1] for number in range(1, games + 1)]


def summary(values):
    return f"{statistics.mean(values):.1f}, standard error {statistics.stdev(values) / len(values) ** 0.5:.1f}"


def odds(games=300):
    for kind in SEATS:
        print(f"{kind}: mean {summary(scores(kind, games))}")


def ahead(games=24, tries=9):
    for kind in SEATS:
        plain, informed = scores(kind, games), scores(kind, games, lambda: LookingAhead("greedy", tries))
        gains = [after - before for before, after in zip(plain, informed, strict=True)]
        print(f"{kind}: {statistics.mean(plain):.1f} becomes {statistics.mean(informed):.1f}; gain {summary(gains)}")


if __name__ == "__main__":
    commands = {"odds": odds, "ahead": ahead}
    if sys.argv[1:2] not in ([name] for name in commands):
        sys.exit(__doc__)
    commands[sys.argv[1]](*map(int, sys.argv[2:]))
