"""The verdict on a hosted game."""

import json
from itertools import cycle

import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from runner.commands.verify import command
from runner.players.baselines import BASELINES
from shared_scoring.catalog.decks import DECKS, STAKES
from shared_scoring.referee.turn import Decision
from shared_scoring.replay.search import played_hand
from shared_scoring.transcript.codec import MalformedTranscript, decode_transcript, encode_transcript
from shared_scoring.verify import verify
from tests.keyed_games import hosted_transcript, keyed_seed

GAME = hosted_transcript(1, BASELINES["greedy"]().decide, moves=30)


def edited(edit, transcript=GAME):
    document = json.loads(encode_transcript(transcript))
    edit(document)
    return decode_transcript(json.dumps(document).encode())


def flags(verdict):
    return [flag.code for flag in verdict.flags]


@pytest.mark.parametrize(("deck", "stake"), list(zip(DECKS, cycle(STAKES))))
def test_a_game_is_replayed_and_no_state_holds_its_seed(deck, stake):
    transcript = decode_transcript(encode_transcript(hosted_transcript(deck, deck=deck, stake=stake)))
    verdict = verify(transcript)
    assert (verdict.evidence, verdict.outcome, verdict.track.game, flags(verdict)) == ("replayed", "lost", "hosted", [])
    assert verdict.seed == keyed_seed(deck)
    assert {state.seed for state in transcript.states()} == {""}


@pytest.mark.parametrize("why", ["resigned", "expired"])
@pytest.mark.parametrize("moves", [0, 2])
def test_an_abandoned_game_counts_as_far_as_it_got(why, moves):
    verdict = verify(decode_transcript(encode_transcript(hosted_transcript(1, moves=moves, abandoned=why))))
    assert (verdict.evidence, verdict.outcome, flags(verdict)) == ("replayed", "stuck", [why])
    assert (verdict.tally.actions, verdict.score > 0) == (moves, moves > 0)


@pytest.mark.parametrize("edit", [lambda it: it.pop("abandoned"), lambda it: it["config"].update(game="practice")])
def test_no_other_game_may_lack_moves(edit):
    with pytest.raises(MalformedTranscript, match="moves"):
        edited(edit, hosted_transcript(1, moves=0))


@pytest.mark.parametrize("claim", ["error", "cap"])
def test_no_ending_keeps_it_from_counting(claim):
    assert verify(edited(lambda it: it["runRecord"].update(outcome=claim))).outcome == "stuck"


@pytest.mark.parametrize("orders", [["same"] * 2, ["reversed"] * 2, ["reversed"] * 4])
def test_rearranging_lifts_no_score(orders):
    plain, padded = verify(rearranging([])), verify(rearranging(orders))
    assert (padded.score, padded.legality, padded.held_back) == (plain.score, 0.5, False)
    assert not {"padding", "score_mismatch"} & {*flags(padded)}
    assert rearranging(orders).run_record.score == padded.score
    older = verify(rearranging(orders), version=2)
    assert (older.score > padded.score, "padding" in flags(older), older.run_hash) == (True, True, padded.run_hash)


def test_a_rearrangement_that_stays_lifts_no_score():
    assert verify(rearranging(["reversed"])).legality == 0.5


def rearranging(orders):
    """Before each real move it puts its hand in these orders, and then makes an illegal one."""
    greedy = BASELINES["greedy"]()

    def decide(turn):
        while (step := next(steps)) in orders:
            if "play_hand" in turn.state.legal_actions:
                order = sorted(range(len(turn.state.hand_cards)), reverse=step == "reversed")
                return Decision(tool="rearrange_hand", args={"order": order})
        return Decision(tool="nonsense") if step == "fail" else greedy.decide(turn)

    steps = cycle([*orders, "fail", "play"])
    return hosted_transcript(1, decide, target=1)


def reseed(seed):
    return lambda it: [it[part].update(seed=seed) for part in ("config", "runRecord")]


@pytest.mark.parametrize(
    ("edit", "code", "move"),
    [
        (reseed(keyed_seed(2)), "not_dealt", 0),
        (reseed("BENCH01"), "not_dealt", None),
        (reseed(keyed_seed(1).upper()), "not_dealt", None),
        (lambda it: it["config"].update(engineVersion=99), "not_dealt", None),
        (lambda it: it["config"].update(engineVersion=0), "not_dealt", None),
        (lambda it: it["config"].update(deck="TARTAN"), "unknown_item", None),
        (lambda it: [it.pop("finalState"), it["runRecord"].pop("finalState")], "not_dealt", None),
        (lambda it: it["moves"][3]["state"].update(seed=keyed_seed(1)), "header_mismatch", 2),
        (lambda it: it["finalState"].update(money=999), "not_dealt", 29),
        (lambda it: it["moves"][0].update(tool="cash_out"), "not_dealt", 0),
        (lambda it: it["moves"][0].update(illegal="TIMEOUT: it took effect all the same"), "not_dealt", 0),
        (lambda it: it["moves"][1].update(costUsd=-1), "bad_number", 1),
        (lambda it: it["config"].update(game="practice"), "header_mismatch", 0),
    ],
)
def test_what_was_not_dealt_is_refused(edit, code, move):
    verdict = verify(edited(edit))
    assert (verdict.code, verdict.move) == (code, move)


def test_no_move_follows_the_end():
    game = hosted_transcript(1)
    extra = replace(game.moves[0], state=game.final_state, illegal="NOT_NOW: it is over")
    assert verify(replace(game, moves=(*game.moves, extra))).code == "after_end"


def test_a_hand_can_be_explained():
    index = next(index for index, move in enumerate(GAME.moves) if move.tool == "play_hand")
    assert played_hand(GAME, index).total == GAME.moves[index + 1].state.score.chips


def test_runner_verify_gives_the_verdict(tmp_path):
    empty = hosted_transcript(1, moves=0)
    games = {"played": GAME, "empty": empty, "forged": edited(reseed(keyed_seed(2)), empty)}
    for name, game in games.items():
        (tmp_path / name).write_bytes(encode_transcript(game))
    result = CliRunner().invoke(command, ["--json", "--explain", *(str(tmp_path / name) for name in games)])
    assert [json.loads(line)["status"] for line in result.stdout.splitlines()] == ["accepted", "accepted", "refused"]
