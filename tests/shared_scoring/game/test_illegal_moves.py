import pickle

import pytest

from shared_scoring.game import Game, IllegalMove
from tests.shared_scoring.game.tabletop import SEED, Table

FULL = "egg " * 5


def snapshot(run):
    """Everything, the random streams included."""
    return pickle.dumps({name: value for name, value in vars(run).items() if name != "before_late_effect"})


@pytest.mark.parametrize(
    ("prepare", "tool", "arguments", "error"),
    [
        (Table, "play_hand", {"cards": (0,)}, "INVALID_STATE"),
        (Table, "cash_out", {}, "INVALID_STATE"),
        (lambda: Table(boss="The Wall"), "skip_blind", {}, "NOT_ALLOWED"),
        (lambda: Table().select(), "play_hand", {"cards": ()}, "BAD_REQUEST"),
        (lambda: Table().select(), "play_hand", {"cards": (0, 8)}, "BAD_REQUEST"),
        (lambda: Table().select(), "play_hand", {"cards": (-1,)}, "BAD_REQUEST"),
        (lambda: Table().select(), "discard", {"cards": (0, 1, 2, 3, 4, 5)}, "BAD_REQUEST"),
        (lambda: Table("burglar").select(), "discard", {"cards": (0,)}, "BAD_REQUEST"),
        (lambda: Table().select(), "rearrange_hand", {"order": (0,) * 8}, "BAD_REQUEST"),
        (lambda: Table().select(), "shop_sell", {"joker": 0}, "NOT_ALLOWED"),
        (lambda: Table().select().hold("death"), "use_consumable", {"consumable": 0, "cards": (0, 0)}, "BAD_REQUEST"),
        (lambda: Table().shop().hold("sun"), "use_consumable", {"consumable": 0, "cards": (0,)}, "INVALID_STATE"),
        (lambda: Table(FULL).hold("judgement"), "use_consumable", {"consumable": 0}, "NOT_ALLOWED"),
        (lambda: Table(FULL).shop(), "shop_buy", {"card": 0}, "BAD_REQUEST"),
        (lambda: Table().shop().set(money=0), "shop_buy", {"card": 0}, "BAD_REQUEST"),
        (lambda: Table().shop().set(money=9), "shop_buy", {"voucher": 0}, "BAD_REQUEST"),
        (lambda: Table().shop().set(money=3), "shop_buy", {"pack": 0}, "BAD_REQUEST"),
        (lambda: Table().shop().set(money=4), "shop_reroll", {}, "NOT_ALLOWED"),
        (lambda: Table(FULL).open("buffoon_normal"), "pack_pick", {"card": 0}, "NOT_ALLOWED"),
        (lambda: Table(Tarotar11=0.05).open("arcana_normal"), "pack_pick", {"card": 0}, "BAD_REQUEST"),
        (lambda: Table().play(times=4), "select_blind", {}, "INVALID_STATE"),
    ],
)
def test_an_illegal_move_changes_nothing(prepare, tool, arguments, error):
    table = prepare()
    before = snapshot(table.run)
    with pytest.raises(IllegalMove) as refusal:
        table.do(tool, **arguments)
    assert (refusal.value.name, snapshot(table.run)) == (error, before)


@pytest.mark.parametrize("setting", [{"deck": "PINK"}, {"stake": "PINK"}, {"hand_order": ["PINK"]}])
def test_an_unknown_setting_is_named(setting):
    with pytest.raises(IllegalMove, match="PINK"):
        Game(SEED, **setting)


def test_a_round_ends_when_no_cards_are_left():
    assert Table().deal("S2").set(pile=[]).play().run.phase == "GAME_OVER"
