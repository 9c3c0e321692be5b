"""How long a transcript takes to verify, as a multiple of `json.loads` on the same body.

    python benchmarks/replay.py FILE...

Each figure is the best of several passes over all the files, so caches are as warm as on a running board.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

from runner.session.transcript_files import read_transcript
from shared_scoring.checks import check_transcript
from shared_scoring.replay.search import Search
from shared_scoring.transcript.codec import decode_transcript
from shared_scoring.transcript.facts import facts_of
from shared_scoring.verify import verify

PASSES = 7


def main(paths: list[str]) -> None:
    files = [read_transcript(Path(path)) for path in paths]
    games = [(file.body, file.transcript, facts_of(file.transcript.states())) for file in files]
    stages: dict[str, Callable[..., object]] = {
        "json.loads": lambda body, transcript, states: json.loads(body),
        "decode": lambda body, transcript, states: decode_transcript(body),
        "read the facts": lambda body, transcript, states: facts_of(transcript.states()),
        "checks": lambda body, transcript, states: check_transcript(transcript, states),
        "replay": lambda body, transcript, states: Search(transcript).follow(states),
        "bytes to verdict": lambda body, transcript, states: verify(decode_transcript(body)),
    }
    best = dict.fromkeys(stages, float("inf"))
    for _ in range(PASSES):
        for name, stage in stages.items():
            start = time.process_time()
            for game in games:
                stage(*game)
            best[name] = min(best[name], time.process_time() - start)
    print(
        f"{len(games)} games of {sum(len(file.transcript.moves) for file in files) / len(files):.0f} moves on average"
    )
    for name, seconds in best.items():
        print(f"{name:18}{seconds / len(games) * 1000:7.2f} ms a game {seconds / best['json.loads']:6.2f} x json.loads")


if __name__ == "__main__":
    main(sys.argv[1:]) if len(sys.argv) > 1 else sys.exit(__doc__)
