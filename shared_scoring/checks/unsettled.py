"""States taken before the game had settled, and the moves made from them.

Such a state is only part of the way through the last move, and the settled one that the next move really met was never
recorded. So these steps are held only to the order of blinds, to their targets, and to ceilings on every gain. The same
goes for a move from a state that looked settled, if an effect can have landed in between.
"""

from typing import NamedTuple

from msgspec.structs import replace

from shared_scoring.actions import ACTIONS, Act
from shared_scoring.catalog.blinds import BOSS_STAGE
from shared_scoring.catalog.shop import VOUCHERS
from shared_scoring.checks import blinds, ceilings, goods, rounds
from shared_scoring.checks.bookkeeping import anticipate, record
from shared_scoring.checks.ceilings import Ceilings
from shared_scoring.checks.findings import Impossible, between
from shared_scoring.checks.hand import ALTER_THE_DECK, CHANGE_HAND_SIZE
from shared_scoring.checks.moves import CAN_END_ROUND, LEADS_TO, check_move, check_move_phase
from shared_scoring.checks.step import UNSEEN, UNSEEN_SALE, Ledger, Step, newly_shown
from shared_scoring.phases import BLIND_SELECT, GAME_OVER, HAND, PACK, ROUND_EVAL, SHOP, TRANSIENT
from shared_scoring.transcript.facts import Facts

_NAME_NO_CARD = (*LEADS_TO, "skip_blind", "shop_reroll")
_MAY_ALTER_THE_DECK = ("shop_buy", "pack_pick", "use_consumable")

# What a move seems to break when its indices point at cards that had not been shown.
SYMPTOMS = ("bad_index", "hand_changed", "duplicate_card", "money_changed")


class Pending(NamedTuple):
    """A move whose result has not settled yet."""

    before: Facts
    act: Act
    most: Ceilings | None = None  # before the move, if it was itself made from a state that was never seen


def is_unsettled(act: Act, after: Facts) -> bool:
    """Tell whether a state was taken while its move was still under way.

    A hung call's late reply can answer `cash_out` before the shop is stocked or the payout made.
    """
    if after.phase in TRANSIENT:
        return True
    return act.tool == "cash_out" and after.phase == SHOP and not (after.shop_cards or after.shop_packs)


def check_glimpse(pending: Pending, glimpse: Facts, ledger: Ledger) -> None:
    """Check a state that shows the pending move under way."""
    step, before, tool = _step_of(pending, glimpse, ledger), pending.before, pending.act.tool
    if pending.most:
        check_move_phase(pending.act, before, ledger)
    else:
        check_move(step)
    if glimpse.phase in TRANSIENT and tool not in TRANSIENT[glimpse.phase]:
        raise Impossible("wrong_phase", f"the phase after {tool}", "a resting phase", glimpse.phase)
    # The ante rises only once the boss has fallen.
    ended = before.phase == HAND and glimpse.phase == "NEW_ROUND" and ledger.stage == BOSS_STAGE
    fell = ended and (glimpse.chips >= rounds.lowest_target(step) or step.held("j_mr_bones") > 0)
    lowest = before.ante + _lowered(before, glimpse)
    if not lowest <= glimpse.ante <= before.ante + fell:
        raise Impossible("blind_order", "ante", between(lowest, before.ante + fell), glimpse.ante)
    latest = before.round + (tool == "select_blind")
    if not before.round <= glimpse.round <= latest:
        raise Impossible("blind_order", "round", between(before.round, latest), glimpse.round)
    ceilings.check_ceilings(_raised(pending, step), step)


def settle(pending: Pending, glimpse: Facts, act: Act, after: Facts | None, ledger: Ledger) -> Pending:
    """Close the pending move with our best guess at the state that the next one, `act`, really met."""
    before, action = pending.before, ACTIONS[act.tool]
    possible = [phase for phase in action.phases + action.also_in if phase in _leads_to(pending, ledger)]
    if not possible:
        raise Impossible("wrong_phase", f"the phase for {act.tool}", " or ".join(action.phases), glimpse.phase)
    phase = after.phase if after and after.phase in possible else possible[0]
    jokers = before.jokers + newly_shown(before.jokers, glimpse.jokers)
    guess = replace(glimpse, phase=phase, jokers=jokers)
    step = _step_of(pending, guess, ledger)
    most = _raised(pending, step)
    ante = before.ante + step.beats_boss + _lowered(before, glimpse)
    guess = replace(guess, ante=ante, round=before.round + (step.tool == "select_blind"))
    if phase == HAND and most.hands_left <= 0 and not step.boss_may_be_disabled:
        raise Impossible("round_not_over", "the phase with no hands left", GAME_OVER, phase)
    if phase == ROUND_EVAL and guess.chips < (target := rounds.lowest_target(step)):
        # The rest may not have been counted yet.
        hopeless = most.chips < target and not step.held("j_mr_bones")
        step.breach(Impossible("blind_not_beaten", "chips last seen", target, guess.chips), confirmed=hopeless)
    _close(pending, step)
    blind = before.blind or blinds.likely_blind(step)
    return Pending(replace(guess, target=blind.target, blind=blind), act, most)


