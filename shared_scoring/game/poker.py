"""Which poker hand some cards make, and a played hand's running chips and mult."""

from collections.abc import Callable, Collection, Sequence
from functools import cache
from typing import NamedTuple

from shared_scoring.builds import OldRule
from shared_scoring.catalog.cards import HANDS, SUITS
from shared_scoring.catalog.items import name_of
from shared_scoring.game.cards import Item, PlayingCard

_OF_A_KIND = {2: "Pair", 3: "Three of a Kind", 4: "Four of a Kind", 5: "Five of a Kind"}
_WITH_FLUSH = {"Straight": "Straight Flush", "Full House": "Flush House", "Five of a Kind": "Flush Five"}
_WEAKNESS = {name: place for place, name in enumerate(HANDS)}
_FLUSH_SUITS = "DCHS"  # where two suits both make a flush, the first scores
_ACE, _LOW_ACE = 14, 1


class HandMade(NamedTuple):
    """The poker hand that some cards make, and which of them score."""

    name: str  # the strongest that it contains
    contains: Collection[str]
    scoring: list[PlayingCard]  # in the order played


class Term(NamedTuple):
    """One step of a hand's arithmetic, with the chips and mult after it."""

    source: str  # an item's key, or a name
    change: str
    chips: float
    mult: float
    modifier: str = ""  # the edition, enhancement, seal or voucher that acted, where the item itself did not

    @property
    def name(self) -> str:
        """What a player would credit the step to, such as `Joker` or `Foil (Joker)`."""
        return f"{self.modifier} ({name_of(self.source)})" if self.modifier else name_of(self.source)


def identify(
    cards: Sequence[PlayingCard], jokers: Collection[str] = (), old_rule: Callable[[OldRule], bool] = lambda rule: False
) -> HandMade:
    """Find the poker hand that cards make. `jokers` are the keys of those working, and `old_rule` is the run's."""
    by_value: dict[int, list[PlayingCard]] = {}
    for card in cards:
        if card.value:
            by_value.setdefault(card.value, []).append(card)
    found = {"High Card": by_value[max(by_value)][:1] if by_value else []}

    sets = [same for same in by_value.values() if len(same) > 1]
    if sets:
        largest = max(sets, key=len)
        for size in range(2, len(largest) + 1):
            found[_OF_A_KIND[size]] = largest
    if len(sets) == 2:
        found["Two Pair"] = sets[0] + sets[1]
        if "Three of a Kind" in found:
            found["Full House"] = found["Two Pair"]

    needed = 4 if "j_four_fingers" in jokers else 5
    if len(by_value) >= needed and (straight := _straight(by_value, needed, step=2 if "j_shortcut" in jokers else 1)):
        found["Straight"] = straight
    smeared = "j_smeared" in jokers
    if len(cards) >= needed and (flush := _flush(cards, needed, _FLUSH_SUITS, smeared=smeared)):
        other = _flush(cards, needed, SUITS, smeared=smeared) if len(cards) > needed else flush
        if other != flush and old_rule("flush_in_hand_order"):
            flush = other
        found["Flush"] = flush
        found |= {both: found[name] + flush for name, both in _WITH_FLUSH.items() if name in found}

    name = min(found, key=_WEAKNESS.__getitem__)
    making, splash = found[name], "j_splash" in jokers
    return HandMade(name, found, [card for card in cards if splash or not card.value or card in making])


def _flush(cards: Sequence[PlayingCard], needed: int, suits: Sequence[str], *, smeared: bool) -> list[PlayingCard]:
    printed = {card.suit for card in cards if not card.enhancement}
    if not smeared and len(printed) > 1 + len(cards) - needed:  # as in most hands, too many suits for any to be enough
        return []
    for suit in suits:
        same = [card for card in cards if card.shows_suit(suit, smeared, wild=not card.debuffed)]
        if len(same) >= needed:
            return same
    return []


def _straight(by_value: dict[int, list[PlayingCard]], needed: int, step: int) -> list[PlayingCard]:
    values = _longest_run(frozenset(by_value), step)
    return [card for value in values for card in by_value.get(value) or by_value[_ACE]] if len(values) >= needed else []


@cache
def _longest_run(values: frozenset[int], step: int) -> tuple[int, ...]:
    """Return the longest run of values at most `step` apart. An ace is high or low, but a run never wraps."""
    runs: list[list[int]] = []
    for value in sorted([*values, _LOW_ACE] if _ACE in values else values):
        if runs and value - runs[-1][-1] <= step:
            runs[-1].append(value)
        else:
            runs.append([value])
    longest = max(runs, key=len)
    return tuple(longest)


class PlayedHand:
    """A hand while it is being scored. With `explain`, `terms` keeps each step of its arithmetic."""

    def __init__(self, cards: list[PlayingCard], hand: HandMade, *, explain: bool) -> None:
        self.cards = cards
        self.name, self.contains, self.scoring = hand
        self.chips = self.mult = self.total = 0.0
        self.earned = 0  # dollars, paid when the hand is over
        self.boss_acted = False
        self.lucky = False  # a Lucky card paid off on the trigger in progress
        self.terms: list[Term] | None = [] if explain else None

    def add_chips(self, by: Item, chips: float, modifier: str = "") -> None:
        self.chips += chips
        if chips and self.terms is not None:
            self.note(by.key, f"+{chips:g} chips", modifier)

    def add_mult(self, by: Item, mult: float, modifier: str = "") -> None:
        self.mult += mult
        if mult and self.terms is not None:
            self.note(by.key, f"+{mult:g} mult", modifier)

    def times(self, by: Item, factor: float, modifier: str = "") -> None:
        """Multiply the mult as Steamodded does. That rounds differently from a plain product, and changes scores."""
        if factor > 1:
            self.mult += self.mult * (factor - 1)
            if self.terms is not None:
                self.note(by.key, f"x{factor:g} mult", modifier)

    def earn(self, by: Item, dollars: int, modifier: str = "") -> None:
        """Add dollars, to be paid when the hand is over."""
        self.earned += dollars
        self.note(by.key, f"+${dollars}", modifier)

    def note(self, source: str, change: str, modifier: str = "") -> None:
        """Add a step to `terms`, if the hand is being explained."""
        if self.terms is not None:
            self.terms.append(Term(source, change, self.chips, self.mult, modifier))
