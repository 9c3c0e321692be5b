"""A whole game's review."""

import msgspec
import pytest

from shared_scoring.referee.turn import Decision
from shared_scoring.review import Review, review
from shared_scoring.review.illegal import illegal_cause
from shared_scoring.transcript.codec import decode_transcript
from shared_scoring.transcript.schema import Move
from tests.faulty_players import GREEDY
from tests.games import honest_body, impossible_body, long_body
from tests.keyed_games import hosted_transcript
from tests.recordings import transcript_of
from tests.shared_data import needs_shared, shared_files
from tests.shared_scoring.game.tabletop import Table


def decoded(body):
    return decode_transcript(msgspec.json.encode(body))


def check_against_states(transcript):
    result, states = review(transcript), list(transcript.states())
    made = [index for index, move in enumerate(transcript.moves) if move.tool == "play_hand" and not move.refused]
    assert [play.move for play in result.plays] == made
    assert [play.chips for play in result.plays] == [states[i + 1].score.chips - states[i].score.chips for i in made]
    assert all(play.chips == play.expected_chips for play in result.plays if play.best_cards and not play.chance)
    assert all(it.start + it.earned - sum(it.spent.values()) - it.lost == it.end for it in result.money)
    assert msgspec.json.decode(msgspec.json.encode(result), type=Review) == result
    return result


def test_money_and_jokers_are_those_of_the_states():
    transcript = decoded(long_body("REVIEW1"))
    result, states = check_against_states(transcript), list(transcript.states())
    assert (result.money[0].start, result.money[-1].end) == (4, states[-1].money)
    bought = [trade for trade in result.jokers if trade.action == "bought"]
    assert sum(trade.dollars for trade in bought) == result.summary.spent["jokers"] > 0
    for trade in bought:
        before, after = states[trade.move : trade.move + 2]
        assert (trade.key, trade.dollars) == (after.jokers[-1].key, before.money - after.money)


def test_a_game_without_its_final_state_has_the_same_review():
    body = honest_body()
    assert review(decoded(body | {"finalState": None})) == review(decoded(body))


def test_a_play_that_only_timed_out_is_reviewed():
    body = honest_body()
    body["moves"][2]["illegal"] = "timeout"
    result = review(decoded(body))
    assert [play.move for play in result.plays] == [1, 2, 3, 4]
    assert [(it.cause, it.count, it.move) for it in result.summary.illegal] == [("timed_out", 1, 2)]


def test_a_game_that_is_not_replayed_says_why():
    other = honest_body()
    for part in (other["config"], other["runRecord"], other["finalState"], *(move["state"] for move in other["moves"])):
        part["seed"] = "OTHER"
    assert [review(decoded(body)).reason for body in (impossible_body(), other)] == ["refused", "not_replayed"]


def test_games_that_were_not_lost_to_a_blind():
    stuck = review(hosted_transcript(1, lambda turn: Decision(tool="fly", args={})))
    assert (stuck.leading_cause, stuck.accuracy, stuck.summary.illegal[0].count) == ("stuck", None, 10)
    assert [(it.code, it.move) for it in review(hosted_transcript(1, moves=0)).summary.causes] == [("abandoned", None)]
    won = review(hosted_transcript(1, GREEDY, target=1))
    assert (won.outcome, won.leading_cause, won.summary.lost) == ("won", None, False)


@pytest.mark.parametrize(
    ("table", "tool", "args", "cause"),
    [
        (Table(), "no_tool_call", {}, "no_move"),
        (Table(), "fly", {}, "unknown_tool"),
        (Table(), "play_hand", [1], "bad_arguments"),
        (Table(), "play_hand", {"cards": [1]}, "wrong_phase"),
        (Table().start(), "play_hand", {"cards": [8]}, "bad_index"),
        (Table().start(), "play_hand", {"cards": []}, "bad_selection"),
        (Table().start(), "rearrange_hand", {"order": [0]}, "bad_selection"),
        (Table().start().hold("death"), "use_consumable", {"consumable": 0, "cards": [0]}, "bad_selection"),
        (Table().start().hold("fool"), "use_consumable", {"consumable": 0}, "not_allowed"),
        (Table().start().set(discards_left=0), "discard", {"cards": [1]}, "no_discards"),
        (Table().shop(), "shop_buy", {"pack": 5}, "bad_index"),
        (Table().shop().set(money=0), "shop_reroll", {}, "no_money"),
        (Table("joker " * 5).hold("fool fool").shop().set(money=50), "shop_buy", {"card": 0}, "no_room"),
    ],
)
def test_an_illegal_move_has_its_cause(table, tool, args, cause):
    assert illegal_cause(table.run, Move(state=None, tool=tool, args=args, illegal="refused")) == cause


@needs_shared
@pytest.mark.parametrize("number", range(0, 150, 50))
def test_a_real_games_chips_are_those_that_it_scored(number):
    assert check_against_states(decoded(transcript_of(shared_files("recordings/llm")[number]))).plays
