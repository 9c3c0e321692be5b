import pytest

from shared_scoring.catalog.consumables import CONSUMABLES, PLANET_OF
from shared_scoring.game import IllegalMove
from tests.shared_scoring.game.tabletop import LAST, Table

ROLLS = {"random_destroy": 0, "spe_card": [0, LAST, 0.5, 0], "aura": 0.86, "sigil": 0.5, "ouija": LAST}
ROLLS |= {
    "familiar_create": [0, LAST, 0.25, 0, 0.5, 0.5],
    "grim_create": [0.5, LAST],
    "incantation_create": [0, LAST] * 4,
}

# What each makes of the hand SA H2+mult+foil.
ON_THE_HAND = {
    "magician": ((0, 1), "SA+lucky H2+lucky+foil"),
    "empress": ((0,), "SA+mult H2+mult+foil"),
    "heirophant": ((0, 1), "SA+bonus H2+bonus+foil"),
    "lovers": ((1,), "SA H2+wild+foil"),
    "chariot": ((1,), "SA H2+steel+foil"),
    "justice": ((1,), "SA H2+glass+foil"),
    "devil": ((1,), "SA H2+gold+foil"),
    "tower": ((1,), "SA H2+stone+foil"),
    "star": ((0, 1), "DA D2+mult+foil"),
    "moon": ((0, 1), "CA C2+mult+foil"),
    "sun": ((0,), "HA H2+mult+foil"),
    "world": ((1,), "SA S2+mult+foil"),
    "strength": ((0, 1), "S2 H3+mult+foil"),
    "hanged_man": ((1,), "SA"),
    "death": ((1, 0), "H2+mult+foil H2+mult+foil"),
    "talisman": ((0,), "SA+goldseal H2+mult+foil"),
    "deja_vu": ((0,), "SA+redseal H2+mult+foil"),
    "trance": ((0,), "SA+blueseal H2+mult+foil"),
    "medium": ((0,), "SA+purpleseal H2+mult+foil"),
    "aura": ((0,), "SA+polychrome H2+mult+foil"),
    "cryptid": ((0,), "SA H2+mult+foil SA SA"),
    "sigil": ((), "CA C2+mult+foil"),
    "ouija": ((), "SA HA+mult+foil"),
    "familiar": ((), "H2+mult+foil SK+bonus HJ+lucky CQ+glass"),
    "grim": ((), "H2+mult+foil CA+bonus DA+lucky"),
    "incantation": ((), "H2+mult+foil ST+bonus ST+lucky ST+glass ST+bonus"),
}

# What each makes of the jokers egg+foil mime+eternal hack+negative dusk.
ON_THE_JOKERS = {
    "wheel_of_fortune": ({"wheel_of_fortune": [0.24, LAST, 0.51]}, "egg+foil mime hack+negative dusk+holo"),
    "ectoplasm": ({"ectoplasm": 0}, "egg+foil mime+negative hack+negative dusk"),
    "hex": ({"hex": LAST}, "mime dusk+polychrome"),
    "ankh": ({"ankh_choice": 0.5}, "mime hack+negative hack"),
    "judgement": ({"rarity1jud": 0.7, "Joker1jud1": 0, "edijud1": 0}, "egg+foil mime hack+negative dusk joker"),
    "wraith": ({"Joker3wra1": 0, "ediwra1": 0}, "egg+foil mime hack+negative dusk dna"),
    "soul": ({"Joker4": LAST, "edisou1": 0}, "egg+foil mime hack+negative dusk perkeo"),
}

OTHERS = [
    ("fool", lambda key: Table().use("mars").deal("S2").use("talisman", 0).use(key).consumables, "mars"),
    ("high_priestess", lambda key: Table(Planetpri1=[0, 0.1]).use(key).consumables, "mercury venus"),
    ("emperor", lambda key: Table(Tarotemp1=0.2, Tarotemp1_resample2=0).hold("mars").use(key).consumables, "mars fool"),
    ("hermit", lambda key: [Table().set(money=held).use(key).money for held in (-3, 7, 30)], [-3, 14, 50]),
    ("temperance", lambda key: [Table("caino " * count).use(key).money for count in (2, 6)], [24, 54]),
    ("immolate", lambda key: ((t := Table().select().use(key)).money, len(t.run.hand), len(t.run.cards)), (24, 3, 47)),
    ("black_hole", lambda key: list(Table().use(key).run.levels.values()), [2] * 12),
    ("wraith", lambda key: Table().use(key).money, 0),
    ("ouija", lambda key: Table().select().use(key).run.hand_size, 7),
    ("ectoplasm", lambda key: Table("egg egg").use(key).use(key).run.hand_size, 5),
    ("wheel_of_fortune", lambda key: Table("egg", wheel_of_fortune=0.25).use(key).jokers, "egg"),
    ("ankh", lambda key: Table("green_joker").play().use(key).play().score, (7, 5)),
]


def test_every_consumable_has_a_case():
    """The Planets' are with the poker hands."""
    keys = {f"c_{key}" for key in (*ON_THE_HAND, *ON_THE_JOKERS, *(case[0] for case in OTHERS))}
    assert keys | set(PLANET_OF.values()) == set(CONSUMABLES)


@pytest.mark.parametrize("key", ON_THE_HAND)
def test_effects_on_the_hand(key):
    targets, hand = ON_THE_HAND[key]
    assert Table(**ROLLS).deal("SA H2+mult+foil").use(key, *targets).hand == hand


@pytest.mark.parametrize("key", ON_THE_JOKERS)
def test_effects_on_the_jokers(key):
    rolls, jokers = ON_THE_JOKERS[key]
    assert Table("egg+foil mime+eternal hack+negative dusk", **rolls).use(key).jokers == jokers


@pytest.mark.parametrize(("key", "scenario", "expected"), OTHERS, ids=[case[0] for case in OTHERS])
def test_other_effects(key, scenario, expected):
    assert scenario(key) == expected


@pytest.mark.parametrize(
    ("jokers", "keys"),
    [("egg+foil " * 5, "judgement wraith soul ankh wheel_of_fortune ectoplasm hex"), ("", "ankh fool")],
)
def test_a_card_that_needs_what_is_lacking_is_refused(jokers, keys):
    for key in keys.split():
        with pytest.raises(IllegalMove, match="needs"):
            Table(jokers).use(key)


@pytest.mark.parametrize("key", ["familiar", "grim", "incantation", "sigil", "ouija", "immolate"])
def test_some_spectrals_need_two_cards_in_hand(key):
    with pytest.raises(IllegalMove, match="two or more"):
        Table().deal("S2").use(key)


def test_a_fool_cannot_follow_a_fool():
    with pytest.raises(IllegalMove, match="Fool"):
        Table().use("mars").use("fool").use("fool")


def test_aura_needs_a_card_without_an_edition():
    with pytest.raises(IllegalMove, match="edition"):
        Table().deal("S2+foil").use("aura", 0)


def test_judgement_from_a_pack_goes_beyond_the_limit():
    table = Table("egg " * 5, Tarotar11=[20.5 / 22, 0, 0.1]).open("arcana_normal").do("pack_pick", card=0)
    assert len(table.run.jokers) == 6


def test_a_changed_card_has_its_debuff_worked_out_again():
    table = Table(boss="The Club").deal("C2 S3").use("sun", 0).use("lovers", 1)
    assert [card.debuffed for card in table.run.hand] == [False, True]
