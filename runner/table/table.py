"""Answers balatrobot's methods with the engine."""

import secrets
import threading
from collections.abc import Callable
from typing import Self

from msgspec.structs import asdict

from runner.rpc import PRACTICE_ENGINE, RpcError
from runner.table import cheats
from runner.table.methods import ACTIONS_OF, Json, act_of, openrpc_document, validate_call
from runner.table.saves import Save, new_save, read_save, write_save
from shared_scoring.actions import BadAction
from shared_scoring.builds import PINNED_RULES, Rules
from shared_scoring.game import Game, IllegalMove
from shared_scoring.game.position import Position
from shared_scoring.game.view import game_state
from shared_scoring.phases import MENU
from shared_scoring.referee.engine import make_move
from shared_scoring.version import ENGINE_VERSION, VERSION

_SEED_CHARACTERS = "123456789ABCDEFGHIJKLMNPQRSTUVWXYZ"  # the game's own seeds have neither 0 nor O
_SEED_LENGTH = 8

_EXTRA_MOVES: dict[str, Callable[[Game, Json], None]] = {
    "buy_and_use": lambda game, params: game.buy_and_use(params["card"]),
    "reroll_boss": lambda game, params: game.reroll_boss(),
    "set": lambda game, params: cheats.set_values(game.run, params),
    "add": lambda game, params: cheats.add_card(game.run, params),
}

# The methods that change a run.
_CHANGES = frozenset({*ACTIONS_OF, *_EXTRA_MOVES})

_ONLY_IN_A_RUN = ("seed", "deck", "stake", "jokers", "consumables", "hand", "cards")
_SHELVES = ("shop", "vouchers", "packs")


class Table:
    """A stand-in for Balatro with balatrobot, which starts at the menu and holds one run at a time.

    Tables share nothing, and each takes one call at a time.
    """

    def __init__(self) -> None:
        self._playing: _TableGame | None = None
        self._lock = threading.Lock()

    def call(self, method: str, params: object = None) -> Json:
        """Run a method and return its result, which is the caller's to keep. An RpcError means that nothing changed."""
        with self._lock:
            try:
                given = validate_call(method, params, self._playing.game.run.phase if self._playing else MENU)
                return self._change(method, given) if method in _CHANGES else _ANSWERS[method](self, given)
            except RpcError:
                raise
            except Exception as error:
                raise RpcError.internal(error) from error

    def _change(self, method: str, params: Json) -> Json:
        assert self._playing
        record = self._playing.record
        made = len(record.calls)
        try:
            self._playing.change(method, params)
            return self._playing.state()
        except RpcError:
            raise
        except Exception:
            # The engine stopped in mid-move, so the run is rebuilt from the calls that succeeded.
            del record.calls[made:]
            self._playing = None
            self._playing = _TableGame.restored(record)
            raise

    def _state(self, params: Json) -> Json:
        return self._playing.state() if self._playing else _menu_state()

    def _menu(self, params: Json) -> Json:
        self._playing = None
        return _menu_state()

    def _start(self, params: Json) -> Json:
        self._playing = _TableGame(params)
        return self._playing.state()

    def _save(self, params: Json) -> Json:
        assert self._playing
        write_save(params["path"], self._playing.record)
        return {"success": True, "path": params["path"]}

    def _load(self, params: Json) -> Json:
        path = params["path"]
        save = read_save(path)
        try:
            self._playing = _TableGame.restored(save)
        except RpcError as error:
            raise RpcError.named("INTERNAL_ERROR", f"cannot load {path!r}: a call in it fails: {error}") from error
        return {"success": True, "path": path}

    def _screenshot(self, params: Json) -> Json:
        raise RpcError.named("INTERNAL_ERROR", "the practice table has no screen to take a picture of")


_ANSWERS: dict[str, Callable[[Table, Json], Json]] = {
    "health": lambda table, params: {"status": "ok", "engine": PRACTICE_ENGINE, "version": VERSION},
    "rpc.discover": lambda table, params: openrpc_document(),
    "gamestate": Table._state,
    "menu": Table._menu,
    "start": Table._start,
    "save": Table._save,
    "load": Table._load,
    "screenshot": Table._screenshot,
}


class _TableGame:
    """One game at the table, with the record of calls that can rebuild it."""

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
        """Rebuild a game by making its saved calls again."""
        restored = cls(validate_call("start", save.start, MENU))
        for method, params in save.calls:
            if method not in _CHANGES:
                raise RpcError.named("BAD_REQUEST", f"{method[:60]!r} is not a move")
            restored.change(method, validate_call(method, params, restored.game.run.phase))
        return restored

    def state(self) -> Json:
        return _run_state(self.game.run, self._last_shelves)

    def change(self, method: str, params: Json) -> None:
        """Make and record a move. An RpcError leaves the game as it was; any other may leave it half changed."""
        if method == "next_round":
            self._last_shelves = _shelves(self.game.run)
        try:
            if method in ACTIONS_OF:
                make_move(self.game, act_of(method, params))
            else:
                _EXTRA_MOVES[method](self.game, params)
        except IllegalMove as refusal:
            raise RpcError.named(refusal.name, str(refusal)) from None
        except BadAction as refusal:
            raise RpcError.named("BAD_REQUEST", str(refusal)) from None
        self.record.calls.append((method, params))


def _shelves(run: Position) -> Json:
    """Return the areas of the open shop."""
    state = game_state(run)
    return {name: state[name] for name in _SHELVES}


def _run_state(run: Position, last_shelves: Json) -> Json:
    """Return the state of a run. balatrobot goes on reporting a shop that was left, with its `count` but no cards."""
    state = game_state(run)
    for name, area in last_shelves.items():
        state.setdefault(name, area | {"cards": []})
    return state


def _menu_state() -> Json:
    """Return the state at the menu: the counters of a run that has yet to begin, with no cards, boss or tags."""
    state = game_state(Game(MENU).run)
    for blind in state["blinds"].values():
        blind.update(status="UPCOMING", name="", effect="", score=0, tag_name="", tag_effect="")
    return {name: value for name, value in state.items() if name not in _ONLY_IN_A_RUN} | {"state": MENU}
