"""The `bot` recordings as transcripts. Where one names a card only by its key, the engine supplies the rest of it."""

from shared_scoring.actions import parse_act
from shared_scoring.game import Game
from shared_scoring.game.view import game_state
from tests.games import body_of
from tests.recordings import RULES, evalatro_move, evalatro_state
from tests.shared_data import read_lines

_AREAS = ("hand", "jokers", "consumables", "shop", "vouchers", "packs", "pack")
_BARE_CARD = {"label": "", "set": "", "value": {}, "state": {}, "modifier": {}, "cost": {"buy": 3, "sell": 1}}
_NO_BLIND = {"name": "", "type": "", "score": 0, "tag_name": ""}


def _cards(recorded, own):
    for index, card in enumerate(recorded):
        if "modifier" not in card and index < len(own) and own[index]["key"] == card["key"]:
            yield own[index]
        elif card.get("set") == "ENHANCED" and "state" not in card:  # on offer, it has its enhancement in its label
            enhancement = card["label"].split()[0].upper()
            yield _BARE_CARD | card | {"modifier": dict(card["modifier"]) | {"enhancement": enhancement}}
        else:
            yield _BARE_CARD | card


def _state(head, raw, round_, game):
    """A recorded state names only the blind in play or on offer, so the three `blinds` are left out."""
    shown = {area: raw[area]["cards"] for area in _AREAS if area in raw}
    bare = game and any("modifier" not in card for cards in shown.values() for card in cards)
    own = game_state(game.run) if bare else {}
    areas = {area: {"cards": [*_cards(cards, own.get(area, {}).get("cards", []))]} for area, cards in shown.items()}
    blinds = {place: _NO_BLIND | blind for place, blind in raw["blinds"].items()}
    known = {name: head[name] for name in ("seed", "deck", "stake")} | {"won": False, "round_num": round_}
    return evalatro_state(known | raw | areas | {"blinds": blinds}) | {"blinds": None}


def bot_transcript(path):
    """The body, to the game's very end, and whether the engine could follow it there."""
    head, *steps = read_lines(path)
    game = Game(head["seed"], rules=RULES["bot"])
    state, moves, round_ = _state(head, head["state"], 0, game), [], 0
    for step in steps:
        tool, args = evalatro_move(step)
        moves.append({"state": state, "tool": tool, "args": args})
        round_ += tool == "select_blind"
        if game := None if step.get("stop") else game:
            game.apply(parse_act(tool, args))
            if stale := step.get("stale_payout"):
                game.run.money += stale["paid"] - stale["due"]
        state = _state(head, step["state"], round_, game)
    return body_of(moves, state, model=head["player"]), game is not None
