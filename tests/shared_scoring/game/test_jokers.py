"""One scenario or more for every joker, with the outcome worked out from its rule.

The default play is a lone 2: 7 chips and 1 mult. The default win pays $6: the blind's $3, and three hands left.
"""

import pytest

from shared_scoring.catalog.jokers import JOKERS
from shared_scoring.game import pools
from tests.shared_scoring.game.tabletop import LAST, Table

PAIR = "S2 H2"  # 14 chips, 2 mult
TWO_PAIR = "S2 H2 S3 H3"  # 30, 2
THREE = "S2 H2 C2"  # 36, 3
FOUR = "S2 H2 C2 D2"  # 68, 7
STRAIGHT = "S2 H3 C4 D5 S6"  # 50, 4
FLUSH = "S2 S3 S4 S5 S7"  # 56, 4


def score(cards="S2", held="", **table):
    return lambda j: Table(j, **table).play(cards, held).score


def earned(cards="S2", held="", **table):
    return lambda j: Table(j, **table).play(cards, held).money - 4


def made(cards="S2", **table):
    return lambda j: Table(j, **table).play(cards).consumables


def payout(j):
    return Table(j).win().round.payout


def limits(j):
    table = Table(j).select()
    return len(table.run.hand), table.round.hands_left, table.round.discards_left


def wanting(j, **wanted):
    table = Table(j)
    for name, value in wanted.items():
        setattr(table.run.wanted, name, value)
    return table


def long_round(j):
    return Table(j).start().set(hands_left=99, discards_left=99)


def sell_values(table):
    return [table.run.sell_value(item) for item in (*table.run.jokers, *table.run.consumables)]


def price(j, key):
    run = Table(j).run
    return run.price(pools.make_consumable(run, key))


