"""A difference in a player's words."""

import re

import msgspec
import pytest

from runner.terminal.verdict_lines import difference_lines
from shared_scoring.actions import ACTIONS
from shared_scoring.phases import RESTING, TRANSIENT
from shared_scoring.replay.compare import FIELDS
from shared_scoring.transcript.facts import AREAS
from shared_scoring.verdict import Difference

NOTATION = re.compile(r"[_\[\]]|[A-Z]{2}")


@pytest.mark.parametrize(
    ("values", "words"),
    [
        (
            ("shop_cards[0]", "j_joker ($2)", "j_blueprint (HOLO, $13)"),
            "The shop's first card was Joker ($2); from this seed and these moves it should be "
            "Blueprint (Holographic, $13).",
        ),
        (
            ("hand[11]", "S_A (GLASS, RED seal)", "?"),
            "The 12th card in hand was Ace of Spades (Glass, Red seal); from this seed and these moves it should be "
            "a face-down card.",
        ),
        (("money", "-3", "-2 to 4"), "The money was -$3; from this seed and these moves it should be -$2 to $4."),
        (
            ("opening blinds.boss", "The Hook (UPCOMING, target 600)", "The Club (UPCOMING, target 600)"),
            "At the start, the boss was The Hook (to come, target 600); from this seed it should be "
            "The Club (to come, target 600).",
        ),
        (
            ("move", "shop_reroll was accepted", "refused: it costs $5, and you have $4"),
            "The game allowed rerolling the shop, but in the replay it is not possible (it costs $5, and you have $4).",
        ),
    ],
)
def test_the_words(values, words):
    assert Difference(3, *values).message == f"{words} No cause is known; the mistake may be our engine's."


def test_no_field_phase_or_move_is_left_in_the_apis_notation():
    fields = {*FIELDS, "blinds.small", "blinds.big", "blinds.boss", "Flush Five"} - {"levels", "blinds"}
    differences = [Difference(0, field, "1", "2") for field in (*fields, *(f"{area}[1]" for area in AREAS))]
    differences += [Difference(0, "phase", phase, "SHOP") for phase in (*RESTING, *TRANSIENT)]
    differences += [Difference(0, "move", f"{tool} was accepted", f"refused: {tool} needs SHOP") for tool in ACTIONS]
    assert [each.message for each in differences if NOTATION.search(each.message)] == []


def test_one_stored_without_cause_or_words_gets_its_words():
    stored = b'{"move": 2, "field": "jokers[1]", "recorded": "nothing", "replayed": "j_joker ($1)"}'
    assert msgspec.json.decode(stored, type=Difference).message.startswith("The second joker was nothing; ")


def test_a_hostile_value_stays_short_and_printable():
    [words] = difference_lines(Difference(0, "jokers[0]", "\x1b[2J{0}\\1" + "x" * 9_000, "nothing"))
    assert words.isprintable()
    assert "{0}\\1" in words
    assert len(words) < 600
