"""The poker hands that can be made from the cards in view."""

from collections.abc import Collection, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from shared_scoring.catalog.cards import MAX_SELECTED, RANK_VALUES, SUITS
from shared_scoring.game.cards import PlayingCard
from shared_scoring.game.poker import identify
from shared_scoring.transcript.schema import Card


class PossiblePlay(NamedTuple):
    """Some cards, with the poker hand that they make and those of them that score."""

    cards: tuple[Card, ...]
    name: str
    contains: Collection[str]
    scoring: tuple[Card, ...]

    @property
    def indices(self) -> list[int]:
        return [card.index for card in self.cards]


def value_of(card: Card) -> int:
    """Return a card's rank as a number, which is 0 for a Stone or face-down card."""
    return RANK_VALUES.get(card.rank or "", 0)


def has_suit(card: Card, suit: str) -> bool:
    return card.suit == suit or (card.enhancement == "WILD" and not card.debuff)


def play_of(cards: Sequence[Card], jokers: Collection[str] = ()) -> PossiblePlay:
    """Identify the hand that the cards make. A face-down card is taken to add nothing."""
    cards = sorted(cards, key=lambda card: card.index)
    faces = [(card, _playing_card(card)) for card in cards if not card.hidden]
    hand = identify([face for _, face in faces], jokers)
    scoring = tuple([card for card, face in faces if face in hand.scoring])
    return PossiblePlay(tuple(cards), hand.name, hand.contains, scoring)


def plays(hand: Sequence[Card], jokers: Collection[str] = ()) -> list[PossiblePlay]:
    """Return the likely best play of each kind, far fewer than every choice of five. Each holds any forced card."""
    forced = [card for card in hand if card.forced]
    ranked = sorted(hand, key=lambda card: (bool(card.debuff), not card.enhancement, -value_of(card)))
    choices = {}
    for shape in _shapes(ranked, 4 if "j_four_fingers" in jokers else MAX_SELECTED):
        cards = [*forced, *(card for card in shape if not card.forced)][:MAX_SELECTED]
        choices[frozenset(card.index for card in cards)] = cards
    return [play_of(cards, jokers) for cards in choices.values()]


def runs(cards: Sequence[Card]) -> Iterator[list[Card]]:
    """Yield for each straight, from the highest, the first card held of each of its ranks."""
    first = {value_of(card): card for card in reversed(cards)}
    for top in range(14, 4, -1):
        values = (14 if value == 1 else value for value in range(top, top - 5, -1))
        yield [first[value] for value in values if value in first]


def _shapes(ranked: list[Card], needed: int) -> Iterator[Sequence[Card]]:
    by_value: dict[int, list[Card]] = {}
    for card in ranked:
        by_value.setdefault(value_of(card), []).append(card)
    for same in by_value.values():
        yield from (same[:size] for size in range(1, len(same) + 1))
    for first, second in combinations([same for value, same in by_value.items() if value and len(same) > 1], 2):
        yield from (first[:2] + second[:2], first[:3] + second[:2], first[:2] + second[:3])
    suits = [[card for card in ranked if has_suit(card, suit)] for suit in SUITS]
    flushes = [suited for suited in suits if len(suited) >= needed]
    for suited in flushes:
        yield from combinations(suited[:6], min(len(suited), MAX_SELECTED))
    for cards in (ranked, *flushes):
        yield from (run for run in runs(cards) if len(run) >= needed)


def _playing_card(card: Card) -> PlayingCard:
    # A Stone card's buried face is withheld, and plays no part.
    front = f"{card.suit}_{card.rank}" if value_of(card) else "S_2"
    face = PlayingCard(card.index, front, card.enhancement if value_of(card) else "STONE")
    face.debuffed = bool(card.debuff)
    return face
