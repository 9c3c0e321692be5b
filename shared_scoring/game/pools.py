"""Drawing new things from the game's pools.

`source` is the suffix of the streams that a draw uses, such as `sho` for the shop.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache

from shared_scoring.catalog.blinds import BOSSES, TAGS, BlindKind
from shared_scoring.catalog.cards import ENHANCEMENTS, HANDS
from shared_scoring.catalog.consumables import CONSUMABLES, PLANET, SPECTRAL, TAROT
from shared_scoring.catalog.jokers import COMMON, JOKERS, LEGENDARY, RARE, UNCOMMON
from shared_scoring.catalog.shop import REQUIRES, VOUCHERS
from shared_scoring.game.cards import Item
from shared_scoring.game.joker import JOKER_CLASSES, Joker
from shared_scoring.game.position import Position

PERISHES_AFTER = 5

_JOKER_POOLS = {
    rarity: [key for key, joker in JOKERS.items() if joker.rarity == rarity]
    for rarity in (COMMON, UNCOMMON, RARE, LEGENDARY)
}
_CONSUMABLE_POOLS = {
    set_: [key for key, card in CONSUMABLES.items() if card.set == set_] for set_ in (TAROT, PLANET, SPECTRAL)
}
_LAST_RESORT = {TAROT: "c_strength", PLANET: "c_pluto", SPECTRAL: "c_incantation"}
_ONLY_IN_PACKS = ("c_soul", "c_black_hole")
_STICKER_STREAMS = {"shop": ("etperpoll", "ssjr"), "pack": ("packetper", "packssjr")}


def _draw(run: Position, stream: str, pool: Sequence[str], available: Callable[[str], bool], last_resort: str) -> str:
    """Draw an available key. What is unavailable keeps its place in the pool, and is drawn again on another stream."""

    def allowed(key: str) -> bool:
        return available(key) and key not in run.locked

    key = run.rng.pick(stream, pool)
    if not allowed(key):
        if not any(map(allowed, pool)):
            return last_resort
        attempt = 2
        while not allowed(key := run.rng.pick(f"{stream}_resample{attempt}", pool)):
            attempt += 1
    run.drawn.add(key)
    return key


def is_unused(run: Position, key: str) -> bool:
    """Tell whether a key may be drawn: no such card is in play, or Showman allows another."""
    return key not in run.in_use or "j_ring_master" in run.working


def release(run: Position, item: Item) -> None:
    """Let a card that is gone be drawn again, unless the player holds another."""
    key = item.key
    if key in run.in_use and key not in [other.key for other in (*run.jokers, *run.consumables)]:
        run.in_use.remove(key)


def make_consumable(run: Position, key: str) -> Item:
    """Create this consumable, and mark its key as in use."""
    run.in_use.add(key)
    return Item(run.new_id(), key)


def make_joker(run: Position, key: str) -> Joker:
    """Create this joker, and mark its key as in use."""
    run.in_use.add(key)
    joker = JOKER_CLASSES[key](run.new_id(), key)
    joker.created(run)
    return joker


def draw_consumable(run: Position, set_: str, source: str) -> Item:
    """Draw a Tarot, Planet or Spectral card."""

    def available(key: str) -> bool:
        hand = CONSUMABLES[key].hand
        return (
            is_unused(run, key)
            and key not in _ONLY_IN_PACKS
            and not (hand and HANDS[hand].secret and not run.plays[hand])
        )

    stream = f"{set_.title()}{source}{run.ante}"
    return make_consumable(run, _draw(run, stream, _CONSUMABLE_POOLS[set_], available, _LAST_RESORT[set_]))


def draw_joker(run: Position, source: str, rarity: int | None = None, offered_in: str | None = None) -> Joker:
    """Draw a joker and its edition. Only one that is offered in a `shop` or `pack` can get stickers."""

    def available(key: str) -> bool:
        if key == ("j_gros_michel" if run.gros_michel_extinct else "j_cavendish") or not is_unused(run, key):
            return False
        needs = JOKERS[key].needs
        return not needs or any(card.enhancement == needs for card in run.cards)

    if rarity is None:
        roll = run.rng.roll(f"rarity{run.ante}{source}")
        rarity = RARE if roll > 0.95 else UNCOMMON if roll > 0.7 else COMMON
    stream = f"Joker{rarity}" if rarity == LEGENDARY else f"Joker{rarity}{source}{run.ante}"
    joker = make_joker(run, _draw(run, stream, _JOKER_POOLS[rarity], available, "j_joker"))
    if offered_in and run.stake.eternal:
        _add_stickers(run, joker, *_STICKER_STREAMS[offered_in])
    joker.edition = draw_edition(run, f"edi{source}{run.ante}")
    return joker


def _add_stickers(run: Position, joker: Joker, lifetime_stream: str, rental_stream: str) -> None:
    roll = run.rng.roll(f"{lifetime_stream}{run.ante}")
    joker.eternal = roll > 0.7 and joker.kind.can_be_eternal
    if run.stake.perishable and 0.4 < roll <= 0.7 and joker.kind.can_perish:
        joker.perishable = PERISHES_AFTER
    joker.rental = run.stake.rental and run.rng.roll(f"{rental_stream}{run.ante}") > 0.7


def draw_edition(run: Position, stream: str, *, playing_card: bool = False) -> str | None:
    """Roll for an edition, which most cards do not get."""
    roll = run.rng.roll(stream)
    rate = (4 if "v_glow_up" in run.vouchers else 2 if "v_hone" in run.vouchers else 1) * (2 if playing_card else 1)
    if roll > 1 - 0.003 and not playing_card:
        return "NEGATIVE"
    for edition, share in (("POLYCHROME", 0.006), ("HOLO", 0.02), ("FOIL", 0.04)):
        if roll > 1 - share * rate:
            return edition
    return None


def draw_sure_edition(run: Position, stream: str) -> str:
    """Draw Foil, Holographic or Polychrome."""
    roll = run.rng.roll(stream)
    return "POLYCHROME" if roll > 0.85 else "HOLO" if roll > 0.5 else "FOIL"


def draw_seal(run: Position, stream: str) -> str:
    roll = run.rng.roll(stream)
    return "RED" if roll > 0.75 else "BLUE" if roll > 0.5 else "GOLD" if roll > 0.25 else "PURPLE"


def draw_enhancement(run: Position, source: str) -> str:
    return run.rng.pick(f"Enhanced{source}{run.ante}", tuple(ENHANCEMENTS))


def draw_voucher(run: Position, stream: str) -> str:
    """Draw a voucher that is neither owned nor on sale, and whose base is owned."""
    taken = {*run.vouchers, *(voucher.key for voucher in (run.shop.vouchers if run.shop else ()))}

    def available(key: str) -> bool:
        return key not in taken and (key not in REQUIRES or REQUIRES[key] in run.vouchers)

    return _draw(run, stream, tuple(VOUCHERS), available, "v_blank")


def draw_tag(run: Position) -> str:
    """Draw a tag that this ante allows."""

    def available(name: str) -> bool:
        earliest = TAGS[name].min_ante
        return earliest is None or earliest <= run.ante

    return _draw(run, f"Tag{run.ante}", tuple(TAGS), available, "Handy Tag")


@lru_cache(maxsize=64)
def _bosses_of(ante: int) -> tuple[BlindKind, ...]:
    return tuple(boss for boss in BOSSES.values() if boss.can_be_boss_of(ante))


def draw_boss(run: Position) -> BlindKind:
    """Draw one of this ante's bosses, among those drawn least often so far."""
    eligible = _bosses_of(run.ante)
    fewest = min([run.bosses_drawn.get(boss.key, 0) for boss in eligible])
    boss = run.rng.pick("boss", [boss for boss in eligible if run.bosses_drawn.get(boss.key, 0) == fewest])
    run.bosses_drawn[boss.key] = fewest + 1
    return boss


def owns_every_joker(run: Position, rarity: int) -> bool:
    return {joker.key for joker in run.jokers}.issuperset(_JOKER_POOLS[rarity])
