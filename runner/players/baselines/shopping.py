"""How `greedy` spends: on jokers that raise its typical hand, then on Planets and packs, keeping some for interest."""

from collections.abc import Sequence

from runner.players.baselines.baseline import move
from runner.players.baselines.consumables import consumable_room, joker_room, liking, targets_for
from runner.players.baselines.estimate import worth
from shared_scoring.catalog.consumables import CONSUMABLES
from shared_scoring.referee.turn import Decision
from shared_scoring.transcript.schema import Card, Shop, State

_WORTH_BUYING = 1.12  # times the typical hand's score
_WORTH_SWAPPING = 1.2
_WORTH_THE_SAVINGS = 1.25
_VOUCHERS = (
    *("v_grabber", "v_nacho_tong", "v_wasteful", "v_recyclomancy", "v_paint_brush", "v_palette"),
    *("v_antimatter", "v_overstock_norm", "v_telescope", "v_clearance_sale"),
)


def shop(state: State, stock: Shop) -> Decision | None:
    for card in state.consumables:
        if not liking(card) or not consumable_room(state):
            return move("shop_sell", f"{card.label} is of no use now.", consumable=card.index)
    spare = state.money - _savings(state)
    if decision := _buy_joker(state, stock.cards, spare):
        return decision
    for card in stock.cards:
        cheap = card.buy_cost <= (state.money if liking(card) >= 8 else spare)
        wanted = liking(card) > card.buy_cost and (CONSUMABLES[card.key].targets or _usable(card, state))
        if cheap and wanted and consumable_room(state) > 0:
            return move("shop_buy", f"{card.label} is worth its price.", card=card.index)
    for card in stock.vouchers:
        if card.key in _VOUCHERS and card.buy_cost <= spare:
            return move("shop_buy", f"{card.label} helps for the rest of the run.", voucher=card.index)
    has_room = joker_room(state) > 0
    for family, budget in (("buffoon", state.money if has_room else -1), ("celestial", spare), ("arcana", spare - 4)):
        for card in stock.packs:
            if card.key.startswith(f"p_{family}") and card.buy_cost <= budget:
                return move("shop_buy", f"Open the {card.label}.", pack=card.index)
    if state.reroll_cost + 5 <= spare:
        return move("shop_reroll", "There is money to spare.")
    return None


def pick(state: State, cards: Sequence[Card]) -> Decision | None:
    jokers = [card for card in cards if card.key.startswith("j_")]
    if jokers and joker_room(state) > 0:
        best = max(jokers, key=lambda joker: worth(state, [*state.jokers, joker]))
        if worth(state, [*state.jokers, best]) > worth(state, state.jokers):
            return move("pack_pick", f"{best.label} adds the most.", card=best.index)
    for card in sorted(cards, key=liking, reverse=True):
        if (targets := targets_for(card, state, from_slot=False)) is not None:
            aimed = {"targets": targets} if targets else {}
            return move("pack_pick", f"{card.label} is the best here.", card=card.index, **aimed)
    return None


def _savings(state: State) -> int:
    """Kept for the interest, once there are jokers enough to live on."""
    return 0 if state.deck == "GREEN" or len(state.jokers) < 3 else min(25, 5 * state.ante)


def _usable(card: Card, state: State) -> bool:
    return targets_for(card, state, from_slot=False) is not None


def _buy_joker(state: State, stock: Sequence[Card], spare: int) -> Decision | None:
    """With a full row this only sells. The next turn finds the room, and buys."""
    offers = [card for card in stock if card.key.startswith("j_")]
    if not offers:
        return None
    # Selling a Negative joker frees no slot.
    saleable = [joker for joker in state.jokers if not (joker.eternal or joker.hidden or joker.edition == "NEGATIVE")]
    leaving: Sequence[Card | None] = [None] if joker_room(state) > 0 else saleable if joker_room(state) == 0 else []
    now, deals = worth(state, state.jokers), []
    for offer in offers:
        for sold in leaving:
            price = offer.buy_cost - (sold.sell_cost if sold else 0)
            if price <= state.money:
                gain = worth(state, [*(joker for joker in state.jokers if joker is not sold), offer]) / now
                if gain >= (_WORTH_THE_SAVINGS if price > spare else _WORTH_SWAPPING if sold else _WORTH_BUYING):
                    deals.append((gain, offer, sold))
    if not deals:
        return None
    gain, offer, sold = max(deals, key=lambda deal: deal[0])
    if sold:
        return move("shop_sell", f"Sell {sold.label} to make room for {offer.label}.", joker=sold.index)
    return move("shop_buy", f"{offer.label} should add {gain - 1:.0%} to a hand.", card=offer.index)
