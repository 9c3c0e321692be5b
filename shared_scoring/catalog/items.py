"""The name, price and sell value of any card, voucher or pack, given its key."""

from functools import cache
from typing import NamedTuple

from shared_scoring.catalog.cards import FRONTS, PLAYING_CARD_COST, RANK_NAMES, STONE_KEY, SUIT_NAMES
from shared_scoring.catalog.consumables import CONSUMABLES, PLANET_OF
from shared_scoring.catalog.jokers import JOKERS
from shared_scoring.catalog.shop import PACK_ARTWORKS, PACKS, VOUCHER_COST, VOUCHERS

RENTAL_PRICE = 1
RENT = 3
CREDIT = 20  # the debt that each Credit Card allows

BASE_COSTS = (
    dict.fromkeys((*FRONTS, STONE_KEY), PLAYING_CARD_COST)
    | dict.fromkeys(VOUCHERS, VOUCHER_COST)
    | {key: joker.cost for key, joker in JOKERS.items()}
    | {key: consumable.cost for key, consumable in CONSUMABLES.items()}
    | {key: pack.cost for key, pack in PACKS.items()}
)
EDITION_COSTS = {None: 0, "FOIL": 2, "HOLO": 3, "POLYCHROME": 5, "NEGATIVE": 5}
FREE_TO_ASTRONOMER = frozenset(PLANET_OF.values()) | {key for key, pack in PACKS.items() if pack.family == "Celestial"}


@cache
def list_price(key: str, edition: str | None, discount: int) -> int:
    """Return the price before Astronomer, a rental sticker or a tag overrides it."""
    return max(1, int((BASE_COSTS[key] + EDITION_COSTS[edition] + 0.5) * (100 - discount) / 100))


def sell_value(price: int) -> int:
    """Return what a card of this price sells for, before any value gained from Egg or Gift Card."""
    return max(1, price // 2)


class Pricing(NamedTuple):
    """Prices as a run's vouchers and jokers have them. They apply to the cards that it owns too."""

    discount: int
    astronomer: bool

    def to_buy(self, key: str, edition: str | None, rental: bool, free: bool) -> int:
        """Return what a card costs. `free` means that a tag has paid for it."""
        if free or (self.astronomer and key in FREE_TO_ASTRONOMER):
            return 0
        return RENTAL_PRICE if rental else list_price(key, edition, self.discount)

    def to_sell(self, key: str, edition: str | None, rental: bool, gained: int, as_new: bool = False) -> int:
        """Return what a card sells for.

        A tag that makes a card free leaves its sell value alone. `as_new` leaves out the sticker and the gain.
        """
        if as_new:
            rental, gained = False, 0
        return sell_value(self.to_buy(key, edition, rental, free=False)) + gained


pricing = cache(Pricing)


_NAMES = {front: f"{RANK_NAMES[front[2]]} of {SUIT_NAMES[front[0]]}" for front in FRONTS} | {STONE_KEY: "Stone Card"}
for _table in (JOKERS, CONSUMABLES, VOUCHERS, PACKS, PACK_ARTWORKS):
    _NAMES |= {key: kind.name for key, kind in _table.items()}


def name_of(key: str) -> str:
    """Return the name that a player knows a key by. Anything that is not a key is returned as it is."""
    return _NAMES.get(key, key)
