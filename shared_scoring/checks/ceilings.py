"""The most that can have been gained since the last settled state, by moves whose own states were never seen."""

from typing import NamedTuple

from msgspec.structs import replace

from shared_scoring.actions import Act
from shared_scoring.catalog.cards import MAX_SELECTED
from shared_scoring.catalog.consumables import TEMPERANCE_LIMIT
from shared_scoring.checks import goods, money, rounds
from shared_scoring.checks.findings import Code, Impossible
from shared_scoring.checks.step import Step, newly_shown
from shared_scoring.phases import HAND, ROUND_EVAL
from shared_scoring.transcript.facts import FACE_DOWN, CardFacts, Cards, Facts

_USES = ("use_consumable", "pack_pick")
_LARGEST_HAND = 52
_DEAREST_SALE = 12  # a Negative legendary joker's
_PLAIN_CARD = CardFacts("S_A")


class Ceilings(NamedTuple):
    """The last settled state, and the most that each figure can have become since."""

    settled: Facts
    money: int
    chips: float
    hands_left: int
    discards_left: int
    # How many more than in the settled state.
    jokers: int = 0
    consumables: int = 0
    vouchers: int = 0
    levels: int = 0


def starting_from(step: Step) -> Ceilings:
    """Return the ceilings before a step, with room for what tags and the previous move may still owe."""
    state, ledger = step.before, step.ledger
    found = Ceilings(state, state.money + ledger.tag_money, state.chips, state.hands_left, state.discards_left)
    found = found._replace(jokers=ledger.tag_jokers, levels=ledger.tag_levels)
    if previous := ledger.previous:
        found = found._replace(
            jokers=found.jokers + sum(cause.limit for cause in goods.jokers_made(previous)),
            consumables=sum(cause.limit for cause in goods.consumables_made(previous)),
            hands_left=found.hands_left + rounds.burgled_hands(step) * (previous.tool == "select_blind"),
        )
    return found


def raised(most: Ceilings, seen: Step, act: Act) -> Ceilings:
    """Return the ceilings after one more move."""
    step, tool = _at_best(most, seen), act.tool
    uses, buys = tool in _USES, tool == "shop_buy"
    chips, hands, discards = most.chips, most.hands_left - (tool == "play_hand"), most.discards_left
    if tool == "play_hand":
        chips += rounds.most_chips(step)
    elif tool == "discard":
        discards -= 1
    elif tool == "select_blind":
        chips, hands, discards = 0.0, max(1, step.limits.hands) + rounds.burgled_hands(step), step.limits.discards
    levels = step.acting("j_space", "j_burnt") + uses * len(step.after.levels)  # Black Hole raises every hand
    return Ceilings(
        most.settled,
        most.money + _most_earned(step, tool),
        chips,
        hands,
        discards,
        most.jokers + sum(cause.limit for cause in goods.jokers_made(step)) + _jokers_taken(step, act),
        most.consumables + sum(cause.limit for cause in goods.consumables_made(step)) + buys + 2 * uses,
        most.vouchers + (buys and act.voucher is not None),
        most.levels + levels,
    )


def check_ceilings(most: Ceilings, step: Step) -> None:
    """Check that no figure in the state after the step is above its ceiling."""
    settled, after = most.settled, step.after
    if not set(settled.vouchers) <= set(after.vouchers):
        raise Impossible("vouchers_changed", "used_vouchers", "none lost", ", ".join(after.vouchers))
    was = {level.hand: level.level for level in settled.levels}
    levels = sum(max(0, level.level - was.get(level.hand, level.level)) for level in after.levels)
    consumables = len(newly_shown(settled.consumables, after.consumables))
    figures: list[tuple[Code, str, float, float]] = [
        ("money_changed", "money", most.money, after.money),
        ("jokers_changed", "jokers gained", most.jokers, len(newly_shown(_known_jokers(most, step), after.jokers))),
        ("consumables_changed", "consumables gained", most.consumables, consumables),
        ("vouchers_changed", "vouchers gained", most.vouchers, len(after.vouchers) - len(settled.vouchers)),
        ("level_changed", "levels gained", most.levels, levels),
        ("chips_changed", "chips", most.chips, after.chips),
    ]
    if after.phase in (HAND, ROUND_EVAL) and not step.boss_may_be_disabled:
        discards = max(0, most.discards_left + rounds.extra_discards(step))
        figures += [("hands_left", "hands_left", most.hands_left, after.hands_left)]
        figures += [("discards_left", "discards_left", discards, after.discards_left)]
    for code, subject, ceiling, seen in figures:
        if seen > ceiling:
            raise Impossible(code, f"{subject} around a state that had not settled", f"at most {ceiling:.14g}", seen)


def _at_best(most: Ceilings, step: Step) -> Step:
    """Return the step with the richest hand, purse and row of jokers that it can have met."""
    jokers = _known_jokers(most, step)
    before = replace(
        step.before,
        money=most.money,
        hands_left=most.hands_left,
        discards_left=max(0, most.discards_left + rounds.extra_discards(step)),
        hand=(_PLAIN_CARD if step.ledger.plain_deck else FACE_DOWN,) * _LARGEST_HAND,
        jokers=jokers + newly_shown(jokers, step.after.jokers),
        levels=max(step.before.levels, step.after.levels, key=lambda levels: sum(level.level for level in levels)),
    )
    tool = step.tool if step.tool not in (*_USES, "shop_buy", "shop_sell") else "unseen"
    return Step(before, Act(tool, cards=tuple(range(MAX_SELECTED))), step.after, step.ledger)


def _most_earned(step: Step, tool: str) -> int:
    ledger, before = step.ledger, step.before
    ending = money.round_end_income(step)[1] if before.phase == HAND else 0
    if tool == "play_hand":
        return money.play_income(step)[1] + ending
    if tool == "discard":
        return money.discard_income(step, MAX_SELECTED)[1] + ending
    if tool == "cash_out":
        return max(money.payout(step)[1], ledger.last_payout[1] if ledger.last_payout else 0)
    if tool == "shop_sell":
        return _DEAREST_SALE + ledger.value_gained + ending
    if tool in _USES:
        return max(TEMPERANCE_LIMIT, -before.money) + ending  # Wraith clears a debt
    return 0


def _jokers_taken(step: Step, act: Act) -> int:
    if act.tool == "shop_sell":
        return min(1, step.held("j_invisible"))
    return act.tool in _USES or (act.tool == "shop_buy" and act.card is not None)


def _known_jokers(most: Ceilings, step: Step) -> Cards:
    jokers = most.settled.jokers
    return jokers + step.ledger.jokers if FACE_DOWN in jokers else jokers
