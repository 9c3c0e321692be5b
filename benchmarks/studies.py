"""How often studies end rightly, and the games that they take: `python benchmarks/studies.py [STUDIES]`.

A player's scores are drawn from real ones, moved so that the true gap is exact. They are those of the baselines, and of
models' recorded games, which are not part of the project: ANTEPROOF_SHARED names their folder. The fixed-size test is
Welch's at 5%, with the fewest games that give it the power that the sequential test was measured to have.

"Models" are 157 recorded games of 16 models, each less its model's mean (standard deviation 10.6). "Skewed" are one
model's 12 games, one of them far above the rest. The baselines play 100 games each. These are the figures of 2,000
studies a cell, with games as a share of the fixed-size test's. The first 24 games limit the saving at a wide GAP.

    Players           GAP  Fixed games  No gap: "clear", games  GAP: right order, games  Three times GAP: games
    models, models      2          523  3.1%, 0.72              85.7%, 0.70              0.20
    models, models      3          243  3.9%, 0.69              87.8%, 0.67              0.20
    models, models      5           93  2.9%, 0.71              88.2%, 0.71              0.28
    greedy, greedy      3          479  4.0%, 0.68              87.9%, 0.64              0.19
    greedy, greedy     10           42  3.1%, 0.77              87.0%, 0.81              0.57
    skewed, skewed      2          260  3.8%, 0.71              86.5%, 0.67              0.20
    greedy, naive       3          232  3.5%, 0.72              86.5%, 0.70              0.21
    models, constant    3          120  3.5%, 0.75              87.9%, 0.73              0.25
    skewed, naive       2          115  4.1%, 0.94              83.8%, 0.90              0.28
    skewed, constant    2           98  3.4%, 1.05              82.0%, 0.97              0.32

Ordering all 16 models took 0.55 (GAP 3) and 0.52 (GAP 5) of giving each as many games as the one that needed most.
"""

import sys
import time
from collections import defaultdict
from itertools import combinations, pairwise
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import msgspec
import numpy as np
from baselines import play, score_of
from scipy import stats

from runner.players.baselines import BASELINES
from shared_scoring.leaderboard.ranking import RANKED_GAMES
from shared_scoring.study.planning import precision_games, sequential_games
from shared_scoring.study.stopping import Study, is_precise, until_clear
from shared_scoring.transcript.codec import decode_transcript
from shared_scoring.verify import verify
from tests.recordings import transcript_of
from tests.shared_data import shared_files

BASELINE_GAMES = 100
FIXED_STUDIES = 10_000
# Two distributions and the gap. The last rows' fixed-size tests need hardly more than the 24 games that all must play.
ROWS = (
    ("models", "models", 2),
    ("models", "models", 3),
    ("models", "models", 5),
    ("greedy", "greedy", 3),
    ("greedy", "greedy", 5),
    ("skewed", "skewed", 2),
    ("skewed", "skewed", 3),
    ("skewed", "greedy", 3),
    ("greedy", "naive", 3),
    ("naive", "naive", 1),
    ("models", "constant", 3),
    ("skewed", "naive", 2),
    ("skewed", "constant", 2),
    ("constant", "skewed", 2),
    ("greedy", "greedy", 8),
    ("greedy", "greedy", 10),
)
random = np.random.RandomState()  # seeded anew for each line, so that no line depends on those before it


def real_scores() -> dict[str, np.ndarray]:
    """Return each recorded model's scores, and each baseline's."""
    scores = defaultdict(list)
    for path in shared_files("recordings/llm"):
        body = transcript_of(path)
        scores[body["model"]["name"]].append(verify(decode_transcript(msgspec.json.encode(body))).score)
    if not scores:
        sys.exit("the recordings of real games are absent; set ANTEPROOF_SHARED")
    for name, make in BASELINES.items():
        scores[name] = [score_of(play(make(), f"BASE{number:04}")) for number in range(1, BASELINE_GAMES + 1)]
    return {name: np.array(own) for name, own in scores.items()}


