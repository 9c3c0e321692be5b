"""A state in mid-animation. It must lie between the engine's states before and after the move."""

from collections import Counter

from shared_scoring.catalog.cards import STONE_KEY
from shared_scoring.facts import AREAS, FACE_DOWN, Facts, show
from shared_scoring.replay.compare import Mismatch

_FIGURES = ("ante", "round", "money", "chips", "hands_left", "discards_left", "reroll_cost")
_FACELESS = (FACE_DOWN.key, STONE_KEY)


def out_of_bounds(recorded: Facts, before: Facts, after: Facts) -> Mismatch | None:
    for field in _FIGURES:
        least, most = sorted((getattr(before, field), getattr(after, field)))
        if not least <= (seen := getattr(recorded, field)) <= most:
            return Mismatch(field, f"{seen:.14g}", f"{least:.14g} to {most:.14g}")
    if recorded.vouchers not in (before.vouchers, after.vouchers):
        return Mismatch("vouchers", show(recorded.vouchers), show(after.vouchers))
    for level in recorded.levels:
        own = sorted(each.level for each in before.levels + after.levels if each.hand == level.hand)
        if not own[0] <= level.level <= own[-1]:
            return Mismatch(level.hand, str(level), f"level {own[0]} to {own[-1]}")
    for area in AREAS:
        shown, known = getattr(recorded, area), getattr(before, area) + getattr(after, area)
        strangers = Counter(card.key for card in shown if card.key not in _FACELESS)
        strangers -= Counter(card.key for card in known)
        # A card that is face down on both sides may be anything.
        if len(shown) > len(known) or strangers.total() > known.count(FACE_DOWN):
            return Mismatch(area, show(shown), show(getattr(after, area)))
    return None
