"""Stores made of games that were played on the real Balatro, or by Evalatro's own runner."""

import gzip
import json
from collections import Counter
from pathlib import Path

from runner.data.evalatro.convert import transcript_of
from runner.data.evalatro.store import open_store
from shared_scoring.transcript.codec import decode_transcript
from tests.boards import board_client
from tests.games import judge
from tests.runner.data.evalatro.stores import kept_runs, make_store, runner
from tests.shared_data import needs_shared, read_bytes, shared_files, sweep

pytestmark = needs_shared


def test_real_games_keep_their_scores_and_nearly_all_their_hashes():
    bodies = [json.loads(read_bytes(path)) for path in sweep(shared_files("submissions"))]
    assert f"{len(bodies)} imported" in runner("import", make_store(bodies)).stdout
    runs, kinds = kept_runs(), Counter()
    for body in bodies:
        original, (transcript, verdict) = judge(body), runs[body["runRecord"]["gameId"]]
        for figure in ("score", "evalatro_score", "outcome", "evidence", "flags"):
            assert getattr(verdict, figure) == getattr(original, figure)
        kinds[verdict.evidence, bool(transcript.last_state), verdict.run_hash == original.run_hash] += 1
    # Four were last seen before a beaten boss had let go of the jokers.
    of_all = Counter({("replayed", True, True): 51, ("replayed", True, False): 4, ("consistent", False, False): 1})
    assert kinds <= of_all and kinds.total() == len(sweep(range(56)))


def test_the_moves_of_evalatros_runner_come_back_whole_and_are_judged_as_its_bodies_are():
    """They were played on a simulator, whose opening no real game has."""
    raw = [read_bytes(path) for path in shared_files("evalatro-bodies")]
    path = make_store(map(json.loads, raw))
    report = runner("import", path).stdout
    with open_store(path) as store:
        for game_id, body in zip(store.game_ids, raw, strict=True):
            assert transcript_of(store.game(game_id), {}).moves == decode_transcript(body).moves
            assert f"{game_id}: skipped: refused by the checks: {judge(json.loads(body)).message}" in report


def test_a_store_that_evalatro_wrote_is_replayed_and_a_board_counts_each_game_once():
    store, *bodies = map(read_bytes, shared_files("evalatro-store"))
    Path("bench.db").write_bytes(store)
    assert "8 imported" in runner("import", "bench.db").stdout
    assert [verdict.evidence for _, verdict in kept_runs().values()] == ["replayed"] * 8
    imported = [gzip.decompress(path.read_bytes()) for path in Path("runs").glob("*.json.gz")]
    with board_client() as board:
        replies = [board.post("/api/runs", content=body).json() for body in (*bodies, *imported)]
    assert [reply["evidence"] for reply in replies if not reply["deduped"]] == ["replayed"] * 8
    assert sorted(reply["runId"] for reply in replies if reply["deduped"]) == sorted(r["runId"] for r in replies[:2])
