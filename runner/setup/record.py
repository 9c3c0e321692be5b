"""Records what was installed, and compares the record with the disk to say how each part stands.

A file is ours only while it has the digest that is on record.
"""

import dataclasses
import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from runner.faults import SetupFault
from runner.games.spawn.install import shown
from runner.games.spawn.mods import Mod, Mods, lovely_version
from runner.setup.archives import is_safe_name
from runner.setup.parts import (
    DEMANDED_LOVELY,
    DEMANDING_STEAMODDED,
    LOVELY,
    PARTS,
    STEAMODDED,
    GamePaths,
    Part,
    manifest_of,
)
from shared_scoring.builds import is_older
from shared_scoring.system.atomic_write import atomic_write
from shared_scoring.text.encoding import UnreadableText, decode_text

FORMAT = 1


_INSTALL = "`runner setup install`"


class InstalledPart(Struct, frozen=True, kw_only=True):
    """One version of a part that was installed in one folder."""

    part: str
    version: str
    sha256: str  # of the archive
    root: str
    files: dict[str, str]  # each name from `root`, with its SHA-256
    folders: tuple[str, ...]  # those that were made for them

    def __post_init__(self) -> None:
        if self.part not in PARTS or not Path(self.root).is_absolute():
            raise ValueError("an unknown part, or a relative root")
        if not all(map(is_safe_name, (*self.files, *self.folders))):
            raise ValueError("a name that leads outside its folder")


class SetupRecord(Struct, frozen=True, kw_only=True):
    """All that was installed for one game. A part has two entries with one root only during an upgrade."""

    format: int
    entries: tuple[InstalledPart, ...]
    folders: tuple[str, ...]  # those made for several parts to share, such as Mods

    def of(self, part: Part, root: Path) -> list[InstalledPart]:
        """Return the entries of a part in that root."""
        return [entry for entry in self.entries if entry.part == part.name and Path(entry.root) == root.resolve()]

    def without(self, entries: list[InstalledPart]) -> "SetupRecord":
        """Return the record less these entries."""
        return replace(self, entries=tuple(entry for entry in self.entries if entry not in entries))


class _AnyFormat(Struct):
    format: int


class FileStatus(Struct, frozen=True):
    """The files on record, by what has become of them."""

    intact: list[Path]
    changed: list[Path]
    gone: list[Path]


@dataclass(frozen=True)
class PartState:
    """Whether a part is ready, and if not, why and how to fix it.

    `wanted` is what `install` can mend. `blocked` is what only the user may, because the files are theirs.
    """

    state: Literal["ready", "wanted", "blocked"]
    detail: str
    fix: str = ""


def read_record(places: GamePaths) -> SetupRecord:
    """Read the game's record, which is empty if there is no file. Raises SetupFault if it is damaged."""
    path = places.record
    try:
        text = decode_text(path.read_bytes())
        if (found := msgspec.json.decode(text, type=_AnyFormat).format) != FORMAT:
            raise SetupFault(f"{shown(path)} has format {found}, and this runner reads {FORMAT}. Update the runner.")
        record = msgspec.json.decode(text, type=SetupRecord)
    except FileNotFoundError:
        return SetupRecord(format=FORMAT, entries=(), folders=())
    except (msgspec.DecodeError, UnreadableText, RecursionError) as error:
        raise SetupFault(
            f"The record of what was installed, {shown(path)}, is damaged ({error}). "
            "Delete it, and whatever is installed will count as your own."
        ) from None
    return replace(record, entries=tuple(_relocated(entry, places) for entry in record.entries))


def write_record(path: Path, record: SetupRecord) -> None:
    """Write the record, or remove its file if it has no entries."""
    if record.entries:
        atomic_write(path, msgspec.json.format(msgspec.json.encode(record)) + b"\n")
    else:
        path.unlink(missing_ok=True)


def digest(content: bytes) -> str:
    """Return the SHA-256 in hex."""
    return hashlib.sha256(content).hexdigest()


def file_status(entries: Iterable[InstalledPart]) -> FileStatus:
    """Sort the entries' files into intact, changed and gone."""
    digests: dict[tuple[Path, str], set[str]] = {}
    for entry in entries:
        for name, sha256 in entry.files.items():
            digests.setdefault((Path(entry.root), name), set()).add(sha256)
    found = FileStatus([], [], [])
    for (root, name), known in digests.items():
        path = root / name
        if is_linked(root, name):
            found.changed.append(path)
        elif not path.exists():
            found.gone.append(path)
        else:
            (found.intact if path.is_file() and digest(path.read_bytes()) in known else found.changed).append(path)
    return found


def is_linked(root: Path, name: str) -> bool:
    """Return whether a link or a Windows junction leads to the file. We make none, so it is then the user's."""
    try:
        return (root / name).resolve() != root.resolve() / name
    except RuntimeError:  # a loop
        return True


def folders_of(names: Iterable[str]) -> set[str]:
    """Return every folder on the way to these relative paths."""
    return {str(folder) for name in names for folder in PurePosixPath(name).parents[:-1]}


def _relocated(entry: InstalledPart, places: GamePaths) -> InstalledPart:
    """Point an entry at the part's present root if its own is gone. Steam can move a game to another library."""
    root = Path(entry.root) if Path(entry.root).is_dir() else places.root(PARTS[entry.part])
    return replace(entry, root=str(root.resolve()))


def part_state(part: Part, places: GamePaths, record: SetupRecord, sha256: str | None) -> PartState:
    """Say how a part stands. `install` and `check` both ask here, so they cannot disagree.

    `sha256` is what our copy's archive must have had, where that is known.
    """
    home, game = places.home(part), places.game
    if part is LOVELY and game.system != "macos" and game.lovely_path:
        return PartState("blocked", f"only macOS can load Lovely from {shown(home)}", "Remove `lovelyPath`.")
    entries = record.of(part, places.root(part))
    held = file_status(entries)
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
            copy = dataclasses.replace(copy, version=entries[0].version)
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


def _loaded(part: Part, places: GamePaths, mods: Mods) -> list[Mod]:
    if part is not LOVELY:
        return mods.loaded(part.name)
    return [Mod(library, part.name, lovely_version(mods.folder, library)) for library in places.game.injectors]


def _ours(part: Part, entries: list[InstalledPart], gone: list[Path], sha256: str | None, home: Path) -> PartState:
    """Judge the copy that we installed."""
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
    """Judge a copy that the user installed or changed."""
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
    """Return the oldest version of a part that works with these mods."""
    versions = [copy.version for copy in mods.loaded(STEAMODDED.name)] if part is LOVELY else []
    demanding = any(version and not is_older(version, DEMANDING_STEAMODDED) for version in versions)
    return DEMANDED_LOVELY if demanding else part.oldest


def _replace(path: Path) -> str:
    return f"Move {path.name} out of its folder, and run {_INSTALL}."
