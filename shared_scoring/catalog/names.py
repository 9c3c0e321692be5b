"""What to call a thing, given its key."""

from shared_scoring.catalog.cards import FRONTS, RANK_NAMES, STONE_KEY, SUIT_NAMES
from shared_scoring.catalog.consumables import CONSUMABLES
from shared_scoring.catalog.jokers import JOKERS
from shared_scoring.catalog.packs import PACK_ARTWORKS, PACKS
from shared_scoring.catalog.vouchers import VOUCHERS

_NAMES = {front: f"{RANK_NAMES[front[2]]} of {SUIT_NAMES[front[0]]}" for front in FRONTS} | {STONE_KEY: "Stone Card"}
for _table in (JOKERS, CONSUMABLES, VOUCHERS, PACKS, PACK_ARTWORKS):
    _NAMES |= {key: kind.name for key, kind in _table.items()}


def name_of(key: str) -> str:
    """Anything that is not a key is returned as it is."""
    return _NAMES.get(key, key)
