"""Money changes only by a price paid or received, or from a source that is in play."""

from shared_scoring.catalog.blinds import BLINDS, BOSS_STAGE, INVESTMENT_DOLLARS
from shared_scoring.catalog.cards import GOLD_DOLLARS, LUCKY_DOLLARS, MAX_SELECTED
from shared_scoring.catalog.consumables import HERMIT_LIMIT, IMMOLATE_DOLLARS, PLANET_OF, TEMPERANCE_LIMIT
from shared_scoring.catalog.decks import DECKS, INTEREST_STEP, STAKES
from shared_scoring.catalog.items import CREDIT, EDITION_COSTS, RENT, list_price, sell_value
from shared_scoring.checks.findings import Impossible, between
from shared_scoring.checks.step import COPIERS, Step
from shared_scoring.transcript.facts import FACE_DOWN, CardFacts

Range = tuple[int, int]

# Dollars that a joker can pay: each time a played card scores, once a play, and for each card discarded.
_PER_TRIGGER = {"j_business": 2, "j_rough_gem": 1, "j_ticket": 4}
_PER_PLAY = {"j_todo_list": 4, "j_matador": 8}
_PER_DISCARDED = {"j_mail": 5}
_PER_DISCARD = {"j_faceless": 5, "j_trading": 3}
_RETRIGGERS = {"j_dusk": 1, "j_hack": 1, "j_selzer": 1, "j_sock_and_buskin": 1, "j_hanging_chad": 2}
_MOST_NINES = 200

_NEED_COST_NOTHING = ("play_hand", "discard", "select_blind", "next_round")


def check_money(step: Step) -> None:
    """Check that the change in money is one that the step can give."""
    before, after, ledger = step.before, step.after, step.ledger
    change = after.money - before.money
    if not change and step.tool in _NEED_COST_NOTHING and not step.against("The Tooth"):
        return
    ranges = _possible_changes(step)
    if any(least <= change <= most + ledger.tag_money for least, most in ranges):
        return
    wanted = " or ".join(between(before.money + least, before.money + most) for least, most in ranges)
    # The Green Deck's payout is confirmed. The stakes' rewards, when rent lands and Money Tree are not.
    unrecorded = ledger.stake != "WHITE" or "v_money_tree" in after.vouchers
    finding = Impossible("money_changed", f"money after {step.tool}", wanted, after.money)
    step.breach(finding, confirmed=step.tool != "cash_out" or not unrecorded)


def _possible_changes(step: Step) -> list[Range]:
    """Return the ranges that the change in money can lie in, apart from what a tag still owes."""
    ledger = step.ledger
    if step.tool == "cash_out":
        # A prompt cash-out collects the previous round's total.
        return [payout(step), *([ledger.last_payout] if ledger.last_payout else [])]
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
        charged, paid = round_end_income(step)
        least, most = least + charged, most + paid
    return [(least, most)]


def _earnings(step: Step) -> Range:
    if step.tool == "play_hand":
        least, most = play_income(step)
        tooth = step.against("The Tooth") and not step.boss_may_be_disabled
        return least, most + (least if tooth and len(set(step.act.cards)) == len(step.act.cards) else 0)
    if step.tool == "discard":
        return discard_income(step, MAX_SELECTED if step.against("Cerulean Bell") else len(step.act.cards))
    if sold := step.sold:
        if sold is FACE_DOWN:
            return 1, max((joker.price for joker in step.jokers), default=0) + step.ledger.value_gained
        _check_sell_value(step, sold)
        return sold.price, sold.price
    if used := step.used:
        return _consumable_income(step, used.key)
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


def play_income(step: Step) -> Range:
    """Return the least and the most that a played hand can earn."""
    before = step.before
    forced = step.against("Cerulean Bell")  # any card in hand may have joined the play
    played = list(before.hand) if forced else step.chosen
    triggers = 2 + _sum(step, _RETRIGGERS)  # once, and again for a Red seal
    most = triggers * sum(_card_dollars(card) + _sum(step, _PER_TRIGGER) for card in played) + _sum(step, _PER_PLAY)
    most += step.acting("j_reserved_parking") * (len(before.hand) + step.acting("j_dna")) * _held_triggers(step)
    least = -len(played) if step.against("The Tooth") else 0
    if step.against("The Hook"):
        most += discard_income(step, cards=2)[1]
    if step.against("The Ox"):
        least, most = min(0, -before.money), most + max(0, -before.money)
    return least, most


def discard_income(step: Step, cards: int) -> Range:
    """Return the least and the most that discarding so many cards can earn."""
    return 0, cards * _sum(step, _PER_DISCARDED) + _sum(step, _PER_DISCARD)


def round_end_income(step: Step) -> Range:
    """Return the most that rentals can charge and Gold cards pay, before the payout is shown."""
    gold = sum(card.enhancement == "GOLD" or card is FACE_DOWN for card in step.before.hand) + step.acting("j_dna")
    rentals = sum(joker.rental for joker in step.jokers + step.after.jokers)
    return -RENT * rentals, GOLD_DOLLARS * gold * _held_triggers(step)


def _consumable_income(step: Step, key: str) -> Range:
    """Return the least and the most that using this consumable can earn."""
    money, jokers = step.before.money, step.before.jokers
    if key == "c_temperance" and FACE_DOWN in jokers:
        return 0, TEMPERANCE_LIMIT
    dollars = {
        "c_hermit": max(0, min(money, HERMIT_LIMIT)),
        "c_temperance": min(sum(joker.price for joker in jokers), TEMPERANCE_LIMIT),
        "c_immolate": IMMOLATE_DOLLARS,
        "c_wraith": -money,
    }.get(key, 0)
    return dollars, dollars


def payout(step: Step) -> Range:
    """Return the least and the most that the round being cashed out is due."""
    state, ledger = step.before, step.ledger
    deck = DECKS[ledger.deck]
    reward = BLINDS[ledger.blind_name].dollars if ledger.stage or STAKES[ledger.stake].small_blind_pays else 0
    interest = min(max(0, state.money) // INTEREST_STEP, step.limits.interest_cap)
    sure = state.hands_left * deck.dollars_per_hand + state.discards_left * deck.dollars_per_discard + interest
    least, most = sure + (0 if ledger.saved else reward), sure + reward
    if ledger.stage == BOSS_STAGE:
        most += ledger.investment_tags * INVESTMENT_DOLLARS
    jokers_pay = {
        "j_golden": 4,
        "j_to_the_moon": interest,
        "j_delayed_grat": 2 * state.discards_left,
        "j_rocket": 1 + 2 * ledger.bosses_beaten,
        "j_satellite": len(PLANET_OF),
        "j_cloud_9": 4 if ledger.plain_deck else _MOST_NINES,
    }
    return least, most + sum(jokers_pay.get(joker.key, 0) for joker in step.jokers)


def _card_dollars(card: CardFacts) -> int:
    unknown = card is FACE_DOWN
    return GOLD_DOLLARS * (unknown or card.seal == "GOLD") + LUCKY_DOLLARS * (unknown or card.enhancement == "LUCKY")


def _held_triggers(step: Step) -> int:
    return 2 + step.acting("j_mime")


def _sum(step: Step, table: dict[str, int]) -> int:
    """Add up the table's figure over all jokers, with every copier taken to be copying the best of them."""
    figures = [table[joker.key] for joker in step.jokers if joker.key in table]
    return sum(figures) + max(figures) * step.held(*COPIERS) if figures else 0
