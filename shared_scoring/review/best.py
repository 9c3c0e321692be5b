"""The selection from a hand that is worth most, with its cards left in their order."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from shared_scoring.catalog.cards import MAX_SELECTED
from shared_scoring.game.poker import identify
from shared_scoring.game.position import Position
from shared_scoring.review.results import Bound
from shared_scoring.review.trial import Trials, Worth, held_cards_matter

Places = tuple[int, ...]


class Comparison(NamedTuple):
    played: Worth
    best: Worth
    best_places: Places
    bounded: tuple[Bound, ...]


def compare(run: Position, trials: Trials, played: Places) -> Comparison:
    rough = {places: trials.worth(places, rough=True) for places in _distinct(run)}
    top = max(worth.chips for worth in rough.values())
    own = best = trials.worth(played)
    best_places = played
    for places, worth in rough.items():
        if worth.chips > top - 2:
            worth = trials.worth(places) if worth.chance else worth
            if worth.chips > best.chips * (1 + 1e-9):
                best, best_places = worth, places
    sampled = own.sampled or best.sampled or any(worth.sampled for worth in rough.values())
    return Comparison(own, best, best_places, ("chance",) if sampled else ())


def _distinct(run: Position) -> Iterator[Places]:
    hand, seen, every = run.hand, set(), held_cards_matter(run) or any(c.enhancement == "STEEL" for c in run.hand)
    forced = hand.index(run.round.forced_card) if run.round.forced_card in hand else None
    for size in range(1, MAX_SELECTED + 1):
        for places in combinations(range(len(hand)), size):
            if forced is None or forced in places:
                made = identify([hand[place] for place in places], run.working)
                key = (size, *made.contains, *made.scoring)
                if every or key not in seen:
                    seen.add(key)
                    yield places
