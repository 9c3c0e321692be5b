"""LuaJIT's random generator, which the game seeds afresh for every draw.

Stepping it in Python is slow. But a step only shifts and xors, so each output is the xor of what each byte of the
seed would give alone, and a table of those answers a draw in 32 look-ups.
"""

import struct
from array import array
from collections.abc import Sequence
from functools import cache
from math import pi

_WORDS = ((63, 31, 18), (58, 19, 28), (55, 24, 7), (47, 21, 8))  # k, q, t
_DISCARDED = 10
_ALL = 2**64 - 1
_MANTISSA = 2**52 - 1
_SCALE = 2.0**-52
_TABLED = 64  # outputs; enough to shuffle most decks
_E = 2.718281828459045
_NAN_SEED = struct.pack("<Q", 0x7FF8000000000000) * 4

_pack_words = struct.Struct("<4d").pack
_unpack_outputs = struct.Struct(f"<{_TABLED}Q").unpack


def first_number(seed: float) -> float:
    return _looked_up(seed, 1) * _SCALE


def numbers(seed: float, count: int) -> list[float]:
    """The first `count` numbers, each from 0 up to but not including 1."""
    outputs: Sequence[int]
    if count <= _TABLED:
        outputs = _unpack_outputs(_looked_up(seed, _TABLED).to_bytes(8 * _TABLED, "little"))[:count]
    else:
        words = struct.unpack("<4Q", _seed_bytes(seed))
        outputs = [a ^ b ^ c ^ d for a, b, c, d in zip(*map(_outputs, range(4), words, [count] * 4), strict=True)]
    return [output * _SCALE for output in outputs]


def _looked_up(seed: float, count: int) -> int:
    bits = 0
    for table, byte in zip(_tables(count), _seed_bytes(seed)):  # noqa: B905  (both are 32 long, and `strict` is slow)
        bits ^= table[byte]
    return bits


def _seed_bytes(seed: float) -> bytes:
    """LuaJIT also lifts a word that is too small, which the bits of a number above 2 never are."""
    if seed != seed:
        return _NAN_SEED
    first = seed * pi + _E
    second = first * pi + _E
    third = second * pi + _E
    return _pack_words(first, second, third, third * pi + _E)


def _outputs(place: int, word: int, count: int) -> list[int]:
    """One word's share of the first `count` outputs."""
    k, q, t = _WORDS[place]
    top = _ALL << (64 - k)
    shares = []
    for _ in range(_DISCARDED + count):
        word = ((((word << q) & _ALL) ^ word) >> (k - t)) ^ (((word & top) << t) & _ALL)
        shares.append(word & _MANTISSA)
    return shares[_DISCARDED:]


@cache
def _tables(count: int) -> list[Sequence[int]]:
    """For each byte of the seed and each of its values, `count` outputs side by side in one integer."""
    tables: list[Sequence[int]] = []
    for byte in range(32):
        table = [0]
        for bit in range(8):
            shares = _outputs(byte // 8, 1 << (byte % 8 * 8 + bit), count)
            alone = int.from_bytes(struct.pack(f"<{count}Q", *shares), "little")
            table += [entry ^ alone for entry in table]
        tables.append(array("Q", table) if count == 1 else table)  # an array is small enough for the CPU's cache
    return tables
