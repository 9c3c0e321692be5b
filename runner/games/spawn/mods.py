"""Reads the Mods folder as Lovely does, and says whether the game can be played and whether its games will rank.

A mod is recognised whoever installed it and whatever it is called. Nothing here writes.
"""

import json
import re
import zipfile
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from runner.faults import GameFault
from runner.games.spawn.install import Install, shown
from runner.games.spec import GameSpec
from shared_scoring.builds import changes_bosses, has_new_run_screen, is_older, rules_of_build, version_in
from shared_scoring.text.encoding import UnreadableText, decode_text
from shared_scoring.transcript.codec import printable

IGNORE_FILE = ".lovelyignore"
# For each mod that we know, the file that states its version, then whatever else it cannot work without.
MOD_FILES = {
    "steamodded": ("version.lua",),
    "balatrobot": ("balatrobot.json", "balatrobot.lua", "src/lua"),
    "companion": ("anteproof.json", "anteproof.lua"),
}

COMPANION_FOR_NEW_RUN_SCREEN = "1.1.0"

_BLACKLIST = "lovely/blacklist.txt"
_LOVELY_WITH_ZIPS = "0.9.0"  # and with the blacklist
_HEAD_BYTES = 2**16
_STEAMODDED_FOLDER = re.compile(r"(smods|steamodded)([-_ ](main|master|v?\d.*))?(\.zip)?", re.IGNORECASE)
_EVALATRO_UNLOCK = re.compile(r"evalatro.?unlock.*", re.IGNORECASE)
# balatrobot's manifest states the release before its own.
_BALATROBOT_RELEASES = {"1.4.1": "1.5.0", "1.5.0": "1.5.1", "1.5.1": "1.5.2"}
_UNREADABLE = (OSError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)

_INSTALL = "Run `runner setup install`."
_VERIFY = "`runner setup verify` finds out with one free game."

_Entry = Path | zipfile.Path


@dataclass(frozen=True)
class Mod:
    """One entry of the Mods folder. `lacks` are the files that it needs and does not have."""

    path: Path  # a folder, a zip or a lone Lua file
    kind: str  # a key of MOD_FILES, "evalatro" for Evalatro's unlock mod, or "other"
    version: str | None = None
    lacks: tuple[str, ...] = ()


@dataclass(frozen=True)
class Mods:
    """The contents of the Mods folder."""

    folder: Path
    found: tuple[Mod, ...]  # the disabled ones too
    blacklist: frozenset[str]

    def loaded(self, kind: str) -> list[Mod]:
        """Return the mods of that kind that the game would load."""
        return [mod for mod in self.found if mod.kind == kind and not self.how_to_enable(mod.path)]

    def disabled(self, kind: str) -> list[Mod]:
        """Return the mods of that kind that the game would skip."""
        return [mod for mod in self.found if mod.kind == kind and self.how_to_enable(mod.path)]

    def how_to_enable(self, path: Path) -> str:
        """Return the steps that enable a mod, or nothing if it is not disabled."""
        steps = [f"Delete {shown(path / IGNORE_FILE)}."] if _has(path, IGNORE_FILE) else []
        if path.name in self.blacklist:
            steps.append(f"Remove the line `{path.name}` from {shown(self.folder / _BLACKLIST)}.")
        return " ".join(steps)


@dataclass(frozen=True)
class Concern:
    """Something wrong with the mods, and its fix."""

    cause: str
    fix: str

    @property
    def warning(self) -> str:
        return f"Warning: {self.cause}. {self.fix}"


def mods_folder(game: Install, lovely_mod_dir: str | None) -> Path:
    """Return the folder that Lovely loads mods from.

    Lovely reads LOVELY_MOD_DIR from the game's folder and, under Proton, as a Windows path.
    """
    if not lovely_mod_dir:
        return game.save_folder / "Mods"
    if game.library and (found := re.fullmatch(r"([A-Za-z]):[\\/]*(.*)", lovely_mod_dir)):
        drive, prefix = found[1].lower(), game.library.compat_data / "pfx"
        known = {"z": Path("/"), "c": prefix / "drive_c"}
        return known.get(drive, prefix / f"dosdevices/{drive}:") / found[2].replace("\\", "/")
    return game.folder / lovely_mod_dir


