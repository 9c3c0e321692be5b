"""A game that plays on past ten illegal moves in a row."""

import json

import pytest

from runner.data.export.transitions import transitions
from shared_scoring.referee.journal import JOURNAL_FORMAT, Began, Build, Decided, Moved
from shared_scoring.referee.record import GameLimits, GameRecord
from shared_scoring.referee.turn import Decision
from shared_scoring.review.game import review
from shared_scoring.transcript.codec import decode_transcript
from shared_scoring.verify import verify
from tests.games import honest_body


def stumbling(refusals):
    """A lost game with illegal moves after its first hand, and the summary that 0.6.0 gave of it."""
    body = honest_body(target_ante=1)
    body["moves"][2:2] = [{"state": body["moves"][2]["state"], "tool": "fly", "illegal": "no"}] * refusals
    body["runRecord"] |= {"actions": len(body["moves"]), "illegalActions": refusals}
    body["runRecord"]["score"] = verify(decode_transcript(json.dumps(body).encode()), version=2).score
    return decode_transcript(json.dumps(body).encode())


@pytest.mark.parametrize("refusals", [10, 14])
def test_it_is_stuck_where_the_tenth_fell(refusals):
    game = stumbling(refusals)
    now, before, chips = verify(game), verify(game, version=2), game.moves[2].state.score
    assert (now.outcome, now.tally.actions, now.tally.illegal_actions, now.tally.ended_by) == ("stuck", 12, 10, None)
    assert now.score == pytest.approx(chips.chips / chips.target / 3 * 2 / 12 * 100, abs=0.05)
    assert [(flag.code, flag.move) for flag in now.flags] == [("played_on", 11)]
    assert (now.client_score_agrees, now.held_back, now.run_hash) == (True, False, before.run_hash)
    assert (before.outcome, before.flags, before.score > now.score) == ("lost", (), True)


def test_nine_change_nothing():
    verdict = verify(stumbling(9))
    assert (verdict.outcome, verdict.flags, verdict.score) == ("lost", (), verify(stumbling(9), version=2).score)


def test_its_review_ends_there_too():
    found = review(stumbling(14))
    assert (found.outcome, found.summary.plays, found.summary.illegal[0].count) == ("stuck", 1, 10)
    assert [(cause.code, cause.move) for cause in found.summary.causes] == [("stuck", 11)]


def test_its_exported_rewards_add_up_to_its_progress():
    verdict = verify(game := stumbling(14))
    rewards = [line["reward"] for line in transitions(game, verdict)]
    assert (len(rewards), sum(rewards)) == (12, pytest.approx(verdict.progress))


@pytest.mark.parametrize(("setting", "length"), [(50, 12), (0, 12), (3, 5)])
def test_no_setting_pays_for_later_moves_and_an_older_journal_ends(setting, length):
    game, limits, ended = stumbling(14), GameLimits(illegal_in_a_row=setting), []
    start = {"model": game.model, "config": game.config, "state": game.moves[0].state}
    record = GameRecord(Began(format=JOURNAL_FORMAT, game_id="g", ts=0, build=Build("0.6.0", "sha256:0"), **start))
    for move, after in zip(game.moves[:17], game.moves[1:], strict=False):
        record.add(Decided(ts=0, elapsed_ms=0, decision=Decision(tool=move.tool, args=move.args)))
        record.add(Moved(elapsed_ms=0, illegal=move.illegal, state=after.state))
        ended.append(bool(record.ending(limits)))
    assert ended == [made >= length for made in range(1, 18)]
    transcript = record.transcript(record.ending(limits), 0, "test")
    assert (transcript.run_record.outcome, transcript.run_record.score) == ("stuck", verify(game).score)
