"""Finds Steam, Proton and the user's copy of Balatro on Windows, macOS and Linux. Nothing here writes."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

import vdf  # type: ignore[import-untyped]

from runner.faults import GameFault

APP_ID = "2379780"

# The names that Lovely's library has had, the pinned release's first. From 0.10.0 on, the DLL is winmm.dll.
_LOVELY_DLLS = ("version.dll", "winmm.dll")
LOVELY_FILES = {"windows": _LOVELY_DLLS, "macos": ("liblovely.dylib",), "linux": _LOVELY_DLLS}

System = Literal["windows", "macos", "linux"]

_LINUX_FOLDERS = (".local/share/Steam", ".steam/steam", ".var/app/com.valvesoftware.Steam/.steam/steam")


_EXECUTABLES = {"windows": "Balatro.exe", "macos": "Balatro.app/Contents/MacOS/love", "linux": "Balatro.exe"}
_PROTON_APP_DATA = "pfx/drive_c/users/steamuser/AppData/Roaming"
_OR_PRACTISE = "or play with `--game practice`, which needs no game"


@dataclass(frozen=True)
class Machine:
    """An operating system, and the folders where it keeps Steam and saves."""

    system: System
    app_data: Path  # where Windows and macOS keep a game's saves
    steam_folders: tuple[Path, ...]  # those to try; none need exist

    @classmethod
    def this(cls) -> Self:
        """Describe the machine that the runner is on."""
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
    """A folder in which Steam installs games."""

    folder: Path
    steam: Path  # the installation that lists it

    @property
    def game_folder(self) -> Path:
        return self.folder / "steamapps/common/Balatro"

    @property
    def compat_data(self) -> Path:
        """The folder of Proton's files for the game."""
        return self.folder / "steamapps/compatdata" / APP_ID


@dataclass(frozen=True, kw_only=True)
class Install:
    """The paths of one copy of Balatro. Only `executable` is known to exist."""

    system: System
    folder: Path
    executable: Path
    lovely_path: Path | None  # the setting, unless it only names Lovely's usual place
    save_folder: Path
    library: Library | None  # on Linux alone, where it holds Proton's prefix

    @property
    def injectors(self) -> list[Path]:
        """The copies of Lovely that the game would load now. Windows and Proton ignore the case of a name."""
        if self.system == "macos" and self.lovely_path:
            found = [self.lovely_path]
        else:
            found = sorted(path for path in self.folder.iterdir() if path.name.lower() in LOVELY_FILES[self.system])
        return list(filter(Path.is_file, found))

    @property
    def lovely(self) -> Path:
        """Where Lovely is, or else where the pinned release would go."""
        return self.lovely_path or next(iter(self.injectors), self.folder / LOVELY_FILES[self.system][0])


def find_install(
    machine: Machine, balatro_path: Path | None = None, lovely_path: Path | None = None, named_by: str = "balatroPath"
) -> Install:
    """Find Balatro at `balatro_path`, or else in Steam's libraries. Raises GameFault.

    `balatro_path` may name the executable, the game's folder or, on macOS, the app.
    """
    steam_libraries = libraries(machine)
    if balatro_path:
        executable = _named_executable(machine.system, balatro_path.expanduser().absolute(), named_by)
    else:
        places = (library.game_folder / _EXECUTABLES[machine.system] for library in steam_libraries)
        if (found := next(filter(Path.is_file, places), None)) is None:
            cause = "is in none of Steam's libraries" if steam_libraries else "was not found, and neither was Steam"
            raise GameFault(
                f"Balatro {cause}. Install it, set `balatroPath` in balatro.config.json to where it is, {_OR_PRACTISE}."
            )
        executable = found
    app = next((parent for parent in executable.parents[:3] if parent.suffix == ".app"), None)
    folder = (app or executable).parent
    library = _prefix_library(steam_libraries, folder) if machine.system == "linux" else None
    lovely = lovely_path.expanduser().absolute() if lovely_path else None
    is_usual = lovely and lovely.parent.resolve() == folder.resolve() and lovely.name in LOVELY_FILES[machine.system]
    return Install(
        system=machine.system,
        folder=folder,
        executable=executable,
        lovely_path=None if is_usual else lovely,
        save_folder=(library.compat_data / _PROTON_APP_DATA if library else machine.app_data) / "Balatro",
        library=library,
    )


def _named_executable(system: System, path: Path, named_by: str) -> Path:
    for candidate in (path, path / _EXECUTABLES[system], path / "Contents/MacOS/love"):
        if candidate.is_file():
            return candidate
    raise GameFault(f"Balatro is not at `{named_by}`, {shown(path)}. Correct the path, {_OR_PRACTISE}.")


def _prefix_library(candidates: list[Library], game_folder: Path) -> Library:
    """Find the library with the game's Proton prefix.

    That is usually the game's own, but can be another, as with a game on an SD card.
    """
    beside_first = sorted(candidates, key=lambda library: library.game_folder.resolve() != game_folder.resolve())
    if not beside_first:
        raise GameFault(f"On Linux Balatro runs under Proton, but Steam was not found. Install it, {_OR_PRACTISE}.")
    return next((library for library in beside_first if library.compat_data.is_dir()), beside_first[0])


def libraries(machine: Machine) -> list[Library]:
    """List the libraries of every Steam on the machine, each once."""
    found: dict[Path, Library] = {}
    for steam in filter(Path.is_dir, machine.steam_folders):
        for folder in (steam, *_listed_by(steam)):
            found.setdefault(folder.resolve(), Library(folder, steam))
    return list(found.values())


def find_proton(machine: Machine, library: Library) -> Path | None:
    """Find the Proton that Steam last ran the game with, or else the newest. Another would rebuild its prefix."""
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
    """Return Steam's folder from the Windows registry, if it is there."""
    if sys.platform == "win32":
        import winreg

        with suppress(OSError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, r"Software\Valve\Steam") as key:
            return [Path(winreg.QueryValueEx(key, "SteamPath")[0])]
    return []


def shown(path: Path) -> str:
    """Format a path with `~` for the home folder, since people paste messages into bug reports."""
    home = Path.home()
    return str("~" / path.relative_to(home) if path.is_relative_to(home) else path)


@contextmanager
def file_errors(task: str) -> Iterator[None]:
    """Turn an OSError into a GameFault that says "Cannot `task`", with the cause and the file."""
    try:
        yield
    except OSError as error:
        place = f": {shown(Path(error.filename))}" if error.filename else ""
        raise GameFault(f"Cannot {task}: {error.strerror or type(error).__name__}{place}.") from None
