"""Enhancements, editions, seals and stickers, and the arithmetic of a score."""

import json

import pytest

from shared_scoring.game import pools
from shared_scoring.game.view import game_state
from tests.shared_scoring.game.tabletop import LAST, Table


@pytest.mark.parametrize(
    ("marks", "score", "dollars"),
    [
        ("bonus", (37, 1), 0),
        ("mult", (7, 5), 0),
        ("glass", (7, 2), 0),
        ("stone", (55, 1), 0),
        ("lucky", (7, 21), 20),
        ("steel", (7, 1), 0),
        ("gold", (7, 1), 0),
        ("foil", (57, 1), 0),
        ("holo", (7, 11), 0),
        ("polychrome", (7, 1.5), 0),
        ("goldseal", (7, 1), 3),
        ("glass+holo", (7, 12), 0),
        ("mult+polychrome+redseal", (9, 17.25), 0),
    ],
)
def test_a_scoring_card_and_the_same_card_debuffed(marks, score, dollars):
    table = Table(lucky_mult=0.199, lucky_money=0.066).play(f"S2+{marks}")
    assert (table.score, table.money - 4) == (score, dollars)
    table = Table(boss="Verdant Leaf", lucky_mult=0, lucky_money=0, glass=0).play(f"S2+{marks}")
    assert (table.score, table.money, len(table.run.cards)) == ((5, 1), 4, 52)


def test_a_lucky_card_can_miss():
    table = Table(lucky_mult=0.2, lucky_money=0.067).play("S2+lucky")
    assert (table.score, table.money) == ((7, 1), 4)


def test_glass_rolls_once_however_often_it_scores():
    assert len(Table(glass=[0.25, 0]).play("S2+glass+redseal").run.cards) == 52
    assert len(Table(glass=0.24).play("S2+glass").run.cards) == 51


def test_held_cards():
    assert Table().play(held="S3+steel+redseal").score == (7, 2.25)
    assert Table().win("S3+gold").money == 7
    assert Table("mime mime").win("S3+blueseal").consumables == "pluto pluto"
    table = Table(boss="The Club").win("C3+gold+blueseal C4+steel")
    assert (table.score, table.money, table.consumables) == ((7, 1), 4, "")


def test_a_purple_seal_makes_a_tarot_unless_debuffed():
    assert Table(boss="The Club", Tarot8ba1=0).discard("S2+purpleseal C2+purpleseal").consumables == "fool"


@pytest.mark.parametrize(
    ("joker", "score"),
    [
        ("joker+foil", (57, 5)),
        ("cavendish+holo", (7, 33)),
        ("joker+polychrome", (7, 7.5)),
        ("joker+foil+perished", (7, 1)),
    ],
)
def test_a_jokers_edition(joker, score):
    assert Table(joker).play().score == score


def test_a_negative_joker_keeps_its_slot_while_debuffed():
    assert Table("joker+negative+perished").run.joker_slots == 6


def test_a_perishable_joker_works_for_five_rounds():
    table = Table("joker+perishable").rounds(4)
    assert table.play().score == (7, 5)
    assert table.rounds(2).play().score == (7, 1)


def test_a_rental_costs_one_dollar_and_three_a_round_even_debuffed():
    table = Table("blueprint+rental+perished").win()
    assert (table.run.price(table.run.jokers[0]), table.money) == (1, 1)


def test_a_rental_pays_rent_in_the_round_that_it_perishes():
    table = Table("joker+perishable+rental")
    table.run.jokers[0].perishable = 1
    assert (table.win().run.jokers[0].debuffed, table.money) == (True, 1)


@pytest.mark.parametrize(
    ("place", "lifetime", "rent"), [("shop", "etperpoll1", "ssjr1"), ("pack", "packetper1", "packssjr1")]
)
@pytest.mark.parametrize(
    ("stake", "roll", "stickers"),
    [
        ("GREEN", 0.71, (False, None, False)),
        ("BLACK", 0.71, (True, None, False)),
        ("PURPLE", 0.7, (False, None, False)),
        ("ORANGE", 0.7, (False, 5, False)),
        ("ORANGE", 0.71, (True, None, False)),
        ("GOLD", 0.4, (False, None, False)),
        ("GOLD", 0.71, (True, None, True)),
    ],
)
def test_stickers_by_stake(place, lifetime, rent, stake, roll, stickers):
    run = Table(stake=stake, Joker1sho1=0, **{lifetime: roll, rent: roll}).run
    joker = pools.draw_joker(run, "sho", 1, offered_in=place)
    assert (joker.eternal, joker.perishable, joker.rental) == stickers


def test_a_joker_that_is_not_offered_gets_no_sticker():
    joker = Table(stake="GOLD", etperpoll1=LAST, ssjr1=LAST).use("judgement").run.jokers[0]
    assert not joker.eternal and not joker.rental


def test_mult_is_multiplied_by_adding():
    factor = 2 - 0.01 - 0.01 - 0.01
    mults = range(1, 24)
    scores = [Table("misprint ramen", misprint=(mult - 0.5) / 24).discard("S2 S3 S4").play().score[1] for mult in mults]
    assert scores == [mult + mult * (factor - 1) for mult in mults] != [mult * factor for mult in mults]


@pytest.mark.parametrize("deck", ["RED", "PLASMA"])
def test_a_score_too_large_for_a_float_wins_the_round(deck):
    table = Table("baron " * 20 + "mime " * 20, deck=deck).play(held="SK " * 5)
    assert table.run.phase == "ROUND_EVAL"
    assert json.loads(json.dumps(game_state(table.run), allow_nan=False))["round"]["chips"] == 1e308


def test_a_target_too_large_for_a_float_loses_the_run():
    table = Table("baron " * 20 + "mime " * 20).set(ante=39).select().play(held="SK " * 5, times=4)
    assert json.loads(json.dumps(game_state(table.run), allow_nan=False))["state"] == "GAME_OVER"


def test_a_stone_card_states_its_bonus_once():
    card = game_state(Table().deal("S2+stone").run)["hand"]["cards"][0]
    assert card["value"]["effect"].count("+50") == 1
