import copy

import msgspec
import pytest

from runner.runs.ranking import judge_files, rank
from shared_scoring.codec import decode_transcript
from shared_scoring.repeats import fingerprint
from tests.games import honest_body, long_body


def print_of(body):
    return fingerprint(decode_transcript(msgspec.json.encode(body)))


def game(model="test-model"):
    return long_body("LONG6", model, target_ante=3)


def reversal(state):
    """A move that reverses the hand, and the state after it."""
    order = list(reversed(range(len(state["hand_cards"]))))
    move = {"state": state, "tool": "rearrange_hand", "args": {"order": order}}
    return move, state | {"hand_cards": state["hand_cards"][::-1]}


def test_what_changes_nothing_in_the_game_changes_nothing_in_the_fingerprint():
    body = game("another")
    body["config"]["targetAnte"] = 12
    del body["finalState"]
    for move in body["moves"]:
        move["args"] |= {"notes": "mine", "cards": move["args"].get("cards", [])[::-1]}
    state = body["moves"][1]["state"]
    there, reversed_state = reversal(state)
    body["moves"][1:1] = [
        {"state": state, "tool": "cash_out", "illegal": "not now"},
        {"state": state, "tool": "discard", "args": {"cards": [0]}},
        there,
        {"state": reversed_state, "tool": "get_game_state"},
        reversal(reversed_state)[0],
    ]
    assert print_of(body) == print_of(game()) is not None


@pytest.mark.parametrize("change", [{"seed": "OTHER"}, {"deck": "BLUE"}, {"stake": "RED"}, {"game": "practice"}])
def test_another_start_is_another_game(change):
    body = game()
    body["config"] |= change
    assert print_of(body) != print_of(game())


def test_other_moves_are_another_game_and_a_short_one_has_no_fingerprint():
    other, rearranged = game(), game()
    other["moves"][1]["args"]["cards"].pop()
    move, rearranged["moves"][1]["state"] = reversal(copy.deepcopy(rearranged["moves"][1]["state"]))
    rearranged["moves"].insert(1, move)
    assert len({print_of(game()), print_of(other), print_of(rearranged)}) == 3
    assert print_of(honest_body()) is None


def test_the_local_leaderboard_counts_the_game_that_was_played_first(tmp_path):
    for name, model, later in [("a", "copy", 5), ("b", "first", 0), ("c", "first", 9)]:
        body = game(model)
        body["runRecord"]["ts"] += later
        (tmp_path / name).write_bytes(msgspec.json.encode(body))
    verdicts = [verdict for _, verdict in judge_files(sorted(tmp_path.iterdir()))]
    for all_runs, wanted in [(False, {"first": 1, "copy": 0}), (True, {"first": 1, "copy": 1})]:
        assert {place.row.model_id: len(row.counted) for place, row in rank(verdicts, all_runs=all_runs)} == wanted