CASES = [
    ("joker", score(), (7, 5)),
    ("greedy_joker", score("D2 S2"), (14, 5)),
    ("lusty_joker", score("H2 S2"), (14, 5)),
    ("wrathful_joker", score("S2 H2+wild"), (14, 8)),
    ("gluttenous_joker", score("C2 S2"), (14, 5)),
    ("jolly", score(THREE), (36, 11)),
    ("zany", score(THREE), (36, 15)),
    ("mad", score(TWO_PAIR), (30, 12)),
    ("crazy", score(STRAIGHT), (50, 16)),
    ("droll", score(FLUSH), (56, 14)),
    ("sly", score(PAIR), (64, 2)),
    ("wily", score(FOUR), (168, 7)),
    ("clever", score(TWO_PAIR), (110, 2)),
    ("devious", score(STRAIGHT), (150, 4)),
    ("crafty", score(FLUSH), (136, 4)),
    ("half", score(THREE), (36, 23)),
    ("stencil", score(), (7, 5)),
    ("stencil", lambda j: Table(f"{j} {j} egg").play().score, (7, 16)),
    ("four_fingers", score("S2 S3 S4 S9"), (53, 4)),
    ("mime", score(held="S3+steel"), (7, 2.25)),
    ("mime", lambda j: Table(j).win("S3+gold+redseal").money, 13),
    ("credit_card", lambda j: [Table(j).run.can_afford(cost) for cost in (24, 25)], [True, False]),
    ("ceremonial", lambda j: ((t := Table(f"{j} golden").play()).score, t.jokers), ((7, 7), "ceremonial")),
    ("banner", score(), (127, 1)),
    ("mystic_summit", lambda j: Table(j).discard(times=4).play().score, (7, 16)),
    ("marble", lambda j: [c.key for c in Table(j, marb_fr=0).select().run.cards if not c.rank], ["C_2"]),
    ("loyalty_card", lambda j: [t.play().score[1] for t in [long_round(j)] * 12], [1, 1, 1, 1, 1, 4] * 2),
    ("8_ball", made("S8", **{"8ball": 0.24, "Tarot8ba1": 0}), "fool"),
    ("misprint", score(misprint=LAST), (7, 24)),
    ("dusk", lambda j: Table(j).play(times=4).score, (9, 1)),
    ("raised_fist", score(held="SA H4 C4 D2+stone"), (7, 9)),
    ("chaos", lambda j: ((t := Table(j).shop().do("shop_reroll")).money, t.round.reroll_cost), (10, 5)),
    ("fibonacci", score("SA H2 C3 D4 S5"), (55, 36)),
    ("steel_joker", score("S2+steel"), (7, 1.2)),
    ("scary_face", score("SJ"), (45, 1)),
    ("abstract", lambda j: Table(f"{j} egg").play().score, (7, 7)),
    ("delayed_grat", payout, 14),
    ("hack", score(STRAIGHT), (64, 4)),
    ("pareidolia", lambda j: Table(f"{j} smiley").play("S2+stone").score, (55, 6)),
    ("gros_michel", score(), (7, 16)),
    ("even_steven", score(STRAIGHT), (50, 16)),
    ("odd_todd", score("SA H2 C3 D4 S5"), (148, 4)),
    ("scholar", score("SA"), (36, 5)),
    ("business", earned("SK HK", business=[0.49, 0.5]), 2),
    ("supernova", lambda j: Table(j).play(times=2).score, (7, 3)),
    ("ride_the_bus", lambda j: Table(j).play().play("SK").play(times=2).score, (7, 3)),
    ("space", score(space=0.24), (17, 2)),
    ("egg", lambda j: sell_values(Table(j).win()), [5]),
    ("burglar", limits, (8, 7, 0)),
    ("blackboard", score(held="S3 C4 H5+wild"), (7, 3)),
    ("blackboard", score(), (7, 3)),
    ("runner", score(STRAIGHT), (65, 4)),
    ("ice_cream", lambda j: Table(j).play(times=2).score, (102, 1)),
    ("dna", score("S2+steel"), (7, 1.5)),
    ("splash", score("S2 H9"), (16, 1)),
    ("blue_joker", score(held="S3"), (107, 1)),
    ("sixth_sense", made("S6", Spectralsixth1=0), "familiar"),
    ("sixth_sense", lambda j: len(Table(j).hold("fool fool").play("S6").run.cards), 51),
    ("constellation", lambda j: Table(j).use("mars").play().score, (7, 1.1)),
    ("hiker", score("S2+redseal"), (14, 1)),
    ("hiker", lambda j: Table(f"blueprint {j}").play("S2+redseal").score, (19, 1)),
    ("faceless", lambda j: Table(j).discard("SK SQ SJ S2").discard("SK SQ").money, 9),
    ("green_joker", lambda j: Table(j).discard().play(times=2).discard(PAIR).play().score, (7, 3)),
    ("superposition", made("SA H2 C3 D4 S5", Tarotsup1=0), "fool"),
    ("todo_list", earned(to_do=LAST), 4),
    ("cavendish", score(), (7, 3)),
    ("card_sharp", lambda j: [t.play().score[1] for t in [Table(j)] * 2], [1, 3]),
    ("red_card", lambda j: Table(j).open("celestial_normal").do("pack_pick", skip=True).play().score, (7, 4)),
    ("madness", lambda j: ((t := Table(f"{j} joker").play()).score, t.jokers), ((7, 1.5), "madness")),
    ("square", score(FOUR), (72, 7)),
    ("seance", made("S2 S3 S4 S5 S6", Spectralsea1=0), "familiar"),
    ("riff_raff", lambda j: [joker.kind.rarity for joker in Table(j).select().run.jokers[1:]], [1, 1]),
    ("vampire", score("S2+bonus H2+mult"), (14, 2.4)),
    ("shortcut", score("S2 H4 C6 D7 S9"), (58, 4)),
    ("hologram", lambda j: Table(j).deal("S2").use("cryptid", 0).play().score, (7, 1.5)),
    ("vagabond", made("S2+goldseal", Tarotvag1=0), "fool"),
    ("baron", score(held="SK HK SQ"), (7, 2.25)),
    ("cloud_9", lambda j: Table(j).select().set(chips=300).do("play_hand", cards=(0,)).round.payout, 10),
    ("rocket", payout, 7),
    ("rocket", lambda j: Table(j, boss="The Wall").win().round.payout, 11),
    ("obelisk", lambda j: [t.play(c).score[1] for t in [Table(j)] for c in (PAIR, "S2", "S2")], [2, 1.2, 1]),
    ("midas_mask", lambda j: Table(f"{j} ticket").play("SK").money, 8),
    ("luchador", lambda j: Table(j, boss="The Wall").select().sell().run.target, 600),
    ("photograph", score("SK+redseal HK"), (40, 8)),
    ("gift", lambda j: sell_values(Table(f"{j} joker").hold("fool").win()), [4, 2, 2]),
    ("turtle_bean", lambda j: Table(j).rounds(1).run.hand_size, 12),
    ("erosion", lambda j: Table(j, deck="ABANDONED").deal(THREE).use("hanged_man", 0, 1).play().score, (7, 9)),
    ("reserved_parking", earned(held="SK+redseal HK+redseal", parking=[0.5, 0.49, 0]), 2),
    ("mail", lambda j: wanting(j, mail_rank="2").discard("S2 H2 S3").money, 14),
    ("to_the_moon", lambda j: Table(j).set(money=40).win().round.payout, 16),
    ("hallucination", lambda j: Table(j, halu1=0.49, Tarothal1=0).open("buffoon_normal").consumables, "fool"),
    ("fortune_teller", lambda j: Table(j).use("hermit").use("mars").play().score, (7, 2)),
    ("juggler", limits, (9, 4, 4)),
    ("drunkard", limits, (8, 4, 5)),
    ("stone", score(held="S3+stone S4+stone"), (57, 1)),
    ("golden", payout, 10),
    ("lucky_cat", score("S2+lucky H2+lucky", lucky_mult=[0, LAST], lucky_money=0), (14, 33)),
    ("baseball", lambda j: Table(f"{j} mime+perished joker").play().score, (7, 5.5)),
    ("bull", score("S2+goldseal"), (21, 1)),
    ("diet_cola", lambda j: Table(j).sell().run.tags, ["Double Tag"]),
    ("trading", lambda j: ((t := Table(j).discard(times=2)).money, len(t.run.cards)), (7, 51)),
    ("flash", lambda j: Table(j).shop().do("shop_reroll").do("next_round").play().score, (7, 3)),
    ("popcorn", lambda j: Table(j).rounds(1).play().score, (7, 17)),
    ("trousers", score("S2 H2 C2 S3 H3"), (52, 6)),
    ("ancient", lambda j: wanting(j, ancient_suit="H").play(PAIR).score, (14, 3)),
    ("ramen", lambda j: Table(j).discard(PAIR).play().score, (7, 2 - 0.01 - 0.01)),
    ("walkie_talkie", score("ST HT S4 H4"), (88, 18)),
    ("selzer", score(PAIR), (18, 2)),
    ("castle", lambda j: wanting(j, castle_suit="S").discard(TWO_PAIR).play().score, (13, 1)),
    ("smiley", score("SQ"), (15, 6)),
    ("campfire", lambda j: Table(f"egg {j}").hold("fool").sell().do("shop_sell", consumable=0).play().score, (7, 1.5)),
    ("ticket", earned("S2+gold"), 4),
    ("mr_bones", lambda j: Table(j).select().set(hands_left=1, chips=68).play().run.phase, "ROUND_EVAL"),
    ("acrobat", lambda j: [t.play().score[1] for t in [Table(j)] * 4], [1, 1, 1, 3]),
    ("sock_and_buskin", score("SK"), (25, 1)),
    ("swashbuckler", lambda j: Table(f"{j} golden egg").play().score, (7, 6)),
    ("troubadour", limits, (10, 3, 4)),
    ("certificate", lambda j: Table(j, cert_fr=0, certsl=0.8).select().hand.split()[8:], ["C2+redseal"]),
    ("smeared", score("S2 C3 S4 C5 S7"), (56, 4)),
    ("throwback", lambda j: Table(j).skip().play().score, (7, 1.25)),
    ("hanging_chad", score("S3 H3 S2 H2"), (36, 2)),
    ("rough_gem", earned("D2 S2"), 1),
    ("bloodstone", score("H2 H2", bloodstone=[0.49, 0.5]), (14, 3)),
    ("arrowhead", score(PAIR), (64, 2)),
    ("onyx_agate", score(THREE), (36, 10)),
    ("glass", lambda j: Table(j, glass=0).play("S2+glass").play().score, (7, 1.75)),
    ("glass", lambda j: Table(j).deal("S2+glass S3").use("hanged_man", 0).play().score, (7, 1.75)),
    ("ring_master", lambda j: Table(j, Planetpri1=0).use("high_priestess").consumables, "mercury mercury"),
    ("flower_pot", score("H2+wild H2 C2 D2"), (68, 21)),
    ("flower_pot", score(FOUR, boss="The Club"), (66, 21)),
    ("blueprint", lambda j: Table(f"{j} joker").play().score, (7, 9)),
    ("wee", score(PAIR), (30, 2)),
    ("merry_andy", limits, (7, 4, 7)),
    ("oops", score("S2+lucky", lucky_mult=0.39), (7, 21)),
    ("idol", lambda j: wanting(j, idol_rank="2", idol_suit="H").play(TWO_PAIR).score, (30, 4)),
    ("seeing_double", score("C2 H2"), (14, 4)),
    ("seeing_double", score("H2+wild H2+wild"), (14, 4)),
    ("matador", earned(boss="The Goad"), 8),
    ("matador", earned(boss="The Psychic"), 8),
    ("matador", earned(boss="The Flint"), 8),
    ("matador", lambda j: Table(j, boss="The Ox").play().money, 8),
    ("matador", lambda j: Table(j, boss="The Arm").use("pluto").play().money, 12),
    ("hit_the_road", lambda j: Table(j).discard("SJ HJ SQ").play().score, (7, 2)),
    ("duo", score(PAIR), (14, 4)),
    ("trio", score(THREE), (36, 9)),
    ("family", score(FOUR), (68, 28)),
    ("order", score(STRAIGHT), (50, 12)),
    ("tribe", score(FLUSH), (56, 8)),
    ("stuntman", score(), (257, 1)),
    ("stuntman", limits, (6, 4, 4)),
    ("invisible", lambda j: Table(f"{j} joker+negative").rounds(2).sell().jokers, "joker+negative joker"),
    ("brainstorm", lambda j: Table(f"joker egg {j}").play().score, (7, 9)),
    ("satellite", lambda j: Table(j).use("mars").use("mars").use("venus").win().round.payout, 8),
    ("shoot_the_moon", score(held="SQ SK"), (7, 14)),
    ("drivers_license", lambda j: [score(held="S3+wild " * count)(j)[1] for count in (15, 16)], [1, 3]),
    ("cartomancer", lambda j: Table(j, Tarotcar1=0).select().consumables, "fool"),
    ("astronomer", lambda j: (price(j, "c_mars"), price(j, "c_fool")), (0, 3)),
    ("burnt", lambda j: Table(j).discard(PAIR, times=2).run.levels["Pair"], 2),
    ("bootstraps", lambda j: Table(j).set(money=7).play("S2+goldseal").score, (7, 5)),
    ("caino", lambda j: Table(j).deal("SK S2 S3").use("hanged_man", 0, 1).play().score, (7, 2)),
    ("triboulet", score("SK HK SJ HJ"), (60, 8)),
    ("yorick", lambda j: [t.discard(times=n).play().score[1] for t in [long_round(j)] for n in (22, 1)], [1, 2]),
    ("chicot", score(boss="The Goad"), (7, 1)),
    ("chicot", lambda j: Table(boss="The Water").select().give(j).round.discards_left, 4),
    ("perkeo", lambda j: Table(j, perkeo=LAST).hold("fool mars").rounds(1).consumables, "fool mars mars+negative"),
]
each_case = pytest.mark.parametrize(("key", "scenario", "expected"), CASES, ids=[case[0] for case in CASES])


