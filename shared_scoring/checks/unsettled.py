"""States taken before the game had settled, and the moves made from them.

Such a state is only part of the way through the last move, and the settled one that the next move really met was
never recorded. So these steps are held only to the order of blinds and to their targets.
"""

from msgspec.structs import replace

from shared_scoring.actions import ACTIONS, Act
from shared_scoring.catalog.blinds import BOSS_STAGE
from shared_scoring.catalog.vouchers import VOUCHERS
from shared_scoring.checks import blinds, rounds
from shared_scoring.checks.bookkeeping import anticipate, record
from shared_scoring.checks.findings import Impossible, between
from shared_scoring.checks.moves import LEADS_TO, check_move
from shared_scoring.checks.step import Ledger, Step
from shared_scoring.facts import Facts
from shared_scoring.phases import BLIND_SELECT, HAND, PACK, ROUND_EVAL, SHOP, TRANSIENT

_UNSEEN = Act("unseen")
_MAY_ALSO_LEAD_TO = {"shop_buy": (PACK,), "pack_pick": (PACK, SHOP, BLIND_SELECT)}


def is_unsettled(before: Facts, act: Act, after: Facts) -> bool:
    """A hung call's late reply can answer `cash_out` before the shop is stocked or the payout made."""
    if after.phase in TRANSIENT:
        return True
    return act.tool == "cash_out" and after.phase == SHOP and not (after.shop_cards or after.shop_packs)


def check_unsettled(step: Step) -> None:
    """The step from a settled state into one that is not."""
    before, after = step.before, step.after
    check_move(step)
    if after.phase in TRANSIENT and step.tool not in TRANSIENT[after.phase]:
        raise Impossible("wrong_phase", f"the phase after {step.tool}", "a resting phase", after.phase)
    # The ante rises only once the boss has fallen.
    fell = before.phase == HAND and after.phase == "NEW_ROUND" and after.chips >= rounds.lowest_target(step)
    most = before.ante + (fell and step.ledger.stage == BOSS_STAGE)
    if not before.ante <= after.ante <= most:
        raise Impossible("blind_order", "ante", between(before.ante, most), after.ante)


def settle(pending: Step, glimpse: Facts, act: Act) -> Facts:
    """Close the pending step with our best guess at the state that the next move, `act`, really met."""
    before, action = pending.before, ACTIONS[act.tool]
    possible = LEADS_TO.get(pending.tool, (before.phase, SHOP if pending.ledger.pack_from_shop else BLIND_SELECT))
    phase = next((phase for phase in possible if phase in action.phases + action.also_in), None)
    if phase is None:
        raise Impossible("wrong_phase", f"the phase for {act.tool}", " or ".join(action.phases), glimpse.phase)
    guess = replace(glimpse, phase=phase, target=before.target, blind=before.blind, blinds=())
    step = Step(before, pending.act, guess, pending.ledger)
    guess = replace(guess, ante=before.ante + step.beats_boss, round=before.round + (step.tool == "select_blind"))
    if phase == ROUND_EVAL and guess.chips < rounds.lowest_target(step):  # the rest may not have been counted yet
        step.breach(Impossible("blind_not_beaten", "chips last seen", before.target, guess.chips), confirmed=False)
    anticipate(step)
    record(step)
    return guess


def check_blind_step(before: Facts, act: Act, after: Facts, ledger: Ledger) -> None:
    """A move made from a state that was never seen, so that its indices point at unknown cards."""
    step = Step(before, Act(act.tool) if act.tool in LEADS_TO or act.tool == "shop_reroll" else _UNSEEN, after, ledger)
    allowed = LEADS_TO.get(act.tool) or (before.phase, *_MAY_ALSO_LEAD_TO.get(act.tool, ()))
    if after.phase not in allowed:
        raise Impossible("wrong_phase", f"the phase after {act.tool}", " or ".join(allowed), after.phase)
    lowered = sum(VOUCHERS[key].ante for key in after.vouchers if key not in before.vouchers)
    if after.ante != (ante := before.ante + step.beats_boss + lowered):
        raise Impossible("blind_order", "ante", ante, after.ante)
    blinds.check_blinds_shown(step)
    rounds.check_round_end(step)
    ledger.plain_deck = False
    record(step)
    if after.phase == PACK and act.tool == "shop_buy":
        ledger.pack_from_shop, ledger.pack_tags, ledger.picks_left = True, ledger.pack_tags + 1, None
