"""On boards of random runs, SQL adds up the same table and finds the same duplicates as shared_scoring does."""

import json
from random import Random
from types import SimpleNamespace
from typing import get_args

import pytest
from msgspec.structs import asdict, replace

from server.db.pool import open_database
from server.leaderboard.totals import totals
from server.runs.records import View
from shared_scoring.leaderboard.duplicates import OPENING_BYTES, Candidate, MoveFingerprint, find_duplicates
from shared_scoring.leaderboard.evidence import Check
from shared_scoring.leaderboard.ranking import MAIN_TRACK, RANKED_SEEDS, Cell, counts
from shared_scoring.leaderboard.table import Names, Sums, Table, is_abandoned, run_totals
from shared_scoring.verdict import Evidence, Outcome, Tally
from tests.boards import board_client, migrated_database, run_async, sql
from tests.games import honest_body

SUBMITTERS = {0: ("anonymous", False), 1: ("a", False), 2: ("b", False), 3: ("c", True), 4: ("d", True)}
_INSERT = """
    INSERT INTO runs OVERRIDING SYSTEM VALUE
    SELECT run.* FROM jsonb_array_elements($2::text::jsonb) AS own,
        jsonb_populate_record(null::runs, $1::text::jsonb || own) AS run
"""


@pytest.fixture(scope="module")
def board():
    """`fill` replaces the board's runs with copies of an honest one, each with its own values in some columns."""
    url = migrated_database()
    with board_client(url) as client:
        client.post("/api/runs", json=honest_body()).raise_for_status()
    [(template,)] = sql(url, "SELECT to_jsonb(runs)::text FROM runs")
    for number, (name, trusted) in list(SUBMITTERS.items())[1:]:
        sql(url, "INSERT INTO submitters (id, pseudonym, trusted) VALUES ($1, $2, $3)", number, name, trusted)

    def fill(runs):
        sql(url, "DELETE FROM runs")
        sql(url, _INSERT, template, json.dumps(runs))

    return SimpleNamespace(url=url, fill=fill)


def graded(random, number):
    """The columns that say whose a run is, and whether it counts."""
    return {
        "number": number,
        "id": str(number),
        "submitter_id": random.choice(list(SUBMITTERS)),
        "outcome": random.choice([*get_args(Outcome), *["lost"] * 8]),
        "evidence": random.choice([*get_args(Evidence), *["replayed"] * 8]),
        "held_back": random.random() < 0.1,
        "vouched": random.random() < 0.1,
    }


def random_run(random, number, game):
    choice, model = random.choice, random.choice(["busy"] * 9 + [f"rare {random.randrange(9)}"])
    return graded(random, number) | {
        "run_hash": str(number),
        "game": game,
        "own_model_id": model,
        "model_name": f"name {number}",
        "effort": choice(["", "", "high"]),
        "setup": choice("xxy"),
        "setup_label": f"label {number}",
        "handle": choice([None, None, f"handle {number}"]),
        "seed": f"DEALT{number}" if game == "hosted" else choice([*RANKED_SEEDS, "OWN1", "OWN2"]),
        "repeats": choice([None] * 9 + ["earlier"]),
        "waiting": game == "hosted" and random.random() < 0.1,
        "withdrawn": random.random() < 0.1,
        "led": choice([0] * 50 + [number]),
        "flags": [{"code": choice(["resigned", "expired", "other"]), "move": None, "message": ""}],
        "received_at": f"2026-01-01T00:{random.randrange(60):02}:00Z",
        "score": random.uniform(0, 100),
        "max_ante": random.randrange(9),
        "final_money": random.randrange(-20, 99),
        "actions": random.randrange(9, 300),
        "illegal_actions": random.randrange(9),
        "tokens_in": choice([None, random.randrange(10**6)]),
        "tokens_out": choice([None, 0, random.randrange(10**6)]),
        "cost_usd": choice([None, 0, random.random()]),
        "duration_ms": choice([None, random.uniform(0, 1e6)]),
        "served_models": choice([[]] * 20 + [["one"]] * 5 + [["one", "two"]]),
    }


