"""Scores selections with the engine's own rules, over the ways that chance could fall, and leaves the game as it
was.
"""

from collections.abc import Collection, Iterable, Sequence
from copy import copy
from functools import cache
from typing import Any, NamedTuple

from shared_scoring.catalog.blinds import MOST_CHIPS
from shared_scoring.game.bosses import Hook, Psychic, Tooth
from shared_scoring.game.poker import PlayedHand
from shared_scoring.game.position import Position
from shared_scoring.game.rng import KeyedStreams, Streams
from shared_scoring.game.scoring import score_hand

_MISPRINT_VALUES = 24
_SAMPLES = 32

_MOST_OUTCOMES = 256  # of one selection; beyond it they are sampled

_AFTER_THE_TOTAL = ("destroys", "after")
_COUNTING_MONEY = frozenset({"j_bull", "j_bootstraps"})
_COUNTING_CARDS = frozenset({"j_half", "j_square", "j_dna"})
_CHANGING_CARDS = frozenset({"j_hiker", "j_midas_mask", "j_vampire"})


class Worth(NamedTuple):
    """The chips that a selection is expected to score, and whether chance has a say in them."""

    chips: float  # expected
    chance: bool
    sampled: bool = False


class Odds(Streams):
    """Stands in for a game's streams, and never sees the seed.

    Each scoring of a hand takes one path through its chances, and `next_path` turns to the next.

    Only the streams that `matter` fork. The others cannot change the chips, so their chances fail.
    """

    __slots__ = ("_depth", "_hooked", "_path", "_uses", "matter", "misprints", "sample", "weight")

    def __init__(self, matter: Collection[str]) -> None:
        self.matter = matter
        self.misprints: Sequence[int] = range(_MISPRINT_VALUES)
        self._path: list[list[int]] = []  # at each fork, the way taken and the number of ways
        self._uses: dict[str, int] = {}
        self.begin()

    def begin(self, sample: int | None = None) -> None:
        """Start on the first path, or on one of a fixed sample of paths."""
        self._path.clear()
        self._uses.clear()
        self.sample, self.weight, self._depth, self._hooked = sample, 1.0, 0, -1

    def next_path(self) -> bool:
        """Turn to the next path, and return False if there is none."""
        path = self._path
        while path and path[-1][0] + 1 == path[-1][1]:
            path.pop()
        if path:
            path[-1][0] += 1
            self.weight, self._depth, self._hooked = 1.0, 0, -1
        return bool(path)

    def succeeds(self, name: str, probability: float) -> bool:
        """Tell whether a chance comes off on this path."""
        if name not in self.matter:
            return False
        return probability >= 1 or self._fork(name, (1 - probability, probability)) == 1

    def roll(self, name: str) -> float:
        """Return Misprint's roll on this path. It is the only bare roll in a hand's scoring."""
        values = self.misprints
        return (values[self._fork(name, [1 / len(values)] * len(values))] + 0.5) / _MISPRINT_VALUES

    def pick_card(self, name: str, cards: Iterable[Any]) -> Any:
        """Make one of The Hook's two picks. Their order makes no difference, so each pair is met once, left card
        first.
        """
        row = list(cards)
        if name not in self.matter or len(row) == 1:
            return row[0]
        if self._hooked < 0:
            pairs = len(row) * (len(row) - 1) / 2
            self._hooked = self._fork(name, [later / pairs for later in range(len(row) - 1, 0, -1)])
            return row[self._hooked]
        row = row[self._hooked :]
        return row[self._fork(name, [1 / len(row)] * len(row))]

    def _fork(self, name: str, shares: Sequence[float]) -> int:
        if self.sample is not None:
            use = self._uses[name] = self._uses.get(name, -1) + 1
            point = _spread(name, use % 256)[self.sample]
            for way, share in enumerate(shares):
                if (point := point - share) < 0:
                    return way
            return len(shares) - 1
        if self._depth == len(self._path):
            self._path.append([0, len(shares)])
        way = self._path[self._depth][0]
        self._depth += 1
        self.weight *= shares[way]
        return way


@cache
def _spread(name: str, use: int) -> list[float]:
    """Return evenly spaced points in an order of this roll's own: a Latin hypercube, the same for every game."""
    order = KeyedStreams("0" * 64).series(f"{name} {use}", _SAMPLES)
    return [(place + 0.5) / _SAMPLES for place in sorted(range(_SAMPLES), key=order.__getitem__)]