@pytest.mark.parametrize(
    "key", ["juggler", "drunkard", "troubadour", "merry_andy", "stuntman", "turtle_bean", "burglar"]
)
def test_a_debuffed_joker_leaves_the_limits_alone(key):
    assert limits(f"{key}+perished") == (8, 4, 4)


def test_room_gained_in_a_round_is_filled_at_once():
    assert len(Table("stuntman").select().sell().run.hand) == 8
    assert len(Table("juggler").select().sell().run.hand) == 9


def test_every_joker_has_a_case():
    assert {f"j_{key}" for key, _, _ in CASES} == set(JOKERS)


@each_case
def test_a_joker_follows_its_rule_and_makes_the_difference(key, scenario, expected):
    assert scenario(key) == expected
    assert scenario("") != expected


@pytest.mark.parametrize(
    ("key", "scenario"),
    [
        *((key, score()) for key in ("jolly", "sly", "duo", "crazy", "droll", "runner", "trousers", "mystic_summit")),
        ("mad", score(FOUR)),
        ("half", score(FOUR)),
        ("square", score(STRAIGHT)),
        ("blackboard", score(held="S3+stone")),
        ("blackboard", score(held="H3+wild", boss="The Club")),
        ("raised_fist", score(held="H3 C3 H9", boss="The Club")),
        ("baron", score(held="CK", boss="The Club")),
        ("hanging_chad", score(PAIR, boss="The Goad")),
        ("seeing_double", score("C2")),
        ("flower_pot", score("S2 S2 C2 D2")),
        ("vampire", score("S2+bonus", boss="The Goad")),
        ("madness", score(boss="The Wall")),
        ("matador", earned(held="S3 S4", boss="The Hook")),
        ("matador", earned(boss="The Tooth")),
        ("matador", earned(boss="The Arm")),
        ("superposition", made(STRAIGHT)),
        ("sixth_sense", made("S6 H6")),
        ("vagabond", lambda j: Table(j).set(money=5).play().consumables),
        ("delayed_grat", lambda j: Table(j).discard().win().round.payout),
        ("burnt", lambda j: Table(j, boss="The Hook").play(held=PAIR).run.levels),
        ("mail", lambda j: Table(j, boss="Verdant Leaf").discard("SA HA").money),
        ("hit_the_road", lambda j: Table(j, boss="The Goad").discard("SJ").play().score),
        ("hit_the_road", lambda j: Table(j).discard("SJ").rounds(1).play().score),
        ("campfire", lambda j: Table(f"egg {j}").sell().rounds(3).play().score),
        ("glass", lambda j: Table(j).deal("S2+glass S3+glass").use("immolate").play().score),
        ("mr_bones", lambda j: Table(j).select().set(hands_left=1, chips=67).play().run.phase),
        ("invisible", lambda j: Table(f"joker {j}").rounds(1).sell(1).jokers),
        ("chaos", lambda j: Table(j).shop().sell().round.reroll_cost),
    ],
)
def test_a_joker_does_nothing_when_its_condition_fails(key, scenario):
    assert scenario(key) == scenario("")


