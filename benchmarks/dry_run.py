"""Measures the assumptions of `bench --dry-run` on recorded games, and how often its ranges hold what games then use.

Usage: python -m benchmarks.dry_run FOLDER, which holds recorded games of language models as `*.jsonl.xz`.
"""

import json
import lzma
import random
import sys
from collections import defaultdict
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple

from runner.bench.dry_run.ranges import GAME_OUTPUT, GAME_REQUESTS, Range, predicted

TRIALS = 500  # for each model


class Game(NamedTuple):
    """What a game used. The recordings' player made some moves unasked, which count as mean answers."""

    requests: int
    tokens_out: float
    dollars: float


def read_games(folder: Path) -> dict[str, list[Game]]:
    """Return the recorded games by model."""
    games = defaultdict(list)
    for path in sorted(folder.glob("*.jsonl.xz")):
        first, *moves = map(json.loads, lzma.decompress(path.read_bytes()).splitlines())
        answer = fmean(move["tokens_out"] or 0 for move in moves if move.get("tokens_in"))
        dollars = sum(move.get("cost_usd") or 0 for move in moves)
        games[first["player"]].append(Game(len(moves), len(moves) * answer, dollars))
    return games


def main() -> None:
    models, chance = read_games(Path(sys.argv[1])), random.Random(0)
    print(f"{sum(map(len, models.values()))} games of {len(models)} models")
    for field, assumed in (("requests", GAME_REQUESTS), ("tokens_out", GAME_OUTPUT)):
        means = [fmean(getattr(game, field) for game in games) for games in models.values()]
        print(f"{field} a game: means of {min(means):,.0f} to {max(means):,.0f}; assumed {assumed}")
    for earlier in (1, 3, 8, 24):
        held, widths = [], []
        for games in models.values():
            costs = [game.dollars for game in games]
            for _ in range(TRIALS):
                low, high = predicted(chance.choices(costs, k=earlier), Range(24, 24))
                held.append(low <= sum(chance.choices(costs, k=24)) <= high)
                widths += [high / low] if low else []
        print(f"{earlier} earlier games: holds the cost of 24 more in {fmean(held):.1%}; high/low {median(widths):.1f}")


if __name__ == "__main__":
    main()