class _Imagined(Position):
    """A position in which chance is `Odds`, and nothing is made that a player could not foresee."""

    rng: Odds

    def chance(self, stream: str, odds: int) -> bool:
        return self.rng.succeeds(stream, self.luck / odds)

    @property
    def consumable_room(self) -> int:
        return 0


def held_cards_matter(run: Position) -> bool:
    """Tell whether a joker looks at the cards that a play leaves in hand, or at those that The Hook takes."""
    hooked = isinstance(run.boss, Hook) and run.acting("on_discard")
    return bool(run.acting("on_held") or "j_blackboard" in run.working or hooked)


def size_matters(run: Position) -> bool:
    """Tell whether the number of cards played can change the chips, beyond the poker hand that they make."""
    return bool(run.working & _COUNTING_CARDS) or isinstance(run.boss, Hook | Psychic | Tooth)


def _streams_that_matter(run: Position) -> set[str]:
    matter = {"lucky_mult", "bloodstone", "space"}
    if run.working & _COUNTING_MONEY:
        matter |= {"lucky_money", "business", "parking"}
    if "j_lucky_cat" in run.working:
        matter.add("lucky_money")
    if held_cards_matter(run) or any(card.enhancement == "STEEL" for card in run.hand):
        matter.add("hook")
    return matter


class Trials:
    """Scores selections from one hand, until the game moves on. Selections are places in the hand, in rising order."""

    def __init__(self, run: Position) -> None:
        self.scorings = 0
        self._run, self._odds = run, Odds(_streams_that_matter(run))
        self._round = copy(run.round)
        self._round.hands_left -= 1
        self._imagined = _Imagined.__new__(_Imagined)
        vars(self._imagined).update(
            vars(run),
            rng=self._odds,
            round=self._round,
            switches_met=set(),
            in_use=set(run.in_use),
            acting_by_hook={hook: [] for hook in _AFTER_THE_TOTAL},
            before_late_effect=lambda: None,
        )
        self._start = dict(vars(self._imagined))
        changing = [*run.jokers, *(run.hand if run.working & _CHANGING_CARDS else ())]
        self._saved = [(vars(item), dict(vars(item))) for item in changing]

    def score(self, places: Sequence[int], *, explain: bool = False) -> PlayedHand:
        """Score a selection once, along the path that chance is on."""
        run, imagined, counters = self._run, self._imagined, self._round
        self.scorings += 1
        imagined.hand = held = run.hand.copy()
        cards = [held[place] for place in places]
        for place in reversed(places):
            del held[place]
        imagined.levels, imagined.plays, imagined.money = run.levels.copy(), run.plays.copy(), run.money
        imagined.cards, imagined.jokers = run.cards.copy(), run.jokers.copy()
        counters.plays, counters.chips = run.round.plays.copy(), 0.0
        play = score_hand(imagined, cards, explain=explain)
        if len(imagined.jokers) != len(run.jokers):  # The Hook can use up Ramen
            vars(imagined).update(self._start)
        for values, saved in self._saved:
            if values != saved:
                values.clear()
                values.update(saved)
        return play

    def explain(self, places: Sequence[int]) -> PlayedHand:
        """Score a selection along the first path, keeping its arithmetic."""
        self._odds.begin()
        return self.score(places, explain=True)

    def worth(self, places: Sequence[int], *, rough: bool = False) -> Worth:
        """Return a selection's expected chips.

        A `rough` one takes Misprint at its two ends. Chips are linear in it, so only their rounding is lost.
        """
        odds, values = self._odds, range(_MISPRINT_VALUES)
        odds.misprints = (values[0], values[-1]) if rough and self._run.deck.key != "PLASMA" else values
        odds.begin()
        first = self.score(places).total
        mean, chance = first * odds.weight, False
        for _ in range(_MOST_OUTCOMES):
            if not odds.next_path():
                return Worth(min(mean, MOST_CHIPS) if chance else first, chance)
            total = self.score(places).total
            mean, chance = mean + total * odds.weight, chance or total != first
        mean, odds.misprints = 0.0, values
        for sample in range(_SAMPLES):
            odds.begin(sample)
            mean += self.score(places).total / _SAMPLES
        return Worth(min(mean, MOST_CHIPS), chance=True, sampled=True)
