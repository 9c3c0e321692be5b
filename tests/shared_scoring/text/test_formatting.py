"""Figures are rounded once, and too little data is never certainty."""

import pytest

from shared_scoring.leaderboard.ranking import MAIN_TRACK, RANKED_SEEDS, Cell, by_entry, compare, standings
from shared_scoring.text.comparison_text import finding, hosted_finding
from shared_scoring.text.formatting import cost, figure, percentage, product, signed
from shared_scoring.verdict import Track

HOSTED = Track("hosted", "RED", "WHITE", 12)


def cells(model, scores, track=MAIN_TRACK):
    return [Cell(track=track, model_id=model, seed=RANKED_SEEDS[n], total=score) for n, score in enumerate(scores)]


def test_halves_round_up():
    assert [figure(value) for value in (53.849, 53.85, 0.25, 0.15, -0.01)] == ["53.8", "53.9", "0.3", "0.2", "0.0"]
    assert (figure(1234.5, 0), signed(0.25), signed(0.04)) == ("1,235", "+0.3", "0.0")


def test_only_what_is_free_costs_zero():
    assert [cost(usd) for usd in (0, 8e-7, 0.0004, 0.09999, 1.005)] == [
        "$0.00",
        "<$0.0001",
        "$0.0004",
        "$0.10",
        "$1.01",
    ]


@pytest.mark.parametrize("scores", [(50, 60), (50, 61), (50, 60, 70)])
def test_a_few_like_differences_prove_nothing(scores):
    gap = compare(*by_entry(cells("a", scores) + cells("b", (10, 20, 30))))
    assert finding(gap).headline == "Too few seeds to tell"


def test_two_equal_hosted_games_give_no_interval():
    first, second = by_entry(cells("a", (50, 50), HOSTED) + cells("b", (10, 10), HOSTED))
    assert (first.interval, compare(first, second).interval) == (None, None)
    assert hosted_finding(compare(first, second), 2, 2).headline == "Too few games to tell"


def test_equal_seeds_leave_an_interval_its_width():
    rows = standings(cells("a", [50.1] * 8) + cells("b", [50] * 8) + cells("c", [10] * 8))
    assert [row.rank_range for row in rows] == [(1, 2), (1, 2), (3, 3)]
    assert rows[1].interval == pytest.approx((49.79, 50.21), abs=0.01)


@pytest.mark.parametrize(("part", "whole", "shown"), [(2, 3, "66.7%"), (1, 16, "6.3%"), (0, 4, "0%"), (4, 4, "100%")])
def test_a_percentage_rounds_half_up(part, whole, shown):
    assert percentage(part, whole) == shown


@pytest.mark.parametrize(
    ("chips", "mult", "total", "shown"),
    [
        (30, 6, 180, "30 x 6 = 180"),
        (274, 86.625, 23_735, "274 x 86.625 = 23,735.25, rounded down to 23,735"),
        (100, 1.15, 114, "100 x 1.15 ~ 114"),  # as floats multiply
        (9e6, 1 / 3, 3e6, "9,000,000 x 0.333333 ~ 3,000,000"),
        (1e200, 1e200, 1e308, "1e+200 x 1e+200, capped at 1e+308"),
    ],
)
def test_a_product_is_true_as_printed(chips, mult, total, shown):
    symbols = str.maketrans("x~", "\N{MULTIPLICATION SIGN}\N{ALMOST EQUAL TO}")
    assert product(chips, mult, total) == shown.translate(symbols)
