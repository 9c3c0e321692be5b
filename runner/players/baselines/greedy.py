"""The stronger baseline. It takes whatever looks best now, and never skips a blind or plans for a boss."""

from runner.players.baselines.baseline import move
from runner.players.baselines.consumables import targets_for
from runner.players.baselines.hands import play_or_discard
from runner.players.baselines.joker_effects import multiplies
from runner.players.baselines.shopping import pick, shop
from shared_scoring.referee.turn import Decision
from shared_scoring.transcript.schema import State


def choose(state: State) -> Decision | None:
    legal = state.legal_actions
    if "pack_pick" in legal and state.pack:
        return pick(state, state.pack.cards)
    if decision := _use_consumable(state) or _order_jokers(state):
        return decision
    if "play_hand" in legal and state.hand_cards:
        return _wake_the_cards(state) or play_or_discard(state)
    if "shop_buy" in legal and state.shop:
        return shop(state, state.shop)
    return None


def _use_consumable(state: State) -> Decision | None:
    for card in state.consumables if "use_consumable" in state.legal_actions else ():
        if (targets := targets_for(card, state, from_slot=True)) is not None:
            aimed = {"cards": targets} if targets else {}
            return move("use_consumable", f"Use {card.label}.", consumable=card.index, **aimed)
    return None


def _order_jokers(state: State) -> Decision | None:
    order = [joker.index for joker in sorted(state.jokers, key=multiplies)]
    if "rearrange_jokers" in state.legal_actions and order != sorted(order):
        return move("rearrange_jokers", "Jokers that multiply go last.", order=order)
    return None


def _wake_the_cards(state: State) -> Decision | None:
    """Verdant Leaf debuffs every card until a joker is sold."""
    saleable = [joker for joker in state.jokers if not joker.eternal and not joker.hidden]
    leaf = state.blind and state.blind.name == "Verdant Leaf" and all(card.debuff for card in state.hand_cards)
    if leaf and saleable and "shop_sell" in state.legal_actions:
        cheapest = min(saleable, key=lambda joker: joker.sell_cost)
        return move("shop_sell", f"Sell {cheapest.label} to lift the debuff.", joker=cheapest.index)
    return None
