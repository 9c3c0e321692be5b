"""The record of what was installed. A file is ours only while it has the digest that is written here."""

import hashlib
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from runner.faults import SetupFault
from runner.games.spawn.files import shown
from runner.setup.archives import is_safe_name
from runner.setup.parts import PARTS, Part
from runner.setup.places import Places
from shared_scoring.system.atomic_write import atomic_write
from shared_scoring.text.encoding import UnreadableText, decode_text

FORMAT = 1


class InstalledPart(Struct, frozen=True, kw_only=True):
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
    """A part has two entries with one root only while one version replaces another."""

    format: int
    entries: tuple[InstalledPart, ...]
    folders: tuple[str, ...]  # those made for several parts to share, such as Mods

    def of(self, part: Part, root: Path) -> list[InstalledPart]:
        return [entry for entry in self.entries if entry.part == part.name and Path(entry.root) == root.resolve()]

    def without(self, entries: list[InstalledPart]) -> "SetupRecord":
        return replace(self, entries=tuple(entry for entry in self.entries if entry not in entries))


class _AnyFormat(Struct):
    format: int


class Holdings(Struct, frozen=True):
    """What has become of the files on record."""

    intact: list[Path]
    changed: list[Path]
    gone: list[Path]


def read_record(places: Places) -> SetupRecord:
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
    return replace(record, entries=tuple(_followed(entry, places) for entry in record.entries))


def write_record(path: Path, record: SetupRecord) -> None:
    """A record of nothing is no file."""
    if record.entries:
        atomic_write(path, msgspec.json.format(msgspec.json.encode(record)) + b"\n")
    else:
        path.unlink(missing_ok=True)


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def holdings(entries: Iterable[InstalledPart]) -> Holdings:
    digests: dict[tuple[Path, str], set[str]] = {}
    for entry in entries:
        for name, sha256 in entry.files.items():
            digests.setdefault((Path(entry.root), name), set()).add(sha256)
    found = Holdings([], [], [])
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
    """Set-up makes no links, so whatever lies behind one is the user's. Resolving finds Windows's junctions too."""
    try:
        return (root / name).resolve() != root.resolve() / name
    except RuntimeError:  # a loop
        return True


def folders_of(names: Iterable[str]) -> set[str]:
    return {str(folder) for name in names for folder in PurePosixPath(name).parents[:-1]}


def _followed(entry: InstalledPart, places: Places) -> InstalledPart:
    """Steam can move a game, and its saves, to another library."""
    root = Path(entry.root) if Path(entry.root).is_dir() else places.root(PARTS[entry.part])
    return replace(entry, root=str(root.resolve()))