def read_mods(folder: Path, lovely: Path) -> Mods:
    """Read the Mods folder as the Lovely at `lovely` would. Before 0.9.0 it knows neither zips nor the blacklist."""
    paths = sorted(path for path in folder.iterdir() if path.name.lower() != "lovely") if folder.is_dir() else []
    if is_older(lovely_version(folder, lovely) or _LOVELY_WITH_ZIPS, _LOVELY_WITH_ZIPS):
        paths, blacklist = [path for path in paths if not _is_zip(path)], frozenset[str]()
    else:
        blacklist = _blacklist(folder / _BLACKLIST)
    return Mods(folder, tuple(filter(None, map(mod_at, paths))), blacklist)


def mod_at(path: Path) -> Mod | None:
    """Identify the mod at a path, or return None if there is nothing that the game would load."""
    if _is_zip(path):
        with suppress(*_UNREADABLE), zipfile.ZipFile(path) as archive:
            root = zipfile.Path(archive)
            tops = [top for top in root.iterdir() if top.name != "__MACOSX"]
            return _identified(path, tops[0] if len(tops) == 1 and tops[0].is_dir() else root)
        return Mod(path, "other")
    if not path.is_dir():
        return Mod(path, "other") if path.suffix.lower() == ".lua" else None
    holds_code = any(any(path.rglob(pattern)) for pattern in ("*.lua", "*.toml", "*.json"))
    return _identified(path, path) if holds_code else None


def lovely_version(folder: Path, lovely: Path) -> str | None:
    """Read Lovely's version from its latest log, since the library does not state it.

    A log that is older than the library may be another's, and gives None.
    """
    logs = [(log.stat().st_mtime, log) for log in folder.glob("lovely/log/*") if log.is_file()]
    if not logs or not lovely.is_file() or max(logs)[0] < lovely.stat().st_mtime:
        return None
    found = re.search(r"\bLovely v?(\d\S*)", _head(max(logs)[1]))
    return version_in(found[1]) if found else None


def _identified(path: Path, root: _Entry) -> Mod:
    stated = _head(root / MOD_FILES["steamodded"][0])
    has_patches = _has(root, "lovely") or _has(root, "lovely.toml")
    is_named = any(map(_STEAMODDED_FOLDER.fullmatch, (path.name, root.name, _field(root / "manifest.json", "name"))))
    if "-STEAMODDED" in stated or (is_named and (stated or has_patches)):
        return Mod(path, "steamodded", version_in(stated), () if has_patches else ("lovely",))
    for kind in ("balatrobot", "companion"):
        manifest, *needs = MOD_FILES[kind]
        if _has(root, manifest):
            version = version_in(_field(root / manifest, "version"))
            if version and kind == "balatrobot":
                version = _BALATROBOT_RELEASES.get(version, version)
            return Mod(path, kind, version, tuple(name for name in needs if not _has(root, name)))
    names = (path.name, *(file.name for file in root.iterdir()))
    return Mod(path, "evalatro" if any(map(_EVALATRO_UNLOCK.fullmatch, names)) else "other")


def _blacklist(file: Path) -> frozenset[str]:
    try:
        lines = map(str.strip, decode_text(file.read_bytes()).splitlines())
    except (FileNotFoundError, NotADirectoryError):
        return frozenset()
    except UnreadableText as error:
        raise GameFault(f"Cannot read {shown(file)}: {error}.") from None
    return frozenset(line for line in lines if not line.startswith("#"))


def _is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and path.is_file()


def _has(root: _Entry, name: str) -> bool:
    with suppress(OSError):
        return (root / name).exists()
    return False


def _field(manifest: _Entry, name: str) -> str:
    found = re.search(rf'"{name}"\s*:\s*"([^"]*)"', _head(manifest))
    return found[1] if found else ""


def _head(file: _Entry) -> str:
    try:
        with file.open("rb") as stream:
            head = stream.read(_HEAD_BYTES)
    except OSError:
        return ""
    return head.decode(json.detect_encoding(head), "replace")


