"""What ranking 3,000 tied rows costs, beside as many that are far apart: `python benchmarks/ties.py`.

Rows are "equal" (the same figures), "level" (the same mean), "close" (few differ significantly) or "spread" (most do).
The last figure is the longest that the event loop waits while a thread ranks them, as on a board.
"""

import asyncio
from random import Random
from time import perf_counter, process_time

from shared_scoring.leaderboard.ranking import RANKED_SEEDS, STANDARD_TRACKS, Cell, Standing, by_entry, in_order
from shared_scoring.verdict import Track

ROWS = 3000


def rows_of(track: Track, kind: str) -> list[Standing]:
    chance = Random(0)
    cells: list[Cell] = []
    for number in range(ROWS):
        swing = 5 if kind == "equal" else chance.uniform(4, 8)
        scores = {
            "close": [chance.gauss(30, 8) for _ in range(24)],
            "spread": [number / ROWS * 100] * 24,
        }.get(kind, [30 + swing, 30 - swing] * 12)
        cells += [
            Cell(track=track, model_id=str(number), seed=seed, total=score)
            for seed, score in zip(RANKED_SEEDS * 3, scores, strict=True)
        ]
    return by_entry(cells)


async def longest_wait(rows: list[Standing]) -> float:
    ranking, longest = asyncio.create_task(asyncio.to_thread(in_order, rows)), 0.0
    while not ranking.done():
        began = perf_counter()
        await asyncio.sleep(0.001)
        longest = max(longest, perf_counter() - began)
    return longest


def main() -> None:
    for track in STANDARD_TRACKS[:2]:
        took = {}
        for kind in ("spread", "equal", "level", "close"):
            rows, began = rows_of(track, kind), process_time()
            in_order(rows)
            took[kind] = process_time() - began
            print(
                f"{track.game}, {kind}: {took[kind] * 1000:.0f} ms, {took[kind] / took['spread']:.2f} times spread "
                f"rows; the loop waits {asyncio.run(longest_wait(rows)) * 1000:.0f} ms at most"
            )


if __name__ == "__main__":
    main()
