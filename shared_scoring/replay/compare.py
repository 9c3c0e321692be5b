"""Where a recorded state and the engine's differ. What a client may leave out is not a difference."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any, NamedTuple

from msgspec.structs import replace

from shared_scoring.catalog.cards import STONE_KEY
from shared_scoring.catalog.hands import HANDS
from shared_scoring.transcript.facts import AREAS, BlindFacts, CardFacts, Facts, show

FIELDS: tuple[str, ...] = Facts.__struct_fields__
_ON_OFFER = ("shop_cards", "pack")


class Mismatch(NamedTuple):
    field: str
    recorded: str
    replayed: str


def first_mismatch(recorded: Facts, ours: Facts) -> Mismatch | None:
    fields = differing_fields(recorded, ours) if recorded != ours else []
    return next(mismatches(fields[0], recorded, ours)) if fields else None


def differing_fields(recorded: Facts, ours: Facts) -> list[str]:
    return [field for field in FIELDS if not agree(field, recorded, ours)]


def agree(field: str, recorded: Facts, ours: Facts) -> bool:
    return getattr(recorded, field) == getattr(ours, field) or next(mismatches(field, recorded, ours), None) is None


def mismatches(field: str, recorded: Facts, ours: Facts) -> Iterator[Mismatch]:
    theirs, own = getattr(recorded, field), getattr(ours, field)
    if field in AREAS:
        pairs = [(f"{field}[{place}]", *cards) for place, cards in enumerate(zip_longest(theirs, own))]
        pairs = [(name, card, _as_shown(field, mine, card)) for name, card, mine in pairs]
    elif field == "levels":
        shown = {level.hand: level for level in theirs}
        pairs = [
            (level.hand, shown.get(level.hand), level)
            for level in own
            if level.hand in shown or not HANDS[level.hand].secret
        ]
    elif field == "blinds":
        pairs = [
            (f"blinds.{blind.type.lower()}", blind, _as_tagged(mine, blind))
            for blind, mine in zip(theirs, own, strict=False)
        ]
    else:
        pairs = [(field, theirs, _as_tagged(own, theirs) if field == "blind" else own)]
    for name, first, second in pairs:
        if first != second:
            yield Mismatch(name, _text(first), _text(second))


def _as_shown(area: str, card: CardFacts | None, shown: CardFacts | None) -> CardFacts | None:
    """The engine's card, less a Stone card's buried face or the seal of a card on offer, where the client gave none.

    Either is compared as soon as it matters: when the card turns back from stone, or is first held.
    """
    if card and shown and shown.key == STONE_KEY and card.enhancement == "STONE":
        card = replace(card, key=STONE_KEY)
    return replace(card, seal=None) if card and shown and area in _ON_OFFER and shown.seal is None else card


def _as_tagged(blind: BlindFacts | None, shown: BlindFacts | None) -> BlindFacts | None:
    return replace(blind, tag=None) if blind and shown and shown.tag is None else blind


def _text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.14g}"
    return show(value) if isinstance(value, tuple) else "nothing" if value is None else str(value)
