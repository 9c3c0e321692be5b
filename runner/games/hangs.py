"""The moves that balatrobot 1.5.2 can make without ever answering. Numbers are issues of coder/balatrobot.

A false alarm costs nothing, since the state is read in any case. So each test errs on that side.
"""

from runner.games.link import Json
from runner.games.shape import cards_in
from shared_scoring.actions import Act


def may_hang(before: Json, act: Act, *, pack_from_shop: bool) -> bool:
    if act.tool == "pack_pick":
        # It waits for a shop that a tag's pack does not return to (#190), or for a hand to use Black Hole on (#199).
        return not pack_from_shop or _key(before, "pack", 0) == "c_black_hole" or _deck_is_thin(before)
    if act.tool == "shop_sell":
        # It waits for the row to shrink, but the copy fills the gap (#195). Only the text shows the charge.
        return _key(before, "jokers", act.joker) == "j_invisible"
    if act.tool == "shop_buy":
        # It waits for a full hand. Whether a Celestial pack starts with Black Hole cannot be seen until it is open.
        key = _key(before, "packs", act.pack)
        return key.startswith("p_celestial") or (key.startswith(("p_arcana", "p_spectral")) and _deck_is_thin(before))
    return False


def leaves_a_call_waiting(act: Act, after: Json) -> bool:
    """Of the moves that `may_hang` and got no answer in the short wait, those that were not merely slow."""
    if act.tool == "shop_buy":
        return _key(after, "pack", 0) == "c_black_hole" or _deck_is_thin(after)
    return True


def _key(state: Json, area: str, index: int | None) -> str:
    cards = cards_in(state, area)
    return str(cards[index]["key"]) if index is not None and 0 <= index < len(cards) else ""


def _deck_is_thin(state: Json) -> bool:
    return bool(len(cards_in(state, "cards")) + len(cards_in(state, "hand")) < state["hand"]["limit"])
