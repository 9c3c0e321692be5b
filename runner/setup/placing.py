"""Putting files in place, all or none.

Files are written to a draft folder that the game ignores, put on record, and only then moved in, a whole mod at a
time where its folder is new. A failure moves them back. After a kill the record covers whatever was moved, so the
next `install` or `uninstall` knows it as ours.
"""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from msgspec.structs import replace

from runner.faults import SetupFault
from runner.games.spawn.files import shown
from runner.games.spawn.mods import IGNORE_FILE
from runner.setup.parts import PARTS
from runner.setup.payloads import Payload
from runner.setup.places import Places
from runner.setup.record import InstalledPart, SetupRecord, digest, folders_of, holdings, is_linked, write_record
from shared_scoring.system.atomic_write import atomic_write

DRAFT = ".anteproof-draft"


@contextmanager
def alone(places: Places) -> Iterator[None]:
    """The lock is kept out of the game's folders, where it would be a change. Drafts that a kill left are cleared."""
    name = f"anteproof-setup-{digest(os.fsencode(places.record.resolve()))[:16]}.lock"
    try:
        with FileLock(Path(tempfile.gettempdir(), name), timeout=0):
            _clear_drafts(places)
            yield
    except Timeout:
        raise SetupFault("Another `runner setup` is changing this game. Wait for it to finish.") from None


def place(payloads: list[Payload], places: Places, record: SetupRecord) -> None:
    roots = [places.root(payload.part) for payload in payloads]
    olds = [record.of(payload.part, root) for payload, root in zip(payloads, roots, strict=True)]
    entries = list(map(_entry, payloads, roots, olds))
    replaced = [entry for old in olds for entry in old]
    kept = record.without(replaced).entries
    with ExitStack() as undo:
        made = [folder for root in (places.record.parent, *roots) for folder in _make(root, undo)]
        undo.callback(_clear_drafts, places)
        for payload, root in zip(payloads, roots, strict=True):
            _draft(payload, root)
        after = replace(record, entries=(*kept, *entries), folders=(*record.folders, *map(str, made)))
        undo.callback(write_record, places.record, record)
        write_record(places.record, replace(after, entries=(*replaced, *after.entries)))
        for entry, old in zip(entries, olds, strict=True):
            _swap(entry, old, undo)
        write_record(places.record, after)
        undo.pop_all()
    _clear_drafts(places)
    remove_empty(own_folders(replaced))


def own_folders(entries: Iterable[InstalledPart]) -> list[Path]:
    names = [(Path(entry.root), name) for entry in entries for name in entry.folders]
    return [root / name for root, name in names if not is_linked(root, name)]


def remove_empty(folders: Iterable[Path]) -> None:
    for folder in sorted(folders, reverse=True):  # a folder after what it holds
        with suppress(OSError):
            folder.rmdir()


def _entry(payload: Payload, root: Path, old: list[InstalledPart]) -> InstalledPart:
    root, folders, ours = root.resolve(), folders_of(payload.files), set(holdings(old).intact)
    for name in sorted({*folders, *payload.files}):
        path = root / name
        if is_linked(root, name) or (path.exists() and not (path.is_dir() if name in folders else path in ours)):
            raise SetupFault(f"{shown(path)} is in the way of {payload.part.name}, and is not ours. Move it elsewhere.")
    made_before = {name for entry in old for name in entry.folders}
    return InstalledPart(
        part=payload.part.name,
        version=payload.part.version,
        sha256=payload.sha256,
        root=str(root),
        files={name: digest(content) for name, content in payload.files.items()},
        folders=tuple(sorted(name for name in folders if name in made_before or not (root / name).exists())),
    )


def _make(folder: Path, undo: ExitStack) -> list[Path]:
    missing = [path for path in (folder, *folder.parents) if not path.exists()]
    undo.callback(remove_empty, missing)
    folder.mkdir(parents=True, exist_ok=True)
    return missing


def _draft(payload: Payload, root: Path) -> None:
    (root / DRAFT / "old").mkdir(parents=True, exist_ok=True)
    (root / DRAFT / IGNORE_FILE).touch()
    for name, content in payload.files.items():
        path = root / DRAFT / "new" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        atomic_write(path, content)


def _swap(entry: InstalledPart, old: list[InstalledPart], undo: ExitStack) -> None:
    root = Path(entry.root)
    for number, path in enumerate(holdings(old).intact):
        _move(path, root / DRAFT / "old" / f"{entry.part}-{number}", undo)
    for name in sorted({*folders_of(entry.files), *entry.files}):  # a new folder takes its files with it
        if not (root / name).exists():
            _move(root / DRAFT / "new" / name, root / name, undo)


def _move(source: Path, target: Path, undo: ExitStack) -> None:
    undo.callback(_move_back, source, target)  # first, since Ctrl-C can come between any two lines
    source.rename(target)


def _move_back(source: Path, target: Path) -> None:
    if target.exists() and not source.exists():
        target.rename(source)


def _clear_drafts(places: Places) -> None:
    for root in {places.root(part) for part in PARTS.values()}:
        shutil.rmtree(root / DRAFT, ignore_errors=True)