def distributions(scores: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Return scores less their player's mean: of all models, of the most skewed one, and of each baseline."""
    centred = {name: own - own.mean() for name, own in scores.items()}
    models = [own for name, own in centred.items() if name not in BASELINES]
    skewed = max((own for own in models if own.std() > 5), key=stats.skew)
    others = {name: centred[name] for name in BASELINES}
    return {"models": np.concatenate(models), "skewed": skewed, **others, "constant": np.zeros(1)}


def studies(players: list[np.ndarray], gap: float, count: int) -> list[Study]:
    """Run the test itself, dealing more games for as long as it wants them."""
    batch = max(games.high for games in sequential_games([own.std() for own in players], gap))
    ended = []
    for _ in range(count):
        scores: list[list[float]] = [[] for _ in players]
        while not (study := until_clear(scores, gap)).done:
            for dealt, own in zip(scores, players, strict=True):
                dealt += random.choice(own, batch).tolist()
        ended.append(study)
    return ended


def fixed_games(first: np.ndarray, second: np.ndarray, power: float, alpha: float = 0.05) -> int:
    """Return the fewest games each with which Welch's test finds the first better this often, by simulation."""
    sums, squares = np.zeros((2, FIXED_STUDIES)), np.zeros((2, FIXED_STUDIES))
    freedoms = np.geomspace(1, 100_000, 400)
    critical, games = stats.t.isf(alpha / 2, freedoms), 0
    while True:
        drawn = np.array([random.choice(own, FIXED_STUDIES) for own in (first, second)])
        sums, squares, games = sums + drawn, squares + drawn**2, games + 1
        if games >= RANKED_GAMES:
            errors = np.maximum(squares - sums**2 / games, 1e-9) / (games - 1) / games
            freedom = (games - 1) * errors.sum(0) ** 2 / (errors**2).sum(0)
            t = (sums[0] - sums[1]) / games / np.sqrt(errors.sum(0))
            if np.mean(t > np.interp(freedom, freedoms, critical)) >= power:
                return games


def two_players(shapes: dict[str, np.ndarray], count: int) -> None:
    print("scores, GAP | fixed games each | no gap: clear, games | GAP: right, games | 3 GAP: right, games | misses")
    for one, two, gap in ROWS:
        random.seed(0)
        none, at, thrice = (studies([shapes[one] + times * gap, shapes[two]], gap, count) for times in (0, 1, 3))
        false = np.mean([study.pairs[0].finding == "clear" for study in none])
        power, sure = (
            np.mean([study.pairs[0].finding == "clear" and study.pairs[0].ahead == 0 for study in ended])
            for ended in (at, thrice)
        )
        fixed = fixed_games(shapes[one] + gap, shapes[two], power)
        shares = [np.mean([study.used for study in ended]) / fixed for ended in (none, at, thrice)]
        musts = {"clear": false <= 0.06, "right": power >= 0.8}
        for label, share, most in zip(("no gap", "GAP", "3 GAP"), shares, (0.85, 0.85, 0.3), strict=True):
            musts[f"games at {label}" + (" (24 are more)" if most * fixed < RANKED_GAMES else "")] = share <= most
        print(
            f"{one} - {two}, {gap} | {fixed} | {false:.1%}, {shares[0]:.2f} | {power:.1%}, {shares[1]:.2f}"
            f" | {sure:.1%}, {shares[2]:.2f} | {', '.join(must for must, held in musts.items() if not held)}"
        )


def many_players(label: str, players: list[np.ndarray], gap: float, count: int) -> None:
    """Compare with two ways to give all the same games: as many as the longest took, and a test planned beforehand."""
    random.seed(0)
    ended, means = studies(players, gap, count), [own.mean() for own in players]
    wrong = missed = 0
    for study in ended:
        gaps = [(pair.finding, round(means[pair.ahead] - means[pair.behind], 9)) for pair in study.pairs]
        wrong += any(finding == "clear" and true <= 0 for finding, true in gaps)
        missed += any(finding == "under_gap" and abs(true) >= gap for finding, true in gaps)
    total, longest = (np.mean([add(study.used) for study in ended]) for add in (sum, max))
    pairs = len(list(combinations(players, 2)))
    ordered = sorted(players, key=np.mean)
    spread = np.mean([one.var() + two.var() for one, two in pairwise(ordered)])
    planned = len(players) * spread * ((stats.norm.isf(0.025 / pairs) + stats.norm.isf(0.15 / pairs)) / gap) ** 2
    print(
        f"{label}, GAP {gap}, {count} studies: {total:.0f} games; {total / longest / len(players):.2f} of giving all"
        f" the {longest:.0f} of the longest; {total / planned:.2f} of the {planned:.0f} that a fixed test needs for"
        f" average neighbours; any wrong order {wrong / count:.1%}, any wrong 'under GAP' {missed / count:.1%}"
    )


def precision(name: str, shape: np.ndarray, within: float, count: int) -> None:
    random.seed(0)
    planned, games, held = precision_games(shape.std(), within), [], 0
    for _ in range(count):
        scores = random.choice(shape, RANKED_GAMES).tolist()
        while not is_precise(scores, within):
            scores.append(float(shape[random.randint(len(shape))]))
        games.append(len(scores))
        held += abs(np.mean(scores)) <= within
    inside = np.mean([planned.low <= taken <= planned.high for taken in games])
    print(
        f"{name}, precision {within}: {np.mean(games):.0f} games, {inside:.0%} in the planned {planned.low} to"
        f" {planned.high}; the mean is that near the truth in {held / count:.1%}"
    )


def main(count: int) -> None:
    scores = real_scores()
    shapes = distributions(scores)
    for name, shape in shapes.items():
        print(f"{name}: {len(shape)} scores, sd {shape.std():.1f}, skew {stats.skew(shape) if shape.any() else 0:.1f}")
    two_players(shapes, count)
    models = [own for name, own in scores.items() if name not in BASELINES]
    for gap in 3, 5:
        many_players(f"the {len(models)} recorded models", models, gap, count // 20)
    many_players("16 equal players", [shapes["models"]] * 16, 5, count // 20)
    many_players("16 players GAP apart", [shapes["models"] + 5 * place for place in range(16)], 5, count // 20)
    for name, within in ("models", 3), ("greedy", 5), ("skewed", 2):
        precision(name, shapes[name], within, count)
    print(f"{time.process_time():.0f} s of CPU")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 2000)
