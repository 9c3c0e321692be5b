"""Whether the review's causes are real: `python benchmarks/causes.py [GAMES]`, from a checkout.

Each fault is planted in `greedy`, so that `greedy` itself is its cure on the same seeds. It prints what the cure
gains, and how often the review names the fault with and without it. It fails unless each cure gains.
"""

import sys
from collections import Counter
from statistics import mean, stdev

from shared_scoring.review import Review, review
from tests.faulty_players import FAULTS, GREEDY, Decide
from tests.keyed_games import hosted_transcript

REVIEWED = 24  # of each player's games, since a review takes longer than its game


def measure(decide: Decide, count: int) -> tuple[list[float], Counter[str]]:
    """Return a player's scores, and the number of reviews that name each cause."""
    scores, named = [], Counter[str]()
    for number in range(count):
        game = hosted_transcript(number, decide)
        scores.append(game.run_record.score)
        if number < REVIEWED and isinstance(result := review(game), Review):
            named.update(cause.code for cause in result.summary.causes)
    return scores, named


def main(count: int) -> None:
    cured, named_when_cured = measure(GREEDY, count)
    print(f"{count} games each, with the causes named in the first {min(count, REVIEWED)}")
    print(f"greedy: mean {mean(cured):.1f}; {dict(named_when_cured)}")
    for code, decide in FAULTS.items():
        scores, named = measure(decide, count)
        gains = [after - before for after, before in zip(cured, scores, strict=True)]
        margin = 1.96 * stdev(gains) / count**0.5
        print(f"{code}: mean {mean(scores):.1f}, cure {mean(gains):+.1f} ± {margin:.1f}; {dict(named)}", flush=True)
        if mean(gains) <= 0:
            sys.exit(f"curing {code} gained nothing")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 120)
