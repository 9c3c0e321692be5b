"""The game's phases, as balatrobot names them."""

MENU = "MENU"
BLIND_SELECT = "BLIND_SELECT"
HAND = "SELECTING_HAND"
ROUND_EVAL = "ROUND_EVAL"
SHOP = "SHOP"
PACK = "SMODS_BOOSTER_OPENED"
GAME_OVER = "GAME_OVER"

RESTING = frozenset({BLIND_SELECT, HAND, ROUND_EVAL, SHOP, PACK, GAME_OVER})

# Seen only in mid-animation, each after one of these tools.
TRANSIENT = {
    "HAND_PLAYED": ("play_hand",),
    "DRAW_TO_HAND": ("select_blind", "play_hand", "discard", "shop_sell", "use_consumable"),
    "NEW_ROUND": ("play_hand", "shop_sell", "use_consumable"),
    "PLAY_TAROT": ("use_consumable", "pack_pick", "shop_buy"),
}

# The game's names for an open pack where Steamodded has not renamed them.
PLAIN_PACKS = frozenset({"TAROT_PACK", "PLANET_PACK", "SPECTRAL_PACK", "STANDARD_PACK", "BUFFOON_PACK"})

# Elsewhere a state's `blind` and `score.target` are the boss's, whichever blind comes next.
WITH_BLIND = frozenset({BLIND_SELECT, HAND, GAME_OVER})
