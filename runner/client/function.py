"""A user's function as a player: `module:function`."""

import asyncio
import importlib.util
import inspect
import os
import re
import sys
import sysconfig
import threading
import traceback
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from runner.client.actions import decision_of
from runner.faults import RunnerFault
from runner.players.llm.values import Scrub
from shared_scoring.referee.turn import Decision, Turn
from shared_scoring.transcript.schema import Model

_REFERENCE = re.compile(r"(?P<module>.+\.py|\w+(\.\w+)*):(?P<function>\w+(\.\w+)*)")
_EXTRAS = ("last_error", "notes", "target_ante")  # fields of a turn, given to a function that names them
_TURN = "turn"  # the whole of it, unless that parameter has a default and so a meaning of its own
_LOADERS = ("<frozen", importlib.__file__, f"{Path(__file__).parent}{os.sep}")
_LIBRARIES = tuple(f"{sysconfig.get_path(name)}{os.sep}" for name in ("stdlib", "purelib"))
_STARTING = threading.Lock()


@dataclass(frozen=True)
class UserFunction:
    """A user's function once it is loaded, with the parts of a turn that it asks for."""

    name: str  # without any folder, which could hold the user's name
    call: Callable[..., Any]
    extras: tuple[str, ...]
    source: bytes  # of its module alone


class FunctionPlayer:
    """A player whose moves a user's function chooses. What the function raises pauses the game."""

    def __init__(self, function: UserFunction, model: Model, scrub: Scrub) -> None:
        self._function, self.model, self._scrub = function, model, scrub

    def decide(self, turn: Turn) -> Decision:
        function = self._function
        extras = {name: turn if name == _TURN else getattr(turn, name) for name in function.extras}
        try:
            action = function.call(turn.state, **extras)
            if inspect.iscoroutine(action):
                action = _awaited(action)
        except (Exception, SystemExit) as error:
            fault = RunnerFault(f"{function.name} raised {_described(error)}")
            fault.public = self._scrub(f"{function.name} raised {type(error).__name__}")  # it may quote a provider
            raise fault from None
        return decision_of(action, self._scrub)

    def close(self) -> None:
        """It holds nothing open."""


def is_reference(text: str) -> bool:
    """Return whether the text has the form `module:function` or `file.py:function`."""
    return bool(_REFERENCE.fullmatch(text))


def load_function(reference: str) -> UserFunction:
    """Import a function. Its module is named by its path, or is looked for in the working directory first."""
    module_name, _, path = reference.rpartition(":")
    file = None
    if module_name.endswith(".py"):
        if not (file := Path(module_name).resolve()).is_file():
            raise RunnerFault(f"there is no file {module_name}")
        module_name = file.stem
    found: Any = _imported(module_name, file)
    origin = getattr(found, "__file__", None)
    for part in path.split("."):
        if not hasattr(found, part):
            raise RunnerFault(f"the module {module_name} ({origin or 'built in'}) has no {path}")
        found = getattr(found, part)
    name = f"{module_name}:{path}"
    source = Path(origin).read_bytes() if origin and os.path.isfile(origin) else b""  # noqa: PTH113 (never raises)
    return UserFunction(name, found, _extras(name, found), source)


def _imported(name: str, file: Path | None) -> object:
    if (folder := str(file.parent if file else Path.cwd())) not in sys.path:
        sys.path.insert(0, folder)
    try:
        return _executed(file) if file else importlib.import_module(name)
    except (Exception, SystemExit) as error:
        if not file and isinstance(error, ModuleNotFoundError) and f"{name}.".startswith(f"{error.name}."):
            raise RunnerFault(f"there is no preset by that name, and no module {name} here or installed") from None
        raise RunnerFault(f"importing {name} raised {_described(error)}") from None


def _executed(file: Path) -> object:
    """Import that very file, even if a module such as `random` has its name."""
    name = file.stem.replace(".", "_")
    while name in sys.modules:
        name += "_"
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec
    assert spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _extras(name: str, function: Any) -> tuple[str, ...]:
    """Return the parts of a turn that a function names, or raise RunnerFault if it cannot be called so."""
    try:
        signature = inspect.signature(function)
        extras = tuple(extra for extra in _EXTRAS if extra in signature.parameters)
        if _TURN in signature.parameters and signature.parameters[_TURN].default is signature.empty:
            extras += (_TURN,) if next(iter(signature.parameters)) != _TURN else ()
        signature.bind(None, **dict.fromkeys(extras))
    except (TypeError, ValueError) as error:
        raise RunnerFault(
            f"{name} must be a function of the state, and optionally {', '.join((*_EXTRAS, _TURN))}: {error}"
        ) from None
    return extras


def _described(error: BaseException) -> str:
    """Describe an error, with the last line of the user's own code that led to it, if there is one."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith(_LOADERS)]
    frames = [frame for frame in frames if not frame.filename.startswith(_LIBRARIES)] or frames
    place = f" at {Path(frames[-1].filename).name}, line {frames[-1].lineno}" if frames else ""
    return f"{type(error).__name__}{place}: {error}"


def _awaited(coroutine: Coroutine[Any, Any, object]) -> object:
    """Run a coroutine from any thread, always on one event loop: a user's pooled connections work on no other."""
    with _STARTING:
        loop = _loop()
    return asyncio.run_coroutine_threadsafe(coroutine, loop).result()


@cache
def _loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=_keep_running, args=(loop,), daemon=True).start()
    return loop


def _keep_running(loop: asyncio.AbstractEventLoop) -> None:
    while not loop.is_closed():
        with suppress(SystemExit, KeyboardInterrupt):  # a task's, which stops the loop before its caller is told
            loop.run_forever()
