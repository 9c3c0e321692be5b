"""Money changes only by a price paid or received, or from a source that is in play."""

from shared_scoring.catalog.cards import MAX_SELECTED
from shared_scoring.catalog.prices import CREDIT, EDITION_COSTS, list_price, sell_value
from shared_scoring.checks import income
from shared_scoring.checks.findings import Impossible, between
from shared_scoring.checks.step import Step
from shared_scoring.transcript.facts import FACE_DOWN, CardFacts

_NEED_COST_NOTHING = ("play_hand", "discard", "select_blind", "next_round")


def check_money(step: Step) -> None:
    before, after, ledger = step.before, step.after, step.ledger
    change = after.money - before.money
    if not change and step.tool in _NEED_COST_NOTHING and not step.against("The Tooth"):
        return
    ranges = possible_changes(step)
    if any(least <= change <= most + ledger.tag_money for least, most in ranges):
        return
    wanted = " or ".join(between(before.money + least, before.money + most) for least, most in ranges)
    # What the Green Deck, the stakes and Money Tree do to a payout has never been recorded.
    unrecorded = ledger.deck == "GREEN" or ledger.stake != "WHITE" or "v_money_tree" in after.vouchers
    finding = Impossible("money_changed", f"money after {step.tool}", wanted, after.money)
    step.breach(finding, confirmed=step.tool != "cash_out" or not unrecorded)


def possible_changes(step: Step) -> list[income.Range]:
    """Apart from what a tag still owes."""
    ledger = step.ledger
    if step.tool == "cash_out":
        # A prompt cash-out collects the previous round's total.
        return [income.payout(step), *([ledger.last_payout] if ledger.last_payout else [])]
    if step.tool in ("shop_buy", "shop_reroll"):
        price = bought.price if (bought := step.bought) else step.before.reroll_cost
        # A tag can make a thing free just after the reply that showed its price.
        if ledger.shop_tags and step.after.money == step.before.money:
            return [(0, 0)]
        if not price and step.just_sold("j_astronomer", "j_chaos"):
            full = list_price(bought.key, bought.edition, 0) if bought else step.limits.reroll_cost + ledger.rerolls
            return [(-full, 0)]
        _check_affordable(step, price)
        return [(-price, -price)]
    least, most = _earnings(step)
    if step.ends_round:
        charged, paid = income.round_end_income(step)
        least, most = least + charged, most + paid
    return [(least, most)]


def _earnings(step: Step) -> income.Range:
    if step.tool == "play_hand":
        least, most = income.play_income(step)
        tooth = step.against("The Tooth") and not step.boss_may_be_disabled
        return least, most + (least if tooth and len(set(step.act.cards)) == len(step.act.cards) else 0)
    if step.tool == "discard":
        return income.discard_income(step, MAX_SELECTED if step.against("Cerulean Bell") else len(step.act.cards))
    if sold := step.sold:
        if sold is FACE_DOWN:
            return 1, max((joker.price for joker in step.jokers), default=0) + step.ledger.value_gained
        _check_sell_value(step, sold)
        return sold.price, sold.price
    if used := step.used:
        return income.consumable_income(step, used.key)
    return 0, 0


def _check_affordable(step: Step, price: int) -> None:
    spendable = max(0, step.before.money + CREDIT * step.held("j_credit_card"))
    if price > spendable:
        raise Impossible("unaffordable", "the price paid", f"at most {spendable}", price)


def _check_sell_value(step: Step, card: CardFacts) -> None:
    gained = step.ledger.value_gained
    if 1 <= card.price <= sell_value(list_price(card.key, card.edition, 0)) + gained:
        return
    # balatrobot is reported to leave out an edition at times.
    dearest = max(EDITION_COSTS, key=EDITION_COSTS.__getitem__)
    explained = card.edition is None and 1 <= card.price <= sell_value(list_price(card.key, dearest, 0)) + gained
    wanted = between(1, sell_value(list_price(card.key, card.edition, 0)) + gained)
    step.breach(Impossible("wrong_price", f"the sell value of {card.key}", wanted, card.price), confirmed=not explained)
