"""`runner setup uninstall`: only files that are on record, and unchanged, are removed."""

from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

from runner.games.spawn.files import shown
from runner.games.spawn.mods import mod_at
from runner.setup.parts import LOVELY, Part, manifest_of
from runner.setup.places import Places
from runner.setup.placing import alone, own_folders, remove_empty
from runner.setup.record import InstalledPart, holdings, read_record, write_record
from shared_scoring.text.formatting import counted

_MOST_LISTED = 10


def uninstall(parts: list[Part], places: Places, *, dry_run: bool = False) -> Iterator[str]:
    """Yields what there is to say. A part leaves the record after its files, so that a second try can finish."""
    with nullcontext() if dry_run else alone(places):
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
                    remove_empty(own_folders(entries))
                    record = record.without(entries)
                    write_record(places.record, record)
                yield from lines
        if record is before:
            yield "Nothing was changed."
        else:
            remove_empty(map(Path, record.folders))


def _plan(part: Part, root: Path, entries: list[InstalledPart], verb: str) -> tuple[list[Path], list[str]]:
    held, folder = holdings(entries), root / part.folder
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
