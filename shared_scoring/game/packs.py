"""Opening and closing booster packs."""

from collections.abc import Callable

from shared_scoring.catalog.cards import FRONTS
from shared_scoring.catalog.consumables import PLANET, PLANET_OF, SPECTRAL, TAROT
from shared_scoring.catalog.shop import PackKind
from shared_scoring.game import deck, inventory, pools
from shared_scoring.game.cards import Item, PlayingCard
from shared_scoring.game.position import OpenPack, Position
from shared_scoring.phases import PACK

# What a card of each set can turn out to be instead. Where both rolls succeed, the later prevails.
_RARITIES = {TAROT: ("c_soul",), PLANET: ("c_black_hole",), SPECTRAL: ("c_soul", "c_black_hole")}
_DEALS_A_HAND = ("Arcana", "Spectral")


def open_pack(run: Position, kind: PackKind) -> None:
    """Fill a pack, and deal a hand if its cards need targets."""
    cards = [_FILLERS[kind.family](run, place) for place in range(kind.size)]
    run.pack, run.phase = OpenPack(cards, kind.picks, returns_to=run.phase), PACK
    if kind.family in _DEALS_A_HAND:
        deck.draw(run, run.hand_size)
    for joker in run.acting("on_pack_opened"):
        joker.on_pack_opened(run)
    if run.promised:
        run.before_late_effect()
        inventory.keep_promises(run)


def close_pack(run: Position, pack: OpenPack) -> None:
    """Close a pack, and put the hand back under the pile with no shuffle."""
    for card in pack.cards:
        pools.release(run, card)
    run.pile[:0] = reversed(run.hand)
    run.hand, run.pack, run.phase = [], None, pack.returns_to


def _consumable(run: Position, set_: str, source: str) -> Item:
    stream = f"soul_{set_.title()}{run.ante}"
    found = [key for key in _RARITIES[set_] if pools.is_unused(run, key) and run.rng.roll(stream) > 0.997]
    return pools.make_consumable(run, found[-1]) if found else pools.draw_consumable(run, set_, source)


def _arcana(run: Position, place: int) -> Item:
    if "v_omen_globe" in run.vouchers and run.rng.roll("omen_globe") > 0.8:
        return _consumable(run, SPECTRAL, "ar2")
    return _consumable(run, TAROT, "ar1")


def _celestial(run: Position, place: int) -> Item:
    if place == 0 and "v_telescope" in run.vouchers and run.hands_played:
        return pools.make_consumable(run, PLANET_OF[max(run.plays, key=run.plays.__getitem__)])
    return _consumable(run, PLANET, "pl1")


def _standard(run: Position, place: int) -> Item:
    rng, ante = run.rng, run.ante
    enhancement = pools.draw_enhancement(run, "sta") if rng.roll(f"stdset{ante}") > 0.6 else None
    card = PlayingCard(run.new_id(), rng.pick(f"frontsta{ante}", FRONTS), enhancement)
    card.edition = pools.draw_edition(run, f"standard_edition{ante}", playing_card=True)
    if rng.roll(f"stdseal{ante}") > 0.8:
        card.seal = pools.draw_seal(run, f"stdsealtype{ante}")
    return card


_FILLERS: dict[str, Callable[[Position, int], Item]] = {
    "Arcana": _arcana,
    "Celestial": _celestial,
    "Standard": _standard,
    "Spectral": lambda run, place: _consumable(run, SPECTRAL, "spe"),
    "Buffoon": lambda run, place: pools.draw_joker(run, "buf", offered_in="pack"),
}
