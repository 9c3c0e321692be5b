"""The tags held, which balatrobot does not report: those that were earned, less those that were seen to act."""

from shared_scoring.catalog.tags import TAGS
from shared_scoring.recall.seen import SeenMove, acts_as
from shared_scoring.transcript.schema import Card

DOUBLE, INVESTMENT = "Double Tag", "Investment Tag"

_WAITING = {DOUBLE, INVESTMENT, "Juggle Tag", *(name for name, tag in TAGS.items() if tag.in_shop or tag.pack)}
_RARITY_TAGS = ("Uncommon Tag", "Rare Tag")
_EDITIONS = {"Foil Tag": "FOIL", "Holographic Tag": "HOLO", "Polychrome Tag": "POLYCHROME", "Negative Tag": "NEGATIVE"}


def tags_after(tags: tuple[str, ...], move: SeenMove, jokers: tuple[str, ...]) -> tuple[str, ...] | None:
    """Oldest first. `jokers` are the keys last seen face up. A pack's tag is left for `memory` to spend."""
    before, act, _ = move
    held = list(tags)
    if act.tool == "skip_blind":
        if not (before.blind and (name := before.blind.skip_tag) and name in TAGS):
            return None
        doubled = 0 if name == DOUBLE else held.count(DOUBLE)
        held = [tag for tag in held if tag != DOUBLE or not doubled] + [name] * (1 + doubled) * (name in _WAITING)
    elif act.tool == "select_blind":
        held = [tag for tag in held if tag != "Juggle Tag" and not TAGS[tag].pack]
    elif act.tool == "cash_out":
        held = [tag for tag in held if tag != "Voucher Tag"]
        for name in {"D6 Tag", "Coupon Tag"}.intersection(held):
            held.remove(name)
    elif act.joker is not None:
        if move.item and move.item.hidden and "j_diet_cola" in jokers:
            return None
        held += [DOUBLE] * (acts_as(before.jokers, act.joker) == "j_diet_cola")
    if move.beat_boss:
        held = [tag for tag in held if tag != INVESTMENT] + [DOUBLE] * (before.deck == "ANAGLYPH")
    for card in _stocked(move) if held else ():
        if rarity := next((tag for tag in held if tag in _RARITY_TAGS), None):
            held.remove(rarity)
        edition = next((tag for tag in held if tag in _EDITIONS), None)
        if edition and card.set == "JOKER" and card.edition == _EDITIONS[edition] and card.buy_cost == 0:
            held.remove(edition)
    return tuple(held)


def _stocked(move: SeenMove) -> tuple[Card, ...]:
    """The cards that the move brought into the shop."""
    before, act, after = move
    if after.shop and act.tool in ("cash_out", "shop_reroll"):
        return after.shop.cards
    return after.shop.cards[len(before.shop.cards) :] if after.shop and before.shop and act.voucher is not None else ()
