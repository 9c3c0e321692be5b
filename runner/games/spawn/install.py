"""Finding the user's copy of Balatro. Nothing here writes."""

from dataclasses import dataclass
from pathlib import Path

from runner.faults import GameFault
from runner.games.spawn.files import shown
from runner.games.spawn.steam import Library, Machine, System, libraries

LOVELY_FILES = {"windows": "version.dll", "macos": "liblovely.dylib", "linux": "version.dll"}

_EXECUTABLES = {"windows": "Balatro.exe", "macos": "Balatro.app/Contents/MacOS/love", "linux": "Balatro.exe"}
_PROTON_APP_DATA = "pfx/drive_c/users/steamuser/AppData/Roaming"
_OR_PRACTISE = "or play with `--game practice`, which needs no game"


@dataclass(frozen=True, kw_only=True)
class Install:
    """Only `executable` is known to exist."""

    system: System
    folder: Path
    executable: Path
    lovely: Path
    save_folder: Path
    library: Library | None  # on Linux alone, where it holds Proton's prefix


def find_install(
    machine: Machine, balatro_path: Path | None = None, lovely_path: Path | None = None, named_by: str = "balatroPath"
) -> Install:
    """`balatro_path` may name the executable, the game's folder or, on macOS, the app."""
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
    return Install(
        system=machine.system,
        folder=folder,
        executable=executable,
        lovely=lovely_path.expanduser().absolute() if lovely_path else folder / LOVELY_FILES[machine.system],
        save_folder=(library.compat_data / _PROTON_APP_DATA if library else machine.app_data) / "Balatro",
        library=library,
    )


def _named_executable(system: System, path: Path, named_by: str) -> Path:
    for candidate in (path, path / _EXECUTABLES[system], path / "Contents/MacOS/love"):
        if candidate.is_file():
            return candidate
    raise GameFault(f"Balatro is not at `{named_by}`, {shown(path)}. Correct the path, {_OR_PRACTISE}.")


def _prefix_library(candidates: list[Library], game_folder: Path) -> Library:
    """The prefix is usually beside the game, but can be in another library, as with a game on an SD card."""
    beside_first = sorted(candidates, key=lambda library: library.game_folder.resolve() != game_folder.resolve())
    if not beside_first:
        raise GameFault(f"On Linux Balatro runs under Proton, but Steam was not found. Install it, {_OR_PRACTISE}.")
    return next((library for library in beside_first if library.compat_data.is_dir()), beside_first[0])
