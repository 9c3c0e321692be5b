"""Whole games that hold a rare rule pass the checks and replay."""

from itertools import count
from random import Random
from unittest.mock import patch

import pytest

from shared_scoring.actions import Act
from shared_scoring.game import Game, pools, shop
from tests.games import body_of, judge, play
from tests.player import sensible_moves
from tests.shared_scoring.game.tabletop import mark


def stocking(*cards):
    """A run's shops offer these, and then plain Jokers."""

    def draw(run):
        place = vars(run).setdefault("stocked", count())
        key, *marks = (*cards, "j_joker")[min(next(place), len(cards))].split("+")
        card = mark((pools.make_joker if key.startswith("j_") else pools.make_consumable)(run, key), marks)
        if card.perishable:
            card.perishable = 1
        return card

    return patch.object(shop, "_draw_card", draw)


def first_game(wanted, choose=lambda run: sensible_moves(run, Random(0))):
    for number in range(100):
        game = Game(f"RARE{number}")
        moves, final = play(game, choose)
        if wanted(game.run):
            return body_of(moves, final)
    raise AssertionError("no such game")


def evidence(body):
    verdict = judge(body)
    return verdict.evidence, [flag.code for flag in verdict.flags]


@pytest.mark.parametrize(("unpaid", "wanted"), [(0, "replayed"), (6, "replayed"), (3, "consistent")])
def test_a_lost_game_ends_before_or_after_its_rent(unpaid, wanted):
    with stocking("j_mime+rental", "j_mime+rental"):
        body = first_game(lambda run: sum(joker.rental for joker in run.jokers) == 2)
        final = body["finalState"]
        assert evidence(body_of(body["moves"], final | {"money": final["money"] + unpaid})) == (wanted, [])


def test_mr_bones_may_perish_before_he_can_save_a_round():
    def choose(run):
        if run.jokers and run.round.chips >= run.target / 4:
            return [Act("play_hand", cards=(0,))]
        return sensible_moves(run, Random(0)) if run.round_number < 3 else None

    def wanted(run):
        return run.round_number == 2 and run.jokers and run.round.chips >= run.target / 4

    with stocking("j_mr_bones+perishable", "c_pluto"):
        assert evidence(first_game(wanted, choose)) == ("replayed", [])


def test_a_copy_of_a_negative_joker_makes_room_for_another():
    def choose(run):
        return [Act("use_consumable", consumable=0), *sensible_moves(run, Random(0))]

    with stocking("j_joker+negative", "c_ankh"):
        assert evidence(first_game(lambda run: len(run.jokers) == 7, choose)) == ("replayed", [])
