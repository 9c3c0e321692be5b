"""The state object, in a run and at the menu."""

from runner.table.validation import Json
from shared_scoring.game import Game
from shared_scoring.game.position import Position
from shared_scoring.game.view import game_state
from shared_scoring.phases import MENU

_ONLY_IN_A_RUN = ("seed", "deck", "stake", "jokers", "consumables", "hand", "cards")
_SHELVES = ("shop", "vouchers", "packs")


def shelves(run: Position) -> Json:
    """The areas of the open shop."""
    state = game_state(run)
    return {name: state[name] for name in _SHELVES}


def run_state(run: Position, last_shelves: Json) -> Json:
    """balatrobot goes on reporting a shop that has been left: with no cards, but with the `count` that it had."""
    state = game_state(run)
    for name, area in last_shelves.items():
        state.setdefault(name, area | {"cards": []})
    return state


def menu_state() -> Json:
    """The counters of a run that has yet to begin, with no cards, boss or tags."""
    state = game_state(Game(MENU).run)
    for blind in state["blinds"].values():
        blind.update(status="UPCOMING", name="", effect="", score=0, tag_name="", tag_effect="")
    return {name: value for name, value in state.items() if name not in _ONLY_IN_A_RUN} | {"state": MENU}
