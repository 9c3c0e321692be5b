import pytest

from shared_scoring.catalog.blinds import BOSSES, base_target
from shared_scoring.game import pools
from shared_scoring.game.rng import Streams
from tests.shared_scoring.game.tabletop import LAST, SEED, Table, row

FIVE = "S2 H2 C2 D2 S3"


def debuffed(table):
    return row(card for card in table.deal("S2 H3 C4 DK H6+wild S7+stone").run.hand if card.debuffed)


def hidden(table):
    return sum(card.face_down for card in table.run.hand)


def totals(table, *plays):
    return [table.play(cards).game.last_play.total for cards in plays]


def replayed(table):
    table.run.cards[0].played_this_ante = True
    return [card.id for card in table.select().run.cards if card.debuffed] == [table.run.cards[0].id]


def hearts_victims(table):
    table.give("joker cavendish").start()
    return [table.play().score[1] for _ in range(3)]


def shuffled_jokers(table):
    streams, jokers = Streams(SEED), table.give("egg mime hack dusk joker").run.jokers[:]
    last = [streams.shuffled("aajk", jokers) for _ in range(3)][-1]
    return table.select().run.jokers == last != jokers, all(joker.face_down for joker in jokers)


def forced(table):
    first, *rest = table.start().run.hand
    table.round.forced_card = table.round.forced_card and first
    return table.do("play_hand", cards=(1, 2, 3, 4, 5)).game.last_play.cards == [first, *rest[:4]]


CASES = {
    "The Club": (debuffed, "C4 H6+wild"),
    "The Goad": (debuffed, "S2 H6+wild"),
    "The Head": (debuffed, "H3 H6+wild"),
    "The Window": (lambda t: debuffed(t.give("smeared")), "H3 DK H6+wild"),
    "The Plant": (debuffed, "DK"),
    "Verdant Leaf": (debuffed, "S2 H3 C4 DK H6+wild S7+stone"),
    "The Pillar": (replayed, True),
    "The Wall": (lambda t: t.select().run.target, 1200),
    "Violet Vessel": (lambda t: t.select().run.target, 1800),
    "The Water": (lambda t: t.select().round.discards_left, 0),
    "The Needle": (lambda t: t.select().round.hands_left, 1),
    "The Manacle": (lambda t: len(t.select().run.hand), 7),
    "The Hook": (lambda t: (t.give("baron").play(held="SK SK SK").score, t.round.discards_left), ((7, 1.5), 4)),
    "The Tooth": (lambda t: t.play(FIVE).money, -1),
    "The Ox": (lambda t: t.give("bull").play().score, (7, 1)),
    "The Arm": (lambda t: totals(t.use("pluto"), "S2", "S2"), [7, 7]),
    "The Flint": (lambda t: totals(t, "S2", "S2 H2 C2"), [5, 42]),
    "The Psychic": (lambda t: totals(t, "S2 H2 C2 D2", FIVE), [0, 476]),
    "The Eye": (lambda t: totals(t, "S2", "S2 H2", "S2"), [7, 28, 0]),
    "The Mouth": (lambda t: totals(t, "S2", "S2 H2", "S2"), [7, 0, 7]),
    "The Serpent": (lambda t: len(t.select().do("discard", cards=(0,)).run.hand), 10),
    "The House": (lambda t: [hidden(t.select()), hidden(t.discard())], [8, 0]),
    "The Fish": (lambda t: [hidden(t.start()), hidden(t.do("play_hand", cards=(0, 1)))], [0, 2]),
    "The Mark": (lambda t: hidden(t.give("pareidolia").select()), 8),
    "The Wheel": (lambda t: hidden(t.select()), 2),
    "Amber Acorn": (shuffled_jokers, (True, True)),
    "Crimson Heart": (hearts_victims, [3, 5, 3]),
    "Cerulean Bell": (forced, True),
}
ROLLS = {"wheel": [0.142, 0.143, 0, *[LAST] * 5], "crimson_heart": 0}


def test_every_boss_has_a_case():
    assert set(CASES) == set(BOSSES)


@pytest.mark.parametrize("name", CASES)
def test_a_boss_follows_its_rule_unless_disabled(name):
    scenario, expected = CASES[name]
    assert scenario(Table(boss=name, **ROLLS)) == expected
    assert scenario(Table("chicot", boss=name, **ROLLS)) != expected


@pytest.mark.parametrize(
    "name", ["The Water", "The Needle", "The Manacle", "Verdant Leaf", "The House", "Cerulean Bell"]
)
def test_disabling_returns_what_was_taken(name):
    table = Table("luchador", boss=name).select().sell()
    assert (table.round.hands_left, table.round.discards_left, len(table.run.hand)) == (4, 4, 8)
    assert not table.round.forced_card and not any(card.debuffed or card.face_down for card in table.run.cards)


@pytest.mark.parametrize("name", ["The Wall", "Violet Vessel"])
def test_disabling_ends_a_round_whose_lower_target_is_met(name):
    phases = [Table("luchador", boss=name).select().set(chips=chips).sell().run.phase for chips in (599, 600)]
    assert phases == ["SELECTING_HAND", "ROUND_EVAL"]


def test_selling_any_joker_disables_verdant_leaf():
    assert debuffed(Table("egg", boss="Verdant Leaf").select().sell()) == ""


def test_the_plant_debuffs_everything_with_pareidolia():
    assert all(card.debuffed for card in Table("pareidolia", boss="The Plant").select().run.cards)


def test_the_pillar_remembers_cards_that_did_not_score_until_a_boss_is_beaten():
    table = Table().play("S2 H9")
    assert sum(card.played_this_ante for card in table.run.cards) == 2
    assert not any(card.played_this_ante for card in table.rounds(3).run.cards)


def test_the_hook_sets_off_discard_effects():
    assert Table("ramen", boss="The Hook").play(held="S3 S4 S5").score == (7, 2 - 0.01 - 0.01)


def test_crimson_heart_keeps_a_lone_joker_debuffed_through_the_payout():
    table = Table("golden", boss="Crimson Heart").play().win()
    assert (table.round.payout, table.run.jokers[0].debuffed) == (10, False)


def test_the_oxs_tie_goes_to_the_last_hand_in_the_launchs_order():
    for order in (["Pair", "High Card"], ["High Card", "Pair"]):
        assert Table(boss="The Wall", hand_order=order).play("S2 H2").win().run.most_played == order[1]


@pytest.mark.parametrize("ante", [8, 16])
def test_showdown_bosses_are_each_drawn_before_any_repeats(ante):
    run = Table().set(ante=ante).run
    assert {pools.draw_boss(run) for _ in range(5)} == {boss for boss in BOSSES.values() if boss.showdown}


def test_targets_outside_the_first_eight_antes():
    targets = [base_target(ante, "RED", "WHITE") for ante in (-1, 0, 9, 10, 11, 12)]
    assert targets == [100, 100, 110_000, 560_000, 7_200_000, 300_000_000]


def test_beating_the_eighth_boss_wins_and_play_goes_on():
    run = Table(boss="Violet Vessel").set(ante=8).shop().run
    assert (run.won, run.ante, run.phase) == (True, 9, "SHOP")
