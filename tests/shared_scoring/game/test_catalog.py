"""The catalogue against the game's own tables."""

import json

from shared_scoring.catalog.blinds import BLINDS, BOSSES, TAGS
from shared_scoring.catalog.cards import ENHANCEMENTS, HANDS
from shared_scoring.catalog.consumables import CONSUMABLES
from shared_scoring.catalog.decks import DECKS
from shared_scoring.catalog.jokers import JOKERS
from shared_scoring.catalog.shop import PACK_ARTWORKS, REQUIRES, VOUCHER_COST, VOUCHERS
from tests.shared_data import SHARED, needs_shared

pytestmark = needs_shared


def facts(set_, file="items"):
    table = json.loads((SHARED / "game-facts" / f"{file}.json").read_text())
    found = [{"key": key, "config": {}} | fact for key, fact in table.items() if fact.get("set") == set_]
    return sorted(found, key=lambda fact: fact["order"])


def fields(fact, names):
    return tuple(fact.get(name) for name in names.split())


def test_jokers():
    assert [
        (
            j.key,
            j.name,
            j.rarity,
            j.cost,
            j.copyable,
            j.can_be_eternal,
            j.can_perish,
            j.needs and f"m_{j.needs.lower()}",
        )
        for j in JOKERS.values()
    ] == [
        fields(fact, "key name rarity cost blueprint_compat eternal_compat perishable_compat enhancement_gate")
        for fact in facts("Joker")
    ]


def test_consumables():
    theirs = [fact for set_ in ("Tarot", "Planet", "Spectral") for fact in facts(set_)]
    for card, fact in zip(CONSUMABLES.values(), theirs, strict=True):
        config = fact["config"]
        most = 1 if card.key == "c_aura" else config.get("max_highlighted")  # the game's table leaves Aura's out
        assert (card.key, card.name, card.set.title(), card.cost) == fields(fact, "key name set cost")
        assert card.targets == (most and range(config.get("min_highlighted", 1), most + 1))
        assert card.hand == config.get("hand_type")
        assert bool(card.hand and HANDS[card.hand].secret) == config.get("softlock", False)


def test_vouchers():
    assert [
        (key, voucher.name, VOUCHER_COST, [REQUIRES[key]] if key in REQUIRES else None)
        for key, voucher in VOUCHERS.items()
    ] == [fields(fact, "key name cost requires") for fact in facts("Voucher")]


def test_packs():
    assert [(key, p.name, p.family, p.cost, p.weight, p.size, p.picks) for key, p in PACK_ARTWORKS.items()] == [
        fields(fact, "key name kind cost weight") + fields(fact["config"], "extra choose") for fact in facts("Booster")
    ]


def test_tags():
    ours = [(tag.name, tag.min_ante) for tag in TAGS.values()]
    assert ours == [fields(fact, "name min_ante") for fact in facts("Tag", "tags")]


def test_blinds():
    theirs = facts(None, "blinds")
    assert {(b.key, b.name, b.mult, b.dollars) for b in BLINDS.values()} == {
        fields(fact, "key name mult dollars") for fact in theirs
    }
    assert [
        (boss.key, boss.showdown or None, 10 if boss.showdown else boss.min_ante) for boss in BOSSES.values()
    ] == sorted((fact["key"], *fields(fact["boss"], "showdown min")) for fact in theirs if "boss" in fact)


def test_enhancements_and_decks():
    assert [f"m_{name.lower()}" for name in ENHANCEMENTS] == [fact["key"] for fact in facts("Enhanced")]
    assert {f"b_{name.lower()}" for name in DECKS} == {fact["key"] for fact in facts("Back")} - {"b_challenge"}
