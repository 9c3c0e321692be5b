"""The checks and the score against games played on the real Balatro."""

import pytest

from shared_scoring import score
from shared_scoring.transcript.codec import decode_transcript
from shared_scoring.transcript.facts import facts_of
from shared_scoring.verdict import Accepted
from shared_scoring.verify import verify
from tests.games import judge
from tests.recordings import transcript_of
from tests.shared_data import SHARED, needs_shared, read_bytes, read_lines, shared_files, sweep
from tests.shared_scoring.bot_games import bot_transcript

pytestmark = needs_shared


def each(folder, every=5):
    return pytest.mark.parametrize(
        "path", sweep(shared_files(folder), every), ids=lambda path: path.name.split(".json")[0]
    )


@each("submissions", every=2)
def test_a_real_game_is_accepted_with_evalatros_score(path):
    transcript = decode_transcript(read_bytes(path))
    verdict = verify(transcript)
    assert isinstance(verdict, Accepted), verdict.message
    assert verdict.evalatro_score == transcript.run_record.score <= verdict.score
    assert verdict.outcome == transcript.run_record.outcome
    assert verdict.tally.max_ante == transcript.run_record.max_ante
    assert {flag.code for flag in verdict.flags} <= {"stale_payout", "unsettled_state"}
    # This one selects a blind before its tag's pack has opened, and cannot be followed from there.
    assert verdict.evidence == ("consistent" if transcript.config.seed == "1244479556" else "replayed")
    assert not verdict.difference or verdict.difference.cause == "tag_pack_unopened"


@each("evalatro-bodies")
def test_the_bytes_of_evalatros_runner_decode_and_give_its_score(path):
    transcript = decode_transcript(read_bytes(path))
    moves = transcript.moves
    progress = score.evalatro_progress(facts_of(transcript.states()), len(moves), transcript.target_ante)
    legality = score.legality(sum(move.refused for move in moves), len(moves))
    assert score.rounded(score.points(progress, legality)) == transcript.run_record.score


@each("recordings/llm")
def test_a_recorded_game_passes_every_check_and_is_replayed(path):
    verdict = judge(transcript_of(path))
    assert isinstance(verdict, Accepted), verdict.message
    assert verdict.difference is None
    assert {flag.code for flag in verdict.flags} <= {"stale_payout", "idle_moves", "record_mismatch"}
    stale = any(step.get("stale_payout") for step in read_lines(path))
    assert stale == any(flag.code == "stale_payout" for flag in verdict.flags)


@pytest.mark.parametrize("seed", sweep(["1244479556", "182679358", "968384127", "1659919938"], every=3))
def test_a_bots_game_is_accepted_to_its_end_even_where_the_engine_cannot_follow(seed):
    body, followed = bot_transcript(SHARED / "recordings" / "bot" / f"{seed}.jsonl.xz")
    verdict = judge(body)
    assert isinstance(verdict, Accepted), verdict.message
    assert verdict.evidence == ("replayed" if followed else "consistent")
    assert followed or verdict.difference.cause == "tag_pack_unopened"