def totals_of(run, view):
    """What shared_scoring makes of one row of `shown_runs`."""
    verdict = SimpleNamespace(track=view.track, **run)
    keys = {name: run[name] for name in ("model_id", "effort", "seed", "setup", "submitter", "trusted")}
    cell = Cell(track=view.track, total=run["score"], counted_at=[run["received_at"].timestamp()], **keys)
    names = Names(run["number"], run["model_name"], run["setup_label"], run["handle"])
    tally = Tally(**{name: run[name] for name in Tally.__struct_fields__})
    counted = counts(verdict, repeats=bool(run["repeats"]), vouched=run["vouched"], all_runs=view.all_runs)
    left = run["outcome"] == "stuck" and is_abandoned(flag["code"] for flag in json.loads(run["flags"]))
    marks = {name: run[name] for name in ("waiting", "withdrawn", "led")}
    marks |= {"abandoned": left and run["game"] == "hosted", "run_id": run["id"]}
    return run_totals(cell, names, verdict, tally, counted=counted and not run["waiting"], **marks)


@pytest.mark.parametrize("game", ["real", "hosted"])
def test_the_table_is_the_same_from_sums_in_sql_as_from_single_runs(board, game):
    async def summed(view, models):
        async with open_database(board.url) as database:
            return await totals(database, view, models, checked=models)

    random = Random(game)
    board.fill([random_run(random, number, game) for number in range(1, 900)])
    runs = sql(board.url, "SELECT * FROM shown_runs ORDER BY number")
    checks = [Check(str(number), random.choice(["passed", "failed"]), [str(number)]) for number in range(1, 600, 60)]
    for all_runs in (False, True):
        view = View(replace(MAIN_TRACK, game=game), all_runs=all_runs)
        singly = [totals_of(run, view) for run in runs]
        by_sql = run_async(summed(view, list({run["model_id"] for run in runs})))
        ours, theirs = (
            [entry for own in Table(each, checks=checks).rows() for entry in own] for each in (singly, by_sql)
        )
        for (standing, row), (sql_standing, sql_row) in zip(ours, theirs, strict=True):
            assert standing.since == sql_standing.since
            for name, value in asdict(row).items():
                close = pytest.approx(value, abs=1e-6) if isinstance(value, float | tuple | dict) else value
                assert getattr(sql_row, name) == close, name
        assert {"ranked", "provisional"} <= {entry.row.standing for entry in ours}
        assert {"failed", "outdated"} <= {entry.row.spot_check for entry in ours}
        sums = asdict(sum((each.sums for each in singly), Sums()))
        untried = {name for name, value in sums.items() if not value}  # `random_run` must give every sum a value
        assert untried <= ({"not_replayed"} if game == "hosted" else {"waiting", *["not_replayed"] * all_runs})


def random_fingerprint(random):
    """Few openings and few kinds of step, so that games often begin alike."""
    steps = bytes([random.randrange(12)] * OPENING_BYTES + random.choices([0, 1], k=random.randrange(5)))
    return MoveFingerprint(steps, random.randint(OPENING_BYTES, len(steps)), random.random() < 0.3)


@pytest.mark.parametrize("seed", range(3))
def test_the_same_runs_repeat_the_same_originals(board, seed):
    random = Random(seed)
    games = {f"hash {game}": random_fingerprint(random) if game % 4 else None for game in range(120)}
    runs, candidates = {}, []
    for number in range(1, 250):
        run = graded(random, number) | {"run_hash": random.choice(list(games))}
        if runs.setdefault((run["run_hash"], run["submitter_id"]), run) is not run:
            continue  # A board keeps one game once for each submitter.
        if fingerprint := games[run["run_hash"]]:
            steps, prefix_length, cut_short = fingerprint
            run |= {"trail": f"\\x{steps.hex()}", "stem": prefix_length, "cut_short": cut_short}
        may_count = counts(SimpleNamespace(track=MAIN_TRACK, **run), vouched=run["vouched"])
        trusted, vouched = SUBMITTERS[run["submitter_id"]][1], run["vouched"]
        candidates.append(Candidate(number, run["id"], run["run_hash"], fingerprint, trusted, may_count, vouched))
    board.fill(list(runs.values()))
    sql(board.url, "SELECT settle_repeats(array_agg(DISTINCT family_of(trail, run_hash))) FROM runs")

    found = find_duplicates(candidates)
    assert dict(map(tuple, sql(board.url, "SELECT id, repeats FROM runs WHERE repeats IS NOT NULL"))) == found
    assert 20 < len(found) < len(candidates) - 20
    assert any(int(original) > int(run) for run, original in found.items())  # a trusted run that came later
