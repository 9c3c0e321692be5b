"""Moves that met a later state than the one recorded before them, because an effect landed in between."""

from msgspec.structs import replace

from shared_scoring.actions import Act
from shared_scoring.checks import causes, unsettled
from shared_scoring.checks.hand import CHANGE_HAND_SIZE
from shared_scoring.checks.step import Ledger
from shared_scoring.checks.unsettled import Pending
from shared_scoring.phases import BLIND_SELECT, HAND, PACK
from shared_scoring.transcript.facts import Facts

# What a move seems to break when its indices point at cards that had not been shown.
SYMPTOMS = ("bad_index", "hand_changed", "duplicate_card", "money_changed")


def from_later_phase(before: Facts, act: Act, after: Facts | None, ledger: Ledger) -> Pending | None:
    """The move, if its tool shows that the phase had moved on."""
    # A tag's pack opens after the reply to `skip`, and can be picked from without having been seen.
    if act.tool == "pack_pick" and before.phase == BLIND_SELECT and ledger.tag_picks > 0:
        return unsettled.unseen(replace(before, phase=PACK), act, ledger)
    # Selling Luchador can lower a target that is then met.
    previous = ledger.previous
    if act.tool == "cash_out" and before.phase == HAND and previous and previous.may_have_sold("j_luchador"):
        return unsettled.settle(unsettled.unseen(before, previous.act, ledger), before, act, after, ledger)
    return None


def cards_may_have_arrived(act: Act, ledger: Ledger) -> bool:
    """A tag's voucher, Invisible Joker's copy, or the draw for a larger hand, which also sorts it again."""
    if not (previous := ledger.previous):
        return False
    if previous.tool == "cash_out":
        return ledger.shop_tags > 0 and act.voucher is not None
    if previous.may_have_sold("j_invisible"):
        return True
    if previous.after.phase != HAND or previous.tool == "discard":
        return False
    if previous.may_have_sold("j_luchador", *CHANGE_HAND_SIZE):
        return True
    if previous.tool == "use_consumable":
        return any(causes.jokers_made(previous)) or any(causes.jokers_destroyed(previous))
    return ledger.blind_name == "Crimson Heart" and previous.held(*CHANGE_HAND_SIZE) > 0