def require_working(mods: Mods) -> None:
    """Raise GameFault unless one Steamodded and a whole balatrobot would load."""
    for kind, title in (("steamodded", "Steamodded"), ("balatrobot", "balatrobot")):
        if concern := _obstacle(mods, kind):
            raise GameFault(
                f"The game cannot be played without one working {title}, and {concern.cause}. {concern.fix} "
                "`--game practice` needs no mods."
            )


def ranking_concerns(mods: Mods, spec: GameSpec) -> list[Concern]:
    """List what may keep games from ranking, for mods that `require_working` has passed."""
    build = mods.loaded("steamodded")[0].version
    concerns = (build_concern(build), _run_screen(mods, build), _unlocking(mods, spec), other_mods(mods))
    return list(filter(None, concerns))


def build_concern(version: str | None) -> Concern | None:
    """Say why games on this version of Steamodded may not replay, unless they are known to."""
    if version is None:
        return Concern("we do not know whether games on this Steamodded can be replayed", _VERIFY)
    if changes_bosses(version):
        return Concern(
            f"Steamodded {version} changes the bosses, so its games cannot be replayed and will not rank",
            f"Move it out of the Mods folder. {_INSTALL}",
        )
    if rules_of_build(version) is None:
        return Concern(f"we do not know whether games on Steamodded {version} can be replayed", _VERIFY)
    return None


def other_mods(mods: Mods) -> Concern | None:
    """Warn of any unknown mods that would load."""
    if not (names := ", ".join(printable(mod.path.name) for mod in mods.loaded("other"))):
        return None
    return Concern(
        f"other mods load too: {names}. One that adds content changes the draws, so that no game replays or ranks",
        f"Move each out of {shown(mods.folder)}, or put an empty {IGNORE_FILE} in its folder. Or: {_VERIFY}",
    )


def _obstacle(mods: Mods, kind: str) -> Concern | None:
    """Say why no working mod of that kind would load, unless one would."""
    loaded = mods.loaded(kind)
    if kind == "steamodded" and len(loaded) > 1:
        return Concern(f"it would load {' and '.join(shown(mod.path) for mod in loaded)} together", "Keep one.")
    if any(not mod.lacks for mod in loaded):
        return None
    if loaded:
        return Concern(f"{shown(loaded[0].path)} lacks {', '.join(loaded[0].lacks)}", "Run `runner setup check`.")
    if disabled := mods.disabled(kind):
        return Concern(f"{shown(disabled[0].path)} is disabled", mods.how_to_enable(disabled[0].path))
    if kind == "balatrobot" and any(any(mod.path.glob("*/balatrobot.json")) for mod in mods.loaded("other")):
        return None  # Steamodded may find a mod that was unpacked one folder too deep
    return Concern(f"there is none in {shown(mods.folder)}", _INSTALL)


def _run_screen(mods: Mods, build: str | None) -> Concern | None:
    versions = [mod.version for mod in mods.loaded("companion")]
    is_cured = any(version and not is_older(version, COMPANION_FOR_NEW_RUN_SCREEN) for version in versions)
    if is_cured or not (build and has_new_run_screen(build)):
        return None
    return Concern(
        f"balatrobot cannot start a run on Steamodded {build} without the companion mod, "
        f"{COMPANION_FOR_NEW_RUN_SCREEN} or later",
        _companion_fix(mods),
    )


def _unlocking(mods: Mods, spec: GameSpec) -> Concern | None:
    effect = "so games will not rank unless the profile has everything unlocked and discovered"
    if not (spec.profile_slot and spec.auto_unlock):
        return Concern(f"the settings turn unlocking off, {effect}", "See `evalProfileSlot` and `autoUnlockAll`.")
    if any(not mod.lacks for mod in (*mods.loaded("companion"), *mods.loaded("evalatro"))):
        return None
    return Concern(f"the companion mod will not load, {effect}", _companion_fix(mods))


def _companion_fix(mods: Mods) -> str:
    return next((mods.how_to_enable(mod.path) for mod in mods.disabled("companion")), _INSTALL)
