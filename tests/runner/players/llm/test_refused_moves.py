"""What is shown back of a refused move."""

import pytest

from shared_scoring.referee.refused import SHOWN_LIMIT, RefusedMove, refused_move
from shared_scoring.transcript.schema import Move
from tests.runner.players.llm.turns import turn_in


def shown(tool, args=None, illegal="BAD_ARGS - no", **more):
    return refused_move(Move(state=turn_in().state, tool=tool, args=args, illegal=illegal, **more))


def test_a_call_is_shown_without_its_notes_whatever_the_order_of_its_arguments():
    expected = RefusedMove('pack_pick {"card":1,"targets":[9]}', True)
    assert shown("pack_pick", {"targets": [9], "notes": "plan", "card": 1}) == expected
    assert shown("fold") == shown("fold", {}) == RefusedMove("fold {}", True)
    assert shown("fold", {1: 2, "a": (3,)}).text == 'fold {"1":2,"a":[3]}'
    assert shown("discard", [1, "♠"]).text == 'discard [1,"♠"]'
    assert shown("discard", {"cards": [1]}, illegal=None) is None


@pytest.mark.parametrize(
    ("reasoning", "diagnostic", "text"),
    [
        ("Thinking.\n\nI play\nthe pair.", {"cause": "text_only"}, "I play the pair."),
        ("<think>Hm.</think>The pair.", {"cause": "text_only"}, "The pair."),
        ("Thinking.", {"cause": "bad_arguments", "raw": "discard({cards)"}, "discard({cards)"),
        ("Thinking, and no end", {"cause": "cut_off"}, None),
        ("Thinking.", {"cause": "empty"}, None),
        (None, {"cause": [], "raw": 5}, None),
        (None, None, None),
    ],
)
def test_an_answer_without_a_move_is_shown_but_not_the_thinking_before_it(reasoning, diagnostic, text):
    assert shown("no_tool_call", {}, reasoning=reasoning, diagnostic=diagnostic) == (text and RefusedMove(text, False))


def test_a_long_call_keeps_its_start_and_a_long_answer_its_end():
    call = shown("discard", {"cards": list(range(500))}).text
    answer = shown("no_tool_call", reasoning="la " * 500 + "end", diagnostic={"cause": "text_only"}).text
    assert (len(call), len(answer)) == (SHOWN_LIMIT, SHOWN_LIMIT)
    assert (call[:20], answer[-6:]) == ('discard {"cards":[0,', "la end")
