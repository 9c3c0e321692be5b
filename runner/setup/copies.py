"""Finding the copies of a part that are there, whoever installed them and whatever their folders are called."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from runner.setup.parts import LOVELY, STEAMODDED, Part
from runner.setup.places import Places
from runner.setup.versions import version_in
from shared_scoring.text_encoding import encoding_of

IGNORE_FILE = ".lovelyignore"

_HEAD_BYTES = 2**16
_STEAMODDED_FOLDER = re.compile(r"(smods|steamodded)([-_ ](main|master|v?\d.*))?", re.IGNORECASE)


@dataclass(frozen=True)
class Copy:
    path: Path
    version: str | None
    lacks: tuple[str, ...] = ()


def active_copies(part: Part, places: Places) -> list[Copy]:
    if part is LOVELY:
        return [Copy(places.game.lovely, _logged_version(places))] if places.game.lovely.is_file() else []
    folders = sorted(places.mods.iterdir()) if places.mods.is_dir() else []
    return [copy for folder in folders if (copy := copy_in(folder, part)) and not is_disabled(folder)]


def copy_in(folder: Path, part: Part) -> Copy | None:
    if part is STEAMODDED:
        return _steamodded_in(folder)
    if not (manifest := _head(manifest_of(folder, part))):
        return None
    stated = re.search(r'"version"\s*:\s*"([^"]*)"', manifest)
    lacks = tuple(name for name in part.needs if not (folder / name).exists())
    return Copy(folder, version_in(stated[1]) if stated else None, lacks)


def manifest_of(folder: Path, part: Part) -> Path:
    """The file that states a mod's version."""
    return folder / ("version.lua" if part is STEAMODDED else f"{part.folder}.json")


def is_disabled(folder: Path) -> bool:
    return (folder / IGNORE_FILE).exists()


def _steamodded_in(folder: Path) -> Copy | None:
    stated = _head(manifest_of(folder, STEAMODDED))
    has_patches = any(map(os.path.exists, (folder / "lovely", folder / "lovely.toml")))  # this form never raises
    if not ("-STEAMODDED" in stated or (_STEAMODDED_FOLDER.fullmatch(folder.name) and (stated or has_patches))):
        return None
    return Copy(folder, version_in(stated), () if has_patches else ("lovely",))


def _logged_version(places: Places) -> str | None:
    """The library does not state its version, but each launch logs it. An older log may be another library's."""
    logs = [(log.stat().st_mtime, log) for log in places.mods.glob("lovely/log/*") if log.is_file()]
    if not logs or max(logs)[0] < places.game.lovely.stat().st_mtime:
        return None
    found = re.search(r"\bLovely v?(\d\S*)", _head(max(logs)[1]))
    return version_in(found[1]) if found else None


def _head(path: Path) -> str:
    try:
        with path.open("rb") as file:
            head = file.read(_HEAD_BYTES)
    except OSError:
        return ""
    return head.decode(encoding_of(head), "replace")
