"""Reads from balatrobot's states alone whether a move has happened, whether it is over, and whether it may hang."""

from runner.games.link import Json
from runner.games.schema import AREAS, cards_in
from shared_scoring.actions import Act
from shared_scoring.catalog.blinds import SELECT, TAGS
from shared_scoring.phases import BLIND_SELECT, GAME_OVER, HAND, MENU, PACK, RESTING, ROUND_EVAL, SHOP

# Nothing follows the reply to these. Any other move can set off a tag, a joker or a draw.
_DONE_WHEN_ANSWERED = frozenset(
    {"play_hand", "discard", "shop_reroll", "rearrange_hand", "rearrange_jokers", "rearrange_consumables"}
)
_SHELVES = ("shop", "vouchers", "packs")


def essence(state: Json) -> object:
    """Reduce a state to what only a move changes, without texts, cached counts, highlights and closed areas."""
    phase = state["state"]
    if phase not in RESTING:
        return phase
    closed = (() if phase == SHOP else _SHELVES) + (() if phase == PACK else ("pack",))
    return (
        [state[field] for field in ("state", "ante_num", "round_num", "money", "won", "round", "used_vouchers")],
        {name: (hand["level"], hand["played"]) for name, hand in state["hands"].items()},
        {place: (blind["name"], blind["status"]) for place, blind in state["blinds"].items()},
        {area: [_card_essence(card) for card in cards_in(state, area)] for area in AREAS if area not in closed},
    )


def _card_essence(card: Json) -> object:
    flags = card["state"] or {}
    return card["id"], card["key"], card["modifier"], card["cost"], flags.get("debuff"), flags.get("hidden")


def at_rest(state: Json) -> bool:
    """Whether the game is waiting for a move, with its cards dealt."""
    phase = state["state"]
    if phase == PACK:
        return bool(cards_in(state, "pack"))
    if phase == HAND:
        return bool(cards_in(state, "hand") or not cards_in(state, "cards"))
    return phase in RESTING or phase == MENU


def has_landed(before: Json, act: Act, state: Json) -> bool:
    """Whether a state at rest shows the move made, as far as its outcome can be foreseen."""
    if act.tool.startswith("rearrange") and list(act.order) == sorted(act.order):
        return True
    if essence(state) == essence(before):
        return False
    phase: str = state["state"]
    match act.tool:
        case "select_blind":
            return phase in (HAND, ROUND_EVAL, GAME_OVER)
        case "skip_blind":
            return phase == PACK or not _skipping_opens_a_pack(before)
        case "play_hand" | "discard":
            return phase != HAND or state["round"] != before["round"]
        case "cash_out":
            return phase == SHOP and bool(cards_in(state, "shop") and cards_in(state, "packs"))
        case "shop_reroll":
            return bool(cards_in(state, "shop"))
        case "shop_buy" if act.pack is not None:
            return phase == PACK
        case "next_round":
            return phase in (BLIND_SELECT, PACK)
    return True


def has_after_effects(act: Act) -> bool:
    """Whether the game may go on changing after its reply to this move."""
    return act.tool not in _DONE_WHEN_ANSWERED


def _skipping_opens_a_pack(state: Json) -> bool:
    tags = (TAGS.get(blind["tag_name"]) for blind in state["blinds"].values() if blind["status"] == SELECT)
    return any(tag and tag.pack for tag in tags)


def may_hang(before: Json, act: Act, *, pack_from_shop: bool) -> bool:
    """Whether balatrobot 1.5.2 may make this move without ever answering. Numbers are issues of coder/balatrobot.

    A false alarm costs nothing, since the state is read in any case. So each test errs on that side.
    """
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
    """Whether a move that `may_hang`, and got no answer in the short wait, really hung and was not merely slow."""
    if act.tool == "shop_buy":
        return _key(after, "pack", 0) == "c_black_hole" or _deck_is_thin(after)
    return True


def _key(state: Json, area: str, index: int | None) -> str:
    cards = cards_in(state, area)
    return str(cards[index]["key"]) if index is not None and 0 <= index < len(cards) else ""


def _deck_is_thin(state: Json) -> bool:
    return bool(len(cards_in(state, "cards")) + len(cards_in(state, "hand")) < state["hand"]["limit"])
