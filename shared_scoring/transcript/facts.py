"""What a state says about the game, with its texts and its noise left out.

The checks, the replay, the score and the run hash all read `Facts`, never a `State`. So whatever can change a
verdict is in the hash, and an altered copy of a run can never be taken for the run itself.
"""

from collections.abc import Callable, Iterable
from functools import lru_cache

from msgspec import Struct

from shared_scoring.catalog.cards import FACE_DOWN_KEY, FRONTS, HANDS, STONE_KEY
from shared_scoring.catalog.shop import PACK_ARTWORKS
from shared_scoring.phases import PACK, PLAIN_PACKS, SHOP, WITH_BLIND
from shared_scoring.transcript.schema import Blind, Blinds, Card, PokerHand, State

PLAYING_CARD_KEYS = frozenset({*FRONTS, STONE_KEY})
SHOWN_AS = " shown as "  # in the key of a card whose suit and rank are another's
_USUAL_TEXT = 500  # characters on a card


class CardFacts(Struct, frozen=True, array_like=True, gc=False, cache_hash=True):
    """What matters to the game about one card, voucher or pack."""

    key: str
    enhancement: str | None = None
    edition: str | None = None
    seal: str | None = None
    price: int = 0  # to buy it in the shop, to sell it from a slot, and 0 anywhere else
    debuff: bool = False
    eternal: bool = False
    perishable: int = 0
    rental: bool = False

    def __str__(self) -> str:
        marks: list[object] = [self.enhancement, self.edition, self.seal and f"{self.seal} seal"]
        marks += [self.price and f"${self.price}", self.debuff and "debuffed", self.eternal and "eternal"]
        marks += [self.rental and "rental", self.perishable and f"perishable {self.perishable}"]
        shown = ", ".join(str(mark) for mark in marks if mark)
        return f"{self.key} ({shown})" if shown else self.key


FACE_DOWN = CardFacts(FACE_DOWN_KEY)
Cards = tuple[CardFacts, ...]

# One object for equal cards, whether a transcript's or the engine's, since those compare at once.
# Typed, as 1 equals True, and the run hash would tell them apart.
shared_card: Callable[..., CardFacts] = lru_cache(maxsize=16_384, typed=True)(CardFacts)


class BlindFacts(Struct, frozen=True, array_like=True, gc=False):
    """What matters to the game about one blind."""

    type: str
    name: str
    status: str
    target: float
    tag: str | None

    def __str__(self) -> str:
        return f"{self.name} ({self.status}, target {self.target:.14g}{f', {self.tag}' if self.tag else ''})"


class Level(Struct, frozen=True, array_like=True, gc=False):
    """A poker hand's level, with its chips and mult."""

    hand: str
    level: int
    chips: float
    mult: float

    def __str__(self) -> str:
        return f"{self.hand} level {self.level} ({self.chips:.14g} x {self.mult:.14g})"


# As with cards. Both sides give their figures as floats.
shared_blind: Callable[..., BlindFacts] = lru_cache(maxsize=4096)(BlindFacts)
shared_level: Callable[..., Level] = lru_cache(maxsize=4096)(Level)


class Facts(Struct, frozen=True, array_like=True, gc=False):
    """What matters to the game about one state."""

    phase: str
    ante: int
    round: int
    money: int
    chips: float
    hands_left: int
    discards_left: int
    reroll_cost: int
    # These three are blank in the phases where a state's own mean nothing; `blinds` also where the client sent none.
    target: float
    blind: BlindFacts | None
    blinds: tuple[BlindFacts, ...]
    vouchers: tuple[str, ...]  # sorted
    levels: tuple[Level, ...]  # strongest first; a secret hand may be left out
    hand: Cards
    jokers: Cards
    consumables: Cards
    shop_cards: Cards
    shop_vouchers: Cards
    shop_packs: Cards
    pack: Cards


AREAS = ("hand", "jokers", "consumables", "shop_cards", "shop_vouchers", "shop_packs", "pack")


def show(things: Iterable[object]) -> str:
    """List things for a message, or say `nothing`."""
    return ", ".join(map(str, things)) or "nothing"


def names_in(state: Facts) -> set[str]:
    """Return the key or name of every card, modifier, voucher, blind, tag and poker hand that a state shows."""
    cards = [card for area in AREAS for card in getattr(state, area)]
    names = [name for card in cards for name in (card.key, card.enhancement, card.edition, card.seal)]
    names += [name for blind in (state.blind, *state.blinds) if blind for name in (blind.name, blind.tag)]
    return {*filter(None, names), *state.vouchers, *(level.hand for level in state.levels)}


