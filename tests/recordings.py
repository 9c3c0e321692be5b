"""Recorded balatrobot replies, in the shape that Evalatro's runner would have sent them."""

from shared_scoring.actions import ACTIONS, parse_act
from shared_scoring.builds import Rules
from shared_scoring.game import Game
from shared_scoring.game.view import game_state
from tests.games import body_of
from tests.shared_data import read_lines

RULES = {
    "llm": Rules("front", "suit_first", "after_shuffle"),
    "bot": Rules("suit_and_rank", "rank_first", "before_shuffle"),
    "vanilla": Rules("front", "rank_first", "before_shuffle"),
}
TOOLS = {action.method: action.name for action in ACTIONS.values()}


def evalatro_move(step):
    """The tool and arguments of a recorded call."""
    method, params = step["method"], step["params"]
    if method == "rearrange" and not step.get("refused"):
        area = next(iter(params))
        return f"rearrange_{area}", {"order": params[area]}
    return TOOLS.get(method, method or "no_tool_call"), params


def _card(index, card):
    value, modifier, state = card["value"], card["modifier"] or {}, card["state"] or {}
    shown = {"index": index, "sell_cost": card["cost"]["sell"], "buy_cost": card["cost"]["buy"]}
    if state.get("hidden"):
        return shown | {"key": "?", "suit": "?", "rank": "?", "hidden": True}
    return shown | {"key": card["key"], "label": card["label"], "set": card["set"]} | value | modifier | state


def _cards(raw, area):
    return [_card(index, card) for index, card in enumerate(raw.get(area, {}).get("cards", []))]


def evalatro_state(raw):
    blinds = {
        place: {name: blind[name] for name in ("name", "type", "score", "status")} | {"skip_tag": blind["tag_name"]}
        for place, blind in raw["blinds"].items()
    }
    blind = next((blind for blind in blinds.values() if blind["status"] in ("SELECT", "CURRENT")), blinds["boss"])
    return {name: raw[name] for name in ("state", "money", "deck", "stake", "seed", "won", "used_vouchers")} | {
        "ante": raw["ante_num"],
        "round": raw["round_num"],
        "blind": blind,
        "blinds": blinds,
        "score": {"chips": raw["round"]["chips"], "target": blind["score"]},
        "hands_left": raw["round"]["hands_left"],
        "discards_left": raw["round"]["discards_left"],
        "reroll_cost": raw["round"]["reroll_cost"],
        "hand_cards": _cards(raw, "hand"),
        "jokers": _cards(raw, "jokers"),
        "consumables": _cards(raw, "consumables"),
        "shop": {"cards": _cards(raw, "shop"), "vouchers": _cards(raw, "vouchers"), "packs": _cards(raw, "packs")},
        "pack": {"cards": _cards(raw, "pack")},
        "poker_hands": [{"name": name} | hand for name, hand in raw["hands"].items()],
    }


def transcript_of(path):
    """An `llm` recording as a transcript. The engine supplies only the states that were not recorded."""
    head, *steps = read_lines(path)
    order = next(list(step["state"]["hands"]) for step in steps if step["state"])
    game = Game(head["seed"], head["deck"], head["stake"], order, rules=RULES["llm"])
    state, moves = evalatro_state(game_state(game.run)), []
    for step in steps:
        tool, args = evalatro_move(step)
        moves.append(
            {"state": state, "tool": tool, "args": args, "illegal": "refused" if step.get("refused") else None}
        )
        if not step.get("refused"):
            game.apply(parse_act(tool, args))
            if stale := step.get("stale_payout"):
                game.run.money += stale["paid"] - stale["due"]
            state = evalatro_state(step["state"] or game_state(game.run))
    return body_of(moves, state, model=head["player"])
