"""How long a game takes to review, as a multiple of its verdict's time.

    python benchmarks/review.py FILE...

Each game's times are the best of several passes. A review includes a verdict of its own.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from runner.session.transcript_files import read_transcript
from shared_scoring.review import Review, review
from shared_scoring.transcript.schema import Transcript
from shared_scoring.verify import verify

PASSES = 3


def seconds(work: Callable[[Transcript], object], transcript: Transcript) -> float:
    start = time.process_time()
    work(transcript)
    return time.process_time() - start


def main(paths: list[str]) -> None:
    transcripts = (read_transcript(Path(path)).transcript for path in paths)
    games = [game for game in transcripts if isinstance(review(game), Review)]
    if not games:
        sys.exit("none of these games can be reviewed")
    verdicts, reviews = [], []
    for game in games:
        passes = [(seconds(verify, game), seconds(review, game)) for _ in range(PASSES)]
        verdicts.append(min(verdict for verdict, _ in passes))
        reviews.append(min(reviewed for _, reviewed in passes))
    ratios = [reviewed / verdict for reviewed, verdict in zip(reviews, verdicts, strict=True)]
    print(f"{len(games)} of {len(paths)} games can be reviewed")
    print(f"median game: verdict {median(verdicts) * 1000:.1f} ms, review {median(reviews) * 1000:.1f} ms")
    overall = sum(reviews) / sum(verdicts)
    print(f"times the verdict: median {median(ratios):.1f}, overall {overall:.1f}, worst {max(ratios):.1f}")


if __name__ == "__main__":
    main(sys.argv[1:]) if len(sys.argv) > 1 else sys.exit(__doc__)
