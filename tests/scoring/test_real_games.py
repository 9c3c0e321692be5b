"""The checks and the score against games played on the real Balatro."""

import msgspec
import pytest
from msgspec.structs import replace

from shared_scoring import score
from shared_scoring.actions import parse_act
from shared_scoring.checks.bookkeeping import new_ledger, record
from shared_scoring.checks.contents import check_contents
from shared_scoring.checks.fold import check_step
from shared_scoring.checks.step import Step
from shared_scoring.codec import decode_transcript
from shared_scoring.facts import facts_of
from shared_scoring.transcript import State
from shared_scoring.verdict import Accepted
from shared_scoring.verify import verify
from tests.recordings import evalatro_move, evalatro_state
from tests.shared_data import needs_shared, read_bytes, read_lines, shared_files

pytestmark = needs_shared


def each(folder):
    return pytest.mark.parametrize("path", shared_files(folder), ids=lambda path: path.name.split(".json")[0])


@each("submissions")
def test_a_real_game_is_accepted_with_evalatros_score(path):
    transcript = decode_transcript(read_bytes(path))
    verdict = verify(transcript)
    assert isinstance(verdict, Accepted), verdict.message
    assert verdict.evalatro_score == transcript.run_record.score <= verdict.score
    assert verdict.outcome == transcript.run_record.outcome
    assert verdict.tally.max_ante == transcript.run_record.max_ante
    assert not verdict.held_back, verdict.flags


@each("evalatro-bodies")
def test_the_bytes_of_evalatros_runner_decode_and_give_its_score(path):
    transcript = decode_transcript(read_bytes(path))
    moves = transcript.moves
    progress = score.evalatro_progress(facts_of(transcript.states()), len(moves), transcript.target_ante)
    legality = score.legality(sum(move.refused for move in moves), len(moves))
    assert score.rounded(score.points(progress, legality)) == transcript.run_record.score


@each("recordings/llm")
def test_neighbouring_recorded_states_pass_the_step_checks(path):
    head, *steps = read_lines(path)
    steps = [step for step in steps if not step.get("refused")]
    recorded = iter(facts_of(msgspec.convert(evalatro_state(step["state"]), State) for step in steps if step["state"]))
    states = [step["state"] and next(recorded) for step in steps]
    ledger, before, known, pairs = new_ledger(head["deck"], head["stake"]), next(filter(None, states)), False, 0
    ledger.plain_deck = False  # the cards of a round's first deal were not recorded
    before = replace(before, blind=None, phase="BLIND_SELECT")
    for step, after in zip(steps, states, strict=True):
        act = parse_act(*evalatro_move(step))
        if known and after:
            check_contents(after, None)
            check_step(Step(before, act, after, ledger))
            pairs += 1
        elif not known and act.tool not in ("select_blind", "next_round", "shop_reroll", "play_hand"):
            act = replace(act, tool="unseen")
        known = bool(after)
        after = after or replace(before, phase="SHOP" if act.tool == "cash_out" else "SELECTING_HAND")
        ledger.blind_name = after.blind.name if after.blind else ledger.blind_name or "Small Blind"
        name = ledger.blind_name
        record(Step(before, act, after, ledger))
        ledger.blind_name = name
        if act.tool == "unseen" and after.phase == "SMODS_BOOSTER_OPENED":
            ledger.pack_from_shop, ledger.pack_tags, ledger.picks_left = True, 0, None
        before = after
    assert not ledger.doubts
    assert pairs or len(steps) < 4
