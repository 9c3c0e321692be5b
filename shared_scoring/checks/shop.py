"""The shop's stock and prices, and the cards of an open pack."""

from shared_scoring.catalog.cards import EDITIONS
from shared_scoring.catalog.decks import limits
from shared_scoring.catalog.items import FREE_TO_ASTRONOMER, RENTAL_PRICE, list_price
from shared_scoring.catalog.shop import PACKS
from shared_scoring.checks.findings import Impossible, between
from shared_scoring.checks.step import Step
from shared_scoring.phases import PACK, SHOP
from shared_scoring.transcript.facts import CardFacts, Cards, Facts, show

_PACKS_ON_SALE = 2


def shelves(state: Facts) -> tuple[Cards, Cards, Cards]:
    """Return the shop's cards, vouchers and packs."""
    return state.shop_cards, state.shop_vouchers, state.shop_packs


def shelves_after_purchase(step: Step) -> tuple[Cards, Cards, Cards]:
    """Return the shelves before the step, less whatever it bought."""
    cards, vouchers, packs = shelves(step.before)
    if step.tool != "shop_buy":
        return cards, vouchers, packs
    return _without(cards, step.act.card), _without(vouchers, step.act.voucher), _without(packs, step.act.pack)


def check_shop(step: Step) -> None:
    """Check the stock, prices and reroll cost of the shop, or the cards of an open pack."""
    if step.after.phase == SHOP:
        _check_stock(step)
        _check_reroll_cost(step)
        known = {*step.before.shop_cards, *step.before.shop_vouchers, *step.before.shop_packs}
        for shelf in shelves(step.after):
            for card in shelf:
                if card not in known:
                    _check_price(step, card)
    elif step.after.phase == PACK:
        _check_pack(step)


def _check_stock(step: Step) -> None:
    after, ledger = step.after, step.ledger
    room = (step.limits.shop_slots, 1 + ledger.shop_tags, _PACKS_ON_SALE)
    left = shelves_after_purchase(step) if step.before.phase == SHOP else ledger.stock
    for place, (name, shelf) in enumerate(zip(("cards", "vouchers", "packs"), shelves(after), strict=True)):
        if len(shelf) > room[place]:
            raise Impossible("stock_changed", f"{name} in the shop", f"at most {room[place]}", len(shelf))
        if left is None or shelf == left[place] or (name == "cards" and step.tool == "shop_reroll"):
            continue
        # Overstock fills the shelf at once, and a tag's goods can land after the reply that opened the shop.
        bought = step.bought
        refilled = ledger.shop_tags or (name == "cards" and bought and bought.key.startswith("v_overstock"))
        wanted, seen = [card.key for card in left[place]], [card.key for card in shelf]
        if wanted != (seen[: len(wanted)] if refilled else seen):
            raise Impossible("stock_changed", f"the shop's {name}", show(wanted), show(seen))


def _check_price(step: Step, card: CardFacts) -> None:
    ledger = step.ledger
    if card.rental and card.price == RENTAL_PRICE:
        return
    if card.price == 0:
        astronomer = any(joker.key == "j_astronomer" for joker in step.jokers + step.after.jokers)
        if ledger.shop_tags or (astronomer and card.key in FREE_TO_ASTRONOMER):
            return
    # The reply to buying a discount may still show the old prices.
    for vouchers in (step.after.vouchers, step.before.vouchers):
        if card.price == list_price(card.key, card.edition, limits(ledger.deck, ledger.stake, vouchers).discount):
            return
    # balatrobot is reported to leave out an edition at times.
    explained = card.edition is None and card.key.startswith("j_")
    explained &= any(card.price == list_price(card.key, edition, step.limits.discount) for edition in EDITIONS)
    wanted = list_price(card.key, card.edition, step.limits.discount)
    step.breach(Impossible("wrong_price", f"the price of {card.key}", wanted, card.price), confirmed=not explained)


def _check_reroll_cost(step: Step) -> None:
    ledger, seen = step.ledger, step.after.reroll_cost
    most = step.limits.reroll_cost + ledger.rerolls + (step.tool == "shop_reroll")
    if seen == most:
        return
    # Chaos the Clown's free rerolls and the D6 Tag only ever lower it.
    bent = ledger.reroll_bent or ledger.shop_tags or any(joker.key == "j_chaos" for joker in step.after.jokers)
    if not bent or seen > most:
        raise Impossible("wrong_price", "reroll_cost", between(0 if bent else most, most), seen)


def _check_pack(step: Step) -> None:
    before, after = step.before, step.after
    if (bought := step.bought) and bought.key in PACKS:
        if len(after.pack) != PACKS[bought.key].size:
            raise Impossible("stock_changed", f"cards in {bought.key}", PACKS[bought.key].size, len(after.pack))
    elif before.phase == PACK and step.ledger.pack_from_shop:
        wanted = [card.key for card in _without(before.pack, step.act.card if step.picked else None)]
        if wanted != [card.key for card in after.pack]:
            raise Impossible("stock_changed", "the open pack", show(wanted), show(after.pack))


def _without(cards: Cards, index: int | None) -> Cards:
    return cards if index is None else cards[:index] + cards[index + 1 :]