def facts_of(states: Iterable[State]) -> list[Facts]:
    """Read the facts of each state. A part that has not changed since the last is read once and shared."""
    found: list[Facts] = []
    seen_blind = seen_blinds = seen_hands = seen_jokers = None
    blind: BlindFacts | None = None
    blinds: tuple[BlindFacts, ...] = ()
    levels: tuple[Level, ...] = ()
    jokers: Cards = ()
    for state in states:
        phase = PACK if state.state in PLAIN_PACKS else state.state
        with_blind = phase in WITH_BLIND
        shop = state.shop if phase == SHOP else None  # balatrobot still reports both after they have closed
        pack = state.pack if phase == PACK else None
        if with_blind and state.blind != seen_blind:
            seen_blind, blind = state.blind, _blind(state.blind) if state.blind else None
        if with_blind and state.blinds != seen_blinds:
            seen_blinds, blinds = state.blinds, _blinds(state.blinds)
        if state.poker_hands is not seen_hands and state.poker_hands != seen_hands:
            seen_hands, levels = state.poker_hands, _levels(state.poker_hands)
        if state.jokers != seen_jokers:
            seen_jokers, jokers = state.jokers, tuple(map(_owned, state.jokers))
        found.append(
            Facts(
                phase,
                state.ante,
                state.round,
                state.money,
                state.score.chips + 0.0,  # adding zero turns -0.0 into 0.0
                state.hands_left,
                state.discards_left,
                state.reroll_cost,
                state.score.target if with_blind else 0.0,
                blind if with_blind else None,
                blinds if with_blind else (),
                tuple(sorted({*state.used_vouchers})) if state.used_vouchers else (),
                levels,
                tuple(map(_held, state.hand_cards)) if state.hand_cards else (),
                jokers,
                tuple(map(_owned, state.consumables)) if state.consumables else (),
                tuple(map(_on_sale, shop.cards)) if shop else (),
                tuple(map(_on_sale, shop.vouchers)) if shop else (),
                tuple(map(_on_sale, shop.packs)) if shop else (),
                tuple(map(_in_pack, pack.cards)) if pack else (),
            )
        )
    return found


def _blinds(blinds: Blinds | None) -> tuple[BlindFacts, ...]:
    return (_blind(blinds.small), _blind(blinds.big), _blind(blinds.boss)) if blinds else ()


def _blind(blind: Blind) -> BlindFacts:
    return shared_blind(blind.type, blind.name, blind.status, blind.score + 0.0, blind.skip_tag or None)


_STRENGTH = {name: place for place, name in enumerate(HANDS)}


def _levels(hands: tuple[PokerHand, ...]) -> tuple[Level, ...]:
    ordered = sorted(hands, key=lambda hand: _STRENGTH.get(hand.name, -1))
    return tuple([shared_level(hand.name, hand.level, hand.chips + 0.0, hand.mult + 0.0) for hand in ordered])


def _reader(price_of: Callable[[Card], int], *, debuffs: bool) -> Callable[[Card], CardFacts]:
    """Return a reader of one area's cards. The same few cards recur in every game, so each is read once."""

    @lru_cache(maxsize=8192)
    def read(card: Card) -> CardFacts:
        if len(card.label) + len(card.set) + len(card.effect or "") > _USUAL_TEXT:
            read.cache_clear()  # so that it holds one such card at most, which bounds its memory
        key, enhancement = card.key, card.enhancement
        if card.hidden or key == FACE_DOWN_KEY:
            return FACE_DOWN
        if key not in PLAYING_CARD_KEYS:
            enhancement = None  # on anything else the field holds the game's internal text
            key = PACK_ARTWORKS[key].key if key in PACK_ARTWORKS else key
        elif key != STONE_KEY and (card.suit or card.rank) and key != f"{card.suit}_{card.rank}":
            key = f"{key}{SHOWN_AS}{card.suit}_{card.rank}"
        modifiers = enhancement or None, card.edition or None, card.seal or None
        stickers = bool(card.eternal), int(card.perishable or 0), bool(card.rental)
        return shared_card(key, *modifiers, price_of(card), debuffs and bool(card.debuff), *stickers)

    return read


_held = _reader(lambda card: 0, debuffs=True)
_owned = _reader(lambda card: card.sell_cost, debuffs=True)
_on_sale = _reader(lambda card: card.buy_cost, debuffs=False)
_in_pack = _reader(lambda card: 0, debuffs=False)
