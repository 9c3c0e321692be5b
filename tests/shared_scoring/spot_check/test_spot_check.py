"""Positions, measures, the document and the result, on games played on the engine."""

import hashlib
from functools import cache
from random import Random

import msgspec
import pytest
from msgspec.structs import replace

from runner.players.baselines import BASELINES
from server.runs.redaction import redact
from shared_scoring.game import Game
from shared_scoring.referee.engine import EngineReferee
from shared_scoring.referee.turn import Decision
from shared_scoring.review import review
from shared_scoring.spot_check import (
    CHECK_VERSION,
    Answer,
    AskedPosition,
    BadCheck,
    LeftOutPosition,
    SpotCheck,
    answer_of,
    choices,
    conclude,
    measure_game,
    positions_at,
    work_out,
)
from shared_scoring.spot_check.measures import Measurer
from shared_scoring.transcript.codec import decode_transcript
from shared_scoring.transcript.schema import Served
from tests.games import long_body
from tests.keyed_games import hosted_transcript, keyed_seed

GREEDY, NAIVE = BASELINES["greedy"]().decide, BASELINES["naive"]().decide


@cache
def greedy_game(run_id="1"):
    return hosted_transcript(int(run_id), GREEDY, moves=80)


def asked(run_id, transcript, decide):
    return tuple(
        AskedPosition(run_id=run_id, move=move, answers=(answer_of(decide(turn)), answer_of(decide(turn))))
        for move, turn, _ in positions_at(transcript, choices(transcript))
    )


@cache
def check_of(decide, games=("1",)):
    positions = tuple(each for run_id in games for each in asked(run_id, greedy_game(run_id), decide))
    return SpotCheck(version=CHECK_VERSION, entry_id="entry", games=games, positions=positions)


def clumsy(seed):
    random = Random(seed)

    def decide(turn):
        illegal = Decision(tool="play_hand", args={"cards": [random.randrange(50, 99)]})
        return illegal if random.random() < 0.3 else GREEDY(replace(turn, last_error=None))

    return decide


def differing(result):
    return {measure.name: measure.gap > 0 for measure in result.measures if measure.differs}


def with_moves(transcript, change):
    return replace(transcript, moves=tuple(change(index, move) for index, move in enumerate(transcript.moves)))


def test_only_moves_with_a_choice_are_drawn_and_illegal_ones_are_among_them():
    game = hosted_transcript(1, clumsy(1), moves=60)
    forced = [
        index for index, move in enumerate(game.moves) if move.state.legal_actions in (("cash_out",), ("select_blind",))
    ]
    assert forced
    assert choices(game) == [index for index in range(60) if index not in forced]
    assert any(game.moves[index].refused for index in choices(game))


def test_turns_are_rebuilt_as_they_were_given():
    given, decide = [], clumsy(2)

    def noting(turn):
        given.append(turn)
        made = decide(turn)
        return replace(made, args=made.args | {"notes": f"note {len(given)}"})

    game = hosted_transcript(2, noting, moves=30)
    assert list(positions_at(game, [29, 3, 12])) == [(move, given[move], None) for move in (3, 12, 29)]


@pytest.mark.parametrize(
    ("change", "left_out"),
    [
        ({"args": {"notes": "see [hidden]"}}, dict.fromkeys((1, 2, 3), "redacted")),
        *(
            ({"args": {"notes": redact(notes)}}, dict.fromkeys((1, 2, 3), "redacted"))
            for notes in ("wait/a.lan then", "https://bob@example.com", r"https:\/\/bob@example.com")
        ),
        ({"diagnostic": {"shortened": True}}, dict.fromkeys((1, 2, 3), "redacted")),
        ({"diagnostic": {"shortened": True}, "args": {"notes": "whole"}}, {}),
        ({"diagnostic": {"otherSetup": True}}, {0: "other_setup"}),
    ],
)
def test_a_turn_that_may_not_be_exact_is_left_out_until_new_notes_are_written(change, left_out):
    def changed(index, move):
        noted = replace(move, args=move.args | {"notes": "new"}) if index == 3 else move
        return replace(move, **change) if index == 0 else noted

    positions = positions_at(with_moves(greedy_game(), changed), range(6))
    assert {each.move: each.left_out for each in positions if each.left_out} == left_out


