"""The game's named random streams, and LuaJIT's generator behind them.

Each stream has its own state, lasts the whole run and never affects another. Games on one seed draw the same numbers,
and a track has only eight seeds, so the latest draws are cached.

The game seeds the generator afresh for every draw, and stepping it in Python is slow. But a step only shifts and xors,
so each output is the xor of what each byte of the seed would give alone, and a table of those answers a draw in 32
look-ups.
"""

import re
import struct
from array import array
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from hashlib import blake2b
from math import nan, pi
from operator import attrgetter, itemgetter
from typing import Protocol, TypeVar

_SHIFTS = ((63, 31, 18), (58, 19, 28), (55, 24, 7), (47, 21, 8))  # k, q, t
_DISCARDED = 10
_ALL = 2**64 - 1
_MANTISSA = 2**52 - 1
_SCALE = 2.0**-52
_TABLED = 64  # outputs; enough to shuffle most decks
_E = 2.718281828459045
_NAN_SEED = struct.pack("<Q", 0x7FF8000000000000) * 4

_pack_words = struct.Struct("<4d").pack
_unpack_outputs = struct.Struct(f"<{_TABLED}Q").unpack

T = TypeVar("T")

_by_id = attrgetter("id")

KEYED_SEED = re.compile("[0-9a-f]{64}")
_WORDS = struct.Struct("<8Q")  # of one digest


class _Numbered(Protocol):
    id: int


N = TypeVar("N", bound=_Numbered)


def first_number(seed: float) -> float:
    """Return the first number that the generator gives from this seed."""
    return _looked_up(seed, 1) * _SCALE


def numbers(seed: float, count: int) -> list[float]:
    """Return the generator's first `count` numbers, each from 0 up to but not including 1."""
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
    """Return the generator's four words. LuaJIT also lifts one that is too small, but these never are."""
    if seed != seed:
        return _NAN_SEED
    first = seed * pi + _E
    second = first * pi + _E
    third = second * pi + _E
    return _pack_words(first, second, third, third * pi + _E)


def _outputs(place: int, word: int, count: int) -> list[int]:
    """Return one word's share of the first `count` outputs."""
    k, q, t = _SHIFTS[place]
    top = _ALL << (64 - k)
    shares = []
    for _ in range(_DISCARDED + count):
        word = ((((word << q) & _ALL) ^ word) >> (k - t)) ^ (((word & top) << t) & _ALL)
        shares.append(word & _MANTISSA)
    return shares[_DISCARDED:]


