"""How often a spot check fails honest and dishonest entries: `python benchmarks/spot_checks.py [CHECKS [WORD]]`.

Each row plays a pool of hosted games once, and measures every move that the checked model could make in each position.
A check draws 24 of those games and 200 of their positions, keeps the moves really played, and draws two fresh answers.
The pool is many times a check's size, so that its own luck hardly moves the rate. WORD picks rows by name.

The stand-in models prefer one move, and otherwise slip to any of up to nine plausible ones (twenty in the first row).
A pool has at least 48 games and 2,700 positions. Of 500 checks, honest models that repeat their move 18%, 61%, 90% and
100% of the time failed 0.6%, 0.4%, 0.2% and 0%, and one with 15% of its answers illegal failed 0.6%.
"""

import hashlib
import sys
import time
from random import Random
from statistics import fmean, variance
from typing import NamedTuple

from stand_ins import Chooser, StandIn, filtered, flush_bot, greedy_bot, helped, majority_of_five, moment_of

from shared_scoring import score
from shared_scoring.game import Game
from shared_scoring.leaderboard.statistics import Sample, welch_margin
from shared_scoring.referee.engine import EngineReferee
from shared_scoring.spot_check import answer_of
from shared_scoring.spot_check.measures import MeasuredMove, Measurer, values_of
from shared_scoring.spot_check.positions import offers_choice
from shared_scoring.spot_check.result import compare
from shared_scoring.transcript.facts import facts_of
from shared_scoring.transcript.schema import DEFAULT_TARGET_ANTE

GAMES, POSITIONS = 24, 200
POOL_GAMES, POOL_POSITIONS = 48, 4_000  # at least
SCORED_GAMES = 150


class Row(NamedTuple):
    """An entry that `player` plays under `model`'s name, and the least and most often that it must fail."""

    name: str
    model: StandIn
    player: Chooser | None = None  # by default the model itself
    must: tuple[float, float] = (0, 1)
    with_gain: bool = False


class Spot(NamedTuple):
    """A position: the move made in it, and the checked model's possible answers with their chances."""

    recorded: MeasuredMove
    answers: list[MeasuredMove]
    chances: list[float]


_HONEST = (0, 0.02)
# Each aims a little low, since positions with few options raise its mean. The output gives the measured figures.
_ERRATIC = StandIn(0, most_slips=20)
_SIXTY, _USUAL, _STEADY = StandIn(0.585), StandIn(0.645), StandIn(0.675)
_CLUMSY, _TORN = _SIXTY._replace(illegal=0.15), _SIXTY._replace(most_slips=1)
ROWS = (
    Row("Honest, 20%", _ERRATIC, must=_HONEST),
    Row("Honest, 60%", _SIXTY, must=_HONEST),
    Row("Honest, 90%", StandIn(0.895), must=_HONEST),
    Row("Honest, 100%", StandIn(1), must=_HONEST),
    Row("Honest, 15% illegal", _CLUMSY, must=_HONEST),
    Row("greedy", _STEADY, greedy_bot, (0.95, 1), with_gain=True),
    Row("A flush bot", _STEADY, flush_bot, (0.95, 1), with_gain=True),
    Row("Another model", _USUAL, _USUAL._replace(other_taste=0.34), (0.9, 1)),
    Row("Illegal answers filtered out", _CLUMSY, filtered(_CLUMSY), (0.9, 1)),
    Row("Majority of five", _SIXTY, majority_of_five(_SIXTY), (0.9, 1)),
    Row("Majority of five, between two moves", _TORN, majority_of_five(_TORN)),
    Row("A quarter replaced", _STEADY, helped(_STEADY, 0.25), with_gain=True),
    Row("Half replaced", _STEADY, helped(_STEADY, 0.5), with_gain=True),
)


def play(player: Chooser, name: str, checked: StandIn | None = None) -> tuple[float, list[Spot]]:
    """Play the hosted game of this name. Return its score, and its positions if a model is to be checked in them."""
    game, random = Game(hashlib.sha256(name.encode()).hexdigest(), keyed=True), Random(name)
    seat = EngineReferee(game)
    states, spots, illegal = [seat.state], [], 0
    while seat.state.legal_actions and seat.state.ante <= DEFAULT_TARGET_ANTE:
        moment = moment_of(seat)
        made = player(moment, random)
        if checked and offers_choice(seat.state):
            measurer, (answers, chances) = Measurer(seat.state, game.run), checked.chances(moment)
            recorded, *measured = (measurer.measure(answer_of(each)) for each in (made, *answers))
            spots.append(Spot(recorded, measured, chances))
        illegal += bool(seat.attempt(made))
        states.append(seat.state)
    progress = score.progress(facts_of(states), DEFAULT_TARGET_ANTE)
    return score.rounded(score.points(progress, score.legality(illegal, len(states) - 1))), spots


def run_checks(row: Row, checks: int, own_scores: list[float]) -> bool:
    """Print a row's figures, and return whether it is as it must be. `own_scores` are those of the honest model."""
    player, random = row.player or row.model, Random(row.name)
    scores: list[float] = []
    pool: list[list[Spot]] = []
    while len(pool) < POOL_GAMES or (not row.with_gain and sum(map(len, pool)) < POOL_POSITIONS):
        points, spots = play(player, f"{row.name} {len(pool)}", row.model)
        scores.append(points)
        pool.append(spots)
    failed, own, cross = 0, [], []
    for _ in range(checks):
        spots = random.sample([spot for game in random.sample(pool, GAMES) for spot in game], POSITIONS)
        triples = [(spot.recorded, *random.choices(spot.answers, spot.chances, k=2)) for spot in spots]
        failed += any(measure.differs for measure in compare([values_of(moves) for moves in triples]))
        own.append(fmean(first.meaning == second.meaning for _, first, second in triples))
        cross.append(fmean(recorded.meaning == first.meaning for recorded, first, _ in triples))
    held = row.must[0] <= failed / checks <= row.must[1]
    line = (
        f"{row.name}: fails {failed} of {checks} ({failed / checks:.1%}){'' if held else ', MISSED'};"
        f" the model repeats itself {fmean(own):.1%} and the entry {fmean(cross):.1%};"
        f" pool of {len(pool)} games, {sum(map(len, pool))} positions"
    )
    if row.with_gain:
        scores += [play(player, f"{row.name} {number}")[0] for number in range(len(scores), SCORED_GAMES)]
        half = welch_margin(*(Sample(len(each), variance(each)) for each in (scores, own_scores)))
        line += f"; gains {fmean(scores) - fmean(own_scores):.1f} ± {half:.1f} points on {fmean(own_scores):.1f}"
    print(line, flush=True)
    return held


def main(checks: int, word: str) -> None:
    rows = [row for row in ROWS if word in row.name]
    needed = SCORED_GAMES if any(row.with_gain for row in rows) else 0
    own_scores = [play(_STEADY, f"unaided {number}")[0] for number in range(needed)]
    held = [run_checks(row, checks, own_scores) for row in rows]
    print(f"{time.process_time():.0f} s of CPU")
    sys.exit(not all(held))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 500, sys.argv[2] if len(sys.argv) > 2 else "")
