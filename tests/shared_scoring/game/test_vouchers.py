import pytest

from shared_scoring.catalog.shop import REQUIRES, VOUCHERS
from shared_scoring.game import IllegalMove, pools
from tests.shared_scoring.game.tabletop import LAST, Table, row


def stock(table):
    return row(table.set(money=99).do("shop_reroll").run.shop.cards[:1])


def next_round(table):
    table.do("next_round").select()
    return table.run.target, table.round.hands_left, table.round.discards_left, len(table.run.hand)


def interest(table):
    return table.do("next_round").set(money=999).win().round.payout - 7


def boss_rerolls(table):
    table.do("next_round").set(money=30)
    for done in range(4):
        try:
            table.game.reroll_boss()
        except IllegalMove:
            return done
    return None


def first_in(pack):
    return lambda table: row(table.open(pack).run.pack.cards[:1])


def edition(table):
    return pools.draw_edition(table.run, "edition")


def price(table):
    return table.run.price(pools.make_joker(table.run, "j_blueprint"))


def offers_antimatter(table):
    return pools.draw_voucher(table.run, "voucher") == "v_antimatter"


# The outcome, and the rolls that it takes. An upgrade is bought after the voucher that it requires.
CASES = {
    "overstock_norm": (lambda t: len(t.run.shop.cards), 3, {}),
    "overstock_plus": (lambda t: len(t.run.shop.cards), 4, {}),
    "clearance_sale": (price, 7, {}),
    "liquidation": (price, 5, {}),
    "hone": (edition, "FOIL", {"edition": 0.921}),
    "glow_up": (edition, "POLYCHROME", {"edition": 0.977}),
    "reroll_surplus": (lambda t: t.round.reroll_cost, 3, {}),
    "reroll_glut": (lambda t: t.do("shop_reroll").round.reroll_cost, 2, {}),
    "crystal_ball": (lambda t: t.run.consumable_slots, 3, {}),
    "omen_globe": (first_in("arcana_normal"), "familiar", {"omen_globe": 0.81, "Spectralar21": 0}),
    "telescope": (first_in("celestial_normal"), "pluto", {"Planetpl11": 0}),
    "observatory": (lambda t: t.do("next_round").hold("pluto mars").play().score, (7, 1.5), {}),
    "grabber": (next_round, (450, 5, 4, 8), {}),
    "nacho_tong": (next_round, (450, 6, 4, 8), {}),
    "wasteful": (next_round, (450, 4, 5, 8), {}),
    "recyclomancy": (next_round, (450, 4, 6, 8), {}),
    "tarot_merchant": (stock, "fool", {"cdt1": 20.1 / 33.6, "Tarotsho1": 0}),
    "tarot_tycoon": (stock, "fool", {"cdt1": 20.1 / 56, "Tarotsho1": 0}),
    "planet_merchant": (stock, "mercury", {"cdt1": 24.1 / 33.6, "Planetsho1": 0}),
    "planet_tycoon": (stock, "mercury", {"cdt1": 24.1 / 56, "Planetsho1": 0}),
    "seed_money": (interest, 10, {}),
    "money_tree": (interest, 20, {}),
    "blank": (offers_antimatter, True, {"voucher": 23.5 / 32}),
    "antimatter": (lambda t: t.run.joker_slots, 6, {}),
    "magic_trick": (stock, "DA", {"cdt1": 28.1 / 32, "frontsho1": 21.5 / 52}),
    "illusion": (
        stock,
        "S2+bonus+holo",
        {"cdt1": LAST, "frontsho1": 0.75, "Enhancedsho1": 0, "illusion": [0.61, 0.81, 0.51, 0, 0]},
    ),
    "hieroglyph": (next_round, (150, 3, 4, 8), {}),
    "petroglyph": (next_round, (150, 3, 3, 8), {}),
    "directors_cut": (boss_rerolls, 1, {}),
    "retcon": (boss_rerolls, 3, {}),
    "paint_brush": (next_round, (450, 4, 4, 9), {}),
    "palette": (next_round, (450, 4, 4, 10), {}),
}


def test_every_voucher_has_a_case():
    assert [f"v_{key}" for key in CASES] == list(VOUCHERS)


@pytest.mark.parametrize("key", CASES)
def test_a_voucher_follows_its_rule_and_makes_the_difference(key):
    scenario, expected, rolls = CASES[key]
    required = REQUIRES.get(f"v_{key}", "")[2:]
    assert scenario(Table(**rolls).redeem(f"{required} {key}")) == expected
    assert scenario(Table(**rolls).redeem(required)) != expected


def test_overstock_fills_every_empty_slot():
    assert len(Table().shop().do("shop_buy", card=0).redeem("overstock_norm").run.shop.cards) == 3


def test_a_discount_lowers_sell_values_too():
    run = Table("blueprint+polychrome").redeem("clearance_sale").run
    assert run.sell_value(run.jokers[0]) == 5
