import math
import struct
from random import Random
from types import SimpleNamespace

import pytest

from shared_scoring.game import rng
from shared_scoring.game.rng import Streams, string_hash, to_13_places
from tests.shared_scoring.game.tabletop import SEED, Table


def stepped(seed, count):
    """The generator with no tables, one step at a time."""
    words, outputs, bits = [], [], 2**64 - 1
    for _ in range(4):
        seed = seed * math.pi + math.e
        words.append(int.from_bytes(struct.pack("<d", seed), "little"))
    for _ in range(10 + count):
        words = [
            ((((z << q) & bits) ^ z) >> (k - t)) ^ ((z >> (64 - k) << (64 - k) << t) & bits)
            for z, (k, q, t) in zip(words, [(63, 31, 18), (58, 19, 28), (55, 24, 7), (47, 21, 8)], strict=True)
        ]
        outputs.append((words[0] ^ words[1] ^ words[2] ^ words[3]) % 2**52 / 2**52)
    return outputs[10:]


def test_known_hashes():
    assert (string_hash(SEED), string_hash(f"boss{SEED}")) == (0.6339355823786263, 0.6016171584087715)


def test_a_known_stream_is_unaffected_by_others():
    values, rolls = Streams(SEED), Streams(SEED)
    rolls.roll("other")
    assert [values.advance("boss") for _ in range(2)] == [0.40288245085981317, 0.5323382136165632]
    assert [rolls.roll("boss") for _ in range(2)] == [0.570227827067471, 0.4614976305533147]


def test_known_numbers():
    assert rng.numbers(0.5, 2) == stepped(0.5, 2) == [0.09657393438653461, 0.96226945770684]


@pytest.mark.parametrize("seed", [0.0, 1e-13, 0.3141, 0.9999999999999])
@pytest.mark.parametrize("count", [1, 51, 64, 65, 200])
def test_tabled_and_untabled_numbers_are_the_generators(seed, count):
    assert rng.numbers(seed, count) == stepped(seed, count)
    assert rng.first_number(seed) == stepped(seed, 1)[0]


@pytest.mark.parametrize("size", [0, 1, 2, 52, 65, 66, 130])
def test_a_shuffle_starts_from_the_order_of_creation(size):
    expected = list(range(size))
    for i, number in zip(range(size, 1, -1), stepped(Streams(SEED).advance("nr1"), size), strict=False):
        j = math.floor(number * i)
        expected[i - 1], expected[j] = expected[j], expected[i - 1]
    cards = [SimpleNamespace(id=number) for number in reversed(range(size))]
    assert [card.id for card in Streams(SEED).shuffled("nr1", cards)] == expected


def test_a_stream_whose_hash_is_nan_gives_one_number_for_ever():
    streams = Streams("XEQH7CP9")
    assert math.isnan(string_hash("erraticXEQH7CP9"))
    assert {streams.roll("erratic") for _ in range(3)} == {0.9924925569828447}
    assert [card.key for card in Table(seed="XEQH7CP9", deck="ERRATIC").run.cards] == ["S_T"] * 52


def test_a_known_run():
    table = Table()
    run = table.run
    assert (run.blinds[2].name, run.ante_voucher) == ("The Manacle", "v_paint_brush")
    assert run.blind_tags == ["Boss Tag", "Holographic Tag"]
    assert table.select().hand == "DA DQ DT H8 D7 D6 S5 C5"
    shop = table.shop().run.shop
    assert [item.key for item in (*shop.cards, *shop.packs)] == [
        "j_burglar", "j_mad", "p_buffoon_normal", "p_arcana_normal",
    ]  # fmt: skip


def test_the_quick_rounding_is_pythons_own():
    random = Random(13)
    near_ties = [(random.randrange(10**13) + random.uniform(0.48, 0.52)) / 1e13 for _ in range(20_000)]
    for fraction in [0.0, 1 - 2**-53, *near_ties, *(random.random() for _ in range(20_000))]:
        assert to_13_places(fraction) == round(fraction, 13)