@pytest.mark.parametrize(
    ("key", "step", "lasts"),
    [
        ("ice_cream", Table.play, 20),
        ("selzer", Table.play, 10),
        ("ramen", Table.discard, 100),
        ("popcorn", lambda table: table.rounds(1), 5),
        ("turtle_bean", lambda table: table.rounds(1), 5),
    ],
)
def test_a_joker_wears_out(key, step, lasts):
    table = Table(key).start().set(hands_left=999, discards_left=999)
    for _ in range(lasts):
        assert table.jokers == key
        table.run.pile = [card for card in table.run.cards if card not in table.run.hand]
        step(table)
    assert table.jokers == ""


@pytest.mark.parametrize(("key", "chance"), [("gros_michel", 1 / 6), ("cavendish", 1 / 1000)])
def test_a_banana_dies_by_its_odds(key, chance):
    assert Table(key, **{key: chance}).win().jokers == key
    assert Table(key, **{key: chance * 0.99}).win().jokers == ""


def test_mr_bones_dies_and_forfeits_the_reward():
    table = Table("mr_bones").select().set(hands_left=1, chips=100).play()
    assert (table.jokers, table.round.payout) == ("", 0)


@pytest.mark.parametrize("killer", ["ceremonial", "madness"])
def test_an_eternal_joker_is_spared(killer):
    assert Table(f"{killer} joker+eternal").select().jokers == f"{killer} joker"


