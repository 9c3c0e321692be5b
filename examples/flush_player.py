"""A player function that chases flushes: runner bench examples/flush_player.py:play --game practice"""

from collections import Counter

from runner import Action, State


def play(state: State) -> Action:
    if "play_hand" in state.legal_actions:
        return _play_or_discard(state)
    if state.shop and "shop_buy" in state.legal_actions and len(state.jokers) < (state.joker_slots or 0):
        for card in state.shop.cards:
            if card.set == "JOKER" and card.buy_cost <= state.money:
                return {"tool": "shop_buy", "args": {"card": card.index}, "reasoning": f"{card.label} is affordable."}
    tool = next(each for each in ("select_blind", "cash_out", "next_round", "pack_pick") if each in state.legal_actions)
    return {"tool": tool, "args": {"skip": True} if tool == "pack_pick" else {}}


def _play_or_discard(state: State) -> Action:
    [(suit, count)] = Counter(card.suit for card in state.hand_cards).most_common(1)
    others = [card for card in state.hand_cards if card.suit != suit or card.forced]
    if count < 5 and others and "discard" in state.legal_actions:
        others.sort(key=lambda card: not card.forced)
        return {"tool": "discard", "args": {"cards": [card.index for card in others[:5]]}}
    cards = sorted(state.hand_cards, key=lambda card: (not card.forced, card.suit != suit))
    return {"tool": "play_hand", "args": {"cards": [card.index for card in cards[:5]]}}
