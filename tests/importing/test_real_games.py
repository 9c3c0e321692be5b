"""Stores made of games that were played on the real Balatro, or by Evalatro's own runner."""

import json
from collections import Counter

from runner.importing.rows import transcript_of
from runner.importing.store import open_store
from shared_scoring.codec import decode_transcript
from tests.games import judge
from tests.importing.stores import kept_runs, make_store, runner
from tests.shared_data import needs_shared, read_bytes, shared_files

pytestmark = needs_shared


def test_real_games_keep_their_scores_and_nearly_all_their_hashes():
    bodies = [json.loads(read_bytes(path)) for path in shared_files("submissions")]
    assert "56 imported" in runner("import", make_store(bodies)).stdout
    runs, kinds = kept_runs(), Counter()
    for body in bodies:
        original, (transcript, verdict) = judge(body), runs[body["runRecord"]["gameId"]]
        for figure in ("score", "evalatro_score", "outcome", "evidence", "flags"):
            assert getattr(verdict, figure) == getattr(original, figure)
        kinds[verdict.evidence, bool(transcript.last_state), verdict.run_hash == original.run_hash] += 1
    # Four were last seen before a beaten boss had let go of the jokers.
    assert kinds == {("replayed", True, True): 51, ("replayed", True, False): 4, ("consistent", False, False): 1}


def test_the_moves_of_evalatros_runner_come_back_whole_and_are_judged_as_its_bodies_are():
    """They were played on a simulator, whose opening no real game has."""
    raw = [read_bytes(path) for path in shared_files("evalatro-bodies")]
    path = make_store(map(json.loads, raw))
    report = runner("import", path).stdout
    with open_store(path) as store:
        for game_id, body in zip(store.game_ids, raw, strict=True):
            assert transcript_of(store.game(game_id), {}).moves == decode_transcript(body).moves
            assert f"{game_id}: skipped: refused by the checks: {judge(json.loads(body)).message}" in report