def test_a_fixed_seeds_game_is_measured_as_far_as_it_replays():
    body = long_body("BENCH01")
    game = decode_transcript(msgspec.json.encode(body))
    positions = asked("1", game, NAIVE)
    assert {each.values["legal"][0] for each in measure_game(game, positions)} == {1}
    body["moves"][4]["state"]["money"] += 1
    game = decode_transcript(msgspec.json.encode(body))
    assert [each.left_out for each in positions_at(game, [2, 4])] == [None, "not_replayed"]
    with pytest.raises(BadCheck):
        measure_game(game, positions)


def in_first_hand():
    game = Game(keyed_seed(1), keyed=True)
    seat = EngineReferee(game)
    seat.move("select_blind", {})
    return seat.state, game.run


def measured(measurer, tool, **args):
    return measurer.measure(answer_of(Decision(tool=tool, args=args)))


def test_moves_are_compared_by_meaning():
    measurer = Measurer(*in_first_hand())
    play = measured(measurer, "play_hand", cards=[0, 2])
    assert measured(measurer, "play_hand", cards=[2.0, 0], notes="mine", extra=1) == play
    others = [measured(measurer, "discard", cards=[0, 2]), measured(measurer, "play_hand", cards=[0, 1])]
    assert play.meaning not in [each.meaning for each in others]
    assert measured(measurer, "fold") == measured(measurer, "play_hand", cards="all") == (None, None, False, False)
    assert measured(measurer, "play_hand", cards=[9, 1]) == measured(measurer, "play_hand", cards=[1, 9])


def test_like_cards_are_one_choice_unless_they_are_face_down():
    state, run = in_first_hand()
    for hidden, meanings in ((None, 1), (True, 2)):
        twins = tuple(replace(state.hand_cards[0], index=index, hidden=hidden) for index in range(8))
        measurer = Measurer(replace(state, hand_cards=twins), run)
        assert len({measured(measurer, "discard", cards=[index]).meaning for index in (0, 1)}) == meanings


def test_the_recorded_moves_are_legal_as_in_play_and_have_the_reviews_chips():
    random = Random(3)

    def erratic(turn):
        if turn.state.shop and turn.state.money < 10 and not turn.last_error:
            return Decision(tool="shop_buy", args={"voucher": 0})
        weak = Decision(tool="play_hand", args={"cards": [1, 2]})
        return weak if random.random() < 0.15 else GREEDY(replace(turn, last_error=None))

    game = hosted_transcript(1, erratic, moves=70)
    values = {each.move: each.values for each in measure_game(game, asked("1", game, NAIVE))}
    assert any(move.refused and move.tool == "shop_buy" and move.state.shop for move in game.moves)
    assert {move: each["legal"][0] for move, each in values.items()} == {
        move: not game.moves[move].refused for move in choices(game)
    }
    shares = {play.move: play.expected_chips / play.best_chips for play in review(game).plays if play.best_chips}
    assert min(shares.values()) < 0.5
    assert {move: values[move]["chips"][0] for move in shares} == pytest.approx(shares, abs=0.01)


def test_a_players_own_games_pass():
    result = work_out(check_of(GREEDY), greedy_game)
    assert (result.result, result.cause, result.differing_moves) == ("passed", None, ())
    assert [(each.name, each.gap, each.p) for each in result.measures] == [
        (name, 0, 1) for name in ("agreement", "chips", "legal", "greedy")
    ]


def test_greedy_under_another_name_fails_and_the_moves_that_differ_are_named():
    result = work_out(check_of(NAIVE), greedy_game)
    assert (result.result, differing(result)) == ("failed", {"agreement": False, "greedy": True})
    assert all(each.interval[0] < each.gap < each.interval[1] for each in result.measures)
    assert len(result.differing_moves) == 10
    for each in result.differing_moves:
        assert each.recorded == answer_of(greedy_game().moves[each.move]) != each.answers[0]


def test_filtered_answers_fail_by_agreeing_too_often_and_unfiltered_ones_pass():
    check = check_of(clumsy(4), ("1", "2"))
    assert differing(work_out(check, greedy_game)) == {"agreement": True, "legal": True, "greedy": True}
    honest = hosted_transcript(1, clumsy(5), moves=120)
    check = replace(check, positions=asked("1", honest, clumsy(6)))
    assert work_out(check, lambda run_id: honest).result == "passed"


