"""How each part stands. `install` and `check` both ask here, so they cannot disagree."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from runner.games.spawn.files import shown
from runner.games.spawn.mods import Mod, Mods, lovely_version
from runner.setup.parts import DEMANDED_LOVELY, DEMANDING_STEAMODDED, LOVELY, STEAMODDED, Part, manifest_of
from runner.setup.places import Places
from runner.setup.record import InstalledPart, SetupRecord, holdings
from shared_scoring.catalog.mod_versions import is_older

_INSTALL = "`runner setup install`"


@dataclass(frozen=True)
class PartState:
    """`wanted` is what `install` can mend. `blocked` is what only the user may, because the files are theirs."""

    state: Literal["ready", "wanted", "blocked"]
    detail: str
    fix: str = ""


def survey(part: Part, places: Places, record: SetupRecord, sha256: str | None) -> PartState:
    """`sha256` is what our copy's archive must have had, where that is known."""
    home, game = places.home(part), places.game
    if part is LOVELY and game.system != "macos" and home.resolve() != (game.folder / "version.dll").resolve():
        return PartState("blocked", f"only macOS can load Lovely from {shown(home)}", "Remove `lovelyPath`.")
    entries = record.of(part, places.root(part))
    held = holdings(entries)
    is_ours = bool(held.intact) and not held.changed
    mods = places.read_mods()
    copies = _loaded(part, places, mods)
    enabling = "" if part is LOVELY else mods.how_to_enable(home)
    paths = sorted({copy.path for copy in copies} | ({home} if is_ours and not enabling else set()))
    if len(paths) > 1:
        fix = f"Keep one. `runner setup uninstall {part.name}` removes ours." if is_ours else "Keep one."
        return PartState("blocked", f"the game would load {' and '.join(map(shown, paths))} together", fix)
    if is_ours and paths == [home]:
        return _ours(part, entries, held.gone, sha256, home)
    if copies:
        copy = copies[0]
        if part is not LOVELY and manifest_of(copy.path.resolve(), part) in held.intact:  # it can lag its tag
            copy = replace(copy, version=entries[0].version)
        return _theirs(copy, _oldest(part, mods), is_edited=copy.path == home and bool(held.changed))
    if enabling:
        return PartState("blocked", f"{shown(home)} is disabled", enabling)
    if held.changed:
        return PartState("blocked", f"{shown(held.changed[0])} was changed, and the rest cannot work", _replace(home))
    if any(home.rglob("*.lua")):
        return PartState(
            "blocked", f"{shown(home)} holds Lua files of yours, but no working {part.name}", _replace(home)
        )
    if disabled := mods.disabled(part.name):
        path = disabled[0].path
        return PartState("wanted", f"{shown(path)} is disabled", f"Run {_INSTALL}. Or: {mods.how_to_enable(path)}")
    return PartState("wanted", f"not in {shown(home.parent)}", f"Run {_INSTALL}.")


def _loaded(part: Part, places: Places, mods: Mods) -> list[Mod]:
    if part is not LOVELY:
        return mods.loaded(part.name)
    library = places.game.lovely
    return [Mod(library, part.name, lovely_version(mods.folder, library))] if library.is_file() else []


def _ours(part: Part, entries: list[InstalledPart], gone: list[Path], sha256: str | None, home: Path) -> PartState:
    if len(entries) > 1:
        problem = "its last install was cut short"
    elif gone:
        problem = f"{len(gone)} of its files are gone" if len(gone) > 1 else f"{shown(gone[0])} is gone"
    elif entries[0].version != part.version:
        problem = f"{entries[0].version} is installed, and this runner pins {part.version}"
    elif sha256 not in (None, entries[0].sha256):
        problem = "what is installed does not have the expected SHA-256"
    else:
        return PartState("ready", f"{part.version}, at {shown(home)}")
    return PartState("wanted", problem, f"Run {_INSTALL}.")


def _theirs(copy: Mod, oldest: str, *, is_edited: bool) -> PartState:
    label = f"{'the copy that you changed' if is_edited else 'your own copy'} at {shown(copy.path)}"
    if copy.lacks:
        return PartState("blocked", f"{label} lacks {', '.join(copy.lacks)}", _replace(copy.path))
    if copy.version is None:
        return PartState("ready", f"{label}; its version is unknown, and must be {oldest} or later")
    if is_older(copy.version, oldest):
        detail = f"{label} is too old: it is {copy.version}, and must be {oldest} or later"
        return PartState("blocked", detail, f"Update it and launch the game once. Or: {_replace(copy.path)}")
    return PartState("ready", f"{copy.version}, {label}")


def _oldest(part: Part, mods: Mods) -> str:
    versions = [copy.version for copy in mods.loaded(STEAMODDED.name)] if part is LOVELY else []
    demanding = any(version and not is_older(version, DEMANDING_STEAMODDED) for version in versions)
    return DEMANDED_LOVELY if demanding else part.oldest


def _replace(path: Path) -> str:
    return f"Move {path.name} out of its folder, and run {_INSTALL}."
