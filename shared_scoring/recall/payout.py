"""What a round that was just won will pay, line by line, as the game's screen has it."""

import re

from msgspec import Struct

from shared_scoring.catalog.blinds import BLINDS
from shared_scoring.catalog.decks import DECKS, INTEREST_STEP, STAKES, limits
from shared_scoring.catalog.names import name_of
from shared_scoring.catalog.tags import INVESTMENT_DOLLARS
from shared_scoring.catalog.vouchers import VOUCHERS
from shared_scoring.recall.held_tags import INVESTMENT
from shared_scoring.recall.seen import SeenMove
from shared_scoring.transcript.schema import Card

# These jokers' texts say what they pay now: in the first sum of money, or in the last.
_SUM_IN_TEXT = {"j_rocket": 0, "j_cloud_9": -1, "j_satellite": -1}
_DOLLARS = re.compile(r"\$(\d{1,9})")


class Payout(Struct, frozen=True):
    total: int
    parts: tuple[tuple[str, int], ...]  # each source that pays, with its dollars


def payout_of(move: SeenMove, tags: tuple[str, ...] | None, discarded: bool | None) -> Payout | None:
    """`move` won the round. `tags` were held before it, and `discarded` is whether the round had a discard."""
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
    """By Mr. Bones. Chips short of the target do not prove it: a disabled Wall's target is still shown in full."""
    before, _, after = move
    had, has = (sum(joker.key == "j_mr_bones" or bool(joker.hidden) for joker in s.jokers) for s in (before, after))
    return after.score.chips < before.score.target and has < had


def _paying_jokers(move: SeenMove) -> list[Card]:
    """Crimson Heart's debuff lasts through the payout, though the state no longer shows it."""
    jokers = [joker for joker in move.after.jokers if not joker.debuff]
    for old in move.before.jokers if move.is_against("Crimson Heart") else ():
        twins = [joker for joker in jokers if joker.key == old.key]
        if old.debuff and twins:
            jokers.remove(min(twins, key=lambda joker: abs(joker.index - old.index)))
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
