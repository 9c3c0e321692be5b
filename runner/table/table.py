"""balatrobot's methods, answered by the engine."""

import threading
from collections.abc import Callable

from runner.rpc import PRACTICE_ENGINE, RpcError
from runner.table.game import CHANGES, TableGame, menu_state
from runner.table.methods import Json, admit, openrpc_document
from runner.table.saves import read_save, write_save
from shared_scoring.phases import MENU
from shared_scoring.version import VERSION


class Table:
    """Holds one run at a time, and starts at the menu. Tables share nothing, and each takes one call at a time."""

    def __init__(self) -> None:
        self._playing: TableGame | None = None
        self._lock = threading.Lock()

    def call(self, method: str, params: object = None) -> Json:
        """The result, which is the caller's to keep. A call that raises RpcError has changed nothing."""
        with self._lock:
            try:
                given = admit(method, params, self._playing.game.run.phase if self._playing else MENU)
                return self._change(method, given) if method in CHANGES else _ANSWERS[method](self, given)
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
            self._playing = TableGame.restored(record)
            raise

    def _state(self, params: Json) -> Json:
        return self._playing.state() if self._playing else menu_state()

    def _menu(self, params: Json) -> Json:
        self._playing = None
        return menu_state()

    def _start(self, params: Json) -> Json:
        self._playing = TableGame(params)
        return self._playing.state()

    def _save(self, params: Json) -> Json:
        assert self._playing
        write_save(params["path"], self._playing.record)
        return {"success": True, "path": params["path"]}

    def _load(self, params: Json) -> Json:
        path = params["path"]
        save = read_save(path)
        try:
            self._playing = TableGame.restored(save)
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
