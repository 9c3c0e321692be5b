"""Chips, hands and discards, and how a round ends."""

import math

from shared_scoring.catalog.blinds import BLINDS, PLAIN_BOSS_MULT
from shared_scoring.catalog.cards import MAX_SELECTED, RANK_CHIPS
from shared_scoring.checks.findings import Code, Impossible, between
from shared_scoring.checks.step import Step
from shared_scoring.phases import GAME_OVER, HAND, PACK, ROUND_EVAL

_BURGLAR_HANDS = 3
_EXTRA_DISCARDS = {"j_drunkard": 1, "j_merry_andy": 3}
_MR_BONES_SHARE = 0.25


def check_chips(step: Step) -> None:
    """Check that chips rise only by a play, and by no more than it can score."""
    before, after = step.before, step.after
    if step.tool != "play_hand":
        chips = 0.0 if step.tool in ("cash_out", "select_blind") else before.chips
        if after.chips != chips:
            raise Impossible("chips_changed", f"chips after {step.tool}", chips, after.chips)
    elif after.chips < before.chips:
        raise Impossible("chips_changed", "chips after a play", f"at least {before.chips:.14g}", after.chips)
    elif after.chips - before.chips > (best := most_chips(step)):
        subject = "the chips of plain cards and no joker"
        raise Impossible("chips_changed", subject, f"at most {best:.14g}", after.chips - before.chips)


def most_chips(step: Step) -> float:
    """Return the most that a play can score.

    Only plain cards with no joker have a bound, and a tag may still owe jokers or levels.
    """
    before, ledger = step.before, step.ledger
    if step.jokers or ledger.tag_jokers or ledger.tag_levels or not ledger.plain_deck:
        return math.inf
    if ledger.deck == "PLASMA" or "v_observatory" in before.vouchers:
        return math.inf
    return max((level.chips + MAX_SELECTED * RANK_CHIPS["A"]) * level.mult for level in before.levels)


def burgled_hands(step: Step) -> int:
    """Return the most hands that Burglars can add to a round."""
    return step.acting("j_burglar") * _BURGLAR_HANDS


def lowest_target(step: Step) -> float:
    """Return the fewest chips that can beat the blind in play.

    A disabled Wall or Violet Vessel needs only a plain boss's target, though the state goes on showing its own.
    """
    mult = BLINDS[step.ledger.blind_name].mult
    if mult > PLAIN_BOSS_MULT and step.boss_may_be_disabled:
        return step.before.target * PLAIN_BOSS_MULT / mult
    return step.before.target


def check_round_end(step: Step) -> None:
    """Check that a round is won, lost or goes on as its chips and hands require."""
    before, after = step.before, step.after
    if before.phase != HAND:
        return
    if after.phase == ROUND_EVAL:
        check_blind_fell(step)
    elif after.phase == GAME_OVER:
        if after.chips >= before.target:
            raise Impossible("early_loss", "chips in a lost game", f"under {before.target:.14g}", after.chips)
        if after.hands_left and not _out_of_cards(step):
            raise Impossible("early_loss", "hands left in a lost game", 0, after.hands_left)
        # In his last round he perishes before he can act.
        rescuer = any(joker.key == "j_mr_bones" and not joker.debuff and joker.perishable != 1 for joker in step.jokers)
        if rescuer and after.chips >= before.target * _MR_BONES_SHARE and not step.against("Crimson Heart"):
            step.breach(Impossible("early_loss", "the phase with Mr. Bones", ROUND_EVAL, GAME_OVER), confirmed=False)
    elif after.chips >= before.target:
        raise Impossible("round_not_over", "the phase once the target is met", ROUND_EVAL, after.phase)
    elif not after.hands_left:
        raise Impossible("round_not_over", "the phase with no hands left", GAME_OVER, after.phase)


