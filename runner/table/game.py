"""One game at the table, with the record of calls that can rebuild it."""

import secrets
from collections.abc import Callable
from typing import Self

from msgspec.structs import asdict

from runner.rpc import RpcError
from runner.table import cheats
from runner.table.methods import ACTIONS_OF, Json, act_of, admit
from runner.table.saves import Save, new_save
from shared_scoring.actions import BadAction
from shared_scoring.builds import PINNED_RULES, Rules
from shared_scoring.game import Game, IllegalMove
from shared_scoring.game.position import Position
from shared_scoring.game.view import game_state
from shared_scoring.phases import MENU
from shared_scoring.referee.engine import make_move
from shared_scoring.version import ENGINE_VERSION

# MERGED
# The state object, in a run and at the menu.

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


_SEED_CHARACTERS = "123456789ABCDEFGHIJKLMNPQRSTUVWXYZ"  # the game's own seeds have neither 0 nor O
_SEED_LENGTH = 8

_BEYOND_THE_REGISTRY: dict[str, Callable[[Game, Json], None]] = {
    "buy_and_use": lambda game, params: game.buy_and_use(params["card"]),
    "reroll_boss": lambda game, params: game.reroll_boss(),
    "set": lambda game, params: cheats.set_values(game.run, params),
    "add": lambda game, params: cheats.add_card(game.run, params),
}

# The methods that change a run.
CHANGES = frozenset({*ACTIONS_OF, *_BEYOND_THE_REGISTRY})


class TableGame:
    def __init__(self, start: Json) -> None:
        if "seed" not in start:
            start = start | {"seed": "".join(secrets.choice(_SEED_CHARACTERS) for _ in range(_SEED_LENGTH))}
        start = {"rules": asdict(PINNED_RULES), "engine": ENGINE_VERSION, **start}
        order, rules = start.get("hand_order", ()), Rules(**start["rules"])
        try:
            self.game = Game(start["seed"], start["deck"], start["stake"], order, rules=rules, version=start["engine"])
        except IllegalMove as refusal:
            raise RpcError.named(refusal.name, str(refusal)) from None
        self.record = new_save(start)
        self._last_shelves: Json = {}

    @classmethod
    def restored(cls, save: Save) -> Self:
        playing = cls(admit("start", save.start, MENU))
        for method, params in save.calls:
            if method not in CHANGES:
                raise RpcError.named("BAD_REQUEST", f"{method[:60]!r} is not a move")
            playing.change(method, admit(method, params, playing.game.run.phase))
        return playing

    def state(self) -> Json:
        return run_state(self.game.run, self._last_shelves)

    def change(self, method: str, params: Json) -> None:
        """An RpcError leaves the game as it was. Any other exception may leave it half changed."""
        if method == "next_round":
            self._last_shelves = shelves(self.game.run)
        try:
            if method in ACTIONS_OF:
                make_move(self.game, act_of(method, params))
            else:
                _BEYOND_THE_REGISTRY[method](self.game, params)
        except IllegalMove as refusal:
            raise RpcError.named(refusal.name, str(refusal)) from None
        except BadAction as refusal:
            raise RpcError.named("BAD_REQUEST", str(refusal)) from None
        self.record.calls.append((method, params))
