"""The strict replay takes a settled game, and none of the real game's irregularities."""

from itertools import pairwise

import msgspec
import pytest

from shared_scoring.actions import PEEK, Act
from shared_scoring.game import Game
from shared_scoring.replay.replayer import Replayer, StrictReplayer
from shared_scoring.transcript.codec import decode_transcript
from shared_scoring.transcript.facts import facts_of
from shared_scoring.verdict import Difference
from tests.edits import states_of
from tests.games import body_of, honest_body, long_body, move_of, seen
from tests.shared_scoring.replay.test_replay import seed_with


def difference(body, replayer=StrictReplayer):
    transcript = decode_transcript(msgspec.json.encode(body))
    return replayer(transcript).follow(facts_of(transcript.states()))


def test_a_settled_game_with_a_refused_move_and_a_look():
    body = long_body("LONG6")
    state = body["moves"][1]["state"]
    idle = [move_of(state, Act("cash_out")) | {"illegal": "not now"}, {"state": state, "tool": PEEK, "args": {}}]
    body["moves"][1:1] = idle
    assert difference(body) is None
    money = body["finalState"]["money"]
    body["finalState"]["money"] += 1
    assert difference(body) == Difference(len(body["moves"]) - 1, "money", f"{money + 1}", f"{money}")


def test_a_move_that_the_engine_refuses():
    body = honest_body()
    body["moves"][1] |= {"tool": "cash_out", "args": {}}
    found = difference(body)
    assert (found.move, found.field) == (1, "move")


def late_effect():
    game = Game(seed_with("Economy Tag"))
    move = move_of(seen(game), Act("skip_blind"))
    game.apply(Act("skip_blind"))
    return body_of([move], seen(game) | {"money": 4})


def mid_animation():
    body = honest_body()
    return body_of(body["moves"][:2], body["moves"][2]["state"] | {"state": "HAND_PLAYED"})


def stale_payout():
    body = long_body("LONG6")
    states = states_of(body)
    paid = {
        index: states[index + 1]["money"] - states[index]["money"]
        for index, move in enumerate(body["moves"])
        if move["tool"] == "cash_out"
    }
    last, index = next(pair for pair in pairwise(paid) if paid[pair[0]] != paid[pair[1]])
    return body_of(body["moves"][: index + 1], states[index + 1] | {"money": states[index]["money"] + paid[last]})


def time_out():
    body = honest_body()
    body["moves"][-1]["illegal"] = "timed out"
    return body


@pytest.mark.parametrize("make", [late_effect, mid_animation, stale_payout, time_out])
def test_only_the_tolerance_allows_for_timing(make):
    body = make()
    assert difference(body, Replayer) is None
    assert difference(body).move == len(body["moves"]) - 1