@cache
def _tables(count: int) -> list[Sequence[int]]:
    """Build, for each byte of the seed and each of its values, `count` outputs side by side in one integer."""
    tables: list[Sequence[int]] = []
    for byte in range(32):
        table = [0]
        for bit in range(8):
            shares = _outputs(byte // 8, 1 << (byte % 8 * 8 + bit), count)
            alone = int.from_bytes(struct.pack(f"<{count}Q", *shares), "little")
            table += [entry ^ alone for entry in table]
        tables.append(array("Q", table) if count == 1 else table)  # an array is small enough for the CPU's cache
    return tables


def oldest_first(cards: Iterable[N]) -> list[N]:
    return sorted(cards, key=_by_id)


def string_hash(text: str) -> float:
    """Hash a text to a fraction, as the game does."""
    return _hashed(text.encode(), 0, 1.0)


def _hashed(data: bytes, offset: int, value: float) -> float:
    """Hash, on from `value`, the part of a text that begins at `offset`. A text is hashed from its end."""
    place = float(offset + len(data))
    try:
        for byte in reversed(data):
            value = (1.1239285023 / value * byte * pi + pi * place) % 1.0
            place -= 1.0
    except ZeroDivisionError:  # Lua carries on with NaN, and the stream then gives one number for ever
        return nan
    return value


@lru_cache(maxsize=256)
def _hashed_seed(seed: str, offset: int) -> float:
    """Hash the seed's part of a stream's start, which streams with names of one length share."""
    return _hashed(seed.encode(), offset, 1.0)


@lru_cache(maxsize=8192)
def _first_state(seed: str, name: str) -> float:
    data = name.encode()
    return _hashed(data, 0, _hashed_seed(seed, len(data)))


def to_13_places(fraction: float) -> float:
    """Round as the slow `round(fraction, 13)` does. The product's error is under 0.001, so only a near tie needs it."""
    whole, rest = divmod(fraction * 1e13, 1.0)
    return whole / 1e13 if rest < 0.49 else (whole + 1.0) / 1e13 if rest > 0.51 else round(fraction, 13)


@lru_cache(maxsize=32_768)
def _use(state: float, seed_hash: float) -> tuple[float, float, float]:
    """Return a stream's next state, the value that seeds a fresh generator, and that generator's first number."""
    state = to_13_places((2.134453429141 + state * 1.72431234) % 1.0)
    value = (state + seed_hash) / 2.0
    return state, value, first_number(value)


def _permutation(rolls: Sequence[float]) -> list[int]:
    """Shuffle the places of one card more than there are rolls."""
    order = list(range(len(rolls) + 1))
    for last, number in zip(range(len(rolls), 0, -1), rolls, strict=True):
        other = int(number * (last + 1))
        order[last], order[other] = order[other], order[last]
    return order


@lru_cache(maxsize=4096)
def _seeded_permutation(value: float, size: int) -> Sequence[int]:
    return tuple(_permutation(numbers(value, size - 1))) if size else ()


class Streams:
    """The random streams of one seed, by name. Every method uses its stream once."""

    __slots__ = ("_seed", "_seed_hash", "_states")

    def __init__(self, seed: str) -> None:
        self._seed, self._seed_hash = seed, string_hash(seed)
        self._states: dict[str, float] = {}

    def advance(self, name: str) -> float:
        """Return the stream's next value, which seeds a fresh generator."""
        state = self._states[name] if name in self._states else _first_state(self._seed, name)
        self._states[name], value, _ = _use(state, self._seed_hash)
        return value

    def roll(self, name: str) -> float:
        """Return a number from 0 up to but not including 1."""
        state = self._states[name] if name in self._states else _first_state(self._seed, name)
        self._states[name], _, number = _use(state, self._seed_hash)
        return number

    def permutation(self, name: str, size: int) -> Sequence[int]:
        """Return the places 0 to `size - 1`, shuffled."""
        return _seeded_permutation(self.advance(name), size)

    def pick(self, name: str, options: Sequence[T]) -> T:
        """Pick one of the options."""
        return options[int(self.roll(name) * len(options))]

    def pick_card(self, name: str, cards: Iterable[N]) -> N:
        """Pick a card. Where the cards lie makes no difference, only the order that they were created in."""
        return self.pick(name, oldest_first(cards))

    def shuffled(self, name: str, cards: Iterable[N]) -> list[N]:
        """Return the cards shuffled, starting from the order that they were created in."""
        order = oldest_first(cards)
        return list(itemgetter(*places)(order)) if len(places := self.permutation(name, len(order))) > 1 else order


class KeyedStreams(Streams):
    """The streams of a hosted game, in which no draw tells anything of another, or of the seed.

    The game's own generator would not do: its seeds can all be searched, and its streams are linear. Here a stream's
    use is BLAKE2b, keyed with the seed's 32 bytes, of the count of its earlier uses, a block's number and its name.
    A block gives eight numbers, each the top 53 bits of a little-endian word. Stored games depend on all of this.
    """

    __slots__ = ("_key", "_uses")

    def __init__(self, seed: str) -> None:
        if not KEYED_SEED.fullmatch(seed):
            raise ValueError("a hosted game's seed is 64 hexadecimal digits, in lower case")
        self._key = bytes.fromhex(seed)
        self._uses: dict[str, int] = {}

    def advance(self, name: str) -> float:
        return self.roll(name)

    def roll(self, name: str) -> float:
        return self.series(name, 1)[0]

    def permutation(self, name: str, size: int) -> Sequence[int]:
        return _permutation(self.series(name, max(0, size - 1)))[:size]

    def series(self, name: str, count: int) -> list[float]:
        """Return `count` numbers from one use of a stream."""
        use = self._uses.get(name, 0)
        self._uses[name] = use + 1
        words: list[int] = []
        while len(words) < count:
            words += _WORDS.unpack(blake2b(f"{use} {len(words) // 8} {name}".encode(), key=self._key).digest())
        return [(word >> 11) / 2**53 for word in words[:count]]
