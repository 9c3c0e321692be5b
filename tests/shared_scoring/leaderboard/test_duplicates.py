import copy
import lzma
from collections import Counter
from itertools import islice, permutations

import msgspec
import pytest

from runner.data.leaderboard import judge_files, rank
from shared_scoring.leaderboard.duplicates import OPENING_BYTES
from tests.copies import cut, game, other_ending, trail
from tests.games import honest_body
from tests.recordings import transcript_of
from tests.shared_data import needs_shared, shared_files


def reversal(state):
    """A move that reverses the hand, and the state after it."""
    order = list(reversed(range(len(state["hand_cards"]))))
    move = {"state": state, "tool": "rearrange_hand", "args": {"order": order}}
    return move, state | {"hand_cards": state["hand_cards"][::-1]}


def test_what_changes_nothing_in_the_game_changes_nothing_in_the_trail():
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
    body["config"]["targetAnte"] = 3
    assert trail(body) == trail(game()) is not None


@pytest.mark.parametrize("change", [{"seed": "OTHER"}, {"deck": "BLUE"}, {"stake": "RED"}, {"game": "practice"}])
def test_another_start_is_another_game(change):
    body = game()
    body["config"] |= change
    assert not trail(body).repeats(trail(game()))


def test_other_moves_are_another_game():
    other, rearranged = game(), game()
    other["moves"][1]["args"]["cards"].pop()
    move, rearranged["moves"][1]["state"] = reversal(copy.deepcopy(rearranged["moves"][1]["state"]))
    rearranged["moves"].insert(1, move)
    assert len({trail(body).steps for body in (game(), other, rearranged)}) == 3


def test_a_hosted_game_and_a_short_one_have_no_trail():
    hosted = game()
    hosted["config"]["game"] = "hosted"
    assert trail(hosted) is trail(honest_body()) is None


@pytest.mark.parametrize(("length", "shared"), [(30, 30), (40, 30), (45, 35), (70, 56), (140, 112)])
def test_a_copy_shares_thirty_moves_and_all_but_its_last_fifth_or_ten(length, shared):
    original = game(target_ante=12)
    for same in (shared - 1, shared):
        body = cut(game(target_ante=12), len(original["moves"]) - length)
        for move in body["moves"][same:]:
            move |= {"tool": "play_hand", "args": {"cards": [99]}}
        assert trail(body).repeats(trail(original)) == (same == shared)


def test_only_a_game_that_was_cut_short_can_be_played_on_without_repeating_it():
    whole, short, stuck = game(), cut(game(), 2), cut(game(), 2)
    stuck["moves"] += [{"state": stuck["finalState"], "tool": "cash_out", "illegal": "not now"}] * 10
    assert [trail(whole).repeats(trail(first)) for first in (short, stuck)] == [False, True]
    assert trail(stuck).repeats(trail(short))


def opening_of(path):
    """The seed and the kinds of the first moves, which a copy shares. Whole transcripts are slow to build."""
    with lzma.open(path) as lines:
        steps = map(msgspec.json.decode, lines)
        seed = next(steps)["seed"]
        made = (step["method"] for step in steps if not step.get("refused") and step["method"] != "rearrange")
        return seed, *islice(made, 25)


@needs_shared
def test_no_two_recorded_games_are_copies():
    openings = {path: opening_of(path) for path in shared_files("recordings/llm")}
    times = Counter(openings.values())
    alike = [path for path, opening in openings.items() if times[opening] > 1 and len(opening) > 15]
    pairs = list(permutations(filter(None, (trail(transcript_of(path)) for path in alike)), 2))
    assert any(later.steps[:OPENING_BYTES] == earlier.steps[:OPENING_BYTES] for later, earlier in pairs)
    assert not any(later.repeats(earlier) for later, earlier in pairs)


def test_locally_too_only_a_run_that_counts_is_an_original_and_another_ending_is_a_copy(tmp_path):
    unfinished = cut(game("a"), 1)
    unfinished["runRecord"]["outcome"] = "error"
    for name, body in zip("abcd", [unfinished, game("b"), cut(game("c"), 3), other_ending(game("d"), 4)], strict=True):
        (tmp_path / name).write_bytes(msgspec.json.encode(body))
    assert [verdict.held_back for _, verdict in judge_files(sorted(tmp_path.iterdir()))] == [False, False, True, True]


def test_the_local_leaderboard_counts_the_game_that_was_played_first(tmp_path):
    for name, model, later in [("a", "copy", 5), ("b", "first", 0), ("c", "first", 9)]:
        body = game(model)
        body["runRecord"]["ts"] += later
        (tmp_path / name).write_bytes(msgspec.json.encode(body))
    verdicts = [verdict for _, verdict in judge_files(sorted(tmp_path.iterdir()))]
    for all_runs, wanted in [(False, {"first": 1, "copy": 0}), (True, {"first": 1, "copy": 1})]:
        assert {entry.row.model_id: entry.row.scored for entry in rank(verdicts, all_runs=all_runs)} == wanted
