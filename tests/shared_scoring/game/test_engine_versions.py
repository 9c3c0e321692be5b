"""Where the engine differs from its first version, which stored games still ask for."""

import json
from functools import partial
from hashlib import sha256
from random import Random

import msgspec
import pytest

from shared_scoring.builds import FIRST_ENGINE_RULES
from shared_scoring.game import Game, IllegalMove, inventory, pools
from shared_scoring.replay.compare import run_facts
from tests.fuzzing import rig
from tests.games import make_first_legal
from tests.player import random_moves
from tests.shared_scoring.game.tabletop import Table, mark, row


def bell_picks_the_newest_card(table):
    run = table("certificate", boss="Cerulean Bell", cerulean_bell=0.9999).select().run
    return sorted(run.hand, key=lambda card: card.id).index(run.round.forced_card)


def in_last_round(table):
    table.run.jokers[0].perishable = 1
    return table


def egg_perishes(table):
    return in_last_round(table("egg")).win().run.jokers[0].value_gained


def mr_bones_perishes(table):
    return in_last_round(table("mr_bones")).start().set(hands_left=1, target=1000, chips=500).play().run.phase


def debuffed_perishable_rental(table):
    run = table("joker+perishable+rental", boss="Crimson Heart").win().run
    return run.jokers[0].perishable, run.money


def two_flushes(table):
    return row(table("four_fingers").play("S2 D4 H6+wild H8+wild HT+wild").game.last_play.scoring)


def short_hand_grows(table):
    return len(table("stuntman").deal("S2 S3").sell().run.hand)


def copy_of_a_rented_egg(table):
    return table("egg+rental").rounds(1).use("ankh")


def sell_values(table):
    return [table.run.sell_value(joker) for joker in table.run.jokers]


def rerolls_after_a_boss_tag(table):
    game = table().skip("Boss Tag").redeem("directors_cut").do("next_round").set(money=10).game
    try:
        game.reroll_boss()
    except IllegalMove:
        return False
    return True


CHANGES = {
    "Certificate against the Bell": (bell_picks_the_newest_card, 7, 8),
    "perishing before acting": (egg_perishes, 0, 3),
    "perishing before saving": (mr_bones_perishes, "GAME_OVER", "ROUND_EVAL"),
    "a debuffed perishable": (debuffed_perishable_rental, (5, 1), (4, 1)),
    "one Wild card": (lambda table: table("seeing_double").play("H2+wild").score, (7, 2), (7, 1)),
    "two flushes": (two_flushes, "D4 H6+wild H8+wild HT+wild", "S2 H6+wild H8+wild HT+wild"),
    "a hand that grows": (short_hand_grows, 8, 4),
    "a copy's price": (lambda table: sell_values(copy_of_a_rented_egg(table)), [4, 2], [4, 4]),
    "Ankh's slot": (lambda table: table("joker+negative").use("ankh").run.joker_slots, 7, 6),
    "Invisible's slot": (lambda table: table("invisible joker+negative").rounds(2).sell().sell().run.joker_slots, 6, 5),
    "a Boss Tag": (rerolls_after_a_boss_tag, False, True),
}


def outcome(scenario, version):
    """Its result, and what that depended on."""
    tables = []

    def table(*args, **kwargs):
        tables.append(Table(*args, version=version, **kwargs))
        return tables[0]

    return scenario(table), tables[0].run.switches_met


@pytest.mark.parametrize(("scenario", "right", "first"), CHANGES.values(), ids=CHANGES)
def test_each_version_plays_by_its_own_rule(scenario, right, first):
    assert outcome(scenario, 2) == (right, {"engine"})
    assert outcome(scenario, 1) == (first, {"engine"})


@pytest.mark.parametrize(
    "scenario",
    [
        lambda table: table(boss="Cerulean Bell").select(),
        lambda table: table("certificate egg+perishable+rental joker+perishable").rounds(4),
        lambda table: table("seeing_double four_fingers").play("S2 S4 S6 S8+wild HT"),
        lambda table: table("stuntman").select().sell(),
        lambda table: table("joker+foil").use("ankh").skip("Boss Tag"),
    ],
)
def test_a_game_depends_on_the_version_only_where_they_differ(scenario):
    assert outcome(scenario, 2)[1] == set()


@pytest.mark.parametrize(
    ("event", "value"),
    [
        (lambda table: table, 2),
        (lambda table: table.redeem("blank"), 2),
        (lambda table: table.give("gift").rounds(1), 5),
        (lambda table: table.give("astronomer"), 4),
        (lambda table: table.redeem("clearance_sale"), 4),
        (lambda table: table.use("ectoplasm").use("ectoplasm"), 4),
    ],
)
def test_a_copy_has_its_full_price_once_prices_are_set(event, value):
    table = Table("mime+rental")
    table.run.jokers[0].value_gained = 3
    assert sell_values(event(table.use("ankh")))[1] == value


def test_an_egg_sets_its_own_price():
    assert sell_values(copy_of_a_rented_egg(Table).rounds(1)) == [7, 7]


def test_the_kept_slot_goes_with_the_copy():
    assert Table("joker+negative").use("ankh").sell(1).run.joker_slots == 6


def test_a_boss_tag_uses_up_neither_retcon_nor_the_next_antes_reroll():
    for vouchers, rounds in (("directors_cut retcon", 0), ("directors_cut", 1)):
        table = Table().skip("Boss Tag").redeem(vouchers).do("next_round").rounds(rounds).set(money=10)
        table.game.reroll_boss()
        assert table.money == 0


def digest(new_game, number):
    """Of a random game that is handed the cards whose rules differ."""
    game, random, states = new_game(f"OLD{number}", "GHOST", "GOLD"), Random(number), sha256()
    run = game.run
    for card in run.cards[::3]:
        mark(card, ["wild"])
    while run.phase != "GAME_OVER":
        rig(run, random, last_ante=3)
        if random.random() < 0.1 and run.joker_room > 0:
            joker = pools.make_joker(run, random.choice(["j_seeing_double", "j_four_fingers", "j_marble", "j_egg"]))
            inventory.add_joker(run, mark(joker, [random.choice(["perishable", "rental", "negative"])]))
            run.consumables[:] = [pools.make_consumable(run, random.choice(["c_ankh", "c_familiar"]))]
        make_first_legal(game, random_moves(run, random))
        states.update(repr(json.loads(msgspec.json.encode(run_facts(run)), parse_int=float)).encode())  # 5 is 5.0
    return states.hexdigest()[:12]


# Made by release 0.5.0, with `digest(Game, number)`.
GOLDEN = {1: "6865f0e4ffe6", 2: "a307625cc4bc", 3: "b84e5e5c7396"}


@pytest.mark.parametrize("number", GOLDEN)
def test_the_first_version_plays_whole_games_as_it_was_released(number):
    old_rules = partial(Game, rules=FIRST_ENGINE_RULES)
    assert digest(partial(old_rules, version=1), number) == GOLDEN[number] != digest(old_rules, number)
