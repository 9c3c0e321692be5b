"""The tags held and what a won round will pay, neither of which balatrobot reports.

The tags are those that were earned, less those that were seen to act.
"""

import re

from msgspec import Struct

from shared_scoring.catalog.blinds import BLINDS, INVESTMENT_DOLLARS, TAGS
from shared_scoring.catalog.decks import DECKS, INTEREST_STEP, STAKES, limits
from shared_scoring.catalog.items import name_of
from shared_scoring.catalog.shop import VOUCHERS
from shared_scoring.recall.seen import SeenMove, acts_as
from shared_scoring.transcript.schema import Card

DOUBLE, INVESTMENT = "Double Tag", "Investment Tag"

_WAITING = {DOUBLE, INVESTMENT, "Juggle Tag", *(name for name, tag in TAGS.items() if tag.in_shop or tag.pack)}
_RARITY_TAGS = ("Uncommon Tag", "Rare Tag")
_EDITIONS = {"Foil Tag": "FOIL", "Holographic Tag": "HOLO", "Polychrome Tag": "POLYCHROME", "Negative Tag": "NEGATIVE"}

# These jokers' texts say what they pay now: in the first sum of money, or in the last.
_SUM_IN_TEXT = {"j_rocket": 0, "j_cloud_9": -1, "j_satellite": -1}
_DOLLARS = re.compile(r"\$(\d{1,9})")


class Payout(Struct, frozen=True):
    """What a round that was just won will pay, line by line, as the game's screen has it."""

    total: int
    parts: tuple[tuple[str, int], ...]  # each source that pays, with its dollars


def tags_after(tags: tuple[str, ...], move: SeenMove, jokers: tuple[str, ...]) -> tuple[str, ...] | None:
    """Return the tags held after a move, oldest first, or None if they cannot be known.

    `jokers` are the keys last seen face up. A pack's tag is left for `memory` to spend.
    """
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
    """Return the cards that the move brought into the shop."""
    before, act, after = move
    if after.shop and act.tool in ("cash_out", "shop_reroll"):
        return after.shop.cards
    return after.shop.cards[len(before.shop.cards) :] if after.shop and before.shop and act.voucher is not None else ()


def payout_of(move: SeenMove, tags: tuple[str, ...] | None, discarded: bool | None) -> Payout | None:
    """Work out the payout of the round that `move` won, or return None if it cannot be known.

    `tags` were held before the move, and `discarded` is whether the round had a discard.
    """
    before, _, after = move
    blind = BLINDS.get(before.blind.name) if before.blind else None
    if not (blind and after.deck in DECKS and after.stake in STAKES) or (move.beat_boss and tags is None):
        return None
    deck, vouchers = DECKS[after.deck], tuple(sorted(key for key in after.used_vouchers if key in VOUCHERS))
    interest = min(max(0, after.money) // INTEREST_STEP, limits(after.deck, after.stake, vouchers).interest_cap)
    rewarded = not _was_saved(move) and (blind.name != "Small Blind" or STAKES[after.stake].small_blind_pays)
    parts = [
        (blind.name, blind.dollars * rewarded),
        ("hands left", after.hands_left * deck.dollars_per_hand),
        ("discards left", after.discards_left * deck.dollars_per_discard),
    ]
    unspent = None if discarded is None else 0 if discarded else after.discards_left
    for joker in _paying_jokers(move):
        if (dollars := _joker_pays(joker, interest, unspent)) is None:
            return None
        parts.append((name_of(joker.key), dollars))
    parts += [(INVESTMENT, INVESTMENT_DOLLARS * (tags or ()).count(INVESTMENT) * move.beat_boss)]
    parts += [("interest", interest)]
    return Payout(sum(dollars for _, dollars in parts), tuple(part for part in parts if part[1]))


def _was_saved(move: SeenMove) -> bool:
    """Tell whether Mr. Bones saved the round.

    Chips short of the target do not prove it: a disabled Wall's target is still shown in full.
    """
    before, _, after = move
    had, has = (sum(joker.key == "j_mr_bones" or bool(joker.hidden) for joker in s.jokers) for s in (before, after))
    return after.score.chips < before.score.target and has < had


def _paying_jokers(move: SeenMove) -> list[Card]:
    """Return the jokers that work at the payout. Crimson Heart's debuff lasts through it, though no longer shown."""
    jokers = [joker for joker in move.after.jokers if not joker.debuff]
    for old in move.before.jokers if move.is_against("Crimson Heart") else ():
        same = [joker for joker in jokers if joker.key == old.key]
        if old.debuff and same:
            jokers.remove(min(same, key=lambda joker: abs(joker.index - old.index)))
    return jokers


def _joker_pays(joker: Card, interest: int, unspent_discards: int | None) -> int | None:
    if joker.hidden:
        return None
    if joker.key in _SUM_IN_TEXT:
        sums = _DOLLARS.findall(joker.effect or "")
        return int(sums[_SUM_IN_TEXT[joker.key]]) if len(sums) > 1 else None
    if joker.key == "j_delayed_grat":
        return None if unspent_discards is None else 2 * unspent_discards
    return {"j_golden": 4, "j_to_the_moon": interest}.get(joker.key, 0)