def test_a_doomed_joker_does_not_act():
    assert Table("ceremonial burglar").select().round.hands_left == 4


def test_riff_raff_can_use_the_slot_that_the_dagger_frees():
    jokers = Table("ceremonial mime riff_raff hack dusk").select().jokers.split()
    assert (jokers[:4], len(jokers)) == (["ceremonial", "riff_raff", "hack", "dusk"], 5)


def test_no_stream_is_used_without_room():
    table = Table("8_ball hallucination cartomancer").hold("fool fool").play("S8").open("buffoon_normal")
    assert not {"8ball", "halu1", "Tarotcar1"} & set(table.run.rng.used)


def test_to_do_list_picks_in_the_order_of_the_launch_and_never_repeats():
    table = Table("todo_list", hand_order=["Flush Five", "Pair", "Flush"], to_do=0)
    assert table.run.jokers[0].hand == "Pair"
    assert table.win().run.jokers[0].hand == "Flush"


def test_enhanced_cards_are_counted_as_they_were_before_the_hand():
    assert Table("vampire stone").play("S2+stone").score == (32, 1.1)


@pytest.mark.parametrize(
    ("jokers", "mult"),
    [
        ("blueprint blueprint joker", 13),
        ("blueprint joker brainstorm", 13),
        ("joker blueprint brainstorm", 13),
        ("blueprint brainstorm joker", 5),
        ("brainstorm joker", 5),
        ("joker blueprint", 5),
        ("blueprint joker+perished", 1),
        ("blueprint blueprint+perished joker", 5),
        ("blueprint joker+holo", 19),
        ("blueprint green_joker", 3),
        ("cavendish joker brainstorm", 21),
    ],
)
def test_copiers_follow_chains_and_stop_at_loops(jokers, mult):
    assert Table(jokers).play().score == (7, mult)


def test_copiers_leave_out_decay_passive_effects_and_payouts():
    assert Table("blueprint ice_cream").play(times=2).score == (197, 1)
    assert limits("blueprint stuntman") == (6, 4, 4)
    assert payout("blueprint golden") == 10


def test_a_copier_rolls_afresh_and_follows_a_rearrangement():
    table = Table("blueprint misprint", misprint=[0.5, 0.25, 0.5])
    assert table.play().score == (7, 19)
    assert table.do("rearrange_jokers", order=(1, 0)).play().score == (7, 13)


@pytest.mark.parametrize("key", JOKERS)
def test_every_joker_describes_itself(key):
    run = Table(key[2:]).run
    text = run.jokers[0].describe(run)
    assert len(text) > 10
    assert "{" not in text


@pytest.mark.parametrize(
    ("jokers", "shown"),
    [
        ("green_joker", "now +1"),
        ("ice_cream", "+95"),
        ("bull", "now +24"),
        ("bootstraps", "now +4"),
        ("space oops", "2 in 4"),
    ],
)
def test_a_description_shows_the_current_value(jokers, shown):
    run = Table(jokers).set(money=12).play().run
    assert shown in run.jokers[0].describe(run)
