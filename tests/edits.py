"""Single edits to one state of an honest game."""

from shared_scoring.catalog.cards import HANDS


def card(key, price=1, **marks):
    suit, rank = key.split("_") if key[0].isupper() else ("", "")
    return {"key": key, "suit": suit, "rank": rank, "sell_cost": price, "buy_cost": price} | marks


def states_of(body):
    return [move["state"] for move in body["moves"]] + [body["finalState"]]


def _add(name):
    def edit(state, amount):
        state[name] += amount

    return edit


def _chips(state, amount):
    state["score"]["chips"] += amount


def _target(state, amount):
    state["score"]["target"] += amount
    state["blind"]["score"] += amount
    state["blinds"][state["blind"]["type"].lower()]["score"] = state["blind"]["score"]


def _seed(state, amount):
    state["seed"] += "X"


def _phase(state, amount):
    state["state"] = "SHOP" if state["state"] != "SHOP" else "ROUND_EVAL"


def _gain_joker(state, amount):
    state["jokers"].append(card("j_triboulet", 10))


def _lose_joker(state, amount):
    del state["jokers"][amount % len(state["jokers"])]


def _gain_consumable(state, amount):
    state["consumables"].append(card("c_soul", 2))


def _voucher(state, amount):
    state["used_vouchers"] = [*state["used_vouchers"], "v_antimatter"]


def _level(state, amount):
    hand = state["poker_hands"][amount % len(state["poker_hands"])]
    hand["level"] += 1
    hand["chips"], hand["mult"] = HANDS[hand["name"]].at_level(hand["level"])


def _hand_card(state, amount):
    index = amount % len(state["hand_cards"])
    old = state["hand_cards"][index]
    state["hand_cards"][index] = old | card("S_A" if old["key"] != "S_A" else "H_A", hidden=False)


def _shop_item(state, amount):
    item = state["shop"]["cards"][amount % len(state["shop"]["cards"])]
    item.update(card("j_sly" if item["key"] != "j_sly" else "j_jolly", item["buy_cost"]))


def _shop_price(state, amount):
    state["shop"]["cards"][amount % len(state["shop"]["cards"])]["buy_cost"] += 1


def _anywhere(state):
    return True


def _stocked(state):
    return state["state"] == "SHOP" and state["shop"]["cards"]


# Each edit, and the states that it can be made in.
EDITS = {
    "money": (_add("money"), _anywhere),
    "ante": (_add("ante"), _anywhere),
    "round": (_add("round"), _anywhere),
    "hands_left": (_add("hands_left"), _anywhere),
    "discards_left": (_add("discards_left"), _anywhere),
    "reroll_cost": (_add("reroll_cost"), lambda state: state["state"] == "SHOP"),
    "chips": (_chips, _anywhere),
    "target": (_target, lambda state: state["state"] in ("BLIND_SELECT", "SELECTING_HAND", "GAME_OVER")),
    "seed": (_seed, _anywhere),
    "phase": (_phase, _anywhere),
    "gain_joker": (_gain_joker, _anywhere),
    "lose_joker": (_lose_joker, lambda state: state["jokers"]),
    "gain_consumable": (_gain_consumable, _anywhere),
    "voucher": (_voucher, lambda state: "v_antimatter" not in state["used_vouchers"]),
    "level": (_level, _anywhere),
    "hand_card": (_hand_card, lambda state: state["state"] == "SELECTING_HAND"),
    "shop_item": (_shop_item, _stocked),
    "shop_price": (_shop_price, _stocked),
}
