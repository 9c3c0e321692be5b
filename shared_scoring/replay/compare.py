"""Reads the engine's position as facts, and finds where a recorded state differs from them.

What a client may leave out is not a difference.
"""

from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from itertools import zip_longest
from operator import attrgetter
from typing import Any, NamedTuple

from msgspec.structs import replace

from shared_scoring.catalog.blinds import BLINDS, STAGES, blind_target
from shared_scoring.catalog.cards import FRONTS, HANDS, STONE_KEY
from shared_scoring.catalog.items import Pricing
from shared_scoring.game.cards import PlayingCard
from shared_scoring.game.position import Position
from shared_scoring.game.view import reported
from shared_scoring.phases import SHOP, WITH_BLIND
from shared_scoring.transcript.facts import (
    AREAS,
    FACE_DOWN,
    BlindFacts,
    CardFacts,
    Cards,
    Facts,
    Level,
    shared_blind,
    shared_card,
    shared_level,
    show,
)

FIELDS: tuple[str, ...] = Facts.__struct_fields__
_ON_OFFER = ("shop_cards", "pack")

_Reader = Callable[[tuple[Any, ...]], CardFacts]


class Mismatch(NamedTuple):
    """One thing that differs, as recorded and as replayed."""

    field: str
    recorded: str
    replayed: str


class _Marks(NamedTuple):
    """The attributes of an item that its facts follow from."""

    key: str
    free: bool = False  # These two are all that a voucher or pack has.
    edition: str | None = None
    debuffed: bool = False
    face_down: bool = False
    eternal: bool = False
    perishable: int | None = None
    rental: bool = False
    value_gained: int = 0
    priced_as_new: bool = False
    enhancement: str | None = None  # Only a playing card has these two.
    seal: str | None = None


_marks, _sealed_marks, _row_marks = (attrgetter(*_Marks._fields[:count]) for count in (None, 2, -2))


def first_mismatch(recorded: Facts, ours: Facts) -> Mismatch | None:
    """Return the first thing in which two states differ, if any."""
    fields = differing_fields(recorded, ours) if recorded != ours else []
    return next(mismatches(fields[0], recorded, ours)) if fields else None


def differing_fields(recorded: Facts, ours: Facts) -> list[str]:
    """Name the fields in which two states differ."""
    return [field for field in FIELDS if not agree(field, recorded, ours)]


def agree(field: str, recorded: Facts, ours: Facts) -> bool:
    """Tell whether two states agree on one field."""
    return getattr(recorded, field) == getattr(ours, field) or next(mismatches(field, recorded, ours), None) is None


def mismatches(field: str, recorded: Facts, ours: Facts) -> Iterator[Mismatch]:
    """Yield each card, level, blind or figure of one field that differs."""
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
    """Return the engine's card, less a Stone card's buried face or an offered card's seal where the client gave none.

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


def run_facts(run: Position) -> Facts:
    """Return the facts that a transcript's state would give of this position."""
    round_, shop = run.round, run.shop if run.phase == SHOP else None
    blinds: tuple[BlindFacts, ...] = ()
    if run.phase in WITH_BLIND:
        boss = run.blinds[-1].name
        blinds = _blinds(run.ante, run.deck.key, run.stake.key, boss, *run.blind_tags, *run.statuses)
    owned, on_sale = _priced(run.pricing)
    return Facts(
        run.phase,
        run.ante,
        run.round_number,
        run.money,
        reported(round_.chips),
        round_.hands_left,
        round_.discards_left,
        round_.reroll_cost,
        blinds[run.stage].target if blinds else 0.0,
        blinds[run.stage] if blinds else None,
        blinds,
        run.vouchers,
        _levels(*run.levels.values()),
        _held(run.hand) if run.hand else (),
        tuple(map(owned, map(_row_marks, run.jokers))),
        tuple(map(owned, map(_row_marks, run.consumables))) if run.consumables else (),
        tuple(map(on_sale, map(_marks, shop.cards))) if shop else (),
        tuple(map(on_sale, map(_sealed_marks, shop.vouchers))) if shop else (),
        tuple(map(on_sale, map(_sealed_marks, shop.packs))) if shop else (),
        tuple(map(_unpriced, map(_marks, run.pack.cards))) if run.pack else (),
    )


def _held(hand: list[PlayingCard]) -> Cards:
    return tuple(
        [
            _unpriced(_marks(card))
            if card.enhancement or card.edition or card.seal or card.debuffed or card.face_down
            else _PLAIN[card.key]
            for card in hand
        ]
    )


def _reader(price: Callable[[_Marks], int]) -> _Reader:
    """Return a cached reader of an item's facts, since the same few cards recur in every state."""

    @lru_cache(maxsize=8192)
    def read(values: tuple[Any, ...]) -> CardFacts:
        card = _Marks(*values)
        if card.face_down:
            return FACE_DOWN
        stickers = card.eternal, card.perishable or 0, card.rental
        return shared_card(card.key, card.enhancement, card.edition, card.seal, price(card), card.debuffed, *stickers)

    return read


_unpriced = _reader(lambda card: 0)
_PLAIN = {front: _unpriced((front,)) for front in FRONTS}


@cache
def _priced(pricing: Pricing) -> tuple[_Reader, _Reader]:
    owned = _reader(lambda it: pricing.to_sell(it.key, it.edition, it.rental, it.value_gained, it.priced_as_new))
    return owned, _reader(lambda it: pricing.to_buy(it.key, it.edition, it.rental, it.free))


@lru_cache(maxsize=4096)
def _blinds(
    ante: int, deck: str, stake: str, boss: str, small_tag: str, big_tag: str, *statuses: str
) -> tuple[BlindFacts, ...]:
    kinds = zip(STAGES, ("Small Blind", "Big Blind", boss), statuses, (small_tag, big_tag, None), strict=True)
    return tuple(
        shared_blind(type_, name, status, float(reported(blind_target(BLINDS[name], ante, deck, stake))), tag)
        for type_, name, status, tag in kinds
    )


@lru_cache(maxsize=1024)
def _levels(*levels: int) -> tuple[Level, ...]:
    return tuple(map(_level, HANDS, levels))


@lru_cache(maxsize=1024)
def _level(hand: str, level: int) -> Level:
    return shared_level(hand, level, *map(float, HANDS[hand].at_level(level)))