def unseen(before: Facts, act: Act, ledger: Ledger) -> Pending:
    """Return a move as made from a later state than the one recorded before it."""
    return Pending(before, act, ceilings.starting_from(Step(before, UNSEEN, before, ledger)))


def check_unseen_step(pending: Pending, after: Facts, ledger: Ledger) -> None:
    """Check a move made from a state that was never seen, so that its indices point at unknown cards."""
    if pending.before.phase == HAND and after.blind:  # it may be the first sight of the blind in play
        ledger.blind_name = after.blind.name
        pending = pending._replace(before=replace(pending.before, target=after.target))
    step, before, tool = _step_of(pending, after, ledger), pending.before, pending.act.tool
    check_move_phase(pending.act, before, ledger)
    most = _raised(pending, step)
    if tool == "skip_blind":
        anticipate(step)
        most = most._replace(
            money=most.money + ledger.tag_money,
            jokers=most.jokers + ledger.tag_jokers,
            levels=most.levels + ledger.tag_levels,
        )
    if after.phase not in (allowed := _leads_to(pending, ledger)):
        raise Impossible("wrong_phase", f"the phase after {tool}", " or ".join(allowed), after.phase)
    if after.ante != (ante := before.ante + step.beats_boss + _lowered(before, after)):
        raise Impossible("blind_order", "ante", ante, after.ante)
    if after.round != (round_ := before.round + (tool == "select_blind")):
        raise Impossible("blind_order", "round", round_, after.round)
    blinds.check_blinds_shown(step)
    rounds.check_round_end(step)
    ceilings.check_ceilings(most, step)
    _close(pending, step)


def _step_of(pending: Pending, after: Facts, ledger: Ledger) -> Step:
    act = pending.act
    if pending.most and act.tool == "shop_sell":
        act = UNSEEN_SALE
    elif pending.most:
        act = Act(act.tool) if act.tool in (*_NAME_NO_CARD, "discard") else UNSEEN
    return Step(pending.before, act, after, ledger)


def _raised(pending: Pending, step: Step) -> Ceilings:
    return ceilings.raised(pending.most or ceilings.starting_from(step), step, pending.act)


def _leads_to(pending: Pending, ledger: Ledger) -> tuple[str, ...]:
    act, phase = pending.act, pending.before.phase
    if act.tool == "pack_pick":
        return (PACK, SHOP if ledger.pack_from_shop else BLIND_SELECT)
    if act.tool == "shop_buy" and act.pack is not None:
        return (PACK,)
    if phase == HAND and act.tool in CAN_END_ROUND:
        return (HAND, ROUND_EVAL, GAME_OVER)
    opens_pack = ledger.pack_tags > 0 and act.tool in ("skip_blind", "next_round")
    return (*LEADS_TO.get(act.tool, (phase,)), *[PACK] * opens_pack)


def _lowered(before: Facts, after: Facts) -> int:
    return sum(VOUCHERS[key].ante for key in after.vouchers if key not in before.vouchers)


def _close(pending: Pending, step: Step) -> None:
    """Record the step, and whatever a move whose cards are unknown may have done besides."""
    ledger, act = step.ledger, pending.act
    if not pending.most:
        anticipate(step)
        record(step)
        return
    if act.tool in _MAY_ALTER_THE_DECK or any(joker.key in ALTER_THE_DECK for joker in step.after.jokers):
        ledger.plain_deck = False
    if act.tool == "shop_sell":
        ledger.boss_disabled |= step.before.phase == HAND and step.held("j_luchador") > 0
    ledger.tag_picks -= act.tool == "pack_pick" and not ledger.pack_from_shop
    record(step)
    if act.tool == "pack_pick":
        ledger.picks_left = None
    elif act.tool == "shop_buy" and act.pack is not None:
        ledger.pack_from_shop, ledger.pack_tags, ledger.picks_left = True, ledger.pack_tags + 1, None
        ledger.stock = None


def from_later_phase(before: Facts, act: Act, after: Facts | None, ledger: Ledger) -> Pending | None:
    """Return the move as made from an unseen state, if its tool shows that the phase had moved on."""
    # A tag's pack opens after the reply to `skip`, and can be picked from without having been seen.
    if act.tool == "pack_pick" and before.phase == BLIND_SELECT and ledger.tag_picks > 0:
        return unseen(replace(before, phase=PACK), act, ledger)
    # Selling Luchador can lower a target that is then met.
    previous = ledger.previous
    if act.tool == "cash_out" and before.phase == HAND and previous and previous.may_have_sold("j_luchador"):
        return settle(unseen(before, previous.act, ledger), before, act, after, ledger)
    return None


def cards_may_have_arrived(act: Act, ledger: Ledger) -> bool:
    """Tell whether the move's indices may point at cards that came after the last reply.

    Those are a tag's voucher, Invisible Joker's copy, and the draw for a larger hand, which also sorts it again.
    """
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
        return any(goods.jokers_made(previous)) or any(goods.jokers_destroyed(previous))
    return ledger.blind_name == "Crimson Heart" and previous.held(*CHANGE_HAND_SIZE) > 0
