"""A snapshot's tables are those that release 0.6.0 made of the same runs, whatever the ranking becomes."""

import hashlib
import json
from random import Random

import msgspec

from shared_scoring.leaderboard.snapshot import SnapshotRun
from shared_scoring.leaderboard.snapshot_tables import tables_of

# Of what release 0.6.0's `tables_of` gives for `random_runs(0)`.
DIGEST = "993f0cc0150a1dfeda652cfcc6b1083eb74a9319830a3ffffbe9eb4a8286794f"


def random_run(random, place):
    choice, game, submitter = random.choice, random.choice(["real", "hosted"]), random.choice([*"abcd", "anonymous"])
    model = choice(["one", "two", "three"] * 5 + [f"rare {random.randrange(9)}"])
    verdict = {
        "verifierVersion": 2,
        "runHash": str(place),
        "track": {"game": game, "deck": "RED", "stake": "WHITE", "targetAnte": 12},
        "seed": choice([f"BENCH0{number}" for number in range(1, 10)]),
        "modelId": model,
        "effort": choice(["", "", "", "high"]),
        "setupId": choice("xxxy"),
        "setup": f"label {place}",
        "score": random.uniform(0, 20 * len(model[:5])),
        "outcome": choice(["lost"] * 6 + ["won", "stuck", "error"]),
        "evidence": choice(["replayed"] * 9 + ["consistent"]),
        "heldBack": random.random() < 0.1,
        "official": True,
        "flags": [],
        "costUsd": choice([None, 0, random.random()]),
    }
    return {
        "id": str(place),
        "withdrawn": random.random() < 0.1,
        "transcript": None,
        "verdict": verdict,
        "model": f"name {place}",
        "handle": choice([None, None, f"handle {place}"]),
        "modelId": model,
        "submitter": submitter,
        "trusted": submitter in "cd",
        "vouched": random.random() < 0.1,
        "repeats": choice([None] * 9 + ["0"]),
        "waiting": game == "hosted" and random.random() < 0.1,
        "since": place + random.uniform(0, 99),
    }


def random_runs(seed):
    random = Random(seed)
    return [random_run(random, place) for place in range(3_000)]


def digest_of(text):
    """To six decimals, since an interval's last digits depend on the platform's mathematics."""
    return hashlib.sha256(
        json.dumps(json.loads(text, parse_float=lambda own: f"{float(own):.6f}")).encode()
    ).hexdigest()


def test_the_first_ranking_keeps_its_tables():
    tables = tables_of(msgspec.convert(random_runs(0), list[SnapshotRun]), ranking=1)
    assert [sum(bool(entry.rank) for entry in table.entries) >= 3 for table in tables] == [True, True]
    assert digest_of(msgspec.json.encode(tables)) == DIGEST