def check_blind_fell(step: Step) -> None:
    """Check that a won round met its target, or that Mr. Bones can have saved it."""
    after, target = step.after, lowest_target(step)
    if after.chips >= target:
        return
    if not step.held("j_mr_bones") or (after.hands_left and not _out_of_cards(step)):
        raise Impossible("blind_not_beaten", "chips when the blind fell", f"at least {target:.14g}", after.chips)
    if after.chips < target * _MR_BONES_SHARE:
        wanted = f"at least {target * _MR_BONES_SHARE:.14g}"
        step.breach(Impossible("blind_not_beaten", "chips for Mr. Bones", wanted, after.chips), confirmed=False)


def _out_of_cards(step: Step) -> bool:
    """Tell whether there may be nothing left to draw, which takes a thinned deck or a great many cards."""
    ledger = step.ledger
    return not step.after.hand and (not ledger.plain_deck or len(ledger.dealt) >= 52)


def check_counters(step: Step) -> None:
    """Check the hands and discards left.

    Between rounds the counters are only a display: a round's own are set when its blind is selected.
    """
    if step.tool == "select_blind":
        if step.after.phase != PACK:
            _check_fresh_counters(step)
    elif step.before.phase == HAND:
        _check_spending(step)


def _check_fresh_counters(step: Step) -> None:
    start, ledger = step.limits, step.ledger
    boss = step.after.blind.name if step.after.blind else ""
    burglars = step.acting("j_burglar")
    confirmed = (ledger.deck, ledger.stake) == ("RED", "WHITE") and "v_recyclomancy" not in step.after.vouchers

    most = max(1, start.hands) + burglars * _BURGLAR_HANDS
    least = 1 if boss == "The Needle" else max(1, start.hands - step.held("j_troubadour"))
    if boss == "The Needle" and not step.boss_may_be_disabled:
        most = 1 + burglars * _BURGLAR_HANDS
    _check_counter(step, "hands_left", least, most, confirmed=confirmed)

    most = max(0, start.discards) + extra_discards(step)
    least = 0 if burglars or boss == "The Water" else max(0, start.discards)
    if boss == "The Water" and not step.boss_may_be_disabled:
        most = extra_discards(step)
    _check_counter(step, "discards_left", least, most, confirmed=confirmed)


def _check_spending(step: Step) -> None:
    before, after, previous = step.before, step.after, step.ledger.previous
    hands = before.hands_left - (step.tool == "play_hand")
    discards = before.discards_left - (step.tool == "discard")
    if discards < 0:
        raise Impossible("discards_left", "discards left before a discard", "1 or more", 0)
    if (after.hands_left, after.discards_left) == (hands, discards):
        return
    # Burglar may act just after the reply to `select`. Disabling a boss gives back what it took.
    burglars = step.acting("j_burglar") if previous and previous.tool == "select_blind" else 0
    disabled = step.boss_may_be_disabled
    returned = step.limits.hands if disabled and step.against("The Needle") else 0
    _check_counter(step, "hands_left", hands, hands + returned + burglars * _BURGLAR_HANDS)
    # Drunkard and Merry Andy change the count as they come, go or are debuffed.
    extra = extra_discards(step)
    returned = step.limits.discards if disabled and step.against("The Water") else 0
    _check_counter(step, "discards_left", 0 if burglars else max(0, discards - extra), discards + extra + returned)


def extra_discards(step: Step) -> int:
    """Return the most discards that jokers can add around this step."""
    previous = step.ledger.previous
    rows = (step.jokers, step.after.jokers, previous.jokers if previous and step.just_sold(*_EXTRA_DISCARDS) else ())
    return max(sum(_EXTRA_DISCARDS.get(joker.key, 0) for joker in row) for row in rows)


def _check_counter(step: Step, name: Code, least: int, most: int, *, confirmed: bool = True) -> None:
    seen = getattr(step.after, name)
    if not least <= seen <= most:
        step.breach(Impossible(name, f"{name} after {step.tool}", between(least, most), seen), confirmed=confirmed)