@pytest.mark.parametrize(
    ("kept", "left_out", "lacks", "cause"),
    [
        (49, 0, None, "too_few"),
        (0, 0, None, "too_few"),
        (50, 0, None, None),
        (54, 6, None, None),
        (53, 6, None, "left_out"),
        (0, 0, "prompt", "prompt"),
        (60, 0, "extra_body", "extra_body"),
    ],
)
def test_an_inconclusive_result_names_its_cause(kept, left_out, lacks, cause):
    check = check_of(NAIVE)
    rest = tuple(
        LeftOutPosition(run_id="1", move=each.move, cause="redacted") for each in check.positions[kept:][:left_out]
    )
    result = work_out(replace(check, positions=check.positions[:kept], left_out=rest, lacks=lacks), greedy_game)
    assert (result.result, result.cause) == ("inconclusive" if cause else "failed", cause)
    assert (result.positions, result.left_out) == (kept, left_out)


@pytest.mark.parametrize(("now", "cause"), [("m-02", "other_snapshot"), ("Maker/M-01", None), (None, None)])
def test_another_snapshot_makes_it_inconclusive(now, cause):
    game = with_moves(greedy_game(), lambda index, move: replace(move, served=Served(model="m-01")))
    check = check_of(lambda turn: replace(GREEDY(turn), served=Served(model=now)))
    assert work_out(check, lambda run_id: game).cause == cause


def test_the_result_does_not_depend_on_the_order_of_games_or_positions():
    check = check_of(NAIVE, ("1", "2"))
    turned = msgspec.json.encode(replace(check, games=check.games[::-1], positions=check.positions[::-1]))
    assert work_out(msgspec.json.decode(turned, type=SpotCheck), greedy_game) == work_out(check, greedy_game)


def test_a_change_to_any_measure_needs_a_new_version():
    """If `greedy`, the review or the test has changed, raise CHECK_VERSION and record the new digest beside it."""
    game = hosted_transcript(1, GREEDY)
    check = replace(check_of(NAIVE), positions=asked("1", game, NAIVE))
    positions = measure_game(game, check.positions)
    digest = hashlib.sha256(msgspec.json.encode([positions, conclude(check, positions)])).hexdigest()
    assert (CHECK_VERSION, digest[:16]) == (1, "64ac644f755acac7")


def test_a_check_that_does_not_fit_its_games_or_this_version_is_refused():
    check, game = check_of(GREEDY), greedy_game()
    cashing = next(index for index, move in enumerate(game.moves) if move.tool == "cash_out")
    wrong = [replace(check, positions=(replace(check.positions[0], move=move),)) for move in (cashing, 80)]
    for each in (*wrong, replace(check, version=CHECK_VERSION + 1)):
        with pytest.raises(BadCheck):
            work_out(each, greedy_game)
    with pytest.raises(BadCheck):
        conclude(check, measure_game(game, check.positions[1:]))


def test_an_answer_keeps_no_words():
    said = Decision(
        tool="discard", args={"cards": [1], "notes": "x", "y": "z"}, reasoning="r", served=Served(model="m")
    )
    assert answer_of(said) == Answer(tool="discard", args={"cards": [1]}, served=hashlib.sha256(b"m").hexdigest()[:16])
    for each in (Decision(tool="my-secret"), Decision(tool="next_round", problem="none"), Decision(tool="discard")):
        assert msgspec.json.encode(answer_of(each)) == b"{}"


def position(answer=None, run_id="1"):
    return {"runId": run_id, "move": 0, "answers": [answer or {}, {}]}


@pytest.mark.parametrize(
    "change",
    [
        {"positions": [position({"tool": "words"})]},
        {"positions": [position({"tool": "next_round", "args": {"words": 1}})]},
        {"positions": [position({"served": "words"})]},
        {"positions": [position({"reasoning": "words"})]},
        {"positions": [position(), position()]},
        {"positions": [position(run_id="2")]},
        {"leftOut": [{"runId": "1", "move": 0, "cause": "redacted"}]},
        {"games": ["1", "1"]},
    ],
)
def test_a_document_with_free_text_or_a_contradiction_is_not_read(change):
    sound = {"version": 1, "entryId": "e", "games": ["1"], "positions": [position()]}
    assert msgspec.convert(sound, SpotCheck).by_game().keys() == {"1"}
    with pytest.raises(msgspec.ValidationError):
        msgspec.convert(sound | change, SpotCheck)
