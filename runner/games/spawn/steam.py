"""Where Steam keeps things on Windows, macOS and Linux."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

import vdf  # type: ignore[import-untyped]

APP_ID = "2379780"

System = Literal["windows", "macos", "linux"]

_LINUX_FOLDERS = (".local/share/Steam", ".steam/steam", ".var/app/com.valvesoftware.Steam/.steam/steam")


@dataclass(frozen=True)
class Machine:
    system: System
    app_data: Path  # where Windows and macOS keep a game's saves
    steam_folders: tuple[Path, ...]  # those to try; none need exist

    @classmethod
    def this(cls) -> Self:
        home = Path.home()
        if sys.platform == "win32":
            usual = Path(os.environ.get("PROGRAMFILES(X86)", r"C:\Program Files (x86)"), "Steam")
            return cls("windows", Path(os.environ.get("APPDATA", home / "AppData/Roaming")), (*_registered(), usual))
        if sys.platform == "darwin":
            support = home / "Library/Application Support"
            return cls("macos", support, (support / "Steam",))
        return cls("linux", home / ".local/share", tuple(home / folder for folder in _LINUX_FOLDERS))


@dataclass(frozen=True)
class Library:
    folder: Path
    steam: Path  # the installation that lists it

    @property
    def game_folder(self) -> Path:
        return self.folder / "steamapps/common/Balatro"

    @property
    def compat_data(self) -> Path:
        """Proton's files for the game."""
        return self.folder / "steamapps/compatdata" / APP_ID


def libraries(machine: Machine) -> list[Library]:
    found: dict[Path, Library] = {}
    for steam in filter(Path.is_dir, machine.steam_folders):
        for folder in (steam, *_listed_by(steam)):
            found.setdefault(folder.resolve(), Library(folder, steam))
    return list(found.values())


def find_proton(machine: Machine, library: Library) -> Path | None:
    """The one that Steam last ran the game with, since another would rebuild its prefix; failing that, the newest."""
    folders = [other.folder / "steamapps/common" for other in libraries(machine)]
    folders.append(library.steam / "compatibilitytools.d")
    scripts = [script for folder in folders for script in folder.glob("*/proton") if script.is_file()]
    last_used = ""
    with suppress(OSError):
        last_used = (library.compat_data / "config_info").read_text(encoding="utf-8", errors="replace")

    def preference(script: Path) -> tuple[bool, list[int]]:
        name = script.parent.name
        return f"/{name}/" in last_used, [int(number) for number in re.findall(r"\d+", name)]

    return max(scripts, key=preference, default=None)


def _listed_by(steam: Path) -> Iterator[Path]:
    try:
        listing = vdf.loads((steam / "steamapps/libraryfolders.vdf").read_text(encoding="utf-8-sig", errors="replace"))
    except (OSError, SyntaxError):
        return
    for section in listing.values():
        for key, entry in section.items() if isinstance(section, dict) else ():
            path = entry.get("path") if isinstance(entry, dict) else entry  # old files give the bare path
            if key.isdecimal() and isinstance(path, str):
                yield Path(path)


def _registered() -> list[Path]:
    if sys.platform == "win32":
        import winreg

        with suppress(OSError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, r"Software\Valve\Steam") as key:
            return [Path(winreg.QueryValueEx(key, "SteamPath")[0])]
    return []
