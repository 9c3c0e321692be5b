"""Refusals in plain words."""

import re
from typing import get_args

import pytest
from msgspec.structs import astuple

from shared_scoring.checks.explanation import PROBLEMS, explain
from shared_scoring.checks.findings import Code
from shared_scoring.verdict import Refusal
from tests.edits import EDITS, states_of
from tests.games import honest_body, judge

NOTATION = re.compile(r"_|\[|[a-z][A-Z]|[a-z]\.[a-z]|[A-Z]{3}")


def test_every_code_has_its_sentence():
    assert PROBLEMS.keys() == set(get_args(Code))


@pytest.mark.parametrize("kind", ["money", "hands_left", "discards_left", "target", "phase", "voucher", "hand_card"])
def test_no_notation_is_left(kind):
    edit, applies = EDITS[kind]
    refusals = []
    for place in range(5):
        body = honest_body()
        if applies(state := states_of(body)[place]):
            edit(state, 1)
            refusals += [verdict] if isinstance(verdict := judge(body), Refusal) else []
    assert refusals
    assert [text for each in refusals for text in astuple(explain(each)) if NOTATION.search(text)] == []


@pytest.mark.parametrize(
    ("subject", "seen", "words"),
    [
        ("a card of an unaltered deck", "S_A again", ("a card of an unaltered deck", "Ace of Spades again")),
        ("the next state's shop_cards[1]", "j_joker", ("the next state's cards on sale (second)", "Joker")),
        ("runRecord's seed", "STEEL", ("the summary's seed", "STEEL")),
    ],
)
def test_cards_and_fields_are_named_and_a_seed_is_kept(subject, seen, words):
    said = explain(Refusal("not_dealt", 0, subject, "none", seen))
    assert (said.subject, said.seen) == words
