"""A position of the engine, as the facts that a transcript's state would give."""

from collections.abc import Callable
from functools import cache, lru_cache
from operator import attrgetter
from typing import Any, NamedTuple

from shared_scoring.catalog.blinds import BLINDS, STAGES, blind_target
from shared_scoring.catalog.cards import FRONTS
from shared_scoring.catalog.hands import HANDS
from shared_scoring.catalog.prices import Pricing
from shared_scoring.game.cards import PlayingCard
from shared_scoring.game.position import Position
from shared_scoring.game.view import reported
from shared_scoring.phases import SHOP, WITH_BLIND
from shared_scoring.transcript.facts import (
    FACE_DOWN,
    BlindFacts,
    CardFacts,
    Cards,
    Facts,
    Level,
    shared_blind,
    shared_card,
    shared_level,
)
from shared_scoring.transcript.memo import Memo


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


_Reader = Callable[[tuple[Any, ...]], CardFacts]
_marks, _sealed_marks, _row_marks = (attrgetter(*_Marks._fields[:count]) for count in (None, 2, -2))


def run_facts(run: Position) -> Facts:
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
    """The same few cards recur in every state, so each is worked out once."""

    def read(values: tuple[Any, ...]) -> CardFacts:
        card = _Marks(*values)
        if card.face_down:
            return FACE_DOWN
        stickers = card.eternal, card.perishable or 0, card.rental
        return shared_card(card.key, card.enhancement, card.edition, card.seal, price(card), card.debuffed, *stickers)

    return Memo(read).__getitem__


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
