"""The order of blinds, rounds and antes, and every blind's target."""

import math

from shared_scoring.catalog.blinds import (
    BLINDS,
    BOSS_STAGE,
    CURRENT,
    DEFEATED,
    FINAL_ANTE,
    PLAIN_BOSS_MULT,
    SELECT,
    SKIPPED,
    STAGES,
    UPCOMING,
    blind_target,
)
from shared_scoring.catalog.decks import DECKS, STAKES
from shared_scoring.catalog.shop import VOUCHERS
from shared_scoring.checks.findings import Impossible
from shared_scoring.checks.step import Step
from shared_scoring.phases import HAND, ROUND_EVAL, WITH_BLIND
from shared_scoring.transcript.facts import BlindFacts, show


def next_statuses(step: Step) -> tuple[int, tuple[str, ...]]:
    """Return the stage of the blind in play or next to come, and the three blinds' statuses, after the step."""
    stage, statuses = step.ledger.stage, step.ledger.statuses
    if step.tool == "select_blind":
        return stage, _with(statuses, stage, CURRENT)
    if step.tool == "skip_blind" and stage < BOSS_STAGE:
        return stage + 1, _with(_with(statuses, stage, SKIPPED), stage + 1, SELECT)
    if step.tool == "next_round":
        stage = (stage + 1) % len(STAGES)
        return stage, _with(statuses if stage else (UPCOMING,) * len(STAGES), stage, SELECT)
    if step.before.phase == HAND and step.after.phase == ROUND_EVAL:
        return stage, _with(statuses, stage, DEFEATED)
    return stage, statuses


def likely_blind(step: Step) -> BlindFacts:
    """Guess the blind in play or next to come, where no state shows it. An unseen boss is taken to ask the least."""
    ledger, ante = step.ledger, step.before.ante
    boss = "The Needle" if ante % FINAL_ANTE else "Amber Acorn"
    type_ = STAGES[ledger.stage]
    name, tag = ledger.shown_blinds.get(type_, (("Small Blind", "Big Blind", boss)[ledger.stage], None))
    target = blind_target(BLINDS[name], ante, ledger.deck, ledger.stake)
    return BlindFacts(type_, name, ledger.statuses[ledger.stage], target, tag)


def check_order(step: Step) -> None:
    """Check that the ante, the round and the blinds move on only as the step allows."""
    before, after = step.before, step.after
    bought = step.bought
    # Hieroglyph and Petroglyph lower the ante.
    ante = before.ante + step.beats_boss + (VOUCHERS[bought.key].ante if bought and bought.key in VOUCHERS else 0)
    if after.ante != ante:
        raise Impossible("blind_order", "ante", ante, after.ante)
    if after.round != (round_ := before.round + (step.tool == "select_blind")):
        raise Impossible("blind_order", "round", round_, after.round)
    check_blinds_shown(step)


def check_blinds_shown(step: Step) -> None:
    """Check the statuses, names, tags and targets of the blinds in the state after the step."""
    before, after, ledger = step.before, step.after, step.ledger
    if after.phase not in WITH_BLIND:
        return
    stage, statuses = next_statuses(step)
    if not after.blind or (after.blind.type, after.blind.status) != (STAGES[stage], statuses[stage]):
        raise Impossible("blind_order", "blind", f"{STAGES[stage]} ({statuses[stage]})", after.blind)
    if after.target != after.blind.target:
        raise Impossible("wrong_target", "score.target", after.blind.target, after.target)
    if ledger.shown_blinds and (after.blind, after.blinds, after.ante) == (before.blind, before.blinds, before.ante):
        return
    if after.blinds:
        if [(blind.type, blind.status) for blind in after.blinds] != list(zip(STAGES, statuses, strict=True)):
            raise Impossible("blind_order", "blinds", show(statuses), show(after.blinds))
        if after.blinds[stage] != after.blind:
            raise Impossible("blind_order", "blind", after.blinds[stage], after.blind)
    for blind in after.blinds or (after.blind,):
        _check_identity(step, blind)
        _check_target(step, blind)


def _check_identity(step: Step, blind: BlindFacts) -> None:
    """Check that within an ante the tags stay as they are, and the boss too, unless a Boss Tag swaps it."""
    ledger = step.ledger
    name, tag = ledger.shown_blinds.get(blind.type, (None, None))
    if name and name != blind.name and not ledger.boss_tags:
        raise Impossible("blind_order", "the boss", name, blind.name)
    if tag and blind.tag and tag != blind.tag:
        raise Impossible("blind_order", f"the tag of the {blind.name}", tag, blind.tag)
    if blind.type == STAGES[BOSS_STAGE] and name != blind.name:
        # A boss is chosen for the ante as it was before any voucher lowered it.
        ante, lowered = step.after.ante, -sum(VOUCHERS[key].ante for key in step.after.vouchers)
        if not any(BLINDS[blind.name].can_be_boss_of(ante + back) for back in range(lowered + 1)):
            finding = Impossible("blind_order", "the boss", f"one that ante {ante} can have", blind.name)
            step.breach(finding, confirmed=1 <= ante <= FINAL_ANTE)


def _check_target(step: Step, blind: BlindFacts) -> None:
    ledger, ante, kind = step.ledger, step.after.ante, BLINDS[blind.name]
    target = blind_target(kind, ante, ledger.deck, ledger.stake)
    # balatrobot keeps 14 significant digits.
    if math.isclose(blind.target, target, rel_tol=1e-13):
        return
    if (
        kind.mult > PLAIN_BOSS_MULT
        and step.boss_may_be_disabled
        and blind.target == target * PLAIN_BOSS_MULT / kind.mult
    ):
        return
    recorded = 1 <= ante <= FINAL_ANTE and STAKES[ledger.stake].target_row == 0 and DECKS[ledger.deck].target_mult == 1
    finding = Impossible("wrong_target", f"the target of {blind.name} in ante {ante}", target, blind.target)
    step.breach(finding, confirmed=recorded)


def _with(statuses: tuple[str, ...], stage: int, status: str) -> tuple[str, ...]:
    return (*statuses[:stage], status, *statuses[stage + 1 :])
