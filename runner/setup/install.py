"""`runner setup install` and `uninstall`: puts files in place, all or none, and removes only our own.

Everything is fetched and checked before the first file is written. Files go to a draft folder that the game ignores,
are put on record, and only then moved in, a whole mod at a time where its folder is new. A failure moves them back.
After a kill the record covers whatever was moved, so the next `install` or `uninstall` knows it as ours.
"""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from msgspec.structs import replace

from runner import network
from runner.faults import SetupFault
from runner.games.spawn.install import shown
from runner.games.spawn.mods import IGNORE_FILE, build_concern, mod_at, other_mods
from runner.settings import Sources
from runner.settings.general import Download
from runner.setup.parts import LAUNCH_ONCE, LOVELY, PARTS, STEAMODDED, GamePaths, Part, manifest_of
from runner.setup.payloads import Payload, download_of, expected_digest, fetch
from runner.setup.record import (
    InstalledPart,
    PartState,
    SetupRecord,
    digest,
    file_status,
    folders_of,
    is_linked,
    part_state,
    read_record,
    write_record,
)
from shared_scoring.system.atomic_write import atomic_write
from shared_scoring.text.formatting import counted

DRAFT = ".anteproof-draft"
_MOST_LISTED = 10


def install(parts: list[Part], places: GamePaths, sources: Sources, *, dry_run: bool = False) -> Iterator[str]:
    """Install the parts that are missing or outdated, yielding lines of progress."""
    if not places.is_launched:
        # Under Proton the save folder is inside a prefix, which only Steam should make.
        raise SetupFault(f"Balatro has no first profile in {shown(places.game.save_folder)}. {LAUNCH_ONCE}")
    downloads = {part: download_of(part, places, sources) for part in parts}
    with nullcontext() if dry_run else setup_lock(places):
        record = read_record(places)
        states = {part: part_state(part, places, record, expected_digest(downloads[part])) for part in parts}
        _require_unblocked(states)
        payloads: list[Payload] = []
        for part, found in states.items():
            if found.state == "ready":
                yield f"{part.name}: already there: {found.detail}"
            elif dry_run:
                yield f"{part.name}: would install {_source(part, downloads[part])} as {shown(places.home(part))}"
            else:
                yield f"{part.name}: getting {_source(part, downloads[part])}"
                payloads.append(fetch(part, places, downloads[part]))
        if payloads:
            _put_in_place(payloads, places, record)
    for payload in payloads:
        part = payload.part
        yield f"{part.name}: installed as {shown(places.home(part))}{_digest_note(payload, downloads[part])}"
    yield from _warnings(parts, places)
    yield "Next, run `runner setup check`." if payloads else "Nothing was changed."


def uninstall(parts: list[Part], places: GamePaths, *, dry_run: bool = False) -> Iterator[str]:
    """Remove the parts' files that are on record and unchanged, yielding lines of progress.

    A part leaves the record after its files, so that a second try can finish.
    """
    with nullcontext() if dry_run else setup_lock(places):
        record = before = read_record(places)
        for part in parts:
            roots = dict.fromkeys(Path(entry.root) for entry in record.entries if entry.part == part.name)
            if not roots:
                yield f"{part.name}: not installed by `runner setup`, so left alone"
            for root in roots:
                entries = record.of(part, root)
                files, lines = _plan(part, root, entries, "would remove" if dry_run else "removed")
                if not dry_run:
                    for file in files:
                        file.unlink()
                    _remove_empty(_own_folders(entries))
                    record = record.without(entries)
                    write_record(places.record, record)
                yield from lines
        if record is before:
            yield "Nothing was changed."
        else:
            _remove_empty(map(Path, record.folders))


def _warnings(parts: list[Part], places: GamePaths) -> list[str]:
    mods = places.read_mods()
    builds = mods.loaded(STEAMODDED.name) if STEAMODDED in parts else []
    concerns = (*(build_concern(mod.version) for mod in builds), other_mods(mods))
    return [concern.warning for concern in concerns if concern]


def _require_unblocked(states: dict[Part, PartState]) -> None:
    lines = [f"  {part.name}: {it.detail}. {it.fix}" for part, it in states.items() if it.state == "blocked"]
    if lines:
        raise SetupFault("\n".join(["Nothing was changed. Mend this, or name only the other parts:", *lines]))


def _source(part: Part, download: Download | None) -> str:
    return f"{part.version} from {network.shown_url(download.url) if download else 'the runner itself'}"


def _digest_note(payload: Payload, download: Download | None) -> str:
    if download is None:
        return ""
    return "\n  SHA-256 as configured" if download.sha256 else f"\n  SHA-256 {payload.sha256} (none set to compare)"


def _plan(part: Part, root: Path, entries: list[InstalledPart], verb: str) -> tuple[list[Path], list[str]]:
    """Return the files to remove for a part, and the lines that report them and what is left alone."""
    held, folder = file_status(entries), root / part.folder
    kept = held.changed
    if part is not LOVELY:
        # Most files of another version are the same as ours, and removing those would break it.
        copy = mod_at(folder) if manifest_of(folder, part) in held.changed else None
        if copy and copy.version not in (None, *(entry.version for entry in entries)):
            return [], [f"{part.name}: you have replaced it with {copy.version}, so {shown(folder)} is left alone"]
        found = {path for path in folder.rglob("*") if not path.is_dir()}
        kept = [folder] if folder.is_symlink() else sorted(found - set(held.intact))
    lines = [f"{part.name}: {verb} {counted(len(held.intact), 'file')} from {shown(folder)}"]
    lines += [f"  left alone, as you added or changed it: {shown(path)}" for path in kept[:_MOST_LISTED]]
    if more := kept[_MOST_LISTED:]:
        lines.append(f"  and {len(more)} more")
    return held.intact, lines


@contextmanager
def setup_lock(places: GamePaths) -> Iterator[None]:
    """Keep other `runner setup` commands off this game, and clear the drafts that a kill left.

    The lock is kept out of the game's folders, where it would be a change.
    """
    name = f"anteproof-setup-{digest(os.fsencode(places.record.resolve()))[:16]}.lock"
    try:
        with FileLock(Path(tempfile.gettempdir(), name), timeout=0):
            _clear_drafts(places)
            yield
    except Timeout:
        raise SetupFault("Another `runner setup` is changing this game. Wait for it to finish.") from None


def _put_in_place(payloads: list[Payload], places: GamePaths, record: SetupRecord) -> None:
    """Draft, record and move in the payloads, undoing every step if one fails."""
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
    _remove_empty(_own_folders(replaced))


def _own_folders(entries: Iterable[InstalledPart]) -> list[Path]:
    names = [(Path(entry.root), name) for entry in entries for name in entry.folders]
    return [root / name for root, name in names if not is_linked(root, name)]


def _remove_empty(folders: Iterable[Path]) -> None:
    for folder in sorted(folders, reverse=True):  # a folder after what it holds
        with suppress(OSError):
            folder.rmdir()


def _entry(payload: Payload, root: Path, old: list[InstalledPart]) -> InstalledPart:
    """Make a payload's entry for the record. Raises SetupFault if a file of the user's is in its way."""
    root, folders, ours = root.resolve(), folders_of(payload.files), set(file_status(old).intact)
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
    undo.callback(_remove_empty, missing)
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
    """Move a part's old files out to the draft folder, and its new ones in."""
    root = Path(entry.root)
    for number, path in enumerate(file_status(old).intact):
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


def _clear_drafts(places: GamePaths) -> None:
    for root in {places.root(part) for part in PARTS.values()}:
        shutil.rmtree(root / DRAFT, ignore_errors=True)
