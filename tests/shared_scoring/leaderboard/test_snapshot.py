"""A snapshot's tables are those that its own release made of the same runs, whatever the ranking becomes."""

import hashlib
import json
from collections import defaultdict
from itertools import cycle
from random import Random

import msgspec

from shared_scoring.leaderboard.evidence import Check
from shared_scoring.leaderboard.snapshot import SnapshotRun
from shared_scoring.leaderboard.snapshot_tables import tables_of

# Of what release 0.6.0's `tables_of` gives for `random_runs(0)`.
DIGEST = "993f0cc0150a1dfeda652cfcc6b1083eb74a9319830a3ffffbe9eb4a8286794f"
# Of what release 0.7.0 gives for `tiered_tables()`.
TIERED_DIGEST = "02c3b7514ab845f6349c32509d3bbf49cfd80279a44983d2fea14f6341476476"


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


def random_runs(seed, count=3_000):
    random = Random(seed)
    return [random_run(random, place) for place in range(count)]


def digest_of(text):
    """To six decimals, since an interval's last digits depend on the platform's mathematics."""
    return hashlib.sha256(
        json.dumps(json.loads(text, parse_float=lambda own: f"{float(own):.6f}")).encode()
    ).hexdigest()


def test_the_first_ranking_keeps_its_tables():
    tables = tables_of(msgspec.convert(random_runs(0), list[SnapshotRun]), ranking=1)
    assert [sum(bool(entry.rank) for entry in table.entries) >= 3 for table in tables] == [True, True]
    assert digest_of(msgspec.json.encode(tables)) == DIGEST


def tiered_tables():
    """Of the same runs, with withdrawals, leads, resigned games and every kind of spot check."""
    random, lines = Random(1), random_runs(0)
    for place, line in enumerate(lines):
        line |= {"withdrawnBySubmitter": random.random() < 0.05, "led": place * (random.random() < 0.01)}
        if line["verdict"]["track"]["game"] == "hosted" and random.random() < 0.05:
            line["verdict"]["flags"] = ["resigned"]
    runs, games = msgspec.convert(lines, list[SnapshotRun]), defaultdict(list)
    for run in runs:
        games[run.cell.entry] += [run.id] * run.counts
    kinds = cycle([("passed", 0), ("failed", 0), ("passed", 1), ("inconclusive", 0), ("passed", 999)])
    checks = [Check(key.id, kind, ids[cut:]) for (key, ids), (kind, cut) in zip(games.items(), kinds, strict=False)]
    return tables_of(runs, 2, checks, [msgspec.structs.replace(key, setup="z") for key in list(games)[:20]])


def test_the_second_ranking_keeps_its_tables():
    tables = tiered_tables()
    entries = [entry for table in tables for entry in table.entries]
    assert {entry.spot_check for entry in entries} == {"passed", "failed", "outdated", "inconclusive", None}
    assert all(any(getattr(entry, name) for entry in entries) for name in ("led", "withdrawn", "abandoned"))
    assert digest_of(msgspec.json.encode(tables)) == TIERED_DIGEST
