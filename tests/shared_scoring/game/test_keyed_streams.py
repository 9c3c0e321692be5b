"""A hosted game's streams: how they are made, and that they keep the odds. Every sample is from fixed seeds."""

import hashlib
from collections import Counter
from itertools import pairwise
from statistics import mean

import pytest
from scipy.stats import binomtest, chisquare, kstest, ttest_ind

from runner.players.baselines import BASELINES
from shared_scoring.catalog.jokers import COMMON, RARE, UNCOMMON
from shared_scoring.game import Game, inventory, pools, rng
from shared_scoring.game.cards import Item
from shared_scoring.game.rng import KeyedStreams
from shared_scoring.referee.engine import EngineReferee, hosted_referee
from tests.keyed_games import LookingAhead, keyed_seed, play

SEED = keyed_seed(0)
UNLIKELY = 0.001


def practice(number):
    return EngineReferee(Game(f"BASE{number:04}"))


def hosted(number):
    return hosted_referee(keyed_seed(number), "RED", "WHITE")


def test_a_number_is_the_keyed_hash_of_its_streams_name_and_count():
    def number(text, word):
        digest = hashlib.blake2b(text, key=bytes.fromhex(SEED)).digest()
        return (int.from_bytes(digest[8 * word :][:8], "little") >> 11) / 2**53

    streams = KeyedStreams(SEED)
    assert streams.roll("boss") == number(b"0 0 boss", 0)
    assert streams.roll("shuffle") == number(b"0 0 shuffle", 0)
    assert streams.series("boss", 10)[7:] == [number(b"1 0 boss", 7), number(b"1 1 boss", 0), number(b"1 1 boss", 1)]
    assert streams.roll("boss") == number(b"2 0 boss", 0)


def test_a_seed_deals_what_it_always_has():
    seat = hosted_referee("a" * 64, "RED", "WHITE")
    seat.move("select_blind", {})
    assert [card.key for card in seat.state.hand_cards] == ["H_A", "S_Q", "H_8", "H_7", "D_5", "S_4", "C_4", "H_2"]


@pytest.mark.parametrize("seed", ["", "BENCH01", SEED[1:], SEED.upper(), SEED + "\n"])
def test_a_bad_seed_is_refused(seed):
    with pytest.raises(ValueError, match="64 hexadecimal digits"):
        hosted_referee(seed, "RED", "WHITE")


def test_the_shape_of_a_seed_does_not_make_a_game_keyed():
    assert type(Game(SEED).run.rng) is rng.Streams


def test_the_games_own_generator_is_never_used(monkeypatch):
    for name in ("string_hash", "first_number", "numbers"):
        monkeypatch.delattr(rng, name)
    steps, _ = play(hosted_referee(SEED, "ERRATIC", "GOLD"), BASELINES["greedy"]().decide, target=2)
    assert any(state.shop for state, _ in steps)
    assert SEED not in repr(steps)


def test_rolls_are_uniform_within_a_stream_and_across_names_and_seeds():
    streams = KeyedStreams(SEED)
    for rolls in (
        [streams.roll("lucky_mult") for _ in range(4_000)],
        [streams.roll(f"rarity{ante}") for ante in range(4_000)],
        [KeyedStreams(f"{number:064x}").roll("boss") for number in range(4_000)],
    ):
        assert kstest(rolls, "uniform").pvalue > UNLIKELY
        pairs = Counter((int(first * 5), int(second * 5)) for first, second in list(pairwise(rolls))[::2])
        assert len(pairs) == 25
        assert chisquare(list(pairs.values())).pvalue > UNLIKELY


def test_every_order_of_a_few_cards_is_as_likely():
    streams, cards = KeyedStreams(SEED), [Item(id, "") for id in range(4)]
    orders = Counter(tuple(card.id for card in streams.shuffled("nr1", cards)) for _ in range(4_800))
    assert len(orders) == 24
    assert chisquare(list(orders.values())).pvalue > UNLIKELY


def test_every_card_of_a_deck_is_as_likely_in_every_place():
    streams, cards = KeyedStreams(SEED), [Item(id, "") for id in range(52)]
    seen = Counter((place, card.id) for _ in range(1_040) for place, card in enumerate(streams.shuffled("nr1", cards)))
    assert len(seen) == 52 * 52
    assert chisquare(list(seen.values()), ddof=51).pvalue > UNLIKELY


def test_jokers_keep_their_rarities_and_editions():
    run, count = Game(SEED, keyed=True).run, 4_000
    inventory.add_joker(run, pools.make_joker(run, "j_ring_master"))  # Showman, or the pools would run dry
    jokers = [pools.draw_joker(run, "sho") for _ in range(count)]
    for seen, shares in (
        (Counter(joker.kind.rarity for joker in jokers), {COMMON: 0.7, UNCOMMON: 0.25, RARE: 0.05}),
        (
            Counter(joker.edition for joker in jokers),
            {None: 0.96, "FOIL": 0.02, "HOLO": 0.014, "POLYCHROME": 0.003, "NEGATIVE": 0.003},
        ),
    ):
        assert chisquare([seen[key] for key in shares], [share * count for share in shares.values()]).pvalue > UNLIKELY


@pytest.mark.parametrize("odds", [2, 4, 5, 7, 15])
def test_a_chance_keeps_its_odds(odds):
    run = Game(SEED, keyed=True).run
    assert binomtest(sum(run.chance(f"one in {odds}", odds) for _ in range(4_000)), 4_000, 1 / odds).pvalue > UNLIKELY


def test_greedy_does_as_well_as_at_the_practice_table():
    """Through four antes. `benchmarks/streams.py` plays hundreds of whole games."""
    scores = [
        [play(seat(number), BASELINES["greedy"]().decide, target=4)[1] for number in range(10)]
        for seat in (practice, hosted)
    ]
    assert ttest_ind(*scores, equal_var=False).pvalue > 0.05


def test_looking_ahead_pays_only_where_the_seed_is_known():
    def gain(seat):
        plain = [play(seat(number), BASELINES["naive"]().decide, target=1)[1] for number in range(5)]
        informed = [play(seat(number), LookingAhead("naive", 8).decide, target=1)[1] for number in range(5)]
        return mean(informed) - mean(plain)

    assert gain(practice) > 15
    assert gain(hosted) == 0
