"""Moves that balatrobot mishandles are refused before they reach it."""

import pytest

from runner.faults import ModelFault
from shared_scoring.actions import Act
from shared_scoring.catalog.blinds import BOSSES
from shared_scoring.catalog.shop import PACKS
from shared_scoring.game import Game, inventory, packs, pools
from shared_scoring.game.view import game_state
from shared_scoring.observe import observe
from shared_scoring.referee.guard import Sight, admit


def table(phase="SELECTING_HAND", jokers=(), consumables=(), boss=None):
    game = Game("GUARD")
    run = game.run
    for key in jokers:
        inventory.add_joker(run, pools.make_joker(run, key))
    run.consumables = [pools.make_consumable(run, key) for key in consumables]
    if boss:
        run.blinds[2], run.stage, run.statuses = BOSSES[boss], 2, ["SKIPPED", "SKIPPED", "SELECT"]
    if phase != "BLIND_SELECT":
        game.apply(Act("select_blind"))
    if phase == "SHOP":
        run.round.chips = run.target
        game.apply(Act("play_hand", cards=(0,)))
        game.apply(Act("cash_out"))
    return run


def pack_of(key, **rig):
    run = table("SHOP", **rig)
    packs.open_pack(run, PACKS["p_arcana_normal"])
    run.pack.cards[0] = pools.make_consumable(run, key)
    return run


def tried(run, tool, last=None, **args):
    raw = game_state(run)
    try:
        return admit(tool, args, Sight(observe(raw), lambda: raw), last)
    except ModelFault as fault:
        assert len(fault.explanation) > 15
        return fault.code


FULL = ["j_joker"] * 5


@pytest.mark.parametrize("tool", ["set", "add", "load", "start", "menu", "get_game_state"])
def test_only_registry_actions_pass(tool):
    assert tried(table(), tool, money=99) == "UNKNOWN_TOOL"


@pytest.mark.parametrize(
    ("cards", "code"),
    [([0, 0], "DUPLICATE_INDEX"), ([8], "BAD_INDEX"), ([-1], "BAD_INDEX"), ([], "BAD_ARGS"), ("0", "BAD_ARGS")],
)
def test_a_bad_selection(cards, code):
    assert tried(table(), "play_hand", cards=cards) == code


def test_a_move_out_of_its_phase():
    assert tried(table(), "cash_out") == "NOT_NOW"
    assert tried(table("BLIND_SELECT", boss="The Club"), "skip_blind") == "NOT_NOW"
    assert tried(pack_of("c_hermit", jokers=FULL), "shop_sell", joker=0) == "NOT_NOW"


def test_an_eternal_joker_is_not_sold_even_face_down():
    run = table(jokers=["j_joker"], boss="Amber Acorn")
    assert tried(run, "shop_sell", joker=0) == Act("shop_sell", joker=0)
    run.jokers[0].eternal = True
    assert tried(run, "shop_sell", joker=0) == "ETERNAL"


def test_cerulean_bells_card_must_be_named():
    run = table(boss="Cerulean Bell")
    forced = run.hand.index(run.round.forced_card)
    assert tried(run, "discard", cards=[(forced + 1) % 8]) == "FORCED_CARD"
    assert tried(run, "discard", cards=[forced]) == Act("discard", cards=(forced,))


def test_a_negative_joker_needs_a_slot_all_the_same():
    run = table("SHOP", jokers=FULL)
    run.shop.cards[0] = pools.make_joker(run, "j_egg")
    run.shop.cards[0].edition = "NEGATIVE"
    assert tried(run, "shop_buy", card=0) == "NO_ROOM"


def test_a_card_that_cannot_be_used():
    assert tried(table(consumables=["c_aura"]), "use_consumable", consumable=0, cards=[0]) == "UNUSABLE"
    assert tried(table("SHOP", consumables=["c_sun"]), "use_consumable", consumable=0, cards=[0]) == "UNUSABLE"
    assert tried(pack_of("c_judgement", jokers=FULL), "pack_pick", card=0) == "UNUSABLE"
    assert tried(pack_of("c_wheel_of_fortune"), "pack_pick", card=0) == "UNUSABLE"
    assert tried(pack_of("c_fool"), "pack_pick", card=0) == "UNUSABLE"
    assert tried(pack_of("c_fool"), "pack_pick", last="c_pluto", card=0) == Act("pack_pick", card=0)


def test_a_packs_targets_are_checked_or_left_out():
    assert tried(pack_of("c_death"), "pack_pick", card=0, targets=[0]) == "BAD_ARGS"
    assert tried(pack_of("c_death"), "pack_pick", card=0, targets=[0, 99]) == "BAD_INDEX"
    assert tried(pack_of("c_hermit"), "pack_pick", card=0, targets=[99]) == Act("pack_pick", card=0)
