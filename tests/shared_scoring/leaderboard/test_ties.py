from random import Random

import pytest

from shared_scoring.leaderboard.ranking import RANKED_SEEDS, STANDARD_TRACKS, Cell, compare, standings


@pytest.mark.parametrize("track", STANDARD_TRACKS[:2], ids=lambda track: track.game)
@pytest.mark.parametrize("seed", range(8))
def test_ranks_and_ranges_are_those_of_comparing_every_pair(track, seed):
    chance, shapes = Random(seed), []
    for _ in range(10):
        level, spread = chance.choice([30, 30.1, 30.3, 33, 40, 70]), chance.choice([0, 0.5, 3, 9])
        scores = [level + spread * chance.randint(-3, 3) for _ in range(chance.choice([24, 24, 48]))]
        shapes += [scores, scores[::-1]]
    rows = standings(
        Cell(track=track, model_id=str(number), seed=RANKED_SEEDS[game % 8], total=score)
        for number in range(35)
        for game, score in enumerate(chance.choice(shapes))
    )
    assert [row.entry for row in rows] == [row.entry for row in sorted(rows, key=lambda row: (-row.mean, row.entry))]
    for row in rows:
        gaps = [gap.mean for other in rows if (gap := compare(row, other)).significant]
        assert row.rank == 1 + sum(other.mean > row.mean for other in rows)
        assert row.rank_range == (1 + sum(gap < 0 for gap in gaps), len(rows) - sum(gap > 0 for gap in gaps))
