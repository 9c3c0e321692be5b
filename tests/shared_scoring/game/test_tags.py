import pytest

from shared_scoring.catalog.blinds import TAGS
from shared_scoring.catalog.jokers import JOKERS
from tests.shared_scoring.game.tabletop import Table

ROLLS = {"cdt1": 0, "rarity1sho": 0, "edisho1": 0, "ediuta1": 0, "edirta1": 0, "Tarotar11": 0, "Planetpl11": 0}
ROLLS |= {"Spectralspe1": 0, "Joker1buf1": 0, "rarity1buf": 0, "frontsta1": 0}


def first_card(table):
    card = table.shop().run.shop.cards[0]
    return card.kind.rarity, card.edition, table.run.price(card)


def pack(table):
    opened = table.run.pack
    return opened and (opened.cards[0].key, len(opened.cards), opened.picks)


def prices(table):
    shop = table.shop().run.shop
    return [table.run.price(item) for item in (*shop.cards, *shop.packs, *shop.vouchers)]


# Each is gained with $4, 6 hands played and 7 discards unused.
CASES = {
    "Uncommon Tag": (first_card, (2, None, 0)),
    "Rare Tag": (first_card, (3, None, 0)),
    "Negative Tag": (first_card, (1, "NEGATIVE", 0)),
    "Foil Tag": (first_card, (1, "FOIL", 0)),
    "Holographic Tag": (first_card, (1, "HOLO", 0)),
    "Polychrome Tag": (first_card, (1, "POLYCHROME", 0)),
    "Investment Tag": (lambda t: t.rounds(1).set(money=0).win().round.payout, 33),
    "Voucher Tag": (lambda t: len({voucher.key for voucher in t.shop().run.shop.vouchers}), 2),
    "Boss Tag": (lambda t: (t.run.blinds[2].name != "The Manacle", len(t.run.bosses_drawn)), (True, 2)),
    "Standard Tag": (pack, ("C_2", 5, 2)),
    "Charm Tag": (pack, ("c_fool", 5, 2)),
    "Meteor Tag": (pack, ("c_mercury", 5, 2)),
    "Buffoon Tag": (pack, ("j_joker", 4, 2)),
    "Ethereal Tag": (pack, ("c_familiar", 2, 1)),
    "Handy Tag": (lambda t: t.money, 10),
    "Garbage Tag": (lambda t: t.money, 11),
    "Skip Tag": (lambda t: t.money, 9),
    "Economy Tag": (lambda t: t.money, 8),
    "Coupon Tag": (prices, [0, 0, 0, 0, 10]),
    "Double Tag": (lambda t: t.skip("Skip Tag").money, 24),
    "Juggle Tag": (lambda t: [len(t.select().run.hand), t.rounds(1).run.hand_size], [11, 8]),
    "D6 Tag": (lambda t: [t.shop().round.reroll_cost, t.do("shop_reroll").round.reroll_cost], [0, 1]),
    "Top-up Tag": (lambda t: [joker.kind.rarity for joker in t.run.jokers], [1, 1]),
    "Orbital Tag": (lambda t: t.run.levels[t.run.orbital_hands[1][0]], 4),
}


def test_every_tag_has_a_case():
    assert set(CASES) == set(TAGS)


@pytest.mark.parametrize("name", CASES)
def test_a_tag_follows_its_rule_and_is_spent(name):
    scenario, expected = CASES[name]
    table, other = (Table(**ROLLS).set(unused_discards=7) for _ in range(2))
    table.run.hands_played = 6
    assert scenario(table.skip(name)) == expected
    assert table.run.tags == []
    assert scenario(other.skip("Garbage Tag" if name == "Orbital Tag" else "Orbital Tag")) != expected


def test_a_second_pack_waits_for_the_first():
    table = Table().skip("Double Tag").skip("Meteor Tag")
    assert [table.do("pack_pick", skip=True).run.phase == "BLIND_SELECT" for _ in range(2)] == [False, True]


@pytest.mark.parametrize("name", ["Coupon Tag", "D6 Tag"])
def test_one_such_tag_acts_in_a_shop(name):
    assert Table().skip(name).skip(name).shop().run.tags == [name]


def test_an_edition_tag_passes_over_a_joker_that_has_one():
    shop = Table(cdt1=0, edisho1=[0.97, 0]).skip("Negative Tag").shop().run.shop
    assert [card.edition for card in shop.cards] == ["FOIL", "NEGATIVE"]


def test_a_rare_tag_gives_nothing_when_every_rare_is_owned():
    rares = " ".join(f"{key[2:]}+perished" for key, joker in JOKERS.items() if joker.rarity == 3)
    table = Table(rares, **ROLLS).skip("Rare Tag")
    assert (first_card(table)[0], table.run.tags) == (1, [])


def test_the_antes_voucher_stays_when_a_tags_is_bought():
    table = Table().skip("Voucher Tag").shop().set(money=10).do("shop_buy", voucher=1)
    assert table.run.ante_voucher == "v_paint_brush"


def test_the_economy_tag_has_limits():
    assert [Table().set(money=held).skip("Economy Tag").money for held in (-5, 50)] == [-5, 90]
