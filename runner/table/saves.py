"""Saves and loads the table's runs. A save is a seed and the calls since, so loading one can do only what a client
could.
"""

from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from runner.rpc import RpcError
from runner.table.methods import Json
from shared_scoring.builds import FIRST_ENGINE_RULES
from shared_scoring.system.atomic_write import atomic_write

_SIZE_LIMIT = 16 * 2**20


class Save(Struct):
    """A saved run, as it is in its file."""

    format: Literal["anteproof-practice-save-1", "anteproof-practice-save-2"]
    start: Json  # the parameters of `start`, always with the seed; from format 2, with `rules` and `engine` too
    calls: list[tuple[str, Json]]


def new_save(start: Json) -> Save:
    """Make the save of a run that has just started."""
    return Save("anteproof-practice-save-2", start, [])


def write_save(name: str, save: Save) -> None:
    """Write a save to a file. Any local program can ask for this, so it replaces no file but another save."""
    path, content = Path(name), msgspec.json.encode(save)
    try:
        if path.is_symlink():
            raise ValueError("it is a symbolic link")
        if path.exists():
            _read(path)
        atomic_write(path, content)
    except (OSError, ValueError) as error:
        raise _failure("write", name, error) from error


def read_save(name: str) -> Save:
    """Read a save of either format. The first was played under engine 1's rules."""
    try:
        save = _read(Path(name))
    except (OSError, ValueError) as error:
        raise _failure("load", name, error) from error
    if save.format == "anteproof-practice-save-1":
        save.start |= {"rules": msgspec.structs.asdict(FIRST_ENGINE_RULES), "engine": 1}
    return save


def _read(path: Path) -> Save:
    # Opening a pipe or a device could wait for ever.
    if path.stat().st_size > _SIZE_LIMIT or not path.is_file():
        raise ValueError("it is not a practice table's save")
    try:
        return msgspec.json.decode(path.read_bytes(), type=Save)
    except (msgspec.DecodeError, ValueError, RecursionError):
        raise ValueError("it is not a practice table's save") from None  # the decoder's message can quote the file


def _failure(verb: str, name: str, error: Exception) -> RpcError:
    reason = error.strerror if isinstance(error, OSError) and error.strerror else error
    return RpcError.named("INTERNAL_ERROR", f"cannot {verb} {name!r}: {reason}")
