"""Prepares the profile slot that benchmarks are played on, since what is unlocked changes what a seed deals.

The game's `.jkr` files are Lua tables, deflated. One top-level field is edited, and every other byte is kept.
"""

import re
import shutil
import zlib
from pathlib import Path

from runner.faults import GameFault
from runner.games.spawn.install import shown
from shared_scoring.system.atomic_write import atomic_write

MARKER = "anteproof-profile.txt"
SLOTS = (2, 3)

_MARKER_TEXT = "Anteproof plays on this profile. Delete the folder to free the slot.\n"

_RAW_DEFLATE = -15
_STRING = rb'"(?:[^"\\]|\\.)*"'
_OPENING = re.compile(rb"\s*return\s*\{")
_TOKEN = re.compile(rb'\["(?P<key>\w+)"\]\s*=\s*(?P<value>[\w.+-]+)|' + _STRING + rb"|[{}]", re.DOTALL)


def prepare_slot(save_folder: Path, slot: int, *, unlock: bool) -> None:
    """Copy slot 1 to the slot if that is empty, and with `unlock`, unlock everything there. Slot 1 is only read."""
    require_usable_slot(save_folder, slot)
    folder = save_folder / str(slot)
    if not (folder / "profile.jkr").is_file():
        _copy_first_slot(save_folder / "1", folder)
    if unlock:
        write_field(folder / "profile.jkr", "all_unlocked", "true")


def require_usable_slot(save_folder: Path, slot: int) -> None:
    """Raise GameFault unless the slot is empty or is marked as a benchmark's."""
    if slot not in SLOTS:
        raise GameFault(f"The profile slot must be 2 or 3, or 0 to play on your own profile, not {slot}.")
    folder = save_folder / str(slot)
    if folder.is_symlink() or (folder.exists() and not _is_dedicated(folder)):
        other = next(other for other in SLOTS if other != slot)
        raise GameFault(
            f"Profile slot {slot} holds a profile that may be your own, so it was left alone. Set `evalProfileSlot` "
            f"to {other}; or, if Evalatro made it or you can spare it, create an empty file {shown(folder / MARKER)}."
        )


def has_first_profile(save_folder: Path) -> bool:
    return (save_folder / "1/profile.jkr").is_file()


def _is_dedicated(folder: Path) -> bool:
    """Return whether a slot has our marker or Evalatro's. The game itself writes no file with Evalatro's name."""
    return any(file.name == MARKER or "evalatro" in file.name.lower() for file in folder.iterdir())


def _copy_first_slot(first: Path, folder: Path) -> None:
    if not has_first_profile(first.parent):
        raise GameFault("Balatro has no first profile to copy. Launch the game once, close it, and try again.")
    # The marker comes first and the profile last, so that a copy that is cut short is finished next time.
    folder.mkdir(exist_ok=True)
    (folder / MARKER).write_text(_MARKER_TEXT, encoding="utf-8")
    shutil.copytree(first, folder, ignore=shutil.ignore_patterns("save.jkr", "profile.jkr"), dirs_exist_ok=True)
    shutil.copyfile(first / "profile.jkr", folder / "profile.jkr.draft")
    (folder / "profile.jkr.draft").replace(folder / "profile.jkr")


def read_field(path: Path, key: str) -> str | None:
    """Return the Lua text of a top-level number or boolean in a `.jkr` file, or None if it is absent."""
    found = _find(_table(path), key)
    return found["value"].decode() if found else None


def write_field(path: Path, key: str, value: str) -> None:
    """Set a top-level field of a `.jkr` file to this Lua text."""
    atomic_write(path, with_field(path, key, value))


def with_field(path: Path, key: str, value: str) -> bytes:
    """Return the content of a `.jkr` file, with a top-level field set to this Lua text."""
    table = _table(path)
    if found := _find(table, key):
        table = table[: found.start("value")] + value.encode() + table[found.end("value") :]
    else:
        table = table.replace(b"{", f'{{["{key}"]={value},'.encode(), 1)
    return zlib.compress(table, wbits=_RAW_DEFLATE)


def _table(path: Path) -> bytes:
    content = path.read_bytes()
    try:
        table = content if _OPENING.match(content) else zlib.decompress(content, _RAW_DEFLATE)
    except zlib.error:
        table = b""
    if not _OPENING.match(table):
        raise GameFault(f"{shown(path)} is damaged, or is not one of Balatro's files.")
    return table


def _find(table: bytes, key: str) -> re.Match[bytes] | None:
    depth = 0
    for token in _TOKEN.finditer(table):
        depth += (token[0] == b"{") - (token[0] == b"}")
        if depth == 1 and token["key"] == key.encode():
            return token
    return None
